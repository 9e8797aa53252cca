import kdlda_widgets as kd
from kdlda_widgets.knowledge.logic.parsing import parse_rule


def test_adding_many_rules_does_not_parse_them_repeatedly():
    words = [f"w{index}" for index in range(300)]
    model = kd.TopicModel(kd.Corpus.from_tokens([words]), 2)
    parse_rule.cache_clear()
    model.add([kd.Rule.seed(word, 0) for word in words])
    assert len(model.knowledge) == len(words)
    assert parse_rule.cache_info().misses < 2 * len(words)

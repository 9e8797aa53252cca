import kdlda_widgets as kd

from ..planted import find_dominant_topic, generate_corpus


def test_suggestions_detect_merged_duplicate_and_stop_word_topics(model):
    assert model.suggestions() == []
    assert model.exclusivity().min() > 0.9
    merged_topic = find_dominant_topic(model, "a00")
    (suggestion,) = (
        model.merge(merged_topic, find_dominant_topic(model, "b00"), sweeps=0)
        .retract(model.knowledge, sweeps=1)
        .suggestions()
    )
    suggestion.apply(model)
    assert find_dominant_topic(model, "a00") != find_dominant_topic(model, "b00")
    duplicated_model = kd.TopicModel(generate_corpus(themes="a"), 2, 50, 5).fit(20)
    assert [suggestion.method for suggestion in duplicated_model.suggestions()] == ["merge"]
    (suggestion,) = kd.TopicModel(generate_corpus(shared=0.3), 6, 0.1).fit(60).suggestions()[:1]
    assert (suggestion.method, {word[0] for word in suggestion.arguments[0]}) == ("isolate", {"z"})

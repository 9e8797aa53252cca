import pandas as pd
import pytest

import kdlda_widgets as kd

from ..planted import generate_documents
from .commands import send_command


def check_rule(model, text):
    return send_command(kd.Explorer(model, journal=False), "check_rule", text=text)["result"]


def test_templates_are_valid_rules_that_match_the_corpus():
    documents, _ = generate_documents()
    rows = pd.RangeIndex(len(documents))
    columns = {"id": rows, "day": pd.to_datetime(rows % 3), "and": rows % 4 / 10, "shop's name": ["O'Neil", None, "b"]}
    columns["shop's name"] = [columns["shop's name"][row % 3] for row in rows]
    model = kd.TopicModel(kd.Corpus.from_tokens(documents, pd.DataFrame(columns)), 6).fit(30).tag([0, 1], "mine")
    templates = send_command(kd.Explorer(model.lock(0), journal=False), "rule_templates", topic=0)["result"]
    for text, english in templates:
        check = check_rule(model, text)
        assert check["groundings"] > 0 and check["method"] == "gibbs" and check["english"] == english
    sentences = " ".join(english for _, english in templates)
    assert all(part in sentences for part in ("“mine”", "whose and is at least", "whose shop's name is", "topic 1"))
    assert "topic 0" not in sentences


@pytest.mark.parametrize("prefix", ["Z", "W", "D", "S", "Has", "yea"])
def test_completion_hint_starts_with_valid_syntax(model, prefix):
    ((completion, hint),) = send_command(kd.Explorer(model, journal=False), "complete", before=prefix)["result"][
        "options"
    ]
    assert kd.Rule(hint.split(":")[0]).text.startswith(completion)


def test_check_explains_why_rule_has_no_effect(model):
    topic = model.word_topics("a00").idxmax()
    other, third = [each for each in model.summary().index if each != topic][:2]
    seed = kd.Rule.seed("a00", other).text
    assert check_rule(model, seed)["reason"] == ""
    assert "matches nothing" in check_rule(model, "D(i, d) & year(d) > 3000 => Z(i, 0)")["reason"]
    assert "Tag documents" in check_rule(model, kd.Rule.label("absent", 0).text)["problem"]
    assert f"unlock topic {other}." in check_rule(model.lock(other), seed)["reason"]
    assert f"unlock topic {topic}." in check_rule(model.unlock(other).lock(topic), seed)["reason"]
    model.unlock(topic).add(rule := kd.Rule.seed("a00", third, float("inf")))
    assert "already obeys" in check_rule(model, rule.text)["reason"]

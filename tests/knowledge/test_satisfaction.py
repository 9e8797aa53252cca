import math

import pytest

import kdlda_widgets as kd

from ..samples import fit_model

pytestmark = pytest.mark.filterwarnings("ignore:.*runs by MAP")


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("HasLabel(d, 'x') => Z(i, 1)", r"D\(i, d\)"),
        ("year(d) > 2003 => Z(j, 1)", r"D\(j, d\)"),
        ("D(j, d) & HasLabel(d, 'x') => Z(i, 1)", r"D\(i, d\)"),
        ("(exists d: HasLabel(d, 'x')) => Z(i, 1)", r"D\(i, d\)"),
        ("W(i, 'price') => Z(j, 1)", "write j for it"),
        ("W(j, 'price') & Z(i, t) => Z(i, 1)", "write i for it"),
    ],
)
def test_unconnected_variables_are_rejected(text, remedy):
    with pytest.raises(kd.RuleError, match=remedy):
        fit_model().tag([0, 1], "x").add(kd.Rule(text, 10), sweeps=0)


@pytest.mark.parametrize(
    "text",
    [
        "W(i, 'price') & W(j, 'fee') => !(Z(i, t) & Z(j, t))",
        "W(i, 'price') & W(j, 'fee') & D(i, d) & D(j, d) => !(Z(i, t) & Z(j, t))",
        "W(i, 'price') & W(j, 'bed') & Z(i, t) => Z(j, t)",
        "W(i, 'price') & W(j, 'bed') => (Z(i, t) <=> Z(j, t))",
        "W(i, 'price') & W(i + 1, 'fee') => !(Z(i, t) & Z(i + 1, t))",
        "W(i, 'price') & W(i + 1, 'fee') => (Z(i, t) <=> !Z(i + 1, t))",
    ],
)
def test_wholly_violated_rule_has_zero_satisfaction(text):
    model = fit_model().add(kd.TopicInSet(1, ["price", "fee"]), kd.TopicInSet(2, "bed"))
    assert model.preview(kd.Rule(text)).satisfied == 0
    assert model.add(kd.Rule(text), sweeps=0).satisfaction()["satisfied"].iloc[-1] == 0


def test_satisfaction_of_apart_rule_is_share_of_pairs():
    model = fit_model().add(kd.Rule.apart("price", "fee", 0), sweeps=0)
    price, fee = (model.assignments[model.corpus.words == model.corpus.find_word_id(word)] for word in ("price", "fee"))
    assert model.satisfaction()["satisfied"][0] == pytest.approx((price[:, None] != fee).mean())


def test_knowledge_that_matches_nothing_says_so(tmp_path):
    model = fit_model().add(kd.Rule("D(i, d) & year(d) > 2050 => Z(i, 0)"), kd.TopicInSet(0, documents=[]), sweeps=0)
    assert all(map(math.isnan, model.satisfaction()["satisfied"]))
    assert [(row["satisfied"], row["unmatched"]) for row in kd.Explorer(model).view["knowledge"]] == [(None, True)] * 2
    kd.export.to_html(model, tmp_path / "a.html")
    assert (tmp_path / "a.html").read_text().count("matches nothing") == 2


def test_topic_in_set_accepts_topic_names():
    model = fit_model().rename(2, "cost").add(kd.TopicInSet(["cost", 0], words=["fee"]), kd.TopicInSet("cost", "bill"))
    assert [item.topics for item in model.knowledge] == [(0, 2), (2,)]

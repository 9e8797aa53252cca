import math

import pytest

from kdlda_widgets import Rule

CASES = [
    (Rule.seed(["tax", "fee"], 1), "“tax” or “fee” belongs in money."),
    (Rule.label("urgent", [0, 1]), "In documents labelled “urgent”, every word belongs in topic 0 or money."),
    (Rule.apart("a", "b"), "“a” never shares a topic with “b”."),
    (Rule.together("a", "b", within="sentence"), "Within a sentence, “a” shares its topic with “b”."),
    (Rule.sentence_exclusion(1, 2), "money never shares a sentence with topic 2."),
    (Rule.sentence_inclusion(0, 1), "Topic 0 occurs only in sentences that have money."),
    (Rule("forall x, y, k: W(y, war) & Z(x, k) & W(x, tax) => Z(y, k)"), "“tax” shares its topic with “war”."),
    (
        Rule("year(d) >= 1900 & W(i, tax) & D(i, d) & party(d, Whig) => !Z(i, 2)"),
        "In documents whose year is at least 1900 and whose party is “Whig”, “tax” does not belong in topic 2.",
    ),
    (Rule("W(i, united) & Z(i, t) => Z(i + 1, t)"), "The word after “united” shares its topic."),
    # The remaining rules differ slightly from a common shape, and must not be read as that shape.
    (Rule("W(i, tax) => Z(i - 1, 0)"), "If token i is “tax”, then the token before token i is in topic 0."),
    (
        Rule("W(i, tax) & W(i, war) & Z(i, t) => Z(i, t)"),
        "If token i is “tax” and token i is “war” and token i is in topic t, then token i is in topic t.",
    ),
    (
        Rule("D(j, d) & HasLabel(d, 'x') => Z(i, 0)"),
        "If token j is in document d and document d is labelled “x”, then token i is in topic 0.",
    ),
    (
        Rule("Z(i, 0) <=> !(W(i, tax) | i < 5)"),
        "Token i is in topic 0 exactly when it is not true that (token i is “tax” or token i is before token 5).",
    ),
    (
        Rule("W(i, v) & !Long(v) => (exists j: Z(j, 1) & i != j)", predicates={"Long": len}),
        "If token i is word v and Long is not true of word v, "
        "then (for some token j, token j is in money and token i is not token j).",
    ),
    (
        Rule("W(i, tax) => Z(i, 0)", predicates={"W": len}),
        "If W is true of token i and “tax”, then token i is in topic 0.",
    ),
]


def get_name(topic):
    return "money" if topic == 1 else f"topic {topic}"


@pytest.mark.parametrize(("rule", "expected"), CASES, ids=[rule.text for rule, _ in CASES])
def test_rule_is_formatted_as_english(rule, expected):
    assert rule.format_english(get_name) == expected


def test_description_is_english_only_for_common_shapes():
    assert Rule.seed("tax", 1, math.inf).describe(get_name) == "“tax” belongs in money (hard)"
    assert Rule("Z(i, 0) | Z(i, 1)", 0).describe() == "Z(i, 0) ∨ Z(i, 1) (weight 0, so it has no effect)"

"""Parsing, validation and editing of rules."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.knowledge.logic.parsing import parse_rule

from .grounder import RULE_TEXTS

DOCUMENT_TABLE = pd.DataFrame({
    "text": ["The movie and the film. An embryo", "film o'clock"], "party": ["Whig", None], "the year": [1840, 1990],
    "spoken": [True, False], "label": [["old", "short"], "new"], "day": pd.to_datetime(["1840-12-05", "1990-01-31"]),
})  # fmt: skip
CORPUS = kd.Corpus.from_texts(DOCUMENT_TABLE, text="text")


@pytest.fixture
def model():
    return kd.TopicModel(CORPUS, 4).rename(3, "cells").fit(2)


def test_unicode_ascii_and_keyword_operators_are_equivalent():
    texts = [
        "∀i, j, t : W(i, movie) ∧ W(j, film) ⇒ ¬(Z(i, t) ∧ Z(j, t))",
        "forall i, j, t: W(i, 'movie') & W(j, \"film\") => !(Z(i, t) & Z(j, t))",
        "for all i, j, t. W(i, ‘movie’) and W(j, film) implies not (Z(i, t) and Z(j, t))",
    ]
    assert {kd.Rule(text).symbols for text in texts} == {
        "∀i, j, t: W(i, 'movie') ∧ W(j, 'film') ⇒ ¬(Z(i, t) ∧ Z(j, t))"
    }


@given(RULE_TEXTS)
def test_ascii_and_unicode_formats_round_trip(text):
    rule = kd.Rule(text)
    assert kd.Rule(rule.symbols) == rule
    assert parse_rule(rule.ascii) == parse_rule(rule.symbols) == parse_rule(text)


@pytest.mark.parametrize(
    ("text", "expected_count"),
    [
        ("W(i, Embryo) => Z(i, cells)", 1),
        ("W(i, {movie, 'FILM'}) => Z(i, {0, 'cells'})", 3),
        (r"W(i, 'o\'clock') => Z(i, t) & t in {1, 2}", 2),
        ("D(i, d) & party(d, 'Whig') => Z(i, 0)", 3),
        ("D(i, d) & party(d) != 'Whig' => Z(i, 0)", 0),
        ("D(i, d) & 1900 <= `the year`(d) => Z(i, 0)", 2),
        ("D(i, d) & day(d) > '1900-01-01' => Z(i, 0)", 2),
        ("D(i, d) & spoken(d) => Z(i, 0)", 3),
        ("D(i, d) & HasLabel(d, short) => Z(i, 0)", 3),
        ("W(i, film) => Z(i + 1, 0)", 2),
        ("W(i, film) => Z(i - 1, 0)", 1),
        ("(exists j: S(j, s) & W(j, movie)) & S(i, s) => Z(i, 0)", 2),
    ],
)
def test_preview_counts_groundings_of_each_construct(model, text, expected_count):
    assert model.preview(kd.Rule(text)).groundings == expected_count


def test_user_predicates_accept_arrays_and_functions(model, tmp_path):
    text = "W(i, v) & Long(v) & D(i, d) & Early(d) => Z(i, 1)"
    rule = kd.Rule(text, math.inf, {"Long": lambda word: len(word) > 4, "Early": DOCUMENT_TABLE["the year"] < 1900})
    model.add(rule).save(tmp_path / "m")
    assert kd.load(tmp_path / "m").fit(5).assignments[[0, 2]].tolist() == [1, 1]
    assert not model.retract(rule).knowledge
    with pytest.raises(kd.RuleError, match="each of 5 tokens"):
        model.add(kd.Rule("Odd(i) => Z(i, 1)", predicates={"Odd": [True]}))


def test_generated_code_refers_to_large_predicate_by_name(corpus):
    is_odd = np.arange(corpus.n_tokens) % 2 == 1
    model = kd.TopicModel(corpus, 2).add(kd.Rule("Odd(i) => Z(i, 1)", predicates={"Odd": is_odd})).fit(2)
    assert model.to_python().startswith("# Besides corpus, this needs your predicates: Odd")
    exec(model.to_python(), namespace := {"corpus": corpus, "Odd": is_odd})
    assert np.array_equal(namespace["model"].assignments, model.assignments)


@pytest.mark.parametrize(
    ("text", "expected_excerpt", "expected_message"),
    [
        ("W(i, 'movi') => Z(i, 0)", "'movi'", "Did you mean 'movie'"),
        ("W(i, 'the') => Z(i, 0)", "'the'", "stop word"),
        ("W(i, film) => Z(i, 9)", "9", "no topic 9"),
        ("D(i, d) & Haslabel(d, old) => Z(i, 0)", "Haslabel", "Did you mean 'HasLabel'"),
        ("D(i, d) & HasLabel(d, olde) => Z(i, 0)", "olde", "Did you mean 'old'"),
        ("D(i, d) & party(d, 'whig') => Z(i, 0)", "'whig'", "Did you mean 'Whig'"),
        ("Z(i, 0) & HasLabel(i, old)", "i", "is a token elsewhere"),
        ("W(i, film) => => Z(i, 0)", "=>", "is not valid here"),
        ("W(i, 'film) => Z(i, 0)", "'", "never closed"),
        ("Z(i, 0", "", "ends too soon"),
        ("Z(i)", "Z(i)", "takes a token and a topic"),
        ("W(i, film)", "W(i, film)", "needs Z"),
        ("!" * 99 + "Z(i, 0)", None, "nested at most"),
        (" & ".join(["Z(i, 0)"] * 65), "Z(i, 0)", "at most 64 clauses"),
        ("Z(i, 0)" + " " * 20_000, None, "20,000 characters"),
    ],
    ids=range(15),
)
def test_rule_error_reports_message_and_span(model, text, expected_excerpt, expected_message):
    with pytest.raises(kd.RuleError, match=expected_message) as exc_info:
        model.add(kd.Rule(text))
    assert expected_excerpt is None or text[exc_info.value.start : exc_info.value.end] == expected_excerpt
    assert not model.knowledge


LEXEMES = [
    "Z(", "W(", "D(", "S(", "HasLabel(", "party(", "day(", "spoken(", ")", ")", ",", ",", "i", "j", "t", "d", "0", "1",
    "-1", "1.5", "'film'", "old", "{", "}", "&", "|", "!", "=>", "<=>", "=", "!=", "<", "+", "exists", "forall", ":",
]  # fmt: skip
ATOMS = st.builds(
    "{}({}, {})".format,
    st.sampled_from(["Z", "Z", "W", "D", "S", "HasLabel", "party", "day"]),
    *[st.sampled_from(["i", "j", "t", "d", "i+1", "0", "1.5", "film", "old", "{0,1}"])] * 2,
)
ATOMS |= st.builds(
    "{} {} {}".format,
    *[
        st.sampled_from(choices.split())
        for choices in ("i t d 0 party(d) day(d) Z(i,t)", "= != <", "j t 1 old party(d)")
    ],
)
# Syntactically valid, but often with sort errors.
FORMULAS = st.recursive(
    ATOMS,
    lambda operands: (
        st.builds("({} {} {})".format, operands, st.sampled_from(["&", "=>"]), operands)
        | st.builds("(exists {}: {})".format, st.sampled_from("ijtd"), operands)
    ),
    max_leaves=4,
)


ARBITRARY_TEXTS = (
    st.text(max_size=30)
    | st.lists(st.sampled_from(LEXEMES), max_size=16).map(" ".join)
    | FORMULAS
    | FORMULAS.map("{} | Z(i, 1)".format)
)


@pytest.mark.filterwarnings("ignore:.*runs by MAP")
def test_arbitrary_text_runs_or_raises_rule_error():
    accepted_texts = set()

    @settings(max_examples=1500)
    @given(ARBITRARY_TEXTS)
    def check_text(text):
        try:
            model = kd.TopicModel(CORPUS, 2).fit(1).add(kd.Rule(text), sweeps=1)
        except kd.RuleError:
            return
        row = model.satisfaction().iloc[0]
        assert 0 <= row["satisfied"] <= 1 if row["groundings"] else math.isnan(row["satisfied"])
        accepted_texts.add(text)

    check_text()
    assert len(accepted_texts) >= 20


def test_topic_edits_remap_or_retract_rules(model):
    model.add(kd.Rule.seed("film", "cells"), kd.Rule.sentence_exclusion(0, 1), kd.Rule.seed("movie", 2))
    model.merge(1, 3)
    new_topic = model.split(1, "embryo", "o'clock")
    assert model.knowledge[0].text == f"W(i, 'film') => Z(i, {{1, {new_topic}}})"
    assert len(model.delete(2).effect().retracted) == 1
    assert "never shares a sentence" in model.merge(0, 1).effect().retracted[0]


def test_hard_rule_that_excludes_every_topic_raises_conflict(model):
    model.add(kd.TopicInSet([0], words=["film"]))
    with pytest.raises(kd.Conflict) as exc_info:
        model.add(kd.Rule.seed("film", 1, math.inf))
    assert len(exc_info.value.chain) == 2


def test_label_rule_applies_to_documents_tagged_later(model):
    model.tag([0], "mine").add(kd.Rule.label("mine", 2, math.inf)).tag([1], "mine")
    assert set(model.assignments) == {2}

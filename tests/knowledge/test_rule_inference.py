"""Gibbs and MAP inference with rules, compared with brute-force enumeration."""

import copy
import math
from itertools import product
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from numba import njit
from scipy.stats import dirichlet

import kdlda_widgets as kd
from kdlda_widgets.inference import grid
from kdlda_widgets.inference.couplings import add_gains, update_counters_relaxed
from kdlda_widgets.knowledge.logic import groundings

from ..enumeration import assert_samples_match, enumerate_posterior
from ..planted import assert_counts_agree, find_dominant_topic, generate_documents, get_word_assignments
from .grounder import RULE_TEXTS, BruteForceGrounder

pytestmark = pytest.mark.filterwarnings("ignore:.*runs by MAP")

CORPUS = kd.Corpus.from_texts(pd.DataFrame({"text": ["aa bb. aa", "cc bb"], "year": [2000, 2001]}), text="text")
DOCUMENTS = [CORPUS.tokens(document) for document in range(2)]
# These kernel helpers cannot be called from Python, so they are compiled again as entry points.
compiled_tally_relaxed, compiled_add_gains = njit(update_counters_relaxed.py_func), njit(add_gains.py_func)
ALL_ASSIGNMENTS = list(product(range(3), repeat=5))
REDUCIBLE_RULES = [
    kd.Rule.seed("aa", 1), kd.Rule.label("x", [0, 2]), kd.Rule.apart("aa", "bb"), kd.Rule.apart("aa", ["aa", "bb"], within="document"),
    kd.Rule.together("aa", "bb", within="sentence"), kd.Rule.sentence_exclusion(0, [1, 2]), kd.Rule.sentence_inclusion([0, 1], 1),
    kd.Rule("W(i, 'aa') & Z(i, 0) => !(exists j: W(j, {'aa', 'cc'}) & Z(j, {0, 1}))"),
]  # fmt: skip


def build_rule_model(text, weight=1.0, alpha=0.7, beta=0.4, seed=0):
    """Return a three-topic model of CORPUS with the rule `text`, its grounded rule, and a reference grounder."""
    # Older saved models can hold rules with unconnected variables, so those must run too.
    with mock.patch("kdlda_widgets.knowledge.rules.check_connected"):
        model = kd.TopicModel(CORPUS, 3, alpha, beta, seed).tag([1], "x").add(kd.Rule(text, weight))
    return model, model._chain.constraints.rules[model.knowledge[-1]], BruteForceGrounder(text, CORPUS, 3, {"x": [1]})


def compute_lda_objective(z, alpha, beta):
    """Return the LDA part of Q for the assignments `z`, with φ and θ at their posterior modes."""
    total = 0.0
    topic_word_counts = [np.bincount(CORPUS.words[np.array(z) == topic], minlength=3) for topic in range(3)]
    document_topic_counts = [np.bincount(z[:3], minlength=3), np.bincount(z[3:], minlength=3)]
    for count_matrix, prior in ((topic_word_counts, beta), (document_topic_counts, alpha)):
        for counts in count_matrix:
            mode = np.maximum(counts + prior - 1, 0.001)
            total += dirichlet.logpdf(mode / mode.sum(), [prior] * 3) + counts @ np.log(mode / mode.sum())
    return total


def parametrize_rule_texts(test):
    """Run `test` on each of REDUCIBLE_RULES and on generated rules."""
    for rule in REDUCIBLE_RULES:
        test = example(rule.text)(test)
    return given(RULE_TEXTS)(test)


@settings(max_examples=300)
@parametrize_rule_texts
def test_grounding_counts_and_objective_agree_with_brute_force(text):
    model, grounded, grounder = build_rule_model(text, 1.5)
    for z in ALL_ASSIGNMENTS[::37]:
        statistics, examples = grounded.count_violations(np.array(z))
        assert statistics[:3] == (
            len(grounder.groundings),
            len(grounder.groundings) - grounder.count_satisfied(z),
            False,
        )
        assert statistics.violated or not examples
    z = model.fit(1).assignments
    lda, logic = compute_lda_objective(z, 0.7, 0.4), 1.5 * grounder.count_satisfied(z)
    assert model.objective() == pytest.approx((lda + logic, lda, logic))


@pytest.mark.slow
def test_gibbs_posterior_agrees_with_brute_force():
    checked_texts = set()

    @settings(max_examples=14)
    @parametrize_rule_texts
    def check_posterior(text):
        model, _, grounder = build_rule_model(text, 0.7)
        assume(model.method == "gibbs")
        expected = enumerate_posterior(DOCUMENTS, 3, 0.7, 0.4, lambda z: 0.7 * grounder.count_satisfied(z))
        assert_samples_match(model, expected, 6000, 0.045)
        checked_texts.add(text)

    check_posterior()
    assert len(checked_texts) >= len(REDUCIBLE_RULES) + 7


def test_reducible_rules_use_gibbs_sampling():
    assert {build_rule_model(rule.text)[0].method for rule in REDUCIBLE_RULES} == {"gibbs"}


def test_hard_rule_with_must_link_and_topic_set_matches_enumeration():
    model, _, grounder = build_rule_model(kd.Rule.sentence_exclusion(0, 1).text, math.inf)
    model.add(kd.MustLink("aa", "cc", eta=6), kd.TopicInSet([2], positions=[2], strength=0.6))

    def compute_log_factor(z):
        return -math.inf if grounder.count_satisfied(z) < len(grounder.groundings) else math.log(0.4) * (z[2] != 2)

    assert_samples_match(
        model, enumerate_posterior(DOCUMENTS, 3, 0.7, 0.4, compute_log_factor, must=[("aa", "cc")], eta=6)
    )


def compute_gradient(model, grounded, probabilities):
    """Return the gradient that mirror descent uses, centred per token; for sampled groundings, its expectation."""
    constraints, gradient = model._chain.constraints, np.zeros((5, 3))
    if grounded.factors is None:
        for z in ALL_ASSIGNMENTS:
            rng = np.random.default_rng(0)
            for positions, gains in grounded.groundings.estimate_gradients(np.array(z), np.ones(5, bool), 10**6, rng):
                np.add.at(gradient, positions, gains * probabilities[range(5), z].prod())
    else:
        token_classes = constraints.class_ids.tolist()
        for token in range(5):
            state = constraints.couplings, np.zeros(constraints.scopes.n_counters), constraints.scopes.token_scopes
            for other_token in set(range(5)) - {token}:
                compiled_tally_relaxed(*state, other_token, token_classes[other_token], probabilities[other_token], 1)
            gradient[token] = constraints.token_classes.log_factors[token_classes[token]]
            compiled_add_gains(*state, token, token_classes[token], gradient[token], np.zeros(999, int))
    return gradient - gradient.mean(axis=1, keepdims=True)


@settings(max_examples=40)
@parametrize_rule_texts
def test_gradients_agree_with_brute_force(text):
    model, grounded, grounder = build_rule_model(text)
    probabilities, expected = np.random.default_rng(1).dirichlet([3] * 3, 5), np.zeros((5, 3))
    for z in ALL_ASSIGNMENTS:
        expected[range(5), z] += (
            grounder.count_satisfied(z) * probabilities[range(5), z].prod() / probabilities[range(5), z]
        )
    actual = compute_gradient(model, grounded, probabilities)
    assert actual == pytest.approx(expected - expected.mean(axis=1, keepdims=True), abs=1e-4)


def test_gradient_of_two_literal_clause_matches_its_polynomial():
    """With topics counted from 0, Z(i, 0) ∨ ¬Z(j, 1) relaxes to 1 - (z_i1 + z_i2) z_j1."""
    model, grounded, _ = build_rule_model("i = 0 & j = 3 => Z(i, 0) ∨ ¬Z(j, 1)")
    probabilities, expected = np.random.default_rng(2).dirichlet([1] * 3, 5), np.zeros((5, 3))
    expected[0, 1:], expected[3, 1] = -probabilities[3, 1], -probabilities[0, 1:].sum()
    actual = compute_gradient(model, grounded, probabilities)
    assert actual == pytest.approx(expected - expected.mean(axis=1, keepdims=True))


@pytest.mark.parametrize(
    "text", [*(rule.text for rule in REDUCIBLE_RULES), "Z(i, t) => !Z(i + 1, t)", "exists i: D(i, d) & Z(i, 2)"]
)
@pytest.mark.slow
def test_map_finds_enumerated_optimum(text):
    grounder = build_rule_model(text)[2]
    optimum = max(compute_lda_objective(z, 1.5, 1.3) + 2 * grounder.count_satisfied(z) for z in ALL_ASSIGNMENTS)
    objectives = (build_rule_model(text, 2, 1.5, 1.3, seed)[0].fit(6, "map").objective().Q for seed in range(100))
    assert any(objective == pytest.approx(optimum) for objective in objectives)


def build_sentence_corpus():
    documents, themes = generate_documents(themes="abcd", n_documents=400, length=40)
    texts = [". ".join(" ".join(tokens[start : start + 8]) for start in range(0, 40, 8)) for tokens in documents]
    return kd.Corpus.from_texts(pd.DataFrame({"text": texts, "label": themes}), text="text")


@pytest.fixture
def seeded_model():
    """A fitted model in which a hard seed rule fixes the topic id of each planted topic."""
    return (
        kd.TopicModel(build_sentence_corpus(), 4, 0.2, 0.1)
        .add([kd.Rule.seed(f"{theme}00", topic, math.inf) for topic, theme in enumerate("abcd")])
        .fit(100)
    )


@pytest.mark.slow
def test_blocked_sampler_agrees_with_sequential_sampler(seeded_model, monkeypatch):
    rules = (
        kd.Rule.sentence_exclusion(0, 1, 0.7),
        kd.Rule.sentence_inclusion(2, 3, 0.5),
        kd.Rule.apart("a03", "a04", 0.01),
    )
    seeded_model.add(*rules, kd.Rule.together("b01", "c01", 0.5, "document"), sweeps=200)

    def estimate_means(grid_shape):
        monkeypatch.setattr(grid, "choose_shape", lambda *_: grid_shape)
        model = copy.deepcopy(seeded_model)
        means = np.mean(
            [[model.fit(4).log_likelihood(), *model.satisfaction()["violated"][4:]] for _ in range(100)], axis=0
        )
        assert_counts_agree(model)
        return means, model

    (sequential, _), (blocked, model) = estimate_means((1, 1)), estimate_means((2, 16))
    assert (model._chain.sampler._layouts[0].group_sizes == 16).all()
    assert blocked[0] == pytest.approx(sequential[0], abs=0.01)
    assert blocked[1:] == pytest.approx(sequential[1:], rel=0.1, abs=3)


def test_topic_sets_and_equivalent_rules_give_same_assignments(corpus):
    is_early = corpus.metadata["year"] < 2005
    topic_sets = kd.TopicInSet(range(4), documents=is_early), kd.TopicInSet([1, 5], words=["a00", "b00"], strength=0.9)
    rules = (
        kd.Rule("D(i, d) & year(d) < 2005 => Z(i, {0, 1, 2, 3})", math.inf),
        kd.Rule.seed(["a00", "b00"], [1, 5], -math.log1p(-0.9)),
    )
    set_model, rule_model = (kd.TopicModel(corpus, 6).add(knowledge).fit(30) for knowledge in (topic_sets, rules))
    assert np.array_equal(set_model.assignments, rule_model.assignments)
    assert set_model.objective() == pytest.approx(rule_model.objective())


@pytest.mark.parametrize("method", ["gibbs", "map"])
def test_apart_rule_separates_words_and_preserves_other_knowledge(model, method):
    model.add(kd.CannotLink("c00", "c01"), kd.MustLink("d01", "e01")).move("f00", to=0)
    model.lock(find_dominant_topic(model, "b00")).remove_words("f29")
    preview = model.preview(kd.Rule.apart("a00", "a01"))
    assert preview.groundings == get_word_assignments(model, "a00").size * get_word_assignments(model, "a01").size * 6
    model.add(kd.Rule.apart("a00", "a01"), sweeps=0).fit(15, method)
    assert model.satisfaction()["violated"].iloc[-1] < preview.groundings * (1 - preview.satisfied) / 1000
    assert (model.satisfaction()["satisfied"] > 0.9).all()
    assert_counts_agree(model)


def test_irreducible_rule_switches_to_map_with_warning(seeded_model):
    rule = kd.Rule("W(i, 'a01') & Z(i, t) => !Z(i + 1, t)", 50)
    assert seeded_model.preview(rule).satisfied < 0.9
    with pytest.warns(UserWarning, match="runs by MAP"):
        seeded_model.add(rule)
    assert (seeded_model.method, "MAP" in repr(seeded_model)) == ("map", True)
    assert seeded_model.satisfaction()["satisfied"].iloc[-1] > 0.99
    with pytest.raises(ValueError, match="needs MAP"):
        seeded_model.fit(1, "gibbs")
    assert seeded_model.retract(rule).method == "gibbs"


def test_sampled_counts_are_flagged_and_approximate_exact_counts(seeded_model, monkeypatch):
    rule = kd.Rule("S(i, s) & S(j, s) & i < j & Z(i, t) => Z(j, t)")
    exact = seeded_model.preview(rule)
    monkeypatch.setattr(groundings, "_MAX_ENUMERATED", 10_000)
    estimate = seeded_model.preview(rule)
    assert (exact.estimated, estimate.estimated) == (False, True)
    assert estimate[1:3] == pytest.approx(exact[1:3], rel=0.02)


@given(st.lists(st.sampled_from(["map", "gibbs", "rule", "sampled", "undo", "merge", "copy"]), min_size=2, max_size=6))
@settings(max_examples=60)
@pytest.mark.slow
def test_generated_code_reproduces_history_of_rules_and_methods(actions):
    model = kd.TopicModel(CORPUS, 5).tag([0], "x")
    for action in actions:
        if action == "rule":
            model.add(
                kd.Rule(
                    "Long(v) & W(i, v) & D(i, d) & HasLabel(d, 'x') => Z(i, 0)",
                    math.inf,
                    {"Long": lambda word: word > "b"},
                ),
                sweeps=2,
            )
        elif action == "sampled":
            model.add(kd.Rule("Z(i, t) => Z(i + 1, t)"), sweeps=2)
        elif action == "merge" and model.n_topics > 1:
            model.merge(*model.topics[-2:], sweeps=1)
        elif action == "undo" and len(model.steps) > 1:
            model.undo()
        elif action == "copy":
            model = copy.deepcopy(model)
        else:
            model.fit(2, "map" if action == "map" else None)
    exec(model.fit(1, model.method).to_python(), namespace := {"corpus": CORPUS})
    assert (namespace["model"].assignments.tolist(), namespace["model"].knowledge, namespace["model"].sweeps) == (
        model.assignments.tolist(),
        model.knowledge,
        model.sweeps,
    )

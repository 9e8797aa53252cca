"""The Gibbs sampler, against exact posteriors and planted topics."""

import copy
from math import inf, log

import numpy as np
import pytest

import kdlda_widgets as kd
from kdlda_widgets.inference import grid
from kdlda_widgets.inference.grid import count_prerequisites, get_task_block

from ..enumeration import assert_samples_match, compute_log_marginal, enumerate_posterior
from ..planted import assert_counts_agree, generate_corpus, get_top_words

TINY_DOCUMENTS = ["aab", "bc", "c"]


def build_tiny_model(n_topics, alpha=0.5, beta=0.3, documents=TINY_DOCUMENTS):
    return kd.TopicModel(kd.Corpus.from_tokens(map(list, documents)), n_topics, alpha, beta)


@pytest.mark.slow
def test_plain_lda_matches_enumeration():
    alpha = [0.2, 0.5, 1.5]
    assert_samples_match(build_tiny_model(3, alpha), enumerate_posterior(TINY_DOCUMENTS, 3, alpha, 0.3))


@pytest.mark.slow
def test_topics_spanning_two_simd_vectors_match_enumeration():
    alpha = list(np.linspace(0.1, 2, 11))
    assert_samples_match(
        build_tiny_model(11, alpha, documents=["ab", "a"]), enumerate_posterior(["ab", "a"], 11, alpha, 0.3)
    )


def test_hard_and_soft_topic_sets_match_enumeration():
    model = build_tiny_model(3).add(
        kd.TopicInSet([0, 1], words=["a"]),
        kd.TopicInSet([1], documents=[0], strength=0.6),
        kd.TopicInSet([2], positions=[3, 5], strength=0.8),
        kd.TopicInSet([0], words=["c"], documents=[1], exclude=True),
    )

    def compute_log_factor(z):
        if 2 in z[:2] or z[4] == 0:
            return -inf
        return log(0.4) * sum(topic != 1 for topic in z[:3]) + log(0.2) * sum(z[i] != 2 for i in (3, 5))

    assert_samples_match(model, enumerate_posterior(TINY_DOCUMENTS, 3, 0.5, 0.3, compute_log_factor))


@pytest.mark.slow
def test_assert_samples_match_rejects_incorrect_posterior():
    with pytest.raises(AssertionError):
        assert_samples_match(build_tiny_model(2, beta=0.15), enumerate_posterior(TINY_DOCUMENTS, 2, 0.5, 0.3))


def test_log_likelihood_equals_log_joint_per_token():
    model = build_tiny_model(2).fit(5)
    z, words, rows = model.assignments, model.corpus.words, np.array([0, 0, 0, 1, 1, 2])
    expected = sum(compute_log_marginal([0.3] * 3, np.bincount(words[z == topic], minlength=3)) for topic in range(2))
    expected += sum(compute_log_marginal([0.5] * 2, np.bincount(z[rows == row], minlength=2)) for row in range(3))
    assert model.log_likelihood() == pytest.approx(expected / 6)


def build_seed_constraints():
    return [kd.TopicInSet([topic], words=[f"{theme}00"]) for topic, theme in enumerate("abcd")]


KNOWLEDGE_CASES = {
    "plain": build_seed_constraints(),
    "soft sets": [kd.TopicInSet([0, 1], documents=range(100), strength=0.7)],
    "links": [
        kd.MustLink("a05", "b05", "z01", eta=300),
        kd.CannotLink("z00", "c01", eta=50),
        kd.CannotLink("z00", "a05", eta=50),
    ],
}


@pytest.mark.parametrize("name", KNOWLEDGE_CASES)
@pytest.mark.slow
def test_blocked_sampler_matches_sequential_sampler(name, monkeypatch):
    corpus = generate_corpus(themes="abcd", n_documents=400, length=40, shared=0.1)

    initial_model = (
        kd.TopicModel(corpus, 4, 0.1, 0.1).add(build_seed_constraints()).fit(100).add(KNOWLEDGE_CASES[name], sweeps=500)
    )

    def fit_with_grid_shape(shape):
        monkeypatch.setattr(grid, "choose_shape", lambda *_: shape)
        model = copy.deepcopy(initial_model)  # both chains continue from the same posterior mode
        assert model._config.grid[-2:] == shape
        log_likelihoods = [model.fit(3).log_likelihood() for _ in range(200)]
        assert_counts_agree(model)
        return np.mean(log_likelihoods), model.topic_word.to_numpy()

    exact_likelihood, exact_phi = fit_with_grid_shape((1, 1))
    blocked_likelihood, blocked_phi = fit_with_grid_shape((4, 16))
    assert blocked_likelihood == pytest.approx(exact_likelihood, abs=0.005)
    assert np.abs(blocked_phi - exact_phi).sum(axis=1).max() < 0.04


def test_grid_shape_scales_with_corpus_size():
    assert grid.choose_shape(3000, 100, 500) == (1, 1)
    assert grid.choose_shape(50_000_000, 500_000, 50_000)[0] >= 32


def test_planted_topics_are_recovered(model):
    assert sorted("".join({word[0] for word in get_top_words(model, topic, 15)}) for topic in model.topics) == list(
        "abcdef"
    )


def test_alpha_optimization_recovers_asymmetric_prior():
    rng, true_alpha = np.random.default_rng(0), np.array([0.1, 0.4, 1.6])
    documents = [
        [f"{'abc'[theme]}{rng.integers(10):02}" for theme in rng.choice(3, 50, p=mixture)]
        for mixture in rng.dirichlet(true_alpha, 1500)
    ]
    model = kd.TopicModel(kd.Corpus.from_tokens(documents), 3).add(build_seed_constraints()[:3]).fit(300)
    assert model.alpha.to_numpy() == pytest.approx(true_alpha, rel=0.2)


@pytest.mark.slow
def test_hard_topic_set_holds_over_forty_million_draws():
    corpus = generate_corpus(n_documents=2000, length=100)
    model = kd.TopicModel(corpus, 13, 1.0, 5.0).add(kd.TopicInSet([1, 2, 6, 11], documents=range(2000)))
    for _ in range(200):
        model.step()
        assert not np.delete(model._chain.sampler.topic_totals, [1, 2, 6, 11]).any()


@pytest.mark.parametrize("n_parts", [1, 2, 4, 8, 64])
def test_concurrent_blocks_share_no_words_or_documents(n_parts):
    blocks = [divmod(get_task_block.py_func(task, n_parts), n_parts) for task in range(n_parts**2)]
    assert len(set(blocks)) == n_parts**2 == count_prerequisites.py_func(n_parts**2, n_parts)
    for task in range(n_parts**2):
        concurrent_blocks = blocks[count_prerequisites.py_func(task, n_parts) : task + 1]
        assert [len(set(parts)) for parts in zip(*concurrent_blocks, strict=True)] == [len(concurrent_blocks)] * 2

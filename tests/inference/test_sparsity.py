"""The sparse draw, against exact posteriors and the dense draw."""

from collections import Counter
from math import log

import numpy as np
import pytest

import kdlda_widgets as kd
from kdlda_widgets.inference import sampler as sampler_module
from kdlda_widgets.inference.sampler import Sampler
from kdlda_widgets.inference.sparsity import build_sparse_indices, build_word_masks
from kdlda_widgets.knowledge import compile_knowledge

from ..enumeration import assert_samples_match, compute_marginals, enumerate_posterior
from ..planted import generate_corpus
from .test_sampler import TINY_DOCUMENTS, build_tiny_model

pytestmark = pytest.mark.slow  # the first test compiles the sparse kernel
TOPIC_COUNT = 603  # two 64-bit masks of vectors, and padding in the last vector


@pytest.fixture
def force_sparse(monkeypatch):
    monkeypatch.setattr(sampler_module, "should_draw_sparsely", lambda *_: True)


@pytest.fixture(scope="module")
def large_corpus():
    return generate_corpus(n_documents=600, length=100)


def build_sampler(corpus, assignments, knowledge=(), beta=0.01, thread_count=1):
    constraints = compile_knowledge(corpus, list(knowledge), list(range(TOPIC_COUNT)), beta)
    grid = kd.TopicModel(corpus, 2)._config.grid
    return Sampler(grid, constraints, np.array(assignments, np.int16), None, beta, thread_count)


def draw_initial_topics(corpus):
    return corpus.words.astype(int) * 37 % TOPIC_COUNT


@pytest.mark.parametrize("has_document_alpha", [False, True])
@pytest.mark.parametrize("topics", [[3, 4, 602], [0, 511, 512], [8, 70, 599]])
def test_unfrozen_topics_match_enumeration(force_sparse, topics, has_document_alpha):
    alpha = np.array([[0.2, 0.5, 1.5], [1, 0.1, 0.3], [0.4, 2, 0.1]] if has_document_alpha else [0.2, 0.5, 1.5])
    full_alpha = np.ones((*alpha.shape[:-1], TOPIC_COUNT))
    full_alpha[..., topics] = alpha
    sampler = build_sampler(kd.Corpus.from_tokens(map(list, TINY_DOCUMENTS)), [topics[0]] * 6, beta=0.3)
    sampler.freeze_topics(~np.isin(np.arange(TOPIC_COUNT), topics))
    samples = Counter()
    for sweep in range(8000):
        sampler.run_sweep(full_alpha, sampler_module.derive_key(sweep))
        samples[tuple(map(topics.index, sampler.get_assignments()))] += 1
    expected = compute_marginals(enumerate_posterior(TINY_DOCUMENTS, 3, alpha, 0.3), 3)
    assert compute_marginals(samples, 3) == pytest.approx(expected, abs=0.03)


def test_all_vectors_match_enumeration(force_sparse):
    alpha = list(np.linspace(0.01, 0.2, 43))
    expected = enumerate_posterior(["aa"], 43, alpha, 0.3)
    assert_samples_match(build_tiny_model(43, alpha, documents=["aa"]), expected, tolerance=0.015)


def test_links_and_soft_topic_set_match_enumeration(force_sparse):
    model = build_tiny_model(2).add(
        kd.MustLink("a", "b", eta=10), kd.CannotLink("a", "c", eta=10), kd.TopicInSet([1], documents=[0], strength=0.6)
    )
    links = {"must": ["ab"], "cannot": ["ac"], "eta": 10}
    expected = enumerate_posterior(TINY_DOCUMENTS, 2, 0.5, 0.3, lambda z: log(0.4) * z[:3].count(0), **links)
    assert_samples_match(model, expected)


def test_result_is_independent_of_thread_count_and_rebuilding(force_sparse, large_corpus):
    alpha, assignments = np.full(TOPIC_COUNT, 0.1), draw_initial_topics(large_corpus)
    sampler = build_sampler(large_corpus, assignments, thread_count=2)
    for sweep, force_dense in enumerate([False, False, True, False, False]):
        rebuilt = build_sampler(large_corpus, assignments)
        for each in (sampler, rebuilt):
            each.run_sweep(alpha, sweep, force_dense=force_dense)
        assignments = rebuilt.get_assignments()
        assert np.array_equal(assignments, sampler.get_assignments())
    assert np.array_equal(sampler._word_masks, build_word_masks(sampler.word_topic))


def test_cached_document_totals_equal_recomputed_totals(force_sparse, large_corpus, monkeypatch):
    sampler = build_sampler(large_corpus, draw_initial_topics(large_corpus))
    indices = build_sparse_indices(build_word_masks(sampler.word_topic), len(large_corpus), sampler._is_frozen, 1)
    monkeypatch.setattr(sampler_module, "build_sparse_indices", lambda *_: indices)
    sampler.run_sweep(np.full(TOPIC_COUNT, 0.1), 1)
    documents = indices[0].documents[:16]  # of the last window, whose scales are still in the scratch
    expected = (sampler.document_topic[documents, :TOPIC_COUNT] + 0.1) @ sampler._scratches[0].scales[:TOPIC_COUNT]
    assert indices[0].document_totals[documents] == pytest.approx(expected, rel=1e-5)


def test_blocked_sweep_moves_as_many_tokens_as_dense_sweep(force_sparse, large_corpus):
    assignments, moved_shares = draw_initial_topics(large_corpus), []
    for force_dense in (False, True):
        sampler = build_sampler(large_corpus, assignments, beta=0.1)
        sampler.run_sweep(np.full(TOPIC_COUNT, 0.1), 1, force_dense=force_dense)
        moved_shares.append(np.mean(sampler.get_assignments() != assignments))
    assert moved_shares[0] > 0.1
    assert moved_shares[0] == pytest.approx(moved_shares[1], abs=0.01)


@pytest.mark.parametrize(
    ("topic_count", "beta", "is_version_2", "is_sparse"),
    [(1000, 0.001, False, True), (1000, 0.001, True, False), (399, 0.001, False, False), (1000, 10, False, False)],
)
def test_sparse_draw_needs_many_topics_and_small_beta(large_corpus, topic_count, beta, is_version_2, is_sparse):
    model = kd.TopicModel(large_corpus, topic_count, 0.1, beta, start=draw_initial_topics(large_corpus) % topic_count)
    model._set_version_2_sampling(is_version_2)
    assert (model.fit(3)._chain.sampler._word_masks is not None) == is_sparse


@pytest.mark.parametrize("is_version_2", [False, True])
def test_version_2_warmup_uses_dense_draw(force_sparse, large_corpus, is_version_2):
    model = kd.TopicModel(large_corpus, 4)
    model._set_version_2_sampling(is_version_2)
    model._run_sweep()
    assert (model._chain._warmup._sampler._word_masks is None) == is_version_2

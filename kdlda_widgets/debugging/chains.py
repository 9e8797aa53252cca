"""Estimate ΔLDA's usage and bug topics by averaging several Gibbs chains of the shared sampler."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from ..corpus import Corpus
from ..inference.arrays import Array
from ..inference.estimates import estimate_document_counts
from ..inference.grid import build_grid
from ..inference.matching import match_topics
from ..inference.random_numbers import derive_key
from ..inference.threads import run_parallel
from ..knowledge import Knowledge, TopicInSet, compile_knowledge
from ..model.chain import Chain
from ..model.state import ChainConfig, ChainState
from ..priors import SharedPrior

CHAIN_COUNT, _GUIDED_SWEEP_COUNT, _UNGUIDED_SWEEP_COUNT = 4, 30, 400
_USAGE_ALPHA, _BUG_ALPHA, _BETA = 1.0, 0.1, 1.0
# A chain samples the passing runs and the other runs separately. The minimum takes precedence over the maximum.
_MAX_SAMPLE_TOKEN_COUNT, _MIN_SAMPLE_RUN_COUNT = 100_000, 100
_SIGNATURE_STRENGTH = 0.95  # of the soft constraint from a signature's predicates to its bug topic


class SamplingProblem(NamedTuple):
    """The input shared by all chains. Bugs are identified by their column in `allowed_bugs`, not by id."""

    tokens: Any  # sparse (runs, predicates), with dismissed predicates zeroed
    passing_rows: Array
    other_rows: Array  # failing and unknown runs
    failing_rows: Array
    allowed_bugs: Array  # (runs, bugs): whether the run may use the bug topic
    seed_predicates: Sequence[tuple[int, int, bool]]  # bug, predicate column, and whether the user attached it
    usage_count: int


class TopicEstimates(NamedTuple):
    """The bug topics, averaged over the chains, and the first chain's usage topics."""

    bug_weights: Array  # (runs, bugs): the fraction of the run's tokens
    bug_votes: Array  # (runs, bugs): the bug's share of the run's bug tokens, averaged over the chains
    bug_counts: Array  # (bugs, predicates): mean token counts
    bug_given_predicate: Array  # (bugs, predicates): p(bug topic | predicate)
    usage_counts: Array  # (usage topics, predicates): mean token counts
    main_usage: Array  # (runs,): the usage topic with the largest weight

    @classmethod
    def create_empty(cls, problem: SamplingProblem) -> Self:
        """Return zeros of the shapes that `estimate_topics` returns for `problem`."""
        (run_count, bug_count), predicate_count = problem.allowed_bugs.shape, problem.tokens.shape[1]
        by_run, by_predicate = np.zeros((run_count, bug_count)), np.zeros((bug_count, predicate_count))
        usage_counts = np.zeros((problem.usage_count, predicate_count))
        return cls(by_run, by_run, by_predicate, by_predicate, usage_counts, np.zeros(run_count, int))


def estimate_topics(problem: SamplingProblem, seed: int, threads: int, is_guided: bool) -> TopicEstimates:
    """Run the chains in parallel and average their bug topics.

    Unless `is_guided`, nothing fixes the order of the bug topics: the chains run longer, and their bug topics are
    matched to those of the first chain.
    """
    usage_count, bug_count = problem.usage_count, problem.allowed_bugs.shape[1]
    results: list[Any] = [None] * (CHAIN_COUNT if bug_count else 1)
    sweep_count = _GUIDED_SWEEP_COUNT if is_guided else _UNGUIDED_SWEEP_COUNT

    def run_chains(thread_index: int) -> None:
        for index in range(thread_index, len(results), threads):
            results[index] = _run_chain(problem, derive_key(seed, index), sweep_count, include_passing=index == 0)

    run_parallel(run_chains, min(threads, len(results)))
    (first_weights, first_counts), estimates = results[0], []
    for weights, counts in results:
        topics = usage_count + np.arange(bug_count)
        if not is_guided:
            similarities = np.sqrt(first_counts[usage_count:]) @ np.sqrt(counts[usage_count:]).T
            topics = usage_count + match_topics(similarities)[1]
        bug_given_predicate = counts[topics] / np.maximum(counts.sum(axis=0), 1)
        bug_weights = weights[:, topics] * problem.allowed_bugs
        votes = bug_weights / np.maximum(bug_weights.sum(axis=1, keepdims=True), 1e-12)
        estimates.append((bug_weights, votes, counts[topics], bug_given_predicate))
    bug_means = (np.mean(arrays, axis=0) for arrays in zip(*estimates, strict=True))
    return TopicEstimates._make([*bug_means, first_counts[:usage_count], first_weights[:, :usage_count].argmax(axis=1)])


def create_chain(problem: SamplingProblem, rows: Array, random_key: int) -> Chain:
    """Return a chain over the runs at `rows`, with the usage topics first and the bug topics after them.

    A run may use only its allowed bug topics, except that in failing runs an attached predicate always has its bug.
    """
    corpus, allowed_bugs = _create_corpus(problem.tokens, rows), problem.allowed_bugs[rows]
    usage_count, bug_count = problem.usage_count, allowed_bugs.shape[1]
    is_failing, seeds = np.isin(rows, problem.failing_rows), problem.seed_predicates
    knowledge: list[Knowledge] = []
    for bug in range(bug_count):
        positions = corpus.find_document_positions(np.flatnonzero(~allowed_bugs[:, bug]))
        if attached := [column for seed_bug, column, is_attached in seeds if seed_bug == bug and is_attached]:
            is_exempt = np.isin(corpus.words[positions], attached) & is_failing[corpus.find_documents(positions)]
            positions = positions[~is_exempt]
        knowledge.append(TopicInSet([usage_count + bug], positions=positions, exclude=True))
    for bug, column, is_attached in seeds:
        documents = is_failing if is_attached else is_failing & allowed_bugs[:, bug]
        strength = 1 if is_attached else _SIGNATURE_STRENGTH
        knowledge.append(TopicInSet([usage_count + bug], [str(column)], documents, strength=strength))
    alpha = np.array([_USAGE_ALPHA] * usage_count + [_BUG_ALPHA] * bug_count)
    state = ChainState.create_initial(corpus, SharedPrior(alpha, is_learned=False))
    grid = build_grid(corpus.words, corpus.document_starts, corpus.frequencies)
    config = ChainConfig(corpus, grid, _BETA, random_key, 1)
    return Chain(config, state, compile_knowledge(corpus, knowledge, state.topics, _BETA))


def _create_corpus(tokens: Any, rows: Array) -> Corpus:
    """Return the runs at `rows` as documents, with each predicate's column index as its word."""
    return Corpus.from_counts(tokens[rows], map(str, range(tokens.shape[1])))


def _sample_rows(rows: Array, lengths: Array, generator: np.random.Generator) -> Array:
    """Return a random subset of `rows` within the sample limits. `lengths` holds every run's token count."""
    rows = generator.permutation(rows)
    return rows[: max(int(np.searchsorted(lengths[rows].cumsum(), _MAX_SAMPLE_TOKEN_COUNT)), _MIN_SAMPLE_RUN_COUNT)]


def _run_chain(problem: SamplingProblem, random_key: int, sweeps: int, include_passing: bool) -> tuple[Array, Array]:
    """Fit topics to a sample of the runs, then infer all runs' topic weights with those topics fixed.

    Return the weights, of shape (runs, topics), and the mean token counts, of shape (topics, predicates).
    The weights of passing runs are left at zero unless `include_passing`.
    """
    generator, lengths = np.random.default_rng(random_key), problem.tokens.sum(axis=1)
    samples = [_sample_rows(rows, lengths, generator) for rows in (problem.other_rows, problem.passing_rows)]
    chain = create_chain(problem, np.concatenate(samples), random_key)
    for _ in range(sweeps):
        chain.run_sweep()
    rows = np.append(problem.other_rows, problem.passing_rows) if include_passing else problem.other_rows
    corpus = _create_corpus(problem.tokens, rows)
    # Runs with the same allowed bugs form one class, which has one row of topic factors.
    bug_masks, run_classes = np.unique(problem.allowed_bugs[rows], axis=0, return_inverse=True)
    factors = np.hstack([np.ones((len(bug_masks), problem.usage_count)), bug_masks])
    classes = np.repeat(run_classes.ravel().astype(np.uint16), corpus.lengths)
    phi, initial = chain.compute_phi().T, np.ones((rows.size, factors.shape[1]))
    alpha = chain.state.prior.mean_alpha
    counts = estimate_document_counts(corpus.words, corpus.document_starts, classes, factors, phi, alpha, initial, 4, 1)
    weights = np.zeros((lengths.size, factors.shape[1]))
    weights[rows] = counts / np.maximum(corpus.lengths, 1)[:, None]
    return weights, chain.mean_counts

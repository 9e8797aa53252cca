"""One iteration of Fold.all's MAP inference."""

import math
from collections.abc import Callable

import numpy as np
import scipy

from .arrays import Array
from .constraints import Constraints
from .couplings import HARD_WEIGHT
from .mirror_descent import (
    DESCENT_PHASE,
    RELAX_PHASE,
    ROUNDING_PHASE,
    Scores,
    TokenBatch,
    add_rows,
    assign_best_topics,
    run_mirror_step,
)
from .random_numbers import derive_key
from .sampler import Sampler
from .threads import run_parallel

MODE_FLOOR = 0.001  # with α or β under 1, the objective would have no maximum without it
_DESCENT_STEP_COUNT = 4
_MAX_BATCH_CELL_COUNT = 15_000_000
_MIN_SAMPLE_SIZE = 20_000  # groundings in one step
_MAX_FLOAT_CELL_COUNT = 409_600  # converted at once


def compute_log_posterior(counts: Array, prior: Array) -> float:
    """The sum over the rows of log p(mode | prior) and the log-probability of the counts under that mode."""
    total = (scipy.special.gammaln(prior.sum(axis=-1)).sum() - scipy.special.gammaln(prior).sum()) * (
        len(counts) if prior.ndim == 1 else 1
    )
    prior = np.broadcast_to(prior, counts.shape)
    for start in range(0, len(counts), row_count := max(_MAX_FLOAT_CELL_COUNT // counts.shape[1], 1)):
        exponents = counts[start : start + row_count] + prior[start : start + row_count] - 1
        weights = np.maximum(exponents, MODE_FLOOR)
        total += (exponents * np.log(weights / weights.sum(axis=1, keepdims=True))).sum()
    return float(total)


def _compute_log_modes(counts: Array, prior: Array | float, axis: int) -> Array:
    weights = np.maximum(counts.astype(np.float32) + (np.float32(prior) - np.float32(1)), np.float32(MODE_FLOOR))
    weights /= weights.sum(axis=axis, keepdims=True, dtype=float)
    return np.log(weights, out=weights)


def _compute_scores(constraints: Constraints, sampler: Sampler, alpha: Array, beta: float) -> Scores:
    counts, forest = sampler.get_word_counts(slice(None)), constraints.forest
    log_phi, is_linked = _compute_log_modes(counts, beta, axis=0), forest.word_closures >= 0
    # A word in a closure has the prior ηβ; the rest of its path in the tree is in its token class's factor.
    words, priors = forest.words[is_linked], beta * forest.closure_etas[forest.word_closures[is_linked], None]
    log_phi[words] += np.log(
        np.maximum(counts[words] + priors - 1, MODE_FLOOR) / np.maximum(counts[words] + beta - 1, MODE_FLOOR)
    )
    log_theta = _compute_log_modes(sampler.document_topic[:, : constraints.topics.size], alpha, axis=1)
    return Scores(log_phi, log_theta, sampler.compute_class_log_factors())


def run_map_iteration(
    words: Array, document_starts: Array, constraints: Constraints, sampler: Sampler, columns: Array, alpha: Array,
    beta: float, key: int, thread_count: int, check_interrupt: Callable[[], None],
) -> Array:  # fmt: skip
    """Estimate φ and θ from the counts, and return each token's best topic column. No argument is changed."""
    token_classes, couplings, topic_count = constraints.class_ids, constraints.couplings, constraints.topics.size
    columns, scores = columns.copy(), _compute_scores(constraints, sampler, alpha, beta)
    sampled_rules = [
        (min(rule.weight, HARD_WEIGHT), each)
        for rule, each in constraints.rules.items()
        if each.groundings and rule.weight
    ]
    is_movable, is_coupled = (
        (columns >= 0) & ~constraints.locked[columns],
        (np.diff(couplings.role_starts) > 0)[token_classes],
    )
    for _, grounded in sampled_rules:
        is_coupled[grounded.token_positions] = True
    independent = words, document_starts, token_classes, is_movable & ~is_coupled, scores, columns
    run_parallel(lambda thread: assign_best_topics(thread, thread_count, *independent), thread_count)

    relaxed, counters, generator = (
        np.flatnonzero(is_movable & is_coupled),
        sampler.rule_counters.copy(),
        np.random.default_rng(key),
    )
    arrays = words, token_classes, scores, couplings, counters, constraints.scopes.token_scopes, columns
    buffers = np.zeros(topic_count), np.zeros(couplings.topics.size + 1, np.int64)
    for start in range(0, relaxed.size, batch_size := max(_MAX_BATCH_CELL_COUNT // topic_count, 1)):
        positions, is_in_batch = relaxed[start : start + batch_size], np.zeros(words.size, bool)
        is_in_batch[positions], shares = True, np.zeros((positions.size, topic_count), np.float32)
        documents = np.searchsorted(document_starts, positions, "right") - 1
        batch = TokenBatch(positions, documents, shares, np.zeros_like(shares if sampled_rules else shares[:0]))
        for step, phase in enumerate([RELAX_PHASE, *[DESCENT_PHASE] * _DESCENT_STEP_COUNT, ROUNDING_PHASE]):
            batch.sampled_gains[:] = 0
            for weight, grounded in sampled_rules if phase == DESCENT_PHASE else []:
                sample_size = max(grounded.token_positions.size // _DESCENT_STEP_COUNT, _MIN_SAMPLE_SIZE)
                for tokens, gains in grounded.groundings.estimate_gradients(
                    columns, is_in_batch, sample_size, generator
                ):
                    add_rows(batch.sampled_gains, np.searchsorted(positions, tokens), gains, weight)
                    check_interrupt()
            rate = math.sqrt(_DESCENT_STEP_COUNT / (_DESCENT_STEP_COUNT + step - 1))
            run_mirror_step(phase, rate, derive_key(key, step), batch, *arrays, *buffers)
            check_interrupt()
    return columns

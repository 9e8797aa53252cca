"""Counts and weights of runs, which grouping and ranking share."""

from typing import Any

import numpy as np

from ..inference.arrays import Array
from .runs import MAX_TOKEN_COUNT

THRESHOLDS = np.array([1, 2, 4, 8, 17, 19, MAX_TOKEN_COUNT])  # the n of "has at least n tokens"
_COARSENING_RUN_COUNT = 100  # however many runs fail, they weigh as at most this many (Miller and Dunson's coarsening)


def build_histogram(tokens: Any, weights: Array | None = None) -> Array:
    """Return an array of shape (token counts, predicates): the weight of the rows with that many tokens."""
    weights, width = np.ones(tokens.shape[0]) if weights is None else weights, tokens.shape[1]
    cells, size = tokens.data * np.int64(width) + tokens.indices, (MAX_TOKEN_COUNT + 1) * width
    histogram = np.bincount(cells, np.repeat(weights, np.diff(tokens.indptr)), size).reshape(-1, width).astype(float)
    histogram[0] += weights.sum() - histogram.sum(axis=0)
    return histogram


def count_runs_by_threshold(tokens: Any) -> Array:
    """Return an array of shape (THRESHOLDS, predicates): the number of rows with at least that many tokens."""
    return np.asarray(build_histogram(tokens)[::-1].cumsum(axis=0)[::-1][THRESHOLDS])


def compute_tempering(failing_weight: float) -> float:
    """The power of the likelihood. No model of failures is exact, and unweighted, many runs would split every bug."""
    return _COARSENING_RUN_COUNT / (_COARSENING_RUN_COUNT + failing_weight)


def weigh_runs(tokens: Any) -> Array:
    """Parametrized tests with the same coverage are not independent: n of them count as 1 + log n."""
    _, groups, counts = np.unique(hash_rows(tokens), return_inverse=True, return_counts=True)
    return np.asarray(((1 + np.log(counts)) / counts)[groups])


def hash_rows(matrix: Any) -> Array:
    return np.asarray(matrix.astype(np.int64) @ np.random.default_rng(0).integers(2**62, size=matrix.shape[1]))

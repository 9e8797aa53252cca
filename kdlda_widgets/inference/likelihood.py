"""Dirichlet-multinomial marginals of the count tables: the log-likelihood, and the optimization of α."""

from typing import NamedTuple

import numpy as np
import scipy

from .._jit import kernel
from .arrays import Array, unsigned

_N_BINS = 128  # smaller counts are binned; the few others are listed individually
_MIN_ALPHA, _MAX_ALPHA = 1e-4, 1e2  # the minimum lets an empty topic acquire tokens again


class Histogram(NamedTuple):
    """The nonzero cells of a count table: `counts[i]` occurs `frequencies[i]` times in column `columns[i]`."""

    columns: Array
    counts: Array
    frequencies: Array


@kernel
def _bin_counts(table: Array, bins: Array, large_keys: Array) -> int:
    """Bin each cell by the key count * n_columns + column, or list it in `large_keys`. Return the number listed."""
    n_columns, n_large = table.shape[1], 0
    for row in range(table.shape[0]):
        for column in range(n_columns):
            count = table[row, column]
            if count < _N_BINS:
                bins[unsigned(count * n_columns + column)] += 1
            else:
                large_keys[n_large] = count * n_columns + column
                n_large += 1
    return n_large


def build_histogram(table: Array, n_tokens: int) -> Histogram:
    """Summarize a two-dimensional count table. `n_tokens` must be at least the sum of `table`."""
    n_columns = table.shape[1]
    bins, large_keys = np.zeros(_N_BINS * n_columns, np.int32), np.empty(n_tokens // _N_BINS, np.int64)
    large_keys = large_keys[: _bin_counts(table, bins, large_keys)]
    small_keys = n_columns + np.flatnonzero(bins[n_columns:])
    counts, columns = np.divmod(np.append(small_keys, large_keys), n_columns)
    return Histogram(columns, counts, np.append(bins[small_keys], np.ones(large_keys.size)))


def compute_log_rising(prior: Array | float, counts: Array) -> Array:
    """Return the log rising factorial, log Γ(prior + counts) - log Γ(prior)."""
    return scipy.special.gammaln(prior + counts) - scipy.special.gammaln(prior)


def compute_word_log_joint(words: Histogram, totals: Array, beta: float, n_words: int) -> float:
    """Return log p(w | z)."""
    return float(
        (words.frequencies * compute_log_rising(beta, words.counts)).sum()
        - compute_log_rising(beta * n_words, totals).sum()
    )


def compute_log_joint(
    words: Histogram, totals: Array, beta: float, n_words: int, documents: Histogram, lengths: Histogram, alpha: Array
) -> float:
    """Return log p(w, z) under plain LDA.

    The histograms are of the word-topic table, the document-topic table and the document lengths. `totals` (tokens
    per topic) and `alpha` are (n_topics,).
    """
    return float(
        compute_word_log_joint(words, totals, beta, n_words)
        + (documents.frequencies * compute_log_rising(alpha[documents.columns], documents.counts)).sum()
        - (lengths.frequencies * compute_log_rising(alpha.sum(), lengths.counts)).sum()
    )


def compute_document_log_joint(counts: Array, alpha: Array) -> float:
    """Return log p(z) for `counts` and `alpha` of shape (n_documents, n_topics)."""
    cells, ones = np.nonzero(counts), np.ones(alpha.shape[1])
    return float(
        compute_log_rising(alpha[cells].astype(float), counts[cells]).sum()
        - compute_log_rising(alpha @ ones, counts @ ones).sum()
    )


def _differentiate_log_rising(prior: Array | float, histogram: Histogram) -> Array:
    """Return the derivative of `compute_log_rising` in `prior` for each histogram entry, times its frequency."""
    return histogram.frequencies * (scipy.special.digamma(prior + histogram.counts) - scipy.special.digamma(prior))


def optimize_alpha(alpha: Array, documents: Histogram, lengths: Histogram, n_iterations: int = 5) -> Array:
    """Return `alpha` (n_topics,) after Minka's fixed-point iteration. The histograms are as in `compute_log_joint`."""
    for _ in range(n_iterations if lengths.counts.size else 0):
        derivatives = _differentiate_log_rising(alpha[documents.columns], documents)
        denominator = _differentiate_log_rising(alpha.sum(), lengths).sum()
        alpha = alpha * np.bincount(documents.columns, derivatives, len(alpha)) / denominator
        alpha = np.clip(alpha, _MIN_ALPHA, _MAX_ALPHA)
    return alpha

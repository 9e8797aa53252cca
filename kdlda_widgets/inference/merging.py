"""Greedy agglomerative merging of topics by log-likelihood."""

import math
from functools import lru_cache

import numpy as np

from .._jit import inline_function, kernel
from .arrays import Array, unsigned
from .likelihood import compute_log_rising

_LOOKUP_SIZE = 4096
_MAX_DOCUMENTS = 10_000  # larger corpora are subsampled
_SIZE_PENALTY = 0.5  # without it one topic absorbs the others, which lowers held-out likelihood


def merge_topics(word_topic: Array, document_topic: Array, n_topics: int, alpha: float, beta: float) -> Array:
    """Merge the best pair of columns of the count tables until `n_topics` remain; return each column's new column.

    A merged topic keeps the column of the larger of the pair if that column is less than `n_topics`.
    """
    stride = -(-len(document_topic) // _MAX_DOCUMENTS)
    words, documents = word_topic.astype(np.int32), document_topic[::stride].astype(np.int32)
    totals, n_columns, beta_sum = words.sum(axis=0), words.shape[1], beta * len(words)
    merge_targets, is_active = np.arange(n_columns), np.ones(n_columns, bool)

    def compute_gains(start: int, end: int) -> Array:
        """Return (end - start, n_columns): the gain from merging each column in range(start, end) with each other."""
        columns, costs = np.arange(start, end)[:, None], _compute_size_cost(totals, beta_sum)
        gains = _compute_overlaps(words, beta, start, end) + stride * _compute_overlaps(documents, alpha, start, end)
        gains += costs[columns] + costs - _compute_size_cost(totals[columns] + totals, beta_sum)
        return np.where(is_active & (columns != np.arange(n_columns)), gains, -np.inf)

    gains = compute_gains(0, n_columns)
    for _ in range(n_columns - n_topics):
        source, target = sorted(divmod(int(gains.argmax()), n_columns), key=lambda column: (totals[column], -column))
        for table in (words, documents, totals):
            table[..., target] += table[..., source]
            table[..., source] = 0
        merge_targets[merge_targets == source], is_active[source] = target, False
        gains[source] = gains[:, source] = -np.inf
        gains[target] = gains[:, target] = compute_gains(target, target + 1)[0]
    new_columns = np.arange(n_columns)
    new_columns[n_topics + np.flatnonzero(is_active[n_topics:])] = np.flatnonzero(~is_active[:n_topics])
    return new_columns[merge_targets]


def _compute_size_cost(totals: Array, beta_sum: float) -> Array:
    """Return the log normalizer of each topic's word marginal, plus a penalty on large topics."""
    return compute_log_rising(beta_sum, totals) + _SIZE_PENALTY * totals * np.log1p(totals)


@lru_cache(maxsize=4)
def _tabulate_log_rising(prior: float) -> Array:
    return compute_log_rising(prior, np.arange(_LOOKUP_SIZE))


def _compute_overlaps(table: Array, prior: float, start: int, end: int) -> Array:
    """Return (end - start, n_columns): each column pair's log-likelihood gain from the rows where both are nonzero."""
    gains = np.zeros((end - start, table.shape[1]))
    _add_overlaps(table, prior, _tabulate_log_rising(prior), start, np.empty(table.shape[1] + 1, np.int64), gains)
    return gains


@inline_function
def _get_log_rising(lookup: Array, prior: float, count: int) -> float:
    return lookup[unsigned(count)] if count < lookup.size else math.lgamma(prior + count) - math.lgamma(prior)


@kernel
def _add_overlaps(table: Array, prior: float, lookup: Array, start: int, nonzero_columns: Array, gains: Array) -> None:
    for row in table:
        n_nonzero = 0
        for column in range(unsigned(start), unsigned(start + len(gains))):
            if not row[column]:
                continue
            for other in range(0 if n_nonzero else row.size):  # list the nonzero columns on first use
                nonzero_columns[unsigned(n_nonzero)] = other
                n_nonzero += row[other] > 0
            column_score = _get_log_rising(lookup, prior, row[column])
            for other in nonzero_columns[:n_nonzero]:
                count = row[unsigned(other)]
                gain = _get_log_rising(lookup, prior, row[column] + count) - column_score
                gains[column - unsigned(start), unsigned(other)] += gain - _get_log_rising(lookup, prior, count)

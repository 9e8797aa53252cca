"""Groups failing tests by the Bayesian evidence for "one faulty location explains each group".

A bug lies at a predicate that all its runs have, and fails a run there at an unknown rate. Summing over the predicates
and integrating over the rate prices a further bug by how unlikely its location was, with no fixed threshold.
"""

from typing import NamedTuple

import numpy as np
import scipy

from ..inference.arrays import Array

_UNEXPLAINED_LOG_ODDS = 3.0  # by which a bug of its own must fit a run better than every fixed bug
_MAX_GROUP_COUNT = 150  # agglomeration starts from at most this many groups


class Evidence(NamedTuple):
    """Rows are distinct failing runs, and columns are sets of conditions that no run tells apart.

    The last column stands for code that is not recorded, and every run has it.
    """

    covers: Array  # (rows, columns), boolean
    weights: Array  # (rows,)
    priors: Array  # (columns,): the probability that a bug lies there
    passing_weights: Array  # (columns,): of the passing runs that have it
    keys: Array  # (rows, keys), boolean: what the run's traceback and name have
    key_log_odds: Array  # (keys,): gained by merging two groups that both have it
    tempering: float
    bug_cost: float = 0.0

    def score_groups(self, covers: Array, weights: Array, keys: Array) -> Array:
        """The log evidence of groups, from the columns that all their rows have and the keys that any has."""
        groups, columns = np.nonzero(covers)
        logs = scipy.special.betaln(
            1 + self.tempering * weights[groups], 1 + self.tempering * self.passing_weights[columns]
        )
        starts = np.searchsorted(groups, np.arange(len(covers)))  # every group has the last column
        maxima = np.maximum.reduceat(logs, starts)
        sums = np.add.reduceat(self.priors[columns] * np.exp(logs - maxima[groups]), starts)
        return np.asarray(maxima + np.log(sums) - keys @ self.key_log_odds - self.bug_cost)

    def summarize_groups(self, labels: Array, count: int) -> tuple[Array, Array, Array]:
        """The arguments of `score_groups`. A row with label -1 is in no group."""
        members = (labels == np.arange(count)[:, None]).astype(np.float32)
        return members @ ~self.covers == 0, members @ self.weights, members @ self.keys > 0


def merge_groups(evidence: Evidence, labels: Array, group_count: int | None) -> Array:
    """Merge the best pair of groups until none gains or, if it is given, until `group_count` are left."""
    labels = np.unique(labels, return_inverse=True)[1]
    covers, weights, keys = evidence.summarize_groups(labels, count := int(labels.max()) + 1)
    scores, gains, is_open = (
        evidence.score_groups(covers, weights, keys),
        np.full((count, count), -np.inf),
        np.ones(count, bool),
    )

    def update_gains(group: int, others: Array) -> None:
        if others.size:
            merged = covers[others] & covers[group], weights[others] + weights[group], keys[others] | keys[group]
            gains[group, others] = gains[others, group] = (
                evidence.score_groups(*merged) - scores[others] - scores[group]
            )

    for group in range(count):
        update_gains(group, np.arange(group))
    while is_open.sum() > (group_count or 1):
        kept, removed = sorted(divmod(int(gains.argmax()), count))
        if group_count is None and gains[kept, removed] <= 0:
            break
        scores[kept] += scores[removed] + gains[kept, removed]
        covers[kept], keys[kept] = covers[kept] & covers[removed], keys[kept] | keys[removed]
        weights[kept] += weights[removed]
        labels[labels == removed], is_open[removed], gains[removed], gains[:, removed] = kept, False, -np.inf, -np.inf
        update_gains(kept, np.flatnonzero(is_open & (np.arange(count) != kept)))
    return np.unique(labels, return_inverse=True)[1]


def move_rows(evidence: Evidence, labels: Array, count: int, is_movable: Array, may_empty: bool) -> Array:
    """Move single rows to the group that gains most, for up to three passes. A row with label -1 joins one if it fits."""
    labels, members = labels.copy(), (labels == np.arange(count)[:, None]).astype(np.float32)
    misses, weights, key_counts = members @ ~evidence.covers, members @ evidence.weights, members @ evidence.keys
    for _ in range(3):
        previous = labels.copy()
        for row in np.flatnonzero(is_movable)[np.argsort(labels[is_movable] < 0, kind="stable")]:
            changes = ~evidence.covers[row], evidence.weights[row], evidence.keys[row]
            if labels[row] >= 0:
                if not may_empty and (labels == labels[row]).sum() == 1:
                    continue
                for table, change in zip((misses, weights, key_counts), changes, strict=True):
                    table[labels[row]] -= change
            before = np.where(weights > 1e-6, evidence.score_groups(misses == 0, weights, key_counts > 0), 0)
            after = evidence.score_groups(misses + changes[0] == 0, weights + changes[1], key_counts + changes[2] > 0)
            if labels[row] < 0:
                alone = evidence.score_groups(evidence.covers[[row]], evidence.weights[[row]], evidence.keys[[row]])
                if (after - before).max() < alone[0] - _UNEXPLAINED_LOG_ODDS:
                    continue
            labels[row] = (after - before + 1e-6 * (np.arange(count) == labels[row])).argmax()
            for table, change in zip((misses, weights, key_counts), changes, strict=True):
                table[labels[row]] += change
        if (labels == previous).all():
            break
    return labels


def find_partition(evidence: Evidence, group_count: int | None) -> Array:
    """A label for each row, from 0."""
    row_count = len(evidence.weights)
    labels = merge_groups(evidence, _create_initial_labels(evidence), group_count)
    labels = move_rows(evidence, labels, labels.max() + 1, np.ones(row_count, bool), may_empty=group_count is None)
    return merge_groups(evidence, labels, group_count)


def _create_initial_labels(evidence: Evidence) -> Array:
    """Each row alone or, if there are too many, the rows that share their most suspicious column."""
    if (row_count := len(evidence.weights)) <= _MAX_GROUP_COUNT:
        return np.arange(row_count)
    failing = evidence.weights @ evidence.covers
    scores = failing / (failing + evidence.passing_weights + 3)
    columns = (evidence.covers * scores).argmax(axis=1)
    kept = np.argsort(-np.bincount(columns, minlength=scores.size), kind="stable")[:_MAX_GROUP_COUNT]
    kept = np.union1d(kept, scores.size - 1)
    return np.asarray((evidence.covers[:, kept] * scores[kept]).argmax(axis=1))

"""Score predicates by how well they distinguish a group of failing runs from the passing runs."""

from collections import Counter
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..inference.arrays import Array
from .runs import MAX_TOKEN_COUNT, Runs, compute_min_counts
from .spectra import THRESHOLDS, build_histogram, compute_tempering, count_runs_by_threshold, weigh_runs

_MISS_RATIO = 0.005  # of the failure rate of runs that miss the location, to that of runs that reach it
_THRESHOLD_PRIOR = 0.05  # of a failure curve that starts above one token
_BRANCH_LOG_ODDS, _FRAME_LOG_ODDS = 0.5, 0.5
_TOPIC_WEIGHT = 0.1  # for each run, of log p(bug topic | predicate); topics add nothing to a log without counts


def compute_ochiai(failing_counts: Array, passing_counts: Array, failing_total: int) -> Array:
    """Return the Ochiai coefficient of conditions, from the numbers of failing and passing runs that meet them."""
    return failing_counts / np.sqrt(np.maximum(failing_total * (failing_counts + passing_counts), 1))


@cache
def _create_failure_curves() -> tuple[Array, Array]:
    """Return p(failure | token count) of shape (curves, token counts), and each curve's prior.

    A curve is a step at one of THRESHOLDS, or gives each execution the same chance to trigger the bug.
    """
    counts, heights = np.arange(MAX_TOKEN_COUNT + 1), scipy.special.expit(np.linspace(-7, 4, 15))[:, None, None]
    shapes = np.vstack([counts >= THRESHOLDS[:, None], -np.expm1(-np.geomspace(0.02, 0.7, 4)[:, None] * counts)])
    priors = (heights * (1 - heights))[:, 0] * np.where(np.arange(len(shapes)) == 0, 1, _THRESHOLD_PRIOR)
    return (heights * shapes).reshape(-1, counts.size), (priors / priors.sum()).ravel()


class PredicateScorer:
    """Scores groups of failing runs against the passing runs, whose statistics it computes once."""

    def __init__(self, runs: Runs, failing_rows: Array, passing_rows: Array) -> None:
        self._runs, self._passing_total = runs, max(passing_rows.size, 1)
        self._passing_counts = count_runs_by_threshold(runs.tokens[passing_rows])
        failing_counts = count_runs_by_threshold(runs.tokens[failing_rows])
        self._overall_ochiai = compute_ochiai(failing_counts[0], self._passing_counts[0], failing_rows.size)
        self._passing_means = runs.counts[passing_rows].sum(axis=0) / self._passing_total
        # Two or more predicates on one source line form a site. Other predicates have site -1.
        has_line = runs.predicates["line"].notna().to_numpy()
        sites = runs.predicates.groupby(["file", "line"], dropna=False).ngroup().to_numpy()
        self._sites = np.where(has_line & (np.bincount(sites)[sites] > 1), sites, -1)
        self._passing_observations = self._count_observations(passing_rows)
        passing_histogram = build_histogram(runs.tokens[passing_rows], weigh_runs(runs.tokens[passing_rows]))
        self._passing_log_likelihoods = np.log1p(-_create_failure_curves()[0]) @ passing_histogram
        # A line with branches has more ways to be wrong. A jump to another line is no more suspect than that line.
        has_line = has_line & ~np.asarray(runs.predicates.index.astype(str).str.contains(r"->(?:[0-9]+|exit)$"))
        self._log_priors = _BRANCH_LOG_ODDS * np.log(np.where(has_line, np.bincount(sites)[sites], 1))

    def score_group(self, rows: Array, topic_shares: Array) -> pd.DataFrame:
        """Return the `suspects` statistics of the failing runs at `rows`: one row per predicate, in column order."""
        counts, observations = count_runs_by_threshold(self._runs.tokens[rows]), self._count_observations(rows)
        discounts = np.where(THRESHOLDS > 1, 0.8, 1)[:, None]  # the best of seven thresholds often wins by chance
        best_indices = (compute_ochiai(counts, self._passing_counts, rows.size) * discounts).argmax(axis=0)
        columns = np.arange(best_indices.size)
        # Liblit's Increase is p(failure | predicate true) - p(failure | predicate observed).
        failure_given_true = counts[0] / np.maximum(counts[0] + self._passing_counts[0], 1)
        return self._runs.predicates.reset_index().assign(
            score=self._compute_scores(rows, topic_shares) * (counts[0] > 0),
            p_topic=topic_shares,
            at_least=compute_min_counts(THRESHOLDS[best_indices]),
            failing=counts[best_indices, columns] / max(rows.size, 1),
            passing=self._passing_counts[best_indices, columns] / self._passing_total,
            failing_count=self._runs.counts[rows].sum(axis=0) / max(rows.size, 1),
            passing_count=self._passing_means,
            ochiai=self._overall_ochiai,
            increase=failure_given_true - observations / np.maximum(observations + self._passing_observations, 1),
        )

    def _compute_scores(self, rows: Array, topic_shares: Array) -> Array:
        """The posterior odds that the bug lies at each predicate, against the best one, per failing run."""
        tokens, (curves, priors) = self._runs.tokens[rows], _create_failure_curves()
        tempering = compute_tempering(weight := (weights := weigh_runs(tokens)).sum())
        logs = np.log(np.maximum(curves, _MISS_RATIO * curves[:, -1:])) @ build_histogram(tokens, weights)
        logs = scipy.special.logsumexp(tempering * (logs + self._passing_log_likelihoods) + np.log(priors)[:, None], 0)
        logs += self._log_priors + _FRAME_LOG_ODDS * self._count_frames(rows)
        logs += _TOPIC_WEIGHT * (tokens.data > 1).any() * tempering * weight * np.log(topic_shares + 0.01)
        return np.asarray(np.exp((logs - logs.max()) / max(tempering * weight, 1)))

    def _count_frames(self, rows: Array) -> Array:
        """By predicate, the mean over the runs of: its line is on the stack, is the innermost, and is in that function."""
        predicates, lines, functions = self._runs.predicates, Counter[Any](), Counter[Any]()
        files, failures = set(predicates["file"].dropna()), self._runs.details.failures
        for failure in filter(None, map(failures.get, map(str, self._runs.ids[rows]))):
            if frames := [frame for frame in failure.frames if frame.file in files]:
                lines.update([*{frame[:2] for frame in frames}, frames[-1][:2]])
                functions[frames[-1].file, frames[-1].function] += 1
        if not lines:
            return np.zeros(len(predicates))
        locations = predicates[["file", "line", "function"]].itertuples(index=False)
        return (
            np.array([lines[file, line] + functions[file, function] for file, line, function in locations]) / rows.size
        )

    def _count_observations(self, rows: Array) -> Array:
        """Return, by predicate, the number of `rows` in which any predicate of its site is true; all, if it has none."""
        tokens, shape = self._runs.tokens[rows].tocoo(), (rows.size, self._sites.max() + 2)
        site_tokens = type(tokens)((tokens.data, (tokens.row, self._sites[tokens.col] + 1)), shape)
        site_counts = np.bincount(site_tokens.tocsr().indices, minlength=shape[1])
        return np.where(self._sites >= 0, site_counts[self._sites + 1], rows.size)


def find_nearest_row(tokens: Any, rows: Array, target: Array) -> int:
    """Return the member of `rows` nearest to the token vector `target`, by Euclidean distance between square roots."""
    candidates = tokens[rows]
    return int(rows[(candidates.sum(axis=1) - 2 * (candidates.sqrt() @ np.sqrt(target))).round(6).argmin()])

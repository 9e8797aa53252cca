"""Reduces runs to the distinct coverage profiles and traceback keys that `partition` groups by."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from ..inference.arrays import Array
from .details import Failure
from .partition import Evidence
from .runs import Runs
from .signatures import Signature
from .spectra import compute_tempering, hash_rows, weigh_runs

_THRESHOLD_PRIORS = {1: 1.0, 4: 0.05, 17: 0.05}  # by minimum token count: a condition's prior weight
_UNRECORDED_PRIOR = 0.05  # that a bug lies in code that every run depends on, such as a constant set on import
_PREDICATES_PER_BUG, _MAX_EXPECTED_BUG_COUNT = 200, 4  # the prior number of bugs grows with the program
_TEMPERING_SPREAD, _BUG_COST_SPREAD = 0.5, 1.5  # between resamples, in nats
_KEY_LOG_ODDS = {"frame": 3.0, "function": 1.0, "exception": 1.0, "message": 1.0, "test": 1.0}
_VALUES = re.compile(r"""'[^']*'|"[^"]*"|0x[0-9a-f]+|[0-9]+""")


class Profiles(NamedTuple):
    evidence: Evidence
    rows: Array  # by failing run: its row in the evidence
    passing: Any  # sparse (passing runs, columns), weighted
    conditions: Array  # (columns but the last, 2): a predicate that each stands for, and its minimum token count

    def resample(self, generator: np.random.Generator) -> Evidence:
        """A Bayesian bootstrap of the runs, under other plausible settings."""
        evidence = self.evidence
        return evidence._replace(
            weights=evidence.weights * generator.exponential(size=evidence.weights.size),
            passing_weights=generator.exponential(size=self.passing.shape[0]) @ self.passing,
            tempering=evidence.tempering * generator.lognormal(0, _TEMPERING_SPREAD),
            bug_cost=generator.normal(evidence.bug_cost, _BUG_COST_SPREAD),
        )

    def find_signature(self, is_member: Array) -> Signature:
        """Of the conditions that all these rows meet, the one that the fewest passing runs meet."""
        evidence = self.evidence
        columns = np.flatnonzero(evidence.covers[is_member, :-1].all(axis=0) & is_member.any())
        ranking = columns[np.lexsort((-evidence.priors[columns], evidence.passing_weights[columns].round(6)))]
        return tuple((column, threshold) for column, threshold in self.conditions[ranking[:1]].tolist())


def create_evidence(runs: Runs, tokens: Any, failing_rows: Array, passing_rows: Array, pins: Array) -> Profiles:
    """Runs with different `pins` get different rows."""
    files = set(runs.predicates["file"].dropna())
    run_keys = [_list_keys(str(run), runs.details.failures.get(str(run)), files) for run in runs.ids[failing_rows]]
    profiles = zip(hash_rows(tokens[failing_rows]).tolist(), map(frozenset, run_keys), pins.tolist(), strict=True)
    rows = pd.factorize(pd.Series(list(profiles), dtype=object))[0]
    first_rows, weights = np.unique(rows, return_index=True)[1], np.bincount(rows, weigh_runs(tokens[failing_rows]))

    selected = tokens[np.append(failing_rows[first_rows], passing_rows)]
    matches = scipy.sparse.hstack([selected >= threshold for threshold in _THRESHOLD_PRIORS], "csc")
    priors = np.repeat(list(_THRESHOLD_PRIORS.values()), tokens.shape[1]) * (matches.sum(axis=0) > 0)
    used = np.flatnonzero(matches[: first_rows.size].sum(axis=0))
    _, first_columns, columns = np.unique(hash_rows(matches[:, used].T), return_index=True, return_inverse=True)
    matches = scipy.sparse.hstack([matches[:, used[first_columns]], selected.sum(axis=1)[:, None] > 0], "csr")
    passing = matches[first_rows.size :].multiply(weigh_runs(tokens[passing_rows])[:, None]).tocsr()
    threshold_indices, predicates = np.divmod(used[first_columns], tokens.shape[1])

    evidence = Evidence(
        matches[: first_rows.size].toarray(), weights,
        np.append(np.bincount(columns, priors[used]) / priors.sum(), _UNRECORDED_PRIOR), passing.sum(axis=0),
        *_tabulate_keys([run_keys[row] for row in first_rows]), compute_tempering(weights.sum()),
        -np.log(np.clip(np.unique(selected.indices).size / _PREDICATES_PER_BUG, 1, _MAX_EXPECTED_BUG_COUNT)),
    )  # fmt: skip
    conditions = np.column_stack([predicates, np.take(list(_THRESHOLD_PRIORS), threshold_indices)])
    return Profiles(evidence, rows, passing, conditions)


def _list_keys(run: str, failure: Failure | None, files: set[str]) -> list[tuple[str, Any]]:
    keys: list[tuple[str, Any]] = [("test", run.partition("[")[0])] if "[" in run else []
    if failure and (frames := [frame for frame in failure.frames if frame.file in files]):
        keys += [("frame", (failure.exception, frames[-1])), ("function", (frames[-1].file, frames[-1].function))]
    if failure and not re.search("assert|^Failed$|comparison|^$", failure.exception, re.IGNORECASE):
        keys += [("exception", failure.exception), ("message", _VALUES.sub("", failure.message.partition("\n")[0]))]
    return keys


def _tabulate_keys(row_keys: list[list[tuple[str, Any]]]) -> tuple[Array, Array]:
    """The table of the keys that several rows have, and their log-odds."""
    rows_by_key = defaultdict(list)
    for row, keys in enumerate(row_keys):
        for key in keys:
            rows_by_key[key].append(row)
    shared = [key for key, rows in rows_by_key.items() if len(rows) > 1]
    table = np.zeros((len(row_keys), len(shared)), bool)
    for column, key in enumerate(shared):
        table[rows_by_key[key], column] = True
    return table, np.array([_KEY_LOG_ODDS[kind] for kind, _ in shared])

"""The input of ΔLDA: how often each predicate was true in each run of a program, and each run's outcome."""

import hashlib
import json
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._formatting import format_count, format_list
from .._validation import wrap_decoding_errors
from ..inference.arrays import Array
from ..io.adapters import convert_mask, has_default_index, materialize
from .details import RunDetails
from .outcomes import SET_ASIDE, SUCCESSFUL, TAGS, UNKNOWN, parse_outcomes
from .readers.coverage_log import CoverageLog
from .readers.table_log import parse_table_log

_MAX_LINEAR_COUNT, MAX_TOKEN_COUNT = 16, 24


def compute_token_counts(counts: Array) -> Array:
    """Convert logged counts to token counts: unchanged up to 16, then one more per doubling, up to 24."""
    doublings = np.floor(np.log2(np.maximum(counts, _MAX_LINEAR_COUNT) / _MAX_LINEAR_COUNT))
    return np.minimum(np.minimum(counts, _MAX_LINEAR_COUNT) + doublings, MAX_TOKEN_COUNT).astype(np.int32)


def compute_min_counts(token_counts: Any) -> Array:
    """Return the smallest logged counts that `compute_token_counts` converts to `token_counts`."""
    return np.minimum(token_counts, _MAX_LINEAR_COUNT) * 2 ** np.maximum(token_counts - _MAX_LINEAR_COUNT, 0)


@dataclass(eq=False, repr=False)
class Runs:
    """Predicate counts and outcomes of a program's runs. Create one with `read_runs` or `Runs.from_frame`.

    The parameters are also attributes.

    Parameters
    ----------
    counts : sparse array of shape (runs, predicates)
        How often each predicate was true in each run, as logged.
    outcomes : Series
        "crashed", "successful", "unknown" or "set aside", indexed by run id.
    predicates : DataFrame
        The columns `file`, `line` and `function`, with the predicates' names in an index named "predicate".
    without_outcome : list, optional
        The ids of runs for which no outcome was given. They are tagged "unknown".
    without_run : list, optional
        The ids of outcomes that matched no run, and were ignored.
    details : RunDetails, optional
        Each failure's exception, message and frames, and digests of the source files, if the log has them.
    """

    counts: Any
    outcomes: pd.Series
    predicates: pd.DataFrame
    without_outcome: list[Any] = field(default_factory=list)
    without_run: list[Any] = field(default_factory=list)
    details: RunDetails = field(default_factory=RunDetails)

    def __post_init__(self) -> None:
        self.counts = scipy.sparse.csr_array(self.counts, dtype=float)
        with wrap_decoding_errors("counts is not a valid sparse array"):
            self.counts.check_format()
        if not (np.isfinite(self.counts.data) & (self.counts.data >= 0)).all():
            raise ValueError("counts must be finite and non-negative.")
        self.counts.sum_duplicates()
        self.counts.eliminate_zeros()
        with wrap_decoding_errors("predicates needs a hashable name, file, line and function in each row"):
            hash(tuple(self.predicates.reset_index()[["predicate", "file", "line", "function"]].itertuples()))
        if not self.counts.nnz:
            raise ValueError("counts has no nonzero entry: no predicate was true in any run.")
        if self.counts.shape != (shape := (len(self.outcomes), len(self.predicates))):
            raise ValueError(f"counts has shape {self.counts.shape}; expected {shape} from outcomes and predicates.")
        if not (is_valid := self.outcomes.isin(TAGS)).all():
            raise ValueError(f"outcomes contains {self.outcomes[~is_valid].iloc[0]!r}; expected one of {TAGS}.")

    @classmethod
    def from_frame(
        cls,
        counts: pd.DataFrame,
        outcomes: Any = None,
        predicates: pd.DataFrame | None = None,
        *,
        outcome: Hashable | None = None,
        failing: Any = None,
    ) -> Runs:
        """Create runs from a table of counts.

        Parameters
        ----------
        counts : DataFrame
            A long table with the columns run, predicate (or file, line and optionally branch) and count, or a wide
            table with one row per run and one column per predicate.
        outcomes : DataFrame, Series, mapping, list or str, optional
            The outcomes by run id or in run order, or the name of their column in `counts`. By default that column is
            detected from its header; if there is none, all runs are "unknown". The text columns exception, message and
            traceback beside the outcomes describe the failures.
        predicates : DataFrame, optional
            The columns predicate, file, line and function. By default, names such as "parse.c:57:b1" are parsed.
        outcome : column name, optional
            The column of outcomes, if it cannot be detected from its header.
        failing : value or list of values, optional
            The outcomes that mean failure. Needed if they are ambiguous, such as 0 and 1 under the header "result".

        Returns
        -------
        Runs
            The runs. A warning reports runs without an outcome or without coverage, and outcomes without a run.
        """
        return create_runs(parse_table_log(counts, outcomes, predicates, outcome), failing)

    def __len__(self) -> int:
        return len(self.outcomes)

    def __repr__(self) -> str:
        tag_counts = ", ".join(f"{count:,} {tag}" for tag, count in self.outcomes.value_counts().items())
        title = f"Runs: {len(self):,} ({tag_counts}), {format_count(len(self.predicates), 'predicate')}"
        return "\n  ".join([title, *self.describe_mismatches(), *self.details.notes])

    def describe_mismatches(self) -> list[str]:
        """Describe the runs without an outcome or without coverage, and the outcomes without a run.

        Returns
        -------
        list of str
            One message for each of `without_outcome`, `without_run` and `without_coverage` that is not empty.
        """
        return [
            f"{format_count(len(ids), noun)} {description}: {format_list([str(run) for run in ids])}"
            for ids, noun, description in (
                (self.without_outcome, "run", "without an outcome, kept as unknown"),
                (self.without_run, "outcome", "without a run, left out"),
                (self.without_coverage, "run", "without coverage"),
            )
            if ids
        ]

    @property
    def ids(self) -> pd.Index:
        """The run ids, in the row order of `counts`."""
        return self.outcomes.index

    @property
    def without_coverage(self) -> list[Any]:
        """The ids of runs in which no predicate was true, as after a crash under gcov, unless they passed or are set aside."""
        return list(
            self.ids[(np.diff(self.counts.indptr) == 0) & ~self.outcomes.isin([SUCCESSFUL, SET_ASIDE]).to_numpy()]
        )

    @cached_property
    def tokens(self) -> Any:
        """The sparse token counts that the model uses: `counts` up to 16, then one more per doubling, up to 24."""
        counts = self.counts
        return scipy.sparse.csr_array((compute_token_counts(counts.data), counts.indices, counts.indptr), counts.shape)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the run ids, predicate names, outcomes and counts."""
        labels: list[Any] = [[str(run) for run in self.ids], list(self.predicates.index), list(self.outcomes)]
        labels += [sorted(self.details.failures.items())] if self.details.failures else []
        digest = hashlib.sha256(json.dumps(labels).encode())
        for array in (self.counts.data, self.counts.indices, self.counts.indptr):
            digest.update(array.astype(float).data)
        return digest.hexdigest()[:24]

    def require_fingerprint(self, fingerprint: str) -> None:
        """Raise ValueError unless these are the runs for which `DeltaLDA.to_python` generated code.

        Parameters
        ----------
        fingerprint : str
            The expected value of the `fingerprint` property.
        """
        if fingerprint != self.fingerprint:
            raise ValueError("This code was generated for other runs: their ids, counts or outcomes differ.")

    def find_rows(self, runs: Any) -> Array:
        """Look up runs in `counts`.

        Parameters
        ----------
        runs : run id, iterable of run ids, or boolean mask
            At least one run. Ids are compared as strings.

        Returns
        -------
        ndarray of int
            The distinct row indices, in ascending order.
        """
        return _find_indices(runs, self.ids, "run")

    def find_columns(self, predicates: Any) -> Array:
        """Look up predicates in `counts`.

        Parameters
        ----------
        predicates : str, iterable of str, or boolean mask
            At least one predicate, by name.

        Returns
        -------
        ndarray of int
            The distinct column indices, in ascending order.
        """
        return _find_indices(predicates, self.predicates.index, "predicate")


def _find_indices(selection: Any, index: pd.Index, noun: str) -> Array:
    """Return the sorted positions in `index` of a label, labels or a mask. Error messages call an entry `noun`."""
    selection = materialize(selection)
    labels = list(selection) if isinstance(selection, Iterable) and not isinstance(selection, str) else [selection]
    if (mask := convert_mask(np.asarray(labels))) is not None:
        is_series = isinstance(selection, pd.Series)
        if is_series and (selection.index.isin(index).all() or not has_default_index(selection.index)):
            labels = list(selection.index[mask])
        elif len(mask) == len(index):
            labels = list(index[mask])
        else:
            raise ValueError(f"The mask has {len(mask):,} values, but there are {format_count(len(index), noun)}.")
    if not labels:
        raise ValueError(f"{noun}s is empty; select at least one {noun}.")
    indices = index.map(str).get_indexer(pd.Index([str(label) for label in labels]))
    if (indices < 0).any():
        raise ValueError(f"There is no {noun} {labels[int(indices.argmin())]!r}; the first {noun} is {index[0]!r}.")
    return np.unique(indices)


def create_runs(log: CoverageLog, failing: Any) -> Runs:
    """Parse the outcomes of `log` and join them to its runs. Warn about what `Runs.describe_mismatches` reports."""
    ids = pd.Index(log.run_ids, name="run")
    for noun, names in (("runs", ids.map(str)), ("predicates", log.predicates.index)):
        if names.has_duplicates:
            raise ValueError(f"Two {noun} are named {names[names.duplicated()][0]!r}.")
    if log.outcomes is None:
        runs = Runs(log.counts, pd.Series(UNKNOWN, ids, name="outcome"), log.predicates, details=log.details)
    else:
        tags, without_run = _join_outcomes(ids, log.outcomes, failing)
        runs = Runs(log.counts, tags, log.predicates, list(ids[tags == UNKNOWN]), without_run, log.details)
    if messages := runs.describe_mismatches():
        warnings.warn("; ".join(messages), skip_file_prefixes=(str(Path(__file__).parent),))
    return runs


def _join_outcomes(ids: pd.Index, outcomes: pd.Series, failing: Any) -> tuple[pd.Series, list[str]]:
    """Return the tag of each of `ids`, and the ids in `outcomes` that match none. Ids are compared as strings."""
    keys = ids.map(str)
    tagged = pd.DataFrame({"run": outcomes.index.map(str), "tag": parse_outcomes(outcomes, failing)})
    tagged = tagged[tagged["tag"] != UNKNOWN].drop_duplicates()
    if (is_duplicate := tagged["run"].duplicated()).any():
        raise ValueError(f"The run {tagged['run'][is_duplicate].iloc[0]!r} has two different outcomes.")
    unmatched = list(tagged["run"][~tagged["run"].isin(keys)])
    if unmatched and len(unmatched) == len(tagged):
        raise ValueError(f"No outcome matches a run: the first ids are {unmatched[0]!r} and {ids[0]!r} respectively.")
    return tagged.set_index("run")["tag"].reindex(keys).fillna(UNKNOWN).set_axis(ids).rename("outcome"), unmatched

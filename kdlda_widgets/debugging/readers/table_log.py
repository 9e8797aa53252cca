"""Assemble a `CoverageLog` from tables of counts, outcomes and predicates."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from ...io.adapters import materialize, to_frame
from .coverage_log import CoverageLog
from .tables import (
    create_predicate_table,
    parse_count_table,
    parse_failure_columns,
    parse_outcome_table,
    split_failure_columns,
)
from .tracebacks import resolve_frame_files


def parse_table_log(counts: Any, outcomes: Any, predicates: Any, outcome: Hashable | None) -> CoverageLog:
    """Parse the arguments of `Runs.from_frame`."""
    counts, outcomes = materialize(counts, is_table=True), materialize(outcomes)
    predicates = None if predicates is None else to_frame(predicates, "predicates")
    if not isinstance(counts, pd.DataFrame):
        raise ValueError(f"counts must be a DataFrame, not a {type(counts).__name__}. For a file, use read_runs.")
    if isinstance(outcomes, str):
        outcomes, outcome = None, outcomes
    counts, failure_columns = split_failure_columns(counts)
    matrix, ids, locations, row_outcomes = parse_count_table(counts, outcome if outcomes is None else None)
    log = CoverageLog(matrix, ids, create_predicate_table(locations.index, locations, predicates), row_outcomes)
    return _add_failures(log, failure_columns) if outcomes is None else apply_outcome_table(log, outcomes, outcome)


def apply_outcome_table(log: CoverageLog, outcomes: Any, outcome: Hashable | None) -> CoverageLog:
    """Return `log` with the outcomes of a table, Series, mapping or list, and the failures that a table describes."""
    outcomes, failure_columns = split_failure_columns(materialize(outcomes))
    log = log._replace(outcomes=parse_outcome_table(outcomes, pd.Index(log.run_ids), outcome))
    return _add_failures(log, failure_columns)


def _add_failures(log: CoverageLog, columns: pd.DataFrame | None) -> CoverageLog:
    """Return `log` with the failures in `columns`, whose rows are those of `log.outcomes`."""
    if columns is None or log.outcomes is None:
        return log
    run_ids, failures = set(map(str, log.run_ids)), parse_failure_columns(columns, log.outcomes.index)
    failures = {run_id: failure for run_id, failure in failures.items() if run_id in run_ids}
    failures = resolve_frame_files(failures, map(str, log.predicates["file"].dropna().unique()))
    return log._replace(details=log.details._replace(failures={**log.details.failures, **failures}))

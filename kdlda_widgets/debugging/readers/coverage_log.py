"""The result type of the coverage log readers, and the functions that build its fields."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from ..details import RunDetails
from .tables import create_predicate_table

SourceLocation = tuple[str | None, int | None, str | None]  # file, line, function


class CoverageLog(NamedTuple):
    """The content of a coverage tool's log."""

    counts: Any  # sparse (runs, predicates)
    run_ids: list[str]
    predicates: pd.DataFrame  # from `tabulate_locations`
    outcomes: pd.Series | None  # unparsed, by run id; None if the format has none
    details: RunDetails = RunDetails()


def tabulate_locations(locations: Mapping[str, SourceLocation]) -> pd.DataFrame:
    """Return the predicate table for `locations`, which are keyed by predicate name in column order."""
    details = pd.DataFrame(list(locations.values()), list(locations), ["file", "line", "function"])
    return create_predicate_table(locations, details)


def create_count_matrix(run_counts: Iterable[Mapping[int, float]], predicate_count: int) -> Any:
    """Return a CSR array with one row for each mapping from column index to count in `run_counts`."""
    rows = [(np.fromiter(counts, np.int64), np.fromiter(counts.values(), float)) for counts in run_counts]
    columns, values = map(np.concatenate, zip(*rows, strict=True))
    row_starts = np.cumsum([0, *(len(row_columns) for row_columns, _ in rows)])
    return scipy.sparse.csr_array((values, columns, row_starts), (len(rows), predicate_count))

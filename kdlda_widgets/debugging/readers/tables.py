"""Parse long and wide tables of counts, and the accompanying tables of outcomes and predicates."""

import re
from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ...io.adapters import find_column, materialize
from ..details import Failure
from ..outcomes import OUTCOME_HEADERS, find_outcome_column, normalize_label
from .tracebacks import parse_failure

# Normalized headers, in order of precedence.
_RUN_HEADERS = (
    "run", "runid", "runname", "test", "testid", "testname", "testcase", "nodeid", "execution", "id", "name",
)  # fmt: skip
_PREDICATE_KEY_HEADERS = ("predicate", "predicateid", "pred")
_LINE_HEADERS = ("line", "lineno", "linenumber", "linenum")
_PREDICATE_HEADERS = (*_PREDICATE_KEY_HEADERS, "branch", "feature", "event", "statement", *_LINE_HEADERS, "location")
_LOCATION_HEADERS = {  # in the order of the parts of a predicate's name
    "file": ("file", "filename", "filepath", "path", "sourcefile", "source", "class", "classname", "module"),
    "line": _LINE_HEADERS,
    "function": ("function", "functionname", "func", "method"),
    "column": ("column", "col"),
    "block": ("block",),
    "branch": ("branch", "branchid", "branchno", "branchnumber", "branchindex"),
}
_FAILURE_HEADERS = {  # by parameter of `parse_failure`
    "traceback": ("traceback", "stacktrace", "backtrace", "stack"),
    "exception": ("exception", "exceptiontype", "errortype"),
    "message": ("message", "errormessage", "failuremessage", "exceptionmessage"),
}
_COUNT_HEADERS = ("count", "counts", "hits", "hitcount", "n", "times", "executions", "frequency", "value")
EXPECTED_HEADERS = (*_RUN_HEADERS, "predicate", *OUTCOME_HEADERS)  # these identify the header row of a file
_MAX_LINE_NUMBER = 2**31
_LOCATION_PATTERN = re.compile(r"(.+?\.\w+):(\d+)(?:\D.*)?")


def parse_count_table(frame: pd.DataFrame, outcome: Hashable | None) -> tuple[Any, Any, pd.DataFrame, pd.Series | None]:
    """Return the sparse counts, the run ids, the locations by predicate name, and each row's unparsed outcome or None.

    `frame` is a long or a wide table. Its column of outcomes is `outcome`, or is detected if that is None.
    """
    if frame.columns.has_duplicates:
        raise ValueError(f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}.")
    outcome = find_outcome_column(frame.columns) if outcome is None else find_column(frame, outcome)
    run_column, columns = _match_header(frame, _RUN_HEADERS), [name for name in frame.columns if name != outcome]
    if run_column is None and columns and isinstance(frame.index, pd.RangeIndex):
        # The first column has the run ids if it is unnamed or not numeric.
        values, is_unnamed = frame[columns[0]], re.fullmatch(r"column 1|Unnamed: 0", str(columns[0]))
        if is_unnamed or pd.to_numeric(values[values != ""].dropna(), errors="coerce").isna().any():
            run_column = columns[0]
    ids = frame.index if run_column is None else _parse_ids(frame[run_column])
    outcomes = None if outcome is None else frame[outcome].set_axis(ids)
    columns = [name for name in columns if name != run_column]
    table = frame[columns]
    predicate_column, count_column = _match_header(table, _PREDICATE_HEADERS), _match_header(table, _COUNT_HEADERS)
    if columns == [count_column]:
        raise ValueError(
            f"The table has the columns {list(frame.columns)}; a long table needs run, predicate and count."
        )
    if predicate_column is None and ids.has_duplicates and len(columns) in (1, 2):
        predicate_column = next(name for name in columns if name != count_column)
    parts = {part: _match_header(table, headers) for part, headers in _LOCATION_HEADERS.items()}
    parts = {part: name for part, name in parts.items() if name is not None}
    other_columns = [name for name in columns if name not in (predicate_column, count_column, *parts.values())]
    if predicate_column is None or (count_column is None and len(other_columns) > 1):
        return _parse_wide_counts(frame, ids, columns), ids, pd.DataFrame(index=columns), outcomes
    if count_column is None and other_columns:
        count_column = other_columns.pop()
    locations = pd.DataFrame({part: _format_cells(table[name]) for part, name in parts.items()}, range(len(table)))
    if predicate_column in parts.values():
        names = _join_name_parts(locations, table[predicate_column])
        _require_complete_key(ids, names, table[other_columns])
    else:
        names = _qualify_names(ids, _parse_ids(table[predicate_column]), locations)
    counts, run_ids, names_by_column = _parse_long_counts(
        ids, names, None if count_column is None else table[count_column]
    )
    locations = locations.set_axis(names)[~names.duplicated()].reindex(names_by_column)
    return counts, run_ids, locations, outcomes


def split_failure_columns(table: Any) -> tuple[Any, pd.DataFrame | None]:
    """Return `table` without its text columns of exceptions, messages and tracebacks, and those columns or None."""
    if not isinstance(table, pd.DataFrame) or table.columns.has_duplicates:
        return table, None
    columns = {field: _match_header(table, headers) for field, headers in _FAILURE_HEADERS.items()}
    # A numeric column is a predicate.
    columns = {field: name for field, name in columns.items() if name is not None and _is_text_or_blank(table[name])}
    if not columns:
        return table, None
    failures = pd.DataFrame({field: _format_cells(table[name]) for field, name in columns.items()})
    return table.drop(columns=list(columns.values())), failures


def parse_failure_columns(columns: pd.DataFrame, ids: pd.Index) -> dict[str, Failure]:
    """Return the failures by run id, from the result of `split_failure_columns` and the run id of each row."""
    rows = columns.reindex(columns=list(_FAILURE_HEADERS), fill_value="").set_axis(ids.map(str))
    rows = rows[(rows != "").any(axis=1)]
    failures = {}
    for run_id, traceback, exception, message in rows[~rows.index.duplicated()].itertuples():
        if re.search(r"[\s:]", exception):  # such as "KeyError: 'x'", or a whole traceback
            failures[run_id] = parse_failure(traceback or exception, "", message or exception)
        else:
            failures[run_id] = parse_failure(traceback, exception, message)
    return failures


def parse_outcome_table(outcomes: Any, ids: pd.Index, outcome: Hashable | None) -> pd.Series:
    """Return unparsed outcomes by run id, from a table, a Series, a mapping, or a list in the order of `ids`.

    In a table, the column of outcomes is `outcome`, or is detected if that is None.
    """
    outcomes = materialize(outcomes)
    if isinstance(outcomes, pd.DataFrame):
        outcome = find_outcome_column(outcomes.columns) if outcome is None else find_column(outcomes, outcome)
        run_column = _match_header(outcomes, _RUN_HEADERS)
        columns = [name for name in outcomes.columns if name not in (outcome, run_column)]
        if run_column is None and isinstance(outcomes.index, pd.RangeIndex) and len(columns) > int(outcome is None):
            run_column = columns.pop(0)
        if outcome is None and len(columns) != 1:
            raise ValueError(f"Which column has the outcomes? Pass outcome=, one of {columns}.")
        index = outcomes.index if run_column is None else _parse_ids(outcomes[run_column])
        outcomes = outcomes[columns[0] if outcome is None else outcome].set_axis(index)
    elif not isinstance(outcomes, pd.Series):
        outcomes = pd.Series(list(outcomes))
    # A RangeIndex is matched by position, unless the run ids are numbers too.
    if isinstance(outcomes.index, pd.RangeIndex) and not pd.to_numeric(pd.Series(ids), errors="coerce").notna().all():
        if len(outcomes) != len(ids):
            raise ValueError(f"outcomes has {len(outcomes):,} values and no run ids; expected {len(ids):,} values.")
        return outcomes.set_axis(ids)
    return outcomes


def create_predicate_table(names: Any, *detail_tables: pd.DataFrame | None) -> pd.DataFrame:
    """Return the file, line and function of `names`: from the last table that has them, or from "parse.c:57:b1"."""
    index = pd.Index([str(name) for name in names], name="predicate")
    matches = [_LOCATION_PATTERN.fullmatch(name) for name in index]
    files, lines = ([match and match[group] for match in matches] for group in (1, 2))
    table = pd.DataFrame({"file": files, "line": lines, "function": None}, index, dtype=object)
    for source in (source for source in detail_tables if source is not None):
        key_column = _match_header(source, _PREDICATE_KEY_HEADERS)
        details = source.set_axis((source.index if key_column is None else _parse_ids(source[key_column])).map(str))
        details = details[~details.index.duplicated()].reindex(index)
        for name in table.columns:
            if (column := _match_header(details, _LOCATION_HEADERS[str(name)])) is not None:
                table[name] = details[column].astype(object).replace("", None).fillna(table[name])
    numbers = pd.to_numeric(table["line"], errors="coerce").astype(float)
    return table.assign(line=numbers.where((numbers.abs() <= _MAX_LINE_NUMBER) & (numbers % 1 == 0)).astype("Int64"))


def _format_cells(column: pd.Series) -> np.ndarray:
    """Return the cells as stripped strings, with 12.0 as "12" and a missing value as ""."""
    codes, values = pd.factorize(np.asarray(column, object))
    return np.array([*(re.sub(r"^(\d+)\.0+$", r"\1", str(value).strip()) for value in values), ""], object)[codes]


def _is_text_or_blank(column: pd.Series) -> bool:
    cells = pd.Series(_format_cells(column), dtype=object)
    return bool((cells == "").all() or np.isnan(_parse_numbers(cells)).any())


def _join_name_parts(locations: pd.DataFrame, key: pd.Series) -> pd.Index:
    """Return names such as "parse.c:57:b1" for a table whose `key` column is only a line or a branch."""
    if len(locations.columns) == 1:
        return _parse_ids(key)
    if "line" not in locations and not pd.Series(_format_cells(key)).str.fullmatch(r"\d*").all():
        return _qualify_names(None, _parse_ids(key), locations.drop(columns="branch"))
    parts = locations.drop(columns="function", errors="ignore") if {"file", "line"} <= set(locations) else locations
    if "line" in parts:
        parts = parts.assign(line=_format_line_numbers(parts["line"]))
    if "branch" in parts:
        parts = parts.assign(branch=parts["branch"].str.replace(r"^(\d+)$", r"b\1", regex=True))
    return _join_columns(parts).where(np.asarray(locations.get("line", locations.get("branch")) != ""), "")


def _format_line_numbers(cells: pd.Series) -> pd.Series:
    """Return line numbers in one spelling. A column without any number, such as of "a.c:12", is returned as it is."""
    numbers = pd.Series(_parse_numbers(cells.str.normalize("NFKC")), cells.index)
    if numbers[cells != ""].isna().all():
        return cells
    if (is_invalid := ~numbers.between(0, _MAX_LINE_NUMBER) | (numbers % 1 != 0)).any():
        row = int(is_invalid.argmax())
        raise ValueError(f"Line numbers must be non-negative integers, but row {row + 1} has {cells.iloc[row]!r}.")
    return numbers.astype(int).astype(str)


def _qualify_names(ids: pd.Index | None, names: pd.Index, locations: pd.DataFrame) -> pd.Index:
    """Return `names`, prefixed by their locations if one name has several, as a condition such as "x > 0" can."""
    if "branch" in locations and not pd.DataFrame({"run": ids, "name": names}).duplicated().any():
        locations = locations.drop(columns="branch")  # it may be the version control branch of each run
    if locations.empty or (locations.replace("", None).groupby(names.to_numpy()).nunique() <= 1).all(axis=None):
        return names
    name_cells = _format_cells(names.to_series())
    return _join_columns(locations.assign(name=name_cells)).where(name_cells != "", "")


def _join_columns(parts: pd.DataFrame) -> pd.Index:
    return pd.Index([":".join(row).rstrip(":") for row in parts.to_numpy(object).tolist()])


def _require_complete_key(ids: pd.Index, names: pd.Index, other_columns: pd.DataFrame) -> None:
    """Raise ValueError if rows with the same run and predicate differ in a column that may belong to the key."""
    keys = pd.DataFrame({"run": ids, "name": names})
    is_repeated = keys.duplicated().to_numpy()
    for name, column in other_columns.items():
        if (differs := is_repeated & ~keys.assign(other=_format_cells(column)).duplicated().to_numpy()).any():
            raise ValueError(
                f"Row {int(differs.argmax()) + 1} repeats the run {ids[differs][0]!r} and the predicate "
                f"{names[differs][0]!r} with another {name!r}. Add a column named predicate that identifies each one."
            )


def _parse_long_counts(ids: pd.Index, predicates: pd.Index, counts: pd.Series | None) -> tuple[Any, Any, Any]:
    """Return the sparse counts, distinct run ids and predicate names. Without `counts`, each row counts once."""
    (rows, run_ids), (columns, names) = ids.factorize(), predicates.factorize()
    if (is_blank := (rows < 0) | (columns < 0) | (ids == "") | (names == "")[columns]).any():
        raise ValueError(f"Row {int(is_blank.argmax()) + 1} has no run id or no predicate.")
    values = np.ones(len(ids)) if counts is None else _parse_counts(counts)
    return scipy.sparse.coo_array((values, (rows, columns)), (len(run_ids), len(names))), run_ids, names


def _parse_wide_counts(frame: pd.DataFrame, ids: pd.Index, columns: list[str]) -> Any:
    """Return the sparse counts of a table with one row per run id and one of `columns` per predicate."""
    hint = "A long table needs the columns run, predicate and count"
    if ids.has_duplicates:
        raise ValueError(f"The run {ids[ids.duplicated()][0]!r} has two rows. {hint}.")
    if not columns:
        raise ValueError(f"The table has no counts. {hint}, and a wide table one column per predicate.")
    return scipy.sparse.vstack([scipy.sparse.csr_array(_parse_counts(frame[name])[None]) for name in columns]).T


def _match_header(frame: pd.DataFrame, headers: Collection[str]) -> Hashable | None:
    """Return the column of `frame` that matches the earliest of the normalized `headers`, or None."""
    return next((name for header in headers for name in frame.columns if normalize_label(name) == header), None)


def _parse_ids(values: pd.Series) -> pd.Index:
    """Return `values` as an index, with surrounding whitespace stripped from strings."""
    codes, distinct_values = pd.factorize(np.asarray(values, object), use_na_sentinel=False)
    distinct_ids = [value.strip() if isinstance(value, str) else value for value in distinct_values]
    return pd.Index(distinct_ids, tupleize_cols=False)[codes]


def _parse_counts(column: pd.Series) -> np.ndarray:
    """Return non-negative integer counts as floats, which do not overflow. A missing value is 0."""
    values = column.to_numpy(float, na_value=0) if pd.api.types.is_numeric_dtype(column) else _parse_numbers(column)
    if (is_invalid := ~np.isfinite(values) | (values < 0) | (values != np.round(values))).any():
        row = int(is_invalid.argmax())
        location = f"row {row + 1} of column {column.name!r}"
        raise ValueError(f"Counts must be non-negative integers, but {location} has {column.iloc[row]!r}.")
    return values


def _parse_numbers(column: pd.Series) -> np.ndarray:
    """Parse text as floats, accepting booleans and thousands separators. Blank is 0, and invalid text is NaN."""
    codes, distinct_values = pd.factorize(column.fillna(0).to_numpy(object))
    texts = pd.Series(distinct_values, dtype=object).astype(str).str.strip().str.lower()
    has_separator = texts.str.fullmatch(r"[1-9]\d{0,2}([,.' \u00a0\u202f]\d{3})+")
    # "1.000" is a thousand only if a plain integer in the column shows that it has no decimal places.
    is_ambiguous = has_separator & texts.str.fullmatch(r"\d+[.,]000")
    if is_ambiguous.any() and not texts.str.fullmatch(r"[1-9]\d*").any():
        example = texts[is_ambiguous].iloc[0]
        raise ValueError(f"The count {example!r} in column {column.name!r} is ambiguous. Write it without a separator.")
    texts = texts.mask(has_separator, texts.str.replace(r"\D", "", regex=True)).str.replace(r",0*$", "", regex=True)
    return pd.to_numeric(texts.replace({"": "0", "false": "0", "true": "1"}), errors="coerce").to_numpy(float)[codes]

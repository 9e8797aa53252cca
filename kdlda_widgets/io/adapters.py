"""The one adapter from pandas, Polars, Dask, Arrow, mappings and iterators to pandas objects and lists."""

import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy import pyarrow as pa

_MAX_EXACT_FLOAT = 2**53
UNLABELED = object()  # the name of an index that only numbers rows which came without labels
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def is_dask(data: Any) -> bool:
    return hasattr(data, "__dask_graph__") and hasattr(data, "compute")


def has_row_labels(data: Any) -> bool:
    return isinstance(data, pd.Series | pd.DataFrame) or is_dask(data)


def materialize(data: Any, is_table: bool = False) -> Any:
    """Convert `data` to a DataFrame, Series, array or list; scalars and sparse matrices are returned unchanged.

    Only inputs that have row labels become a Series, so the result can be aligned whenever it is one.
    A mapping is a table of columns if `is_table`, and otherwise a Series.
    """
    if isinstance(data, pd.DataFrame | pd.Series | pd.Index | np.ndarray | list | tuple | str | bytes):
        return data
    if is_dask(data):
        return materialize(data.compute())
    if hasattr(type(data), "collect_schema") and hasattr(type(data), "collect"):  # a Polars LazyFrame
        data = data.collect()
    if hasattr(data, "to_arrow"):  # Polars
        data = data.to_arrow()
    if hasattr(data, "to_pylist"):  # Arrow
        return convert_arrow_table(data) if hasattr(data, "column_names") else data.to_pylist()
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    if isinstance(data, Mapping):
        columns = replace_surrogates({name: materialize(values) for name, values in data.items()})
        return pd.DataFrame(columns) if is_table else pd.Series(columns)
    return list(data) if isinstance(data, Iterator) else data


def to_frame(data: Any, parameter: str) -> pd.DataFrame:
    """`data` as a DataFrame; `parameter` names it in the error."""
    data = materialize(data, is_table=True)
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise ValueError(f"{parameter} must be a table, not a {type(data).__name__}.")
    return pd.DataFrame(replace_surrogates(data))


def replace_surrogates(data: Any) -> Any:
    """Replace surrogate code points, which Arrow and UTF-8 reject, by U+FFFD in a string or a container of strings."""
    if isinstance(data, str):
        return data if data.isascii() else _SURROGATE.sub("\ufffd", data)
    if type(data) in (list, tuple):
        return type(data)(map(replace_surrogates, data))
    if isinstance(data, np.ndarray) and data.dtype.kind in "OU" and data.size:
        return np.frompyfunc(replace_surrogates, 1, 1)(data)
    if isinstance(data, dict):
        return {replace_surrogates(key): replace_surrogates(value) for key, value in data.items()}
    if isinstance(data, pd.Series) and (data.dtype == object or getattr(data.dtype, "storage", None) == "python"):
        return pd.Series(replace_surrogates(data.tolist()), data.index, data.dtype, data.name)
    if isinstance(data, pd.DataFrame):
        data = data.copy()
        for index in range(data.shape[1]):
            data.isetitem(index, replace_surrogates(data.iloc[:, index]))
    return data


def convert_arrow_table(table: Any) -> pd.DataFrame:
    """Like `to_pandas`, which would round long integers to floats in a column with nulls."""
    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        has_long_integers = pa.types.is_integer(column.type) and column.null_count and name in frame.columns
        if has_long_integers and frame[name].abs().max() >= _MAX_EXACT_FLOAT:
            frame[name] = pd.array(column.to_pylist())
    return frame


def find_column(frame: pd.DataFrame, name: Hashable) -> Hashable:
    """The column called `name`, or else the one that differs from it only in case and surrounding space."""
    if not isinstance(name, Hashable):
        raise ValueError(f"Expected the name of a column, not a {type(name).__name__}.")
    matches = [column for column in frame.columns if column == name] or [
        column for column in frame.columns if str(column).strip().casefold() == str(name).strip().casefold()
    ]
    if len(matches) != 1:
        problem = "several columns" if matches else "no column"
        raise ValueError(f"The table has {problem} named {name!r}. Its columns: {', '.join(map(repr, frame.columns))}.")
    return matches[0]


def has_default_index(index: pd.Index) -> bool:
    """Whether the labels are the positions 0, 1, 2, ..., as after `reset_index`."""
    return index.equals(pd.RangeIndex(len(index)))


def align_rows[Rows: (pd.DataFrame, pd.Series)](rows: Rows, index: pd.Index, parameter: str) -> Rows:
    """Reorder `rows` by label to follow `index`; raise ValueError unless each label finds exactly one row."""
    if rows.index.equals(index):
        return rows
    if index.name is UNLABELED:
        if len(rows) != len(index) or has_default_index(rows.index.sort_values()):
            raise ValueError(
                f"{parameter} cannot be aligned by its index, since the corpus's {len(index):,} rows came without one. "
                "Pass .to_numpy() if its rows are in the corpus's order, or make the corpus from the DataFrame."
            )
        return rows
    if rows.index.has_duplicates:
        # Passages repeat their text's label, so rows in the same order of texts are still unambiguous.
        if index.has_duplicates and rows.index.equals(index[_find_run_starts(index)]):
            return rows.iloc[_find_run_starts(index).cumsum() - 1]
        raise ValueError(
            f"{parameter} cannot be aligned: its index repeats the label {rows.index[rows.index.duplicated()].tolist()[0]!r}, "
            "and differs from the corpus's index. Pass .to_numpy() if its rows are in the corpus's order."
        )
    positions = rows.index.get_indexer(index) if rows.index.nlevels == index.nlevels else np.full(len(index), -1)
    if (positions < 0).any():
        raise ValueError(
            f"{parameter} is aligned by its index, which lacks the label {index[positions < 0].tolist()[0]!r}. "
            "Pass .to_numpy() if its rows are in the corpus's order."
        )
    if len(rows) > index.nunique() and has_default_index(index.unique()):
        raise ValueError(
            f"{parameter} has {len(rows):,} rows, but the corpus has {index.nunique():,}, labelled from 0. "
            "If the index was reset after filtering, the labels no longer match: compute it from corpus.metadata."
        )
    return rows.iloc[positions]


def convert_mask(array: NDArray[Any]) -> NDArray[Any] | None:
    """`array` as booleans if it is a mask. A missing value selects nothing, as in pandas."""
    if array.ndim != 1:
        return None
    if array.dtype == bool:
        return array
    if array.dtype == object and pd.api.types.infer_dtype(array, skipna=True) == "boolean":
        return np.where(pd.isna(array), False, array).astype(bool)
    # Three or more zeros and ones repeat a value, which a list of positions has no reason to do.
    is_binary = array.dtype.kind in "iuf" and array.size > 2 and array.max() <= 1 and np.isin(array, (0, 1)).all()
    return array.astype(bool) if is_binary else None


def _find_run_starts(index: pd.Index) -> Any:
    return np.diff(index.factorize()[0], prepend=-2) != 0

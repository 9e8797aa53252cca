"""Appends new rows' metadata to a corpus's."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from .._formatting import format_list
from ..io.adapters import has_default_index


def continue_index(old: pd.Index, new: pd.Index) -> pd.Index:
    """`new`, numbered after `old` if it only counts rows from 0 and so repeats labels of `old`."""
    if pd.api.types.is_integer_dtype(old) and has_default_index(new) and new.isin(old).any():
        return pd.RangeIndex(start := int(old.max()) + 1, start + len(new), name=old.name)
    return new


def concatenate_metadata(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """All rows and all columns. A column keeps its dtype where the new values allow it."""
    old_columns, new_columns = _map_columns(old), _map_columns(new)
    keys = list(old_columns | new_columns)
    columns = [_concatenate_column(old_columns.get(key), new_columns.get(key), len(old), len(new)) for key in keys]
    table = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(old) + len(new)))
    table.columns = old.columns if len(keys) == old.columns.size else pd.Index([name for name, _ in keys])
    if old.index.nlevels != new.index.nlevels:
        return table.set_axis(old.index.to_flat_index().append(new.index.to_flat_index()))
    return table.set_axis(old.index.append(new.index).set_names(old.index.names))


def list_metadata_problems(old: pd.DataFrame, new: pd.DataFrame, combined: pd.DataFrame) -> Iterator[str]:
    if missing := [repr(name) for name in old.columns if name not in new.columns]:
        yield f"the new rows have missing values in the columns that they lack: {format_list(missing)}"
    for (name, before), after in zip(old.dtypes.items(), combined.dtypes, strict=False):
        if pd.api.types.is_object_dtype(after) and before != after:
            yield f"the column {name!r} had dtype {before}, and now has values of several types"
    if len(repeated := old.index.to_flat_index().intersection(new.index.to_flat_index(), sort=False)):
        yield f"index labels such as {repeated.tolist()[0]!r} are now those of both old and new rows"


def _map_columns(table: pd.DataFrame) -> dict[tuple[Any, int], pd.Series]:
    """By name and occurrence, since names may repeat."""
    names = table.columns.tolist()
    return {
        (name, names[:index].count(name)): table.iloc[:, index].reset_index(drop=True)
        for index, name in enumerate(names)
    }


def _concatenate_column(old: pd.Series | None, new: pd.Series | None, old_count: int, new_count: int) -> pd.Series:
    if old is None or new is None or new.isna().all():
        column: Any = new if old is None else old
        column = column.convert_dtypes() if column.dtype.kind in "iub" else column  # NaN would make them floats
        first = old_count if old is None else 0
        return column.set_axis(range(first, first + len(column))).reindex(range(old_count + new_count))
    with suppress(ValueError, TypeError):
        if isinstance(old.dtype, pd.CategoricalDtype):
            old = old.cat.add_categories(pd.Index(new.dropna().tolist()).difference(old.cat.categories, sort=False))
            new = new.astype(object).astype(old.dtype)
        elif old.dtype.kind == "M" and new.dtype.kind in "OM":
            new = pd.to_datetime(new, format="ISO8601", utc=old.dt.tz is not None and new.dtype.kind == "O")
            new = new.dt.tz_convert(old.dt.tz) if old.dt.tz else new
        elif old.dtype.kind in "iuf" and new.dtype.kind == "O":
            new = pd.to_numeric(new)
    return pd.concat([old, new], ignore_index=True)

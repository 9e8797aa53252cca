"""A DataFrame as one Arrow file for each column and index level, described in JSON."""

import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd
lazy import pyarrow as pa

from .._validation import wrap_decoding_errors
from .cells import decode_cell, encode_cell

type WriteFile = Callable[[bytes], str]  # stores an Arrow file, and returns its member name
type ReadFile = Callable[[str], bytes]


def encode_table(table: pd.DataFrame, write_file: WriteFile) -> Any:
    return {
        "index": _encode_index(table.index, write_file),
        "column_names": _encode_index(table.columns, write_file),
        "columns": [_encode_column(column, name, write_file) for name, column in table.items()],
    }


def decode_table(content: Any, read_file: ReadFile) -> pd.DataFrame:
    index, names = (_decode_index(content[key], read_file) for key in ("index", "column_names"))
    return assemble_table([_decode_column(column, read_file) for column in content["columns"]], index, names)


def assemble_table(columns: list[pd.Series], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    if any(len(column) != len(index) for column in columns):
        raise ValueError(f"A column's length differs from the index's, {len(index):,}.")
    return pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index))).set_axis(index).set_axis(names, axis=1)


def assemble_index(levels: list[pd.Series], names: list[Any]) -> pd.Index:
    indexes = [pd.Index(level, dtype=level.dtype, tupleize_cols=False) for level in levels]
    return indexes[0].set_names(names) if len(indexes) == 1 else pd.MultiIndex.from_arrays(indexes, names=names)


def _encode_index(index: pd.Index, write_file: WriteFile) -> Any:
    names = encode_cell(list(index.names))
    if isinstance(index, pd.RangeIndex):
        return {"names": names, "range": [index.start, index.stop, index.step]}
    levels = (_to_series(index.get_level_values(level)) for level in range(index.nlevels))
    return {"names": names, "levels": [_encode_column(level, "the index", write_file) for level in levels]}


def _to_series(index: pd.Index) -> pd.Series:
    return pd.Series(index, dtype=index.dtype)  # `to_series` would infer a string dtype for objects


def _decode_index(content: Any, read_file: ReadFile) -> pd.Index:
    names = decode_cell(content["names"])
    if "range" in content:
        return pd.RangeIndex(*content["range"]).set_names(names)
    return assemble_index([_decode_column(level, read_file) for level in content["levels"]], names)


def _encode_column(column: pd.Series, name: Any, write_file: WriteFile) -> Any:
    column = column.reset_index(drop=True)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {
            "encoding": "categorical",
            "codes": _encode_column(column.cat.codes, name, write_file),
            "categories": _encode_column(_to_series(column.cat.categories), name, write_file),
            "ordered": bool(column.cat.ordered),
        }
    if isinstance(column.dtype, pd.ArrowDtype):
        return {"encoding": "arrow", "file": write_file(_write_arrow(pa.table({"values": pa.array(column)})))}
    if column.dtype != object:
        with suppress(pa.ArrowException, TypeError, ValueError), warnings.catch_warnings(action="ignore"):
            table = pa.Table.from_pandas(column.to_frame("values"), preserve_index=False)
            if _is_equivalent(table.to_pandas()["values"], column):
                return {"encoding": "pandas", "file": write_file(_write_arrow(table))}
    try:
        cells = [json.dumps(encode_cell(cell)) for cell in column.tolist()]
        with wrap_decoding_errors("A value would not load again"):
            _decode_cells([cell for cell in set(cells) if cell[0] in "[{"])
    except ValueError as error:
        raise ValueError(
            f"{error} It is in {name!r} of the metadata: convert that column, say with astype(str)."
        ) from None
    table = pa.table({"values": pa.array(cells, pa.large_string())})
    return {"encoding": "json", "file": write_file(_write_arrow(table)), "is_object": column.dtype == object}


def _decode_column(content: Any, read_file: ReadFile) -> pd.Series:
    if content["encoding"] == "categorical":
        codes, categories = (_decode_column(content[key], read_file) for key in ("codes", "categories"))
        return pd.Series(pd.Categorical.from_codes(codes, assemble_index([categories], [None]), content["ordered"]))
    pa.array(pd.PeriodIndex([], freq="D").array)  # registers pandas' period and interval types with Arrow
    table = pa.ipc.open_file(read_file(content["file"])).read_all()
    table.validate(full=True)
    if content["encoding"] == "arrow":
        return pd.Series(pd.arrays.ArrowExtensionArray(table["values"]))
    if content["encoding"] == "pandas":
        return table.to_pandas()["values"].copy()
    cells = _decode_cells(table["values"].to_pylist())
    with suppress(UnicodeError):  # an unpaired surrogate fits only an object column
        return cells if content["is_object"] else cells.infer_objects()
    return cells


def _decode_cells(cells: list[str]) -> pd.Series:
    return pd.Series([decode_cell(cell) for cell in json.loads(f"[{','.join(cells)}]")], dtype=object)


def _is_equivalent(restored: pd.Series, column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.DatetimeTZDtype):  # the same zone may come back from another library
        return restored.dt.tz_localize(None).equals(column.dt.tz_localize(None))
    return restored.equals(column)


def _write_arrow(table: Any) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()

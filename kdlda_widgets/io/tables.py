"""Reads a table from a workbook, Parquet, JSON or delimited text."""

import io
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
lazy import pyarrow.parquet
lazy from python_calamine import CalamineError

from .adapters import convert_arrow_table, replace_surrogates
from .delimited import parse_delimited
from .files import FilePath, get_uncompressed_name, parse_json_lines, read_bytes, read_text, wrap_read_errors
from .header_detection import extract_table

_WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


class Table(NamedTuple):
    frame: pd.DataFrame  # cells as the file holds them: "NA" stays a string
    format: str  # "parquet", "json", "workbook" or "delimited"
    notes: list[str]  # what was skipped
    separator: str | None = None


def read_table(
    path: FilePath,
    expected_names: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    header_rows: int | None = None,
) -> Table:
    """Read the table in a file. `expected_names` are column names that help to find the header."""
    path = Path(path).expanduser()
    with wrap_read_errors(path):
        suffix = get_uncompressed_name(path).suffix
        if suffix in (".parquet", ".pq"):
            return Table(convert_arrow_table(pyarrow.parquet.read_table(io.BytesIO(read_bytes(path)))), "parquet", [])
        if suffix in _WORKBOOK_SUFFIXES:
            frame, notes = extract_table(_read_sheet(path, sheet, expected_names), expected_names, header_rows)
            return Table(frame, "workbook", notes)
        if not (text := read_text(path, encoding)).strip():
            raise ValueError("it is empty")
        if suffix in (".jsonl", ".ndjson", ".json"):
            records = json.loads(text) if text.lstrip().startswith("[") else list(parse_json_lines(text))
            if not all(isinstance(record, dict) for record in records):
                raise ValueError("each record must be a JSON object")
            return Table(pd.DataFrame(replace_surrogates(records), dtype=object), "json", [])
        rows, separator = parse_delimited(text, expected_names)
        frame, notes = extract_table(list(rows), expected_names, header_rows)
        return Table(frame, "delimited", notes, separator)


def _read_sheet(path: Path, sheet: str | None, expected_names: Collection[str]) -> list[Any]:
    try:
        content = io.BytesIO(read_bytes(path))
        sheets = pd.read_excel(content, None, header=None, dtype=object, na_filter=False, engine="calamine")
    except CalamineError as error:
        raise ValueError(str(error)) from error
    candidates = [
        name for name, cells in sheets.items() if cells.size and (sheet is None or name.casefold() == sheet.casefold())
    ]
    if len(candidates) > 1:
        names = {name.casefold() for name in expected_names}
        candidates = [
            name
            for name in candidates
            if names & {str(cell).strip().casefold() for cell in sheets[name].head(30).to_numpy().flat}
        ]
    if len(candidates) != 1:
        raise ValueError(f"say which sheet to read with sheet=; it has {', '.join(map(repr, sheets))}")
    cells = sheets[candidates[0]]
    return cells.loc[:, (cells != "").any()].to_numpy().tolist()

"""Writes the result tables as CSV or Excel, in which text never becomes a formula and no value is rounded."""

import csv
import datetime
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..io.atomic import check_replaceable, open_atomic, read_prefix
from ..io.files import FilePath
from ..model import TopicModel
from .result_tables import tables

_FORMULA = re.compile(r"\s*[=+@＝＋＠－-]|[\t\r]")
_MAX_CELL_LENGTH, _MAX_ROW_COUNT, _MAX_EXACT_INTEGER = 32_767, 1_048_575, 10**15  # Excel's limits
_FIRST_EXCEL_DATE = datetime.date(1900, 3, 1)  # Excel takes 1900 for a leap year, and has no earlier dates
# A spreadsheet or pandas that saves one of these files again drops the quotation marks.
_CSV_HEADERS = {
    "topics": r'"topic","name","share","words","coherence","exclusivity"(,"token_share","document_share")?',
    "words": r'"topic","word","probability","rank"(,"name")?',
    "documents": r'(?s:".*",)?"topic_\d+","main_topic"(,"code\w*","codes\w*","confidence\w*")?(,"tags")?(,"removed")?(,"text")?',
    "knowledge": r'"description","satisfied"',
    "codes": r'"code","documents","document_share","mentions","mention_document_share","token_share"'
    r'(,"audited","corrected_document_share","low","high")?',
}


def to_csv(model: TopicModel, folder: FilePath, **options: Any) -> None:
    """Write `tables` as five files. A text that a spreadsheet would run as a formula gets an apostrophe before it.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    folder : path
        The output directory. Nothing is written if it has a file of the same name that is not an earlier export.
    **options
        The options of `tables`.
    """
    directory, results = Path(folder).expanduser(), tables(model, **options)
    for name in results:
        check_replaceable(directory / f"{name}.csv", partial(_is_exported_csv, model, name))
    directory.mkdir(parents=True, exist_ok=True)
    for name, table in results.items():
        escaped = _convert_cells(table, lambda text: "'" + text if _FORMULA.match(text) else text, lambda _: False)
        with open_atomic(directory / f"{name}.csv", partial(_is_exported_csv, model, name)) as file:
            escaped.to_csv(file, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC)


def to_excel(model: TopicModel, path: FilePath, **options: Any) -> None:
    """Write `tables` as the sheets of a workbook. Long ids and dates before 1900 are written as text.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    path : path
        The output file. An existing file is replaced only if it is an earlier export that was not saved again.
    **options
        The options of `tables`.
    """
    if len(model.corpus) > _MAX_ROW_COUNT:
        raise ValueError(f"An Excel sheet holds at most {_MAX_ROW_COUNT:,} documents. Use to_csv.")
    results = {
        name: _convert_cells(table, _check_cell_length, _needs_text) for name, table in tables(model, **options).items()
    }
    with (
        open_atomic(path, partial(_is_exported_workbook, model)) as file,
        pd.ExcelWriter(file, engine="xlsxwriter") as writer,
    ):
        for name, table in results.items():
            _write_sheet(writer, name, table)


def _write_sheet(writer: Any, name: str, table: pd.DataFrame) -> None:
    """Write finite float columns directly, because pandas formats each cell at twice the cost of writing it."""
    sheet = writer.book.add_worksheet(name)
    sheet.add_write_handler(str, _write_string)
    table.iloc[:0].to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
    for index, (_, column) in enumerate(table.items()):
        if column.dtype == np.float64 and np.isfinite(column).all():
            for row, value in enumerate(column.tolist(), 1):
                sheet.write_number(row, index, value)
        else:
            column.to_frame().to_excel(writer, sheet_name=name, index=False, header=False, startrow=1, startcol=index)


def _may_be_input(model: TopicModel, exported_text: str) -> bool:
    """Whether the corpus was read from an export, and `exported_text` is not from an export of that corpus."""
    return "main_topic" in model.corpus.metadata and "main_topic_" not in exported_text


def _is_exported_csv(model: TopicModel, name: str, path: Path) -> bool:
    header = re.match(rf"\ufeff{_CSV_HEADERS[name]}\r?\n", read_prefix(path).decode(errors="replace"))
    return header is not None and not (name == "documents" and _may_be_input(model, header[0]))


def _is_exported_workbook(model: TopicModel, path: Path) -> bool:
    with zipfile.ZipFile(path) as workbook:
        properties = workbook.read("docProps/app.xml").decode()
        if _may_be_input(model, workbook.read("xl/sharedStrings.xml").decode()):
            return False
    # Every program that saves the workbook again writes its own version, and XlsxWriter's is Excel 2007's.
    sheets, expected = re.findall("<vt:lpstr>(.*?)<", properties)[1:], list(_CSV_HEADERS)
    return "<AppVersion>12.0000<" in properties and sheets in (expected, expected[:-1])  # 0.2.0 had no "codes"


def _write_string(sheet: Any, row: int, column: int, text: str, *formats: Any) -> Any:
    return sheet.write_string(row, column, text, *formats) if text else None


def _check_cell_length(text: str) -> str:
    if len(text) > _MAX_CELL_LENGTH:
        raise ValueError(
            f"An Excel cell holds at most {_MAX_CELL_LENGTH:,} characters, but a text has {len(text):,}. Use to_csv."
        )
    return text


def _needs_text(value: Any) -> bool:
    """Whether Excel would change `value`."""
    if isinstance(value, datetime.date) and value is not pd.NaT:
        return datetime.date(value.year, value.month, value.day) < _FIRST_EXCEL_DATE
    return isinstance(value, int) and abs(value) >= _MAX_EXACT_INTEGER


def _convert_cells(
    table: pd.DataFrame, convert_text: Callable[[str], str], needs_text: Callable[[Any], bool]
) -> pd.DataFrame:
    """Apply `convert_text` to every header, and to every cell that is not a number, a plain date or missing."""

    def convert_cell(value: Any) -> Any:
        is_plain = (
            pd.api.types.is_scalar(value) and not isinstance(value, str) and getattr(value, "tzinfo", None) is None
        )
        return value if is_plain and not needs_text(value) else convert_text(str(value))

    table = table.set_axis([convert_text(str(name)) for name in table.columns], axis=1)
    for index, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_float_dtype(dtype):
            table.isetitem(index, pd.Series([*map(convert_cell, table.iloc[:, index].tolist())], dtype=object))  # type: ignore[arg-type]
    return table

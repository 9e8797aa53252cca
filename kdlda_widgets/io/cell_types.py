"""Converts a column of cells to numbers, dates or booleans, if every cell converts without loss."""

import re
from collections.abc import Hashable
from decimal import Decimal
from typing import NamedTuple

import pandas as pd

from .dates import parse_dates

_EXCEL_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
MISSING_MARKERS = {"", "na", "n/a", "nan", "null", "none", "-", *_EXCEL_ERRORS}
_INTEGER = r"[+-]?(?:0|[1-9][0-9]{0,14})"  # a leading zero, or more digits than a float holds, marks an id
_MAX_EXACT_FLOAT = 2**53
_MAX_CHOICE_CODE = _MAX_MINOR_VERSION = 30
_VERSION_COLUMN_NAME = re.compile(r"version|release|section", re.IGNORECASE)
_FULLWIDTH = {code + 0xFEE0: code for code in b"0123456789+-.,:/"}


class ConversionOptions(NamedTuple):
    dayfirst: bool | None = None
    decimal: str | None = None
    separator: str | None = None  # of a delimited file


def convert_column(column: pd.Series, options: ConversionOptions) -> pd.Series:
    """`column` with a specific dtype, or else unchanged except that empty cells are missing."""
    cells = column.reset_index(drop=True).dropna().astype(object)
    cells = pd.Series([cell.strip() if isinstance(cell, str) else cell for cell in cells], cells.index, object)
    present = cells[[not (isinstance(cell, str) and cell.casefold() in MISSING_MARKERS) for cell in cells]]
    is_text = [isinstance(cell, str) for cell in present]
    result = cells[[not isinstance(cell, str) or cell != "" for cell in cells]]
    if len(present) and not any(is_text):
        result = _infer_dtype(present)
    elif len(present) and all(isinstance(cell, str | int | float) for cell in present):
        texts = present.map(str)
        distinct = pd.Series(texts.unique(), dtype=object)
        values = _parse_texts(distinct.str.translate(_FULLWIDTH), column.name, options)
        result = result.infer_objects() if values is None else texts.map(values.set_axis(distinct))
    return result.reindex(range(len(column))).set_axis(column.index)


def is_ambiguous_column(column: pd.Series) -> bool:
    """Whether a converted `column` is still text although its values are digits with points or commas."""
    texts = column.dropna()
    return texts.dtype == "str" and _match_all(r"\d+(?:[.,]\d+){0,2}", texts) and not _match_all(r"\d+", texts)


def _infer_dtype(cells: pd.Series) -> pd.Series:
    if any(type(cell) is int and abs(cell) >= _MAX_EXACT_FLOAT for cell in cells):
        is_int64 = all(type(cell) is int and abs(cell) < 2**63 for cell in cells)
        return cells.astype("Int64") if is_int64 else cells
    return cells.infer_objects()


def _parse_texts(texts: pd.Series, name: Hashable, options: ConversionOptions) -> pd.Series | None:
    if _match_all("true|false", texts):
        return texts.str.lower() == "true"
    if (numbers := _parse_numbers(texts, name, options)) is not None:
        return numbers
    return parse_dates(texts, name, options.dayfirst)


def _match_all(pattern: str, texts: pd.Series) -> bool:
    return all(map(re.compile(pattern, re.IGNORECASE).fullmatch, texts))


def _parse_numbers(texts: pd.Series, name: Hashable, options: ConversionOptions) -> pd.Series | None:
    def get_pattern(point: str, group: str) -> str:
        grouped = rf"[+-]?[1-9][0-9]{{0,2}}(?:[{group} \u00a0\u202f'][0-9]{{3}}){{1,4}}"
        return rf"(?:{_INTEGER}|{grouped})(?:[{point}][0-9]{{1,25}})?(?:e[+-][0-9]{{1,3}})?"

    points = [
        point
        for point, group in (".,", ",.")
        if options.decimal in (None, point) and _match_all(get_pattern(point, group), texts)
    ]
    if not points or (texts.str.startswith("+").any() and not texts.str.startswith("-").any()):  # phone numbers
        return None
    marked = texts[texts.str.contains("[.,]")]
    if len(points) > 1 and len(marked) and (options.separator == ";" or "," in marked.iloc[0]):
        raise ValueError(
            f"In the column {name!r}, {marked.iloc[0]!r} may have a decimal comma or point, or group thousands. "
            'Pass decimal="," or decimal=".".'
        )
    plain = texts.str.lower().str.replace(rf"[^0-9e{points[0]}+-]", "", regex=True).str.replace(",", ".")
    if any(Decimal(text) != Decimal(repr(float(text))) for text in plain):
        return None
    is_declared_text = options.separator is None or bool(_VERSION_COLUMN_NAME.search(str(name)))
    is_code = _has_significant_zeros(plain, is_declared_text) or _is_choice_lists(marked, options.separator)
    if is_code and options.decimal is None:
        return None
    return plain.map(int if _match_all(_INTEGER, plain) else float)


def _has_significant_zeros(numbers: pd.Series, is_declared_text: bool) -> bool:
    """Whether a trailing zero may be part of the value, as in the version 3.10 but not the price 12.50.

    `is_declared_text` is True if the cell type or the column name indicates that the values are not quantities.
    """
    decimals = {text for text in numbers if "." in text and "e" not in text}
    fractions = {text.partition(".")[2] for text in decimals}
    if not any(text.endswith("0") and int(text) for text in fractions):
        return False
    has_collision = len(set(map(float, decimals))) < len(decimals)
    is_zero_padded = any(text != str(int(text)) for text in fractions)
    return is_declared_text or (
        not is_zero_padded and (has_collision or max(map(int, fractions)) <= _MAX_MINOR_VERSION)
    )


def _is_choice_lists(texts: pd.Series, separator: str | None) -> bool:
    """Whether values such as "1,2" may be the codes of a multiple-choice question, which ascend."""
    if not len(texts) or not _match_all("[1-9][0-9]?,[1-9][0-9]?", texts):
        return False
    pairs = [tuple(map(int, text.split(","))) for text in texts]
    is_ascending = all(first < second <= _MAX_CHOICE_CODE for first, second in pairs)
    # Writers that use a decimal comma choose another separator; half points all end in 5.
    return is_ascending and (separator in (",", None) or {second for _, second in pairs} != {5})

"""Reads codes from a table with a row for each code."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd

from .._formatting import format_list
from ..io.tables import read_table
from .codes import split_words
from .warning import emit_warning

_NAME_HEADERS = ("code", "code name", "name", "code label", "label", "theme", "topic", "category")  # by priority
_PART_HEADERS = {
    "keywords": ("keyword", "key word", "term", "search term", "key term", "seed word", "word"),
    "examples": ("example", "example text", "example quote", "example answer", "example response", "quote"),
    "description": ("description", "definition", "code description", "code definition"),
    "typical_words": ("typical word",),
}
_ROLES = dict.fromkeys(_NAME_HEADERS, "name") | {
    header: role for role, headers in _PART_HEADERS.items() for header in headers
}
# Without "codes" and "themes", which are as likely to be a title.
_EXPECTED_NAMES = [
    *_NAME_HEADERS,
    *(name + end for name in _ROLES if _ROLES[name] != "name" for end in ("", "s", " 1")),
]
_HEADER_SEARCH_ROW_COUNT = 30
_MAX_ROW_COUNT = 100_000
_IDENTIFIER = re.compile(r"[A-Za-z]{0,4}[-_. ]?\d[\d.,_-]*[a-z]?")  # 7, 1.2, C01
_ESCAPED_TEXT = re.compile(r"'([=+\-@].*)|=\"([^\"]*)\"", re.DOTALL)  # how exporters keep a cell from being a formula
_PLACEHOLDER = re.compile(r"[-–—]*")
_WORD_DELIMITERS = " \"'“”‘’[]•"


def read_cells(path: Path, sheet: str | None, encoding: str | None) -> pd.DataFrame:
    """The cells of a file, with the header among the rows."""
    return read_table(path, _EXPECTED_NAMES, encoding, sheet, header_rows=0).frame


def parse_codes(frame: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """The `codes` argument of `Codebook`. The header is the frame's column names or one of its first rows."""
    if len(frame) > _MAX_ROW_COUNT:
        raise ValueError(f"The table has {len(frame):,} rows; the limit is {_MAX_ROW_COUNT:,}.")
    if not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(names=[str(name or "category") for name in frame.index.names], allow_duplicates=True)
    rows = [[_format_cell(cell) for cell in row] for row in [frame.columns, *frame.to_numpy(object)]]
    header_index = _find_header(rows)
    header = rows[header_index]
    records = [row for row in rows[header_index + 1 :] if any(row) and row != header]
    roles, name_column = _assign_roles(header, records), _find_name_column(header, records)
    codes, names, name = dict[str, dict[str, Any]](), dict[str, str](), ""
    continued_names = []
    for row in records:
        parts = [(role, title, cell) for role, title, cell in zip(roles, header, row, strict=True) if role and cell]
        if row[name_column]:
            name = " ".join(row[name_column].split())
            name = names.setdefault(name.casefold(), name)
        elif not parts:
            continue
        elif not name or len(parts) < sum(map(bool, row)) or any(role == "description" for role, _, _ in parts):
            raise ValueError(f"The row with {parts[0][2][:60]!r} has no name in the column {header[name_column]!r}.")
        else:  # merged cells leave the name in their first row
            continued_names.append(name)
        code = codes.setdefault(name, {role: {} for role in _PART_HEADERS})
        for role, title, cell in parts:
            code[role] |= dict.fromkeys(_split_cell(cell, role, title))
    if continued_names:
        listing = format_list([repr(name) for name in dict.fromkeys(continued_names)])
        emit_warning(f"Rows without a name were added to the code above them: {listing}.")
    return {
        name: {role: " ".join(values) if role == "description" else list(values) for role, values in code.items()}
        for name, code in codes.items()
    }


def is_column_mapping(codes: Mapping[Any, Any]) -> bool:
    """Whether `codes` holds a table's columns, as in {"code": [...], "keywords": [...]}, and not codes by name."""
    roles = {_ROLES.get(_normalize_header(str(key))) for key, value in codes.items() if isinstance(value, list | tuple)}
    return {"name", "keywords"} <= roles


def _format_cell(cell: Any) -> str:
    if pd.api.types.is_list_like(cell):
        return "\n".join(" ".join(_format_cell(item).split()) for item in cell)
    if pd.isna(cell):
        return ""
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()
    text = unicodedata.normalize("NFC", text).replace("\u00a0", " ")
    if match := _ESCAPED_TEXT.fullmatch(text):
        return match[1] or match[2]
    return "" if _PLACEHOLDER.fullmatch(text) or re.fullmatch(r"Unnamed: \d+", text) else text


def _normalize_header(title: str) -> str:
    """The title in lower case and singular, without numbers, punctuation or a remark in parentheses."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"\([^()]*\)", "", title[:200]).casefold())
    return re.sub("ies$", "y", " ".join(words)).removesuffix("s")


def _find_header(rows: Sequence[list[str]]) -> int:
    """The index of the first row with a name column, preferably beside a column that defines the codes."""
    roles = [{_ROLES.get(_normalize_header(cell)) for cell in row if cell} for row in rows[:_HEADER_SEARCH_ROW_COUNT]]
    if not (candidates := [index for index, row_roles in enumerate(roles) if "name" in row_roles]):
        raise ValueError(
            "No header names the column of codes. Expected a header row with 'code' (or 'name', 'label', 'theme' or "
            "'category') and any of 'keywords', 'examples' and 'description'."
        )
    # A title such as "Codes" has one cell, but a header that defines the codes has several.
    return next((index for index in candidates if roles[index] & set(_PART_HEADERS)), candidates[0])


def _assign_roles(header: list[str], records: Sequence[list[str]]) -> list[str | None]:
    """By column: the part of a code that it holds, or None."""
    roles = [role if (role := _ROLES.get(_normalize_header(title))) != "name" else None for title in header]
    titled = [column for column, title in enumerate(header) if title]
    # Keywords may continue to the right, unless an unquoted separator in a text could have shifted the cells.
    allows_overflow = roles[titled[-1]] == "keywords" and not {"description", "examples"} & set(roles)
    for column in range(titled[0], len(header)):
        if not header[column] and (cell := next((row[column] for row in records if row[column]), None)):
            if not allows_overflow or column < titled[-1]:
                raise ValueError(
                    f"The cell {cell[:60]!r} is in a column without a header. Name the column, or quote the cell "
                    "before it if that contains the separator."
                )
            roles[column] = "keywords"
    ignored = [title for title in header if title and _normalize_header(title) not in _ROLES]
    if any(roles):  # then only a misspelled header is likely to be an error
        ignored = [title for title in ignored if get_close_matches(_normalize_header(title), _ROLES, 1, 0.8)]
    if ignored:
        emit_warning(
            f"These columns were ignored: {format_list([repr(title) for title in ignored])}. "
            "To use one, name it 'keywords', 'examples' or 'description'."
        )
    return roles


def _find_name_column(header: list[str], records: Sequence[list[str]]) -> int:
    """Prefer a column of names to one of identifiers such as 1.2 or C01, and either to an empty one."""

    def rank_column(column: int) -> tuple[bool, bool, int]:
        cells = [row[column] for row in records if row[column]]
        return not cells, all(map(_IDENTIFIER.fullmatch, cells)), _NAME_HEADERS.index(titles[column])

    titles = list(map(_normalize_header, header))
    return min((column for column, title in enumerate(titles) if title in _NAME_HEADERS), key=rank_column)


def _split_cell(cell: str, role: str, title: str) -> list[str]:
    if role == "description":
        return [cell]
    if role == "examples":
        return (
            re.split(r"[|\n]", cell) if re.search(r"(?:example|quote|text|answer|response)s", title, re.I) else [cell]
        )
    return [word.strip(_WORD_DELIMITERS) for word in split_words(cell)]

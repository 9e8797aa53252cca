"""Locates the header and the records among the rows of a sheet or delimited file."""

import re
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._formatting import format_count
from .cell_types import MISSING_MARKERS
from .delimited import SAMPLE_ROW_COUNT

type Row = Sequence[Any]

_HEADER_SEARCH_ROW_COUNT = 30
_NUMERIC = re.compile(r"\W*\d[\W\dT]*(?:[AP]M)?(?: ?[A-Z]{1,4}[\W\d]*)?")  # a number, date or time
_TOTAL = re.compile(r"(grand )?(total[es]?|sum|summe|somme|suma|gesamt|totaal) ?:?", re.IGNORECASE)
_UNIT = re.compile(r"[-%€$£]|\(.{1,12}\)|\[.{1,12}\]|[dmy]{2,4}\W[dmy]{2,3}\W[dmy]{2,4}", re.IGNORECASE)
# Cells that Qualtrics and SurveyMonkey write only in their second and third header rows.
_SURVEY_HEADER = re.compile(r'\{"ImportId":.*|Open-Ended Response|Response ?ID|Start ?Date|Recorded Date', re.DOTALL)
_QUESTION_ID = re.compile(r"Q(?:ID)?\d\w*(?:\.\w+)?", re.IGNORECASE)
_PROMPT = re.compile(r".*\?.*|.*:|.* - (?:Selected Choice|Text)|(?:please|describe|tell us) .*", re.I | re.DOTALL)
# What a numeric survey column holds besides numbers: ranges and non-response codes.
_NUMERIC_ANSWER = re.compile(
    r"(?:under|over|(?:less|more) than)?\W*\d[^?]{0,20}|refused|declined|unknown|missing|skipped|not (?:sure|applicable)|"
    r"no (?:answer|response)|(?:don.?t|do not) know|prefer not to \w+",
    re.IGNORECASE,
)
_TEXT_COLUMN_NAME = re.compile(
    r"(?:\w+[ _-])?(?:te[xk]s?t[eo]?|answer|response|comment|review|feedback|body|content|message|title|description|"
    r"summary|abstract|document|doc|question|tweet|post|sentence|paragraph|note|verbatim|headline|subject|antwort(?:en)?|"
    r"kommentare?|réponse|commentaire|respuesta|comentario)s?(?:[ _-]\w+)?|[a-z]+[_\d]\w*",
    re.IGNORECASE,
)


def extract_table(
    rows: list[Row], expected_names: Collection[str], header_rows: int | None
) -> tuple[pd.DataFrame, list[str]]:
    """The records under their column names, and a note for each kind of row that was skipped.

    `expected_names` identify the header among title rows. `header_rows` overrides the number of header rows.
    """
    is_single_column = all(len(row) <= 1 for row in rows)
    # In one column, a row with one empty cell is an empty answer; a blank line has no cell.
    filled_rows = [row for row in rows if _count_filled(row) or (is_single_column and list(row) == [""])]
    if not any(map(_count_filled, filled_rows)):
        raise ValueError("it is empty")
    header_index = 0 if header_rows == 0 else _find_header(filled_rows, expected_names)
    header = [] if header_rows == 0 else [str(cell).strip() for cell in filled_rows[header_index]]
    body = filled_rows[header_index + (header_rows != 0) :]
    for number, row in enumerate(body if header else [], 1):
        if len(row) > len(header) and _count_filled(row[len(header) :]):
            raise ValueError(
                f"row {number} below the header has more cells than the header has names; is a separator unquoted?"
            )
    extra_count = _count_extra_header_rows(header, body) if header_rows is None else max(header_rows - 1, 0)
    records = [row for row in body[extra_count:] if len(header) < 2 or list(row) != list(filled_rows[header_index])]
    width = max([len(header), *map(len, records)])
    records = [row if len(row) == width else [*row, *[""] * (width - len(row))] for row in records]
    table = pd.DataFrame(records, dtype=object).reindex(columns=range(width)).astype(object).fillna("")
    names = [*header, *[""] * (width - len(header))]
    used = [index for index, name in enumerate(names) if name or (table[index] != "").any()]
    table = table[used].set_axis([names[index] or f"column {number}" for number, index in enumerate(used, 1)], axis=1)
    has_totals = _ends_with_totals(table)
    skipped_counts = {
        "title row": header_index,
        "extra header row": len(body) - len(records),
        "blank row": sum(not _count_filled(row) for row in _strip_blank_rows(rows))
        - sum(not _count_filled(row) for row in _strip_blank_rows(filled_rows)),
        "totals row": int(has_totals),
    }
    notes = [f"{format_count(count, noun)} skipped" for noun, count in skipped_counts.items() if count]
    return table.iloc[: len(table) - has_totals], notes


def check_header(table: pd.DataFrame, text_column: Hashable) -> None:
    """Raise ValueError unless the column names, which no argument confirmed, differ clearly from a record."""
    columns = {str(name): _get_values(column.head(SAMPLE_ROW_COUNT)) for name, column in table.items()}
    numeric_names = [name for name, values in columns.items() if _is_numeric_column(values)]
    name = str(text_column)
    if _TEXT_COLUMN_NAME.fullmatch(name) or any(
        not _NUMERIC.fullmatch(other) and other.casefold() not in MISSING_MARKERS for other in numeric_names
    ):
        return
    repeats_value = any(other in values for other, values in columns.items())
    if len(columns) == 1 or numeric_names or repeats_value or len(name.split()) > 3:
        raise ValueError(
            f"its first row, with {name[:80]!r}, may be a header or a document. "
            "Pass that cell as text= if it is a header, or header_rows=0 if the file has none"
        )


def _count_filled(row: Row) -> int:
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)


def _strip_blank_rows(rows: list[Row]) -> list[Row]:
    indices = [index for index, row in enumerate(rows) if _count_filled(row)]
    return rows[indices[0] : indices[-1] + 1]


def _get_values(cells: Iterable[Any]) -> list[str]:
    return [text for cell in cells if (text := str(cell).strip()).casefold() not in MISSING_MARKERS]


def _is_numeric_column(values: list[str]) -> bool:
    return bool(values) and all(map(_NUMERIC.fullmatch, values))


def _find_header(rows: list[Row], expected_names: Collection[str]) -> int:
    """The first row with an expected name, or else the first that is nearly as full as the fullest."""
    names, top_rows = {name.casefold() for name in expected_names}, rows[:_HEADER_SEARCH_ROW_COUNT]
    maximum = max(map(_count_filled, rows[:SAMPLE_ROW_COUNT]))
    for index, row in enumerate(top_rows):
        if _count_filled(row) > (maximum > 2) and names & {str(cell).strip().casefold() for cell in row}:
            return index
    left_margin = min(next((i for i, cell in enumerate(row) if cell != ""), len(row)) for row in top_rows if any(row))
    for index, row in enumerate(top_rows):
        has_unnamed_index = list(row[left_margin : left_margin + 1]) == [""]  # as pandas and R write it
        if _count_filled(row) + has_unnamed_index >= min(max(maximum * 0.6, 2), maximum):
            return index
    return 0


def _count_extra_header_rows(header: Row, body: list[Row]) -> int:
    """Count the rows of survey labels and units below the header; raise if the next row may be one too."""
    count = 0
    for index, row in enumerate(body[:2]):
        cells = [text for cell in row if (text := str(cell).strip())]
        is_units = 0 < len(cells) < len(row) and all(map(_UNIT.fullmatch, cells))
        if is_units or any(map(_SURVEY_HEADER.fullmatch, cells)):
            count = index + 1
    first, *others = body[count : count + SAMPLE_ROW_COUNT] or [[]]
    numeric_cells, labels, has_question = [], [], False
    for index, (name, cell) in enumerate(zip(header, first, strict=False)):
        values = _get_values(row[index] for row in others if index < len(row))
        for value in _get_values([cell]):
            if len(values) > 1 and _is_numeric_column(values):
                numeric_cells.append(value)
            is_prompt = _PROMPT.fullmatch(value) and 2 * sum(map(bool, map(_PROMPT.fullmatch, values))) <= len(values)
            if is_prompt or (value != name and value.casefold() == name.casefold().replace("_", " ")):
                labels.append(value)
                has_question |= bool(_QUESTION_ID.fullmatch(name))
    is_record = any(_NUMERIC.fullmatch(value) or _NUMERIC_ANSWER.fullmatch(value) for value in numeric_cells)
    if not is_record and (numeric_cells or has_question or len(labels) > 1):
        raise ValueError(
            f"row {count + 1} below the header, with {(numeric_cells or labels)[0][:80]!r}, may be a second header or a "
            f"record. Pass header_rows={count + 2} to skip it, or header_rows={count + 1} to keep it"
        )
    return count


def _ends_with_totals(table: pd.DataFrame) -> bool:
    """Whether the last row is labelled as a total, is otherwise numeric, and equals the sum of a column."""
    label, *numbers = _get_values(table.tail(1).to_numpy().ravel()) or [""]
    if not _TOTAL.fullmatch(label) or not all(map(_NUMERIC.fullmatch, numbers)):
        return False
    for _, column in table.loc[:, (table.iloc[-1].map(str).str.strip().isin(numbers)).to_numpy()].items():
        for point in ".,":
            texts = pd.Series(_get_values(column)).str.replace(rf"[^\d{point}-]", "", regex=True)
            values = pd.to_numeric(texts.str.replace(point, "."), errors="coerce").to_numpy(float)
            if values.size > 2 and np.isclose(values[:-1].sum(), values[-1], rtol=1e-3):
                return True
    return False

"""Text with any common separator, as rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

SAMPLE_ROW_COUNT = 200
NO_SEPARATOR = "\x1f"
_SEPARATORS = "\t;,|"
_SAMPLE_CHARACTER_COUNT = 2_000_000


def parse_delimited(text: str, expected_names: Collection[str]) -> tuple[list[list[str]], str]:
    """The rows, which are empty for blank lines, and the separator."""
    if fence := re.match(r"```\w*\n", text):
        text = text[fence.end() :].rstrip().removesuffix("```")
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    if declaration := re.match(r'"?sep=(.)"?\n', text):
        text, separator = text[declaration.end() :], declaration[1]
    else:
        sample = text[:_SAMPLE_CHARACTER_COUNT]
        separator = max(_SEPARATORS + NO_SEPARATOR, key=lambda each: _score_separator(sample, each, expected_names))
    return _parse_rows(text, separator), separator


def _parse_rows(text: str, separator: str) -> list[list[str]]:
    # Many TSV writers never quote, so a quotation mark in their text is no delimiter.
    lines = text.split("\n") if separator == "\t" else []
    tab_counts = {line.count("\t") for line in lines if line.strip()}
    is_rectangular = len(tab_counts - {0}) == 1 and all("\t" in line or not line.strip() for line in lines[3:])
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, first_line = list[list[str]](), 1
    try:
        for row in reader:
            if reader.line_num > first_line and not is_rectangular and _contains_records(row, separator):
                raise ValueError(
                    f"quotation marks join lines {first_line} to {reader.line_num} into one row, but each line is a "
                    'complete record. Quote the whole cell, and write "" for each mark inside it'
                )
            rows.append(row)
            first_line = reader.line_num + 1
    except csv.Error:
        if not is_rectangular:
            raise ValueError(
                f"the row at line {first_line} has a quotation mark that is not closed at the end of its cell. "
                'Quote the whole cell, and write "" for each mark inside it'
            ) from None
    else:
        if not is_rectangular or not any("\t" in cell and "\n" in cell for row in rows for cell in row):
            return rows
    return [line.split("\t") if line else [] for line in lines]


def _contains_records(row: list[str], separator: str) -> bool:
    """Whether each line of a multi-line `row` has the row's cell count, with numbers and ids in the same columns."""
    text = separator.join(cell if "\n" in cell else cell.replace(separator, "") for cell in row)
    records = [line.split(separator) for line in text.split("\n") if line]
    if len(row) < 2 or len(records) < 2 or f"{separator} " in text or {len(cells) for cells in records} != {len(row)}:
        return False
    return all(
        len({bool(re.match(r"\S*\d", cell)) for cell in column if cell or index == 0}) <= 1
        for index, column in enumerate(zip(*records, strict=True))
        if "\n" not in row[index]
    )


def _read_sample(text: str, separator: str) -> Iterator[list[str]]:
    return filter(None, islice(csv.reader(io.StringIO(text), delimiter=separator), SAMPLE_ROW_COUNT))


def _score_separator(text: str, separator: str, expected_names: Collection[str]) -> tuple[bool, float]:
    """Whether `separator` yields an expected column name, and how rectangular its table is."""
    rows, names = list(_read_sample(text, separator)), {name.casefold() for name in expected_names}
    headers = [row for row in rows if any(cell.strip().casefold() in names for cell in row)]
    if separator == NO_SEPARATOR or not rows:
        return bool(headers), 0.5
    width = len(headers[0]) if headers else Counter(map(len, reversed(rows))).most_common(1)[0][0]
    widths = [len(row) for row in rows]
    body_widths = widths[widths.index(width) :]
    # Prose has commas too, but a space follows them.
    spaced_share = sum(len(row) > 1 and row[1].startswith(" ") for row in rows) / len(rows)
    return bool(headers), (width > 1) * (body_widths.count(width) / len(body_widths) - spaced_share / 10 + width / 1e6)

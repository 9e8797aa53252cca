"""Distinguishes metadata that groups documents from free text and contact details."""

import re
from collections.abc import Hashable
from typing import Any

import pandas as pd

from ..analysis.clusters import encode_values
from ..analysis.columns import read_column
from ..analysis.grouping import MAX_BIN_COUNT, classify_column, has_years
from ..model import TopicModel

_CONTACT = re.compile(r"\w@[\w-]+\.\w|^\+[0-9][0-9 ()./-]{7,}$")
_CONTACT_COLUMN = re.compile(
    r"(?:first|last|full|sur)[ _-]?name|address$|(?:lat|long)itude$|(?:^|[ _-]|tele)phone(?:[ _-]?number)?$",
    re.IGNORECASE,
)
_UNSPACED_CHARACTER = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,3}")
_MAX_LABEL_WORD_COUNT, _MAX_LABEL_LENGTH = 6, 120
_MAX_UNIQUE_SHARE = 0.25


def list_grouping_columns(model: TopicModel) -> list[Hashable]:
    """The metadata columns to compare prevalence by: dates and years first, then others with repeated values.

    Ids, and categories with more than 30 values, come last.

    Parameters
    ----------
    model : TopicModel
        The model whose corpus has the metadata.
    """
    names, ranks = model.corpus.metadata.columns, dict[Hashable, int]()
    for name in names[~names.duplicated(keep=False)]:
        try:
            column = read_column(model.corpus, name)
        except ValueError:  # dates whose day and month are ambiguous
            continue
        kind, value_count = classify_column(column), encode_values(column).max(initial=-1) + 1
        if not 1 < value_count <= (len(column) if kind == "date" else column.count() / 2) or is_free_text(column):
            continue
        if kind == "date" or (kind == "number" and has_years(column)):
            ranks[name] = 0 if kind == "date" else 1
        else:
            ranks[name] = 3 if kind == "id" or (kind == "category" and value_count > MAX_BIN_COUNT) else 2
    return sorted(ranks, key=ranks.__getitem__)


def is_free_text(column: pd.Series) -> bool:
    """False for numbers, dates, ids and categories: short labels that recur, or single words."""
    if _CONTACT_COLUMN.search(str(column.name)) and column.dtype.kind != "b":
        return True
    if column.dtype.kind in "biufcmM" or isinstance(column.dtype, pd.PeriodDtype):
        return False
    texts = [text for cell in column.tolist() for text in _list_strings(cell)]
    counts = pd.Series(texts, dtype=object).value_counts()
    unique_phrase_count = 0
    for text, count in zip(counts.index, counts, strict=True):
        word_count = len(_UNSPACED_CHARACTER.sub(" _ ", text).split())
        if word_count > _MAX_LABEL_WORD_COUNT or len(text) > _MAX_LABEL_LENGTH or _CONTACT.search(text):
            return True
        unique_phrase_count += count == 1 and word_count > 1 and not text[0].isdigit()
    return unique_phrase_count > _MAX_UNIQUE_SHARE * len(texts)


def _list_strings(cell: Any) -> list[str]:
    if isinstance(cell, str | bytes):
        return [str(cell)] if cell.strip() else []
    if not pd.api.types.is_list_like(cell):
        return []
    return [text for item in (cell.values() if isinstance(cell, dict) else cell) for text in _list_strings(item)]

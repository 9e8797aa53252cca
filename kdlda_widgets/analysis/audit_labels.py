"""Reads a person's codes from the forms in which users hold them."""

import math
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._formatting import format_count, format_list
from .._validation import validate_array, validate_name
from ..inference.arrays import Array
from ..io.adapters import align_rows, find_column, has_default_index, materialize
from ..knowledge.audit import NO_CODE, Answer
from .audit_sample import AuditStatus, get_audit_status, get_code_names, list_sample_order, normalize_label
from .coder import get_coding
from .documents import find_removed_documents, get_document_text
from .view import ModelView

UNCODED = "uncoded"
_NO_CODE_LABELS = UNCODED, f"({UNCODED})", "no code", "none"
_TEXT_CHECK_COUNT = 50


class LabeledSample(NamedTuple):
    """A person's and the model's codes as indices into `names`: the codes, any other labels, and last "uncoded"."""

    names: list[str]
    column_indices: Array  # by topic column, with one more element for -1
    rows: Array
    actual: Array  # by element of `rows`
    excluded: dict[str, int]  # the number of labeled documents that are not in `rows`, by reason
    frame_sizes: tuple[int, ...]


def read_sample(view: ModelView, labels: Any) -> LabeledSample:
    """`labels`, or if that is None the recorded audit, which is empty while any of it is outdated."""
    status = get_audit_status(view) if labels is None else AuditStatus(read_answers(view, labels), [])
    answers, codes = {} if status.outdated_rows else status.answers, get_code_names(view)
    is_example, is_removed = get_coding(view).is_example, find_removed_documents(view)
    rows = np.array(sorted(answers), int)
    excluded = {"examples": int((is_example & ~is_removed)[rows].sum()), "removed": int(is_removed[rows].sum())}
    rows = rows[~(is_example | is_removed)[rows]]
    actual, spellings = [answers[row] for row in rows.tolist()], dict[str, str]()
    actual = [spellings.setdefault(normalize_label(a), a) if isinstance(a, str) else a for a in actual]
    others = sorted(spellings.values())
    indices = {answer: index for index, answer in enumerate([*codes, *others, NO_CODE])}
    names = [*codes.values(), *others, f"({UNCODED})" if UNCODED in codes.values() else UNCODED]
    column_indices = np.array([indices.get(topic, len(names) - 1) for topic in [*view.topics, NO_CODE]])
    actual_indices = np.array([indices[answer] for answer in actual], int)
    return LabeledSample(names, column_indices, rows, actual_indices, excluded, status.frame_sizes)


def read_answers(view: ModelView, labels: Any, rows: Any = None) -> dict[int, Answer]:
    """The answers by position. See `TopicModel.record_audit` for the forms of `labels`."""
    if rows is None and isinstance(labels, Mapping):
        rows, labels = [int(key) if str(key).isdecimal() else key for key in labels], list(labels.values())
    labels, is_explicit = materialize(labels), rows is not None
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable) or isinstance(labels, set | frozenset):
        raise ValueError(
            "labels takes draw_audit's table with a code column, a Series, a mapping of position to code, or a list "
            f"with a code for each document; not {labels!r:.60}."
        )
    positions, values = (materialize(rows), list(labels)) if is_explicit else _locate_labels(view, labels)
    positions = np.asarray(positions) if len(values) else np.arange(0)
    validate_array(positions, "The list of positions", (len(values),), "iu", 0, len(view.corpus) - 1)
    if (is_repeated := pd.Index(positions).duplicated()).any():
        raise ValueError(f"labels has several codes for position {positions[is_repeated][0]}.")
    parsed = _parse_labels(view, values, is_explicit)
    answers = {row: answer for row, answer in zip(positions.tolist(), parsed, strict=True) if answer is not None}
    if len(answers) < len(values):
        _check_missing_labels(view, positions, answers, is_explicit)
    if not answers:
        raise ValueError("labels has no code for any document.")
    if isinstance(labels, pd.Series) and not is_explicit and has_default_index(labels.index):
        _check_reset_index(view, positions, parsed)
    return answers


def _locate_labels(view: ModelView, labels: Any) -> tuple[Array, list[Any]]:
    corpus, index = view.corpus, view.corpus.row_labels
    if isinstance(labels, pd.DataFrame):
        if "position" in labels.index.names and "position" not in labels:
            labels = labels.reset_index()
        if "position" in (columns := [normalize_label(str(name)) for name in labels.columns]):
            return _read_table(view, labels, columns)
        labels = labels[find_column(labels, "code")]
    if not isinstance(labels, pd.Series):
        if len(values := list(labels)) != len(corpus):
            raise ValueError(
                f"labels has {len(values):,} values, but the corpus has {len(corpus):,} documents. For a sample, pass "
                "draw_audit's table with a code column, or a mapping of position to code."
            )
        return np.arange(len(corpus)), values
    if labels.index.name == "position" and index.name != "position":
        return labels.index.to_numpy(), labels.tolist()
    if len(labels) >= index.nunique():
        return np.arange(len(corpus)), align_rows(labels, index, "labels").tolist()
    is_unique = ~index.duplicated(keep=False)
    matches = index[is_unique].get_indexer(labels.index)
    if (matches < 0).any():
        label = labels.index[matches < 0].tolist()[0]
        raise ValueError(
            f"labels is aligned by its index, but {'several documents have' if label in index else 'no document has'} "
            f"the index label {label!r}. Pass draw_audit's table with a code column, or a mapping of position to code."
        )
    return np.flatnonzero(is_unique)[matches], labels.tolist()


def _read_table(view: ModelView, table: pd.DataFrame, columns: list[str]) -> tuple[Array, list[Any]]:
    table = table.dropna(how="all")
    positions = table[find_column(table, "position")].convert_dtypes().to_numpy()
    validate_array(positions, "The column position", (len(table),), "iu", 0, len(view.corpus) - 1)
    if "text" in columns:
        # A spreadsheet changes some texts, such as dates and formulas, so only most of them must match.
        pairs = zip(positions[:_TEXT_CHECK_COUNT].tolist(), table[find_column(table, "text")], strict=False)
        matches = [_simplify_text(get_document_text(view.corpus, row)) == _simplify_text(text) for row, text in pairs]
        if 2 * sum(matches) < len(matches):
            raise ValueError(
                "The texts in labels are not those at its positions. Was it drawn from another corpus, or was one "
                "column sorted alone? If the texts were edited on purpose, drop the column text."
            )
    return positions, table[find_column(table, "code")].tolist()


def _simplify_text(text: object) -> str:
    return re.sub(r"\W", "", str(text))[:40]


def _parse_labels(view: ModelView, values: list[Any], is_explicit: bool) -> list[Answer | None]:
    """Numbers are topic ids, unless they may come from a spreadsheet and the codes have numbers as names."""
    names = get_code_names(view)
    topics = {name: topic for topic, name in names.items()}
    has_numeric_names = any(name.isdecimal() for name in topics)
    ids = {str(topic): topic if topic in names else NO_CODE for topic in [*view.topics, NO_CODE]}
    aliases = dict.fromkeys(_NO_CODE_LABELS, NO_CODE) | ({} if has_numeric_names else ids)
    aliases |= {name.lstrip("0") or "0": topic for name, topic in topics.items() if name.isdecimal()}
    aliases |= {normalize_label(name): topic for name, topic in topics.items()}

    def parse_label(value: Any) -> Answer | None:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return None
        if isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer():
            value = str(int(float(value)))
            if is_explicit and value in ids:
                return ids[value]
        if not isinstance(value, str):
            raise ValueError(f"Each of labels is one code's name, a topic id or {UNCODED!r}, not {value!r:.60}.")
        label = validate_name(value, "Each of labels")
        return topics.get(label, aliases.get(normalize_label(label), label)) if label else None

    return list(map(parse_label, values))


def _check_missing_labels(view: ModelView, positions: Array, answers: dict[int, Answer], is_explicit: bool) -> None:
    """Skipping the hard cases of a drawn sample would bias it. Stopping early does not."""
    missing, order = positions[~np.isin(positions, list(answers))], list_sample_order(view)
    if not is_explicit:
        status = get_audit_status(view)
        drawn = order[: positions.size + len(status.answers) + len(status.outdated_rows)]
        is_drawn = positions.size < order.size and np.isin(positions, drawn).mean() > 0.95
        answered = np.flatnonzero(np.isin(drawn, list(answers)))
        missing = np.intersect1d(missing, drawn[: answered.max(initial=0) if is_drawn else 0])
    if missing.size:
        raise ValueError(
            f"labels has no code for {format_count(missing.size, 'document')} of the sample, at position "
            f"{format_list([str(row) for row in missing])}. Write {UNCODED!r} where no code applies; pandas reads "
            "'None' and 'n/a' as missing. Skipping documents would bias the result."
        )


def _check_reset_index(view: ModelView, positions: Array, answers: list[Answer | None]) -> None:
    """One column of a drawn table that was read from a file has the index 0, 1, 2, ..., like the corpus's first rows."""
    order = list_sample_order(view)
    if positions.size >= order.size:
        return
    predicted, actual = np.array([*view.topics, NO_CODE])[get_coding(view).columns], np.array(answers, object)
    for drawn in (order, order[~np.isin(order, list(get_audit_status(view).answers))]):
        if drawn.size >= actual.size:
            gain = (predicted[drawn[: actual.size]] == actual).sum() - (predicted[positions] == actual).sum()
            if gain > 2 * math.sqrt(actual.size):
                raise ValueError(
                    "labels has the index 0, 1, 2, ..., but its codes fit the drawn sample and not the corpus's first "
                    "rows. Pass the whole table, with its column position."
                )

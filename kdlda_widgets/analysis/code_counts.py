"""Counts documents by code, and corrects the shares for the errors that an audit found."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..inference.arrays import Array
from .audit_labels import LabeledSample, read_sample
from .coder import Coding, get_coding, list_code_names
from .columns import read_column
from .documents import find_removed_documents
from .grouping import bin_values
from .intervals import compute_jeffreys_interval
from .view import ModelView

_MAX_CELL_COUNT = 2_000_000


def count_codes(view: ModelView, by: Hashable | None = None, labels: Any = None) -> pd.DataFrame:
    """A row for each code, and one for "uncoded". Removed documents are left out.

    `documents` counts main codes, and `mentions` any of a document's codes; each has its share of the documents.
    `token_share` is the topic's share of the tokens. With an audit, `corrected_document_share` estimates the share
    that the person would find, with a 95% interval from `low` to `high`.

    Parameters
    ----------
    by : column name, optional
        A metadata column, binned as in `prevalence`. The index is then (group, code), and shares are within a group.
        Each group is corrected from its own audited documents alone.
    labels : table, Series, mapping or list, optional
        A person's codes for a random sample, as for `record_audit`; by default the recorded audit.
    """
    coding, sample, metadata = get_coding(view), read_sample(view, labels), view.corpus.metadata
    rows = np.flatnonzero(~find_removed_documents(view))
    groups, index = np.zeros(len(metadata), int), pd.Index(sample.names, name="code")
    if by is not None:
        values = bin_values(read_column(view.corpus, by).iloc[rows])
        groups[rows], group_names = pd.factorize(values, sort=True, use_na_sentinel=False)
        if len(group_names) * len(index) > _MAX_CELL_COUNT:
            raise ValueError(f"by={by!r} has {len(group_names):,} groups, too many for {len(index):,} codes.")
        index = pd.MultiIndex.from_product([group_names, index], names=["group", "code"])
    shape = len(index) // len(sample.names), len(sample.names)
    documents = _count_cells(shape, groups[rows], sample.column_indices[coding.columns[rows]])
    is_kept = np.isin(coding.extra_rows, rows)
    extra_codes = sample.column_indices[coding.extra_columns[is_kept]]
    mentions = documents + _count_cells(shape, groups[coding.extra_rows[is_kept]], extra_codes)
    sizes, tokens = np.maximum(documents.sum(axis=1, keepdims=True), 1), np.zeros(shape)
    if by is None:
        np.add.at(tokens[0], sample.column_indices[:-1], view.mean_counts.sum(axis=1, dtype=float))
    else:
        np.add.at(tokens, (groups[:, None], sample.column_indices[:-1]), view.document_counts)
    columns = {
        "documents": documents,
        "document_share": documents / sizes,
        "mentions": mentions,
        "mention_document_share": mentions / sizes,
        "token_share": tokens / np.maximum(tokens.sum(axis=1, keepdims=True), 1),
    }
    if sample.rows.size:
        columns["audited"] = _count_cells(shape, groups[sample.rows], sample.actual)
        corrected = _correct_counts(shape, groups, rows, coding, sample) / sizes
        columns |= dict(zip(("corrected_document_share", "low", "high"), corrected, strict=True))
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)


def compute_document_shares(view: ModelView) -> pd.Series:
    """By topic: the `document_share` of its code, or NaN if it is no code."""
    topics = view.topic_index[[name is not None for name in list_code_names(view)]]
    return count_codes(view)["document_share"].iloc[: len(topics)].set_axis(topics).reindex(view.topic_index)


def _count_cells(shape: tuple[int, int], groups: Array, codes: Array) -> Array:
    return np.bincount(groups * shape[1] + codes, minlength=shape[0] * shape[1]).reshape(shape)


def _correct_counts(shape: tuple[int, int], groups: Array, rows: Array, coding: Coding, sample: LabeledSample) -> Array:
    """The estimate and limits of each true count, with the shape (3, groups, codes).

    Audited, example and blank rows are counted exactly. For each code the others form two strata in each sampling
    frame: those that the model gave the code, and the rest. The strata's intervals are combined by the method of
    variance estimates recovery (MOVER).
    """
    predicted = sample.column_indices[coding.columns]
    actual, is_audited = predicted.copy(), np.isin(np.arange(predicted.size), sample.rows)
    actual[sample.rows] = sample.actual
    is_sampled, accuracy = ~(coding.is_blank | coding.is_example), (predicted[sample.rows] == sample.actual).mean()
    known = rows[(is_audited | ~is_sampled)[rows]]
    known_counts, rows = _count_cells(shape, groups[known], actual[known]), rows[is_sampled[rows]]
    frames = np.searchsorted(sample.frame_sizes, rows, "right")
    estimate, squared_margins = np.zeros(shape), np.zeros((2, *shape))
    for frame in np.unique(frames):
        members = rows[frames == frame]
        audited, unknown = members[is_audited[members]], members[~is_audited[members]]
        sizes, trials, correct = (
            _count_cells(shape, groups[subset], predicted[subset])
            for subset in (unknown, audited, audited[actual[audited] == predicted[audited]])
        )
        missed = _count_cells(shape, groups[audited], actual[audited]) - correct
        other_sizes, other_trials = (counts.sum(axis=1, keepdims=True) - counts for counts in (sizes, trials))
        has_audit = trials.any(axis=1, keepdims=True)
        for stratum in (
            _estimate_stratum(sizes, correct, trials, np.where(has_audit, accuracy, 1.0)),
            _estimate_stratum(other_sizes, missed, other_trials, 0.0),
        ):
            estimate += stratum[0]
            squared_margins += (stratum[1:] - stratum[0]) ** 2
    totals = np.bincount(groups[rows[~is_audited[rows]]], minlength=shape[0])[:, None]
    low, high = estimate - np.sqrt(squared_margins[0]), estimate + np.sqrt(squared_margins[1])
    # Each code has its own strata, so the estimates need not sum to the number of documents.
    estimate *= totals / np.maximum(estimate.sum(axis=1, keepdims=True), 1e-9)
    return known_counts + np.clip([estimate, np.minimum(low, estimate), np.maximum(high, estimate)], 0, totals)


def _estimate_stratum(sizes: Array, successes: Array, trials: Array, default_rate: Any) -> Array:
    """The estimate and limits of the successes among `sizes` further documents."""
    rates = np.where(trials > 0, successes / np.maximum(trials, 1), default_rate)
    # The rate among finitely many further documents varies too, which acts like a smaller sample.
    weights = sizes / np.maximum(sizes + trials, 1)
    return sizes * np.array([rates, *compute_jeffreys_interval(successes * weights, trials * weights)])

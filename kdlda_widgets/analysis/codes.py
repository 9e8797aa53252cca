"""Each document's codes, as a table."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .calibration import Calibration, fit_calibration
from .coder import Coder, Coding, get_coder, get_coding
from .proportions import map_partitions
from .view import CodeBasis, ModelView

DRIFT_CHECK_INTERVAL, _MAX_DRIFT = 100, 0.25


def update_basis(view: ModelView, basis: CodeBasis | None) -> CodeBasis:
    """Keep `basis` unless the topics have drifted so far from it that a quarter of the tokens have moved."""
    if basis:
        old_totals, totals = basis.mean_counts.sum(axis=0), view.mean_counts.sum(axis=0)
        scaled_counts = view.mean_counts * (old_totals / np.maximum(totals, 1e-9))  # added rows are no drift
        if np.minimum(scaled_counts, basis.mean_counts).sum() >= (1 - _MAX_DRIFT) * old_totals.sum():
            return basis
    return CodeBasis(view.mean_counts.copy(), view.prior, len(view.corpus))


def select_coders(cache: dict[Any, Any]) -> dict[Any, Any]:
    """The entries of a `code_cache` that outlive an edit that moves no token, such as an audit's answer."""
    return {key: value for key, value in cache.items() if key[0] == "coder"}


def predict_codes(view: ModelView, documents: Any = None, text: Hashable | None = None) -> Any:
    """A row for each document: its main `code`, which is missing if none applies, all its `codes`, and a `confidence`.

    Parameters
    ----------
    documents : table, texts or token lists, optional
        By default the corpus. A Dask DataFrame or Series gives a lazy result, scored by partition.
    text : column name, optional
        The table's column of texts.
    """
    coder, calibration = get_coder(view), fit_calibration(view)
    if documents is None:
        return _create_table(coder, calibration, get_coding(view), view.corpus.metadata.index)
    return map_partitions(_code_documents, documents, coder, calibration, text)


def _code_documents(documents: Any, coder: Coder, calibration: Calibration, text: Hashable | None) -> pd.DataFrame:
    corpus = coder.scorer.prepare_documents(documents, text)
    return _create_table(coder, calibration, coder.code_documents(corpus), corpus.metadata.index)


def _create_table(coder: Coder, calibration: Calibration, coding: Coding, index: pd.Index) -> pd.DataFrame:
    names = np.array([*coder.names, None], object)
    code = pd.Series(names[coding.columns], index, "str")
    codes = pd.Series([[] if column < 0 else [names[column]] for column in coding.columns.tolist()], index, object)
    for row, column in zip(coding.extra_rows.tolist(), coding.extra_columns.tolist(), strict=True):
        codes.iat[row].append(names[column])
    return pd.DataFrame({"code": code, "codes": codes, "confidence": calibration.compute_confidences(coding)}, index)

"""Expands a document-term count matrix to a token sequence."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..io.adapters import materialize
from .tokens import Array, check_token_count

_MAX_DOCUMENT_COUNT = 100_000_000
_BATCH_ENTRY_COUNT = 2**20  # nonzero entries expanded per batch


def list_vocabulary(vocabulary: Any) -> list[str]:
    """The words in column order, from a sequence, or from a mapping or Series of word to column or column to word."""
    if isinstance(vocabulary, Mapping) or (
        isinstance(vocabulary, pd.Series) and pd.api.types.is_integer_dtype(vocabulary)
    ):
        pairs = list(vocabulary.items())
        is_word_to_column = all(isinstance(value, Integral) for _, value in pairs)
        words = {value: key for key, value in pairs} if is_word_to_column else dict(pairs)
        if set(words) != set(range(len(pairs))):
            raise ValueError(f"vocabulary must map between words and the columns 0 to {len(pairs) - 1}, each once.")
        return [str(words[column]) for column in range(len(pairs))]
    if isinstance(vocabulary, set | frozenset | str):
        raise ValueError(f"vocabulary must list the words in column order, not be a {type(vocabulary).__name__}.")
    return [str(word) for word in materialize(vocabulary)]


def expand_counts(matrix: Any, vocabulary: Iterable[str] | None) -> tuple[list[str], Array, Array]:
    """Return the vocabulary, the word id of each token, and the token offset of each document."""
    if vocabulary is None:
        if not isinstance(matrix, pd.DataFrame):
            raise ValueError("vocabulary is required unless matrix is a table; pass one word for each column.")
        vocabulary = matrix.columns
    names = list_vocabulary(vocabulary)
    if isinstance(matrix, pd.DataFrame) and sorted(map(str, matrix.columns)) == sorted(names):
        names = list(map(str, matrix.columns))  # column labels override the order of `vocabulary`
    if scipy.sparse.issparse(matrix) and matrix.shape[0] > _MAX_DOCUMENT_COUNT:
        raise ValueError(f"matrix has {matrix.shape[0]:,} rows (documents); the limit is {_MAX_DOCUMENT_COUNT:,}.")
    try:
        csr = scipy.sparse.csr_array(matrix if scipy.sparse.issparse(matrix) else np.asarray(matrix, float))
        csr.check_format(full_check=True)
    except (TypeError, ValueError) as error:
        raise ValueError(f"matrix must be a numeric 2-D array or table ({error}).") from None
    if csr.ndim != 2 or csr.shape[1] != len(names):
        raise ValueError(f"matrix has shape {csr.shape}, but vocabulary has {len(names):,} words (one per column).")
    if not csr.has_canonical_format:
        (csr := csr.astype(float)).sum_duplicates()
    row_offsets = np.unique([0, *np.searchsorted(csr.indptr, range(0, csr.nnz, _BATCH_ENTRY_COUNT)), csr.shape[0]])
    batches = [slice(csr.indptr[first], csr.indptr[end]) for first, end in pairwise(row_offsets)]
    check_token_count(token_count := sum(_validate_counts(csr.data[batch]).sum() for batch in batches))
    words, starts = np.empty(int(token_count), np.int32), np.zeros(csr.shape[0] + 1, np.int64)
    for (first, end), batch in zip(pairwise(row_offsets), batches, strict=True):
        counts = csr.data[batch].astype(np.int64)
        starts[first : end + 1] = np.append(starts[first], counts).cumsum()[csr.indptr[first : end + 1] - batch.start]
        words[starts[first] : starts[end]] = np.repeat(csr.indices[batch], counts)
    return names, words, starts


def _validate_counts(counts: Array) -> Array:
    counts = counts.astype(float)
    is_invalid = ~np.isfinite(counts) | (counts < 0) | (counts != np.round(counts))
    if is_invalid.any():
        raise ValueError(
            f"matrix must hold whole numbers from 0, not {counts[is_invalid][0]}. Pass counts, not tf-idf."
        )
    return counts

"""Separates the texts of a table, a Series or a list from their metadata."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..io.adapters import align_rows, find_column, is_dask, materialize, replace_surrogates, to_frame

_PROSE = re.compile(r"[^\W\d]\W?\s[^\W\d]|[\u0e00-\u9fff]{3}")


def choose_text_column(frame: pd.DataFrame, text: Hashable | None) -> Hashable:
    """Return the column named `text`; if that is None, the only column of long prose values."""
    if text is not None:
        return find_column(frame, text)
    if not len(frame):
        raise ValueError("The table has no rows.")
    mean_lengths, has_prose = {}, False
    for name, column in frame.items():
        values = column.dropna()
        sample = values.iloc[:: max(len(values) // 500, 1)].tolist()
        # Values without adjacent words (ids, dates, URLs) count at a tenth of their length.
        mean_lengths[name] = sum(
            len(value) * (1 if _PROSE.search(value) else 0.1) for value in sample if isinstance(value, str)
        ) / max(sum(value != "" for value in sample), 1)
        has_prose |= any(_PROSE.search(value) for value in sample if isinstance(value, str))
    max_length = max(mean_lengths.values(), default=0)
    candidates = [name for name, length in mean_lengths.items() if length and length >= min(max_length / 3, 60)]
    if len(candidates) != 1 or not (has_prose or len(mean_lengths) == 1):
        names = ", ".join(map(repr, candidates if has_prose else frame.columns))
        raise ValueError(f"Which column holds the texts? Pass text= with one of: {names}.")
    return candidates[0]


def convert_to_texts(values: Iterable[Any]) -> list[str]:
    """Convert scalar `values` to strings without surrogates; a missing value becomes ""."""
    texts = []
    for row, value in enumerate(values):
        if not isinstance(value, str) and (isinstance(value, bytes) or not pd.api.types.is_scalar(value)):
            hint = "Decode it first." if isinstance(value, bytes) else "Pass lists of tokens to from_tokens."
            raise ValueError(f"Document {row} is {type(value).__name__}, not text. {hint}")
        texts.append(replace_surrogates(str(value)) if isinstance(value, str) or not pd.isna(value) else "")
    return texts


def split_table(data: Any, text: Hashable | None) -> tuple[list[Any], pd.DataFrame]:
    """Split `data` into its unconverted documents and their metadata."""
    data = materialize(data, is_table=text is not None)
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1] == 1:
        data = data[:, 0]
    if isinstance(data, pd.DataFrame):
        column = choose_text_column(data, text)
        return data[column].tolist(), replace_surrogates(data.drop(columns=[column]))
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        raise ValueError(f"Expected a list of texts, a Series or a DataFrame, not one {type(data).__name__}.")
    documents = list(data)
    if documents and all(isinstance(document, dict) for document in documents):
        return split_table(to_frame(documents, "data"), text)
    return documents, create_metadata(data, len(documents))


def create_metadata(documents: Any, document_count: int, metadata: Any = None) -> pd.DataFrame:
    """Return `metadata` in the order of `documents`, aligned by index if both have one; no columns if it is None."""
    index = documents.index if isinstance(documents, pd.Series | pd.DataFrame) else None
    if metadata is None:
        return pd.DataFrame(index=pd.RangeIndex(document_count) if index is None else index)
    has_labels = isinstance(metadata, pd.Series | pd.DataFrame) or is_dask(metadata)
    frame = to_frame(metadata, "metadata")
    if index is None or (not has_labels and len(frame) != len(index)):
        return frame
    return align_rows(frame, index, "metadata") if has_labels else frame.set_axis(index)

"""Reads the covariates that analyses group or regress by."""

from typing import Any

import pandas as pd

from ..corpus import Corpus
from ..io.adapters import align_rows, find_column, has_row_labels, materialize
from ..io.dates import parse_dates


def read_column(corpus: Corpus, column: Any, parameter: str = "by") -> pd.Series:
    """A metadata column, or a Series aligned with the corpus, by row position. Texts that are all dates are parsed."""
    if pd.api.types.is_hashable(column) and not has_row_labels(column):
        values = corpus.metadata[find_column(corpus.metadata, column)]
    elif isinstance(values := materialize(column), pd.Series):
        values = align_rows(values, corpus.row_labels, parameter)
    elif getattr(values, "ndim", 1) == 1 and hasattr(values, "__len__") and len(values) == len(corpus):
        values = pd.Series(values)
    else:
        raise ValueError(f"{parameter} must be a column's name, or have one value for each of {len(corpus):,} rows.")
    values = pd.Series(values.array, name=parameter if values.name is None else values.name, dtype=values.dtype)
    if isinstance(values.dtype, pd.CategoricalDtype) or pd.api.types.infer_dtype(values) != "string":
        return values
    codes, texts = pd.factorize(values.str.strip().replace("", None))
    try:
        dates = parse_dates(pd.Series(texts, dtype=object), values.name, None) if len(texts) else None
    except ValueError as error:
        reason = str(error).partition(" Pass ")[0]
        raise ValueError(f"{reason} Convert it with pd.to_datetime(..., dayfirst=True or False).") from None
    return values if dates is None else pd.Series(dates.reindex(codes).array, name=values.name)

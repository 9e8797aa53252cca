"""Chooses the independent units that intervals are based on, and reads survey weights."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._formatting import format_count
from ..corpus import Corpus
from ..inference.arrays import Array
from .columns import read_column

_MAX_IMPURITY = 0.05  # of a grouping's variation, within clusters: two presidents can share a year
_MIN_SPARE_CLUSTER_COUNT, _MAX_CLUSTER_SHARE = 2, 0.9  # beyond the parameters; of the rows
_MAX_COLUMN_COUNT = 500


class Clusters(NamedTuple):
    codes: Array  # by row of the corpus
    name: str | None  # None if rows are independent
    count: int  # type: ignore[assignment]  # among the rows in use

    def describe(self) -> str:
        if self.name is None:
            return format_count(self.count, "independent document")
        return f"{format_count(self.count, 'cluster')} by {self.name}"


def choose_clusters(
    corpus: Corpus,
    covariates: pd.DataFrame,
    cluster: Any = "auto",
    is_used: Array | None = None,
    parameter_count: int | None = None,
) -> Clusters:
    """By default the coarsest column within which one of `covariates` is constant, or else each passage's source text.

    A column qualifies if it has more values than `parameter_count`, which is by default the number of groups.
    """
    rows = np.arange(len(corpus)) if is_used is None else np.flatnonzero(is_used)

    def create_clusters(codes: Array, name: Any) -> Clusters:
        return Clusters(codes, None if name is None else str(name), int(np.count_nonzero(np.bincount(codes[rows]))))

    if cluster is None:
        return create_clusters(np.arange(len(corpus)), None)
    if not (isinstance(cluster, str) and cluster == "auto"):
        return create_clusters(_encode_clusters(corpus, column := read_column(corpus, cluster, "cluster")), column.name)
    default = create_clusters(
        *(np.arange(len(corpus)), None) if corpus.source_rows is None else (corpus.source_rows, "source text")
    )
    groupings = [encode_values(column)[rows] + 1 for _, column in covariates.items()]
    columns = [*corpus.metadata.iloc[:, :_MAX_COLUMN_COUNT].items(), *covariates.items()]
    index = corpus.metadata.index  # repeated labels, as after `explode`, mark the parts of one record
    columns += [] if index.is_unique else [(index.name or "row label", pd.Series(index.to_flat_index()))]
    candidates = (create_clusters(_encode_clusters(corpus, column), name) for name, column in columns)
    for candidate in sorted(candidates, key=lambda candidate: candidate.count):
        for groups in groupings if candidate.count < _MAX_CLUSTER_SHARE * default.count else ():
            minimum = (parameter_count or np.count_nonzero(np.bincount(groups))) + _MIN_SPARE_CLUSTER_COUNT
            if candidate.count >= minimum and is_nested(candidate.codes[rows], groups):
                return candidate
    return default


def is_nested(clusters: Array, groups: Array) -> bool:
    """Whether `groups` vary, but hardly within `clusters`, by Gini impurity."""
    if not (total_impurity := groups.size - (np.bincount(groups) ** 2).sum() / max(groups.size, 1)):
        return False
    cells, counts = np.unique(clusters.astype(np.int64) * (width := int(groups.max()) + 1) + groups, return_counts=True)
    impurity = groups.size - (counts**2 / np.bincount(clusters)[cells // width]).sum()
    # Small clusters are pure by chance, which leaves this share of the impurity.
    chance_share = 1 - np.count_nonzero(np.bincount(clusters)) / groups.size
    return bool(impurity <= _MAX_IMPURITY * total_impurity * chance_share + 1e-6)


def encode_values(column: pd.Series) -> Array:
    """A code for each value, and -1 where it is missing."""
    try:
        return pd.factorize(column)[0]
    except TypeError, NotImplementedError:  # lists, and other unhashable cells
        return pd.factorize(column.map(str, na_action="ignore"))[0]


def _encode_clusters(corpus: Corpus, column: pd.Series) -> Array:
    """A text without a value is a cluster of its own."""
    codes, texts = encode_values(column), np.arange(len(corpus)) if corpus.source_rows is None else corpus.source_rows
    return np.where(codes < 0, codes.max(initial=0) + 1 + texts, codes)


def read_weights(corpus: Corpus, weights: Any) -> Array | None:
    """Survey weights by row. A missing weight is 0, which leaves its row out."""
    if weights is None:
        return None
    column = read_column(corpus, weights, "weights")
    numbers = pd.to_numeric(column.astype(object), errors="coerce").astype(float)
    if (is_invalid := column.notna() & ~(np.isfinite(numbers) & (numbers >= 0))).any():
        raise ValueError(f"weights must be numbers from 0, but {column.name!r} has {column[is_invalid].tolist()[0]!r}.")
    if not numbers.sum():
        raise ValueError(f"weights has no positive value in {column.name!r}.")
    return numbers.fillna(0).to_numpy()

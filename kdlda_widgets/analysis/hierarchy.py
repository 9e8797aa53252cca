"""A binary tree of topics, by agglomerative clustering."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from .._validation import validate_integer
from ..inference.arrays import Array
from .similarity import compute_similarities, compute_sparse_roots
from .tables import compute_shares
from .view import ModelView, find_largest

_COLUMN_TYPES = {
    "left": int,
    "right": int,
    "topics": object,
    "size": int,
    "distance": float,
    "share": float,
    "words": str,
}


class _Node(NamedTuple):
    topics: list[int]
    share: float
    word_counts: Array

    def combine(self, other: _Node) -> _Node:
        return _Node(self.topics + other.topics, self.share + other.share, self.word_counts + other.word_counts)


class Hierarchy(pd.DataFrame):
    """The branches of a tree of topics, closest first."""

    def to_linkage(self) -> Array:
        """The tree as a SciPy linkage matrix, whose leaves are the topics by ascending id."""
        children = self[["left", "right"]].to_numpy()
        return np.column_stack([np.searchsorted(np.unique(children), children), self["distance"], self["size"]])


def build_hierarchy(view: ModelView, n: int = 5) -> Hierarchy:
    """A tree of the topics, as a DataFrame with a row for each branch, closest first. The last row is the root.

    `left` and `right` are ids of topics, or of earlier branches, which are numbered after the last topic. The other
    columns are topics, size, distance, share and words. The table's `to_linkage()` gives a SciPy linkage matrix.

    Parameters
    ----------
    n : int
        The number of top words of each branch.
    """
    n, topics, rows = validate_integer(n, "n", 1), sorted(view.topics), []
    first_branch, columns = topics[-1] + 1, np.argsort(view.topics)
    node_ids = [*topics, *range(first_branch, first_branch + len(topics) - 1)]
    shares = compute_shares(view)
    nodes = {
        topic: _Node([topic], shares[topic], view.mean_counts[column])
        for topic, column in zip(topics, columns, strict=True)
    }
    for branch, (first, second, distance, _) in enumerate(_compute_linkage(view, columns), first_branch):
        # Ordering children by their lowest topic id keeps most leaves in order after an edit.
        left, right = sorted((node_ids[int(first)], node_ids[int(second)]), key=lambda node: nodes[node].topics[0])
        nodes[branch] = node = nodes.pop(left).combine(nodes.pop(right))
        words = " ".join(view.corpus.vocabulary[word] for word in find_largest(node.word_counts, n))
        rows.append((left, right, node.topics, len(node.topics), distance, node.share, words))
    index = pd.RangeIndex(first_branch, first_branch + len(rows), name="branch")
    return Hierarchy(pd.DataFrame(rows, index, list(_COLUMN_TYPES)).astype(_COLUMN_TYPES))


def _compute_linkage(view: ModelView, columns: Array) -> Array:
    if columns.size < 2:
        return np.empty((0, 4))
    roots = compute_sparse_roots(view.mean_counts)[columns]
    distances = np.sqrt((1 - compute_similarities(roots, roots)).clip(0))
    return scipy.cluster.hierarchy.linkage(scipy.spatial.distance.squareform(distances, checks=False), "ward")

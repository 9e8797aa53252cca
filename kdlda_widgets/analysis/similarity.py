"""Similarity between topics, and a two-dimensional layout of them."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from ..inference.arrays import Array
from ..inference.matching import match_topics
from .layout import compute_layout
from .view import ModelView

_DISTANCE_EXPONENT = 4  # how strongly a topic keeps to its nearest landmark
_LANDMARK_COUNT = 5  # for each topic; hundreds of distant ones would outweigh the nearest
_STABLE_SWEEP_COUNT = 200


def compute_root_distributions(counts: Array) -> Array:
    """Square roots of the rows' distributions. The product of two is their Bhattacharyya coefficient, from 0 to 1."""
    return np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9))


def compute_sparse_roots(counts: Array) -> Any:
    """`compute_root_distributions` as a sparse array, for hundreds of topics."""
    roots = scipy.sparse.csr_array(counts)
    roots.data = np.sqrt(roots.data / roots.sum(axis=1).repeat(np.diff(roots.indptr)))
    return roots


def compute_similarities(first_roots: Any, second_roots: Any) -> Array:
    """The Bhattacharyya coefficient of each pair of rows of two results of `compute_sparse_roots`."""
    return (first_roots @ second_roots.T).toarray().astype(float)


def compute_matched_similarities(first: Array, second: Array) -> Array:
    """For each row of `first`, its similarity to its one-to-one match among the rows of `second`."""
    similarities = compute_root_distributions(first) @ compute_root_distributions(second).T
    return similarities[match_topics(similarities)].astype(float)


class TopicLayout:
    """Lays out one state's topics as landmarks, among which the topics of later states are interpolated."""

    def __init__(self, view: ModelView) -> None:
        self._sweeps, self._landmarks = view.sweeps, compute_sparse_roots(view.mean_counts)
        self._coordinates = compute_layout(compute_similarities(self._landmarks, self._landmarks))

    def is_current(self, view: ModelView) -> bool:
        """False while an unedited model is early in its fit, when its topics still change."""
        return self._sweeps >= _STABLE_SWEEP_COUNT or view.sweeps <= self._sweeps * 1.5 or bool(view.knowledge)

    def locate_topics(self, view: ModelView) -> pd.DataFrame:
        similarities = compute_similarities(compute_sparse_roots(view.mean_counts), self._landmarks)
        weights = np.clip(1 - similarities, 1e-3, 1) ** -_DISTANCE_EXPONENT
        np.put_along_axis(weights, np.argsort(-weights, axis=1, kind="stable")[:, _LANDMARK_COUNT:], 0, axis=1)
        return pd.DataFrame(
            weights @ self._coordinates / weights.sum(axis=1, keepdims=True), view.topic_index, ["x", "y"]
        )

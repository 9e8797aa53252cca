"""Spherical k-means, which gives the topics that nothing guides their first means."""

import numpy as np
import scipy
lazy from sklearn.cluster import kmeans_plusplus

from ..corpus.latent_semantics import normalize_rows
from ..inference.arrays import Array

_START_COUNT, _MAX_ITERATIONS = 5, 25


def cluster_vectors(vectors: Array, cluster_count: int, key: int) -> Array:
    """The unit centers of the best of several starts. Unlike scikit-learn's, they do not depend on the thread count."""
    vectors = np.resize(vectors, (max(len(vectors), cluster_count), vectors.shape[1]))
    seeds = np.random.default_rng(key).integers(2**31, size=_START_COUNT)
    starts = (kmeans_plusplus(vectors, cluster_count, random_state=seed)[0] for seed in seeds)
    results = (_refine_centers(vectors, centers) for centers in starts)
    return max(results, key=lambda centers: (vectors @ centers.T).max(axis=1).sum())


def _refine_centers(vectors: Array, centers: Array) -> Array:
    labels, ones = np.zeros(0, np.intp), np.ones(len(vectors), np.float32)
    for _ in range(_MAX_ITERATIONS):
        if np.array_equal(labels, labels := (vectors @ centers.T).argmax(axis=1)):
            break
        memberships = scipy.sparse.csc_array((ones, labels, np.arange(labels.size + 1)), (len(centers), labels.size))
        centers = normalize_rows(memberships @ vectors + 1e-3 * centers)
    return centers

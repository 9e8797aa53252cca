"""A deterministic two-dimensional layout of up to about a thousand items, from their similarities."""

import numpy as np
import scipy

from ..inference.arrays import Array

_NEIGHBOR_COUNT = 15
_ITERATION_COUNT, _EXAGGERATED_ITERATION_COUNT, _EXAGGERATION = 300, 60, 4
_SEPARATION_ITERATION_COUNT = 40
_SPACING, _MAX_SPACING = 0.9, 0.2  # the distance to keep between n points is _SPACING / √n, up to _MAX_SPACING


def compute_layout(similarities: Array) -> Array:
    """Coordinates from -1 to 1, of shape (items, 2), that keep each item near its most similar ones."""
    if (count := len(similarities)) < 3:
        return np.array([[0.0, 0.0]] if count == 1 else [[-0.5, 0.0], [0.5, 0.0]])
    centered = similarities - similarities.mean(axis=0)
    centered -= centered.mean(axis=1, keepdims=True)
    # The noise separates identical items.
    start = scipy.linalg.eigh(centered)[1][:, -2:] + np.random.default_rng(0).normal(0, 1e-3, (count, 2))
    coordinates = _optimize_embedding(_compute_affinities(similarities), start.astype(np.float32))
    return _separate_points(coordinates.astype(float))


def _compute_affinities(similarities: Array) -> Array:
    """Symmetric weights that sum to 1, and fall with a neighbor's rank."""
    others = similarities.copy()
    np.fill_diagonal(others, -np.inf)
    ranks = scipy.stats.rankdata(-others, axis=1)
    affinities = np.where(ranks <= _NEIGHBOR_COUNT, 1 / ranks, 0) + 1e-9
    np.fill_diagonal(affinities, 0)
    return ((affinities + affinities.T) / (2 * affinities.sum())).astype(np.float32)


def _optimize_embedding(affinities: Array, points: Array) -> Array:
    """Gradient descent on t-SNE's objective. At this size, dense float32 arrays are faster than scikit-learn's TSNE."""
    velocity, learning_rate = np.zeros_like(points), len(points) / _EXAGGERATION
    for iteration in range(_ITERATION_COUNT):
        kernel = np.square(points[:, :1] - points[:, 0])
        kernel += np.square(points[:, 1:] - points[:, 1])
        kernel += 1
        np.reciprocal(kernel, out=kernel)
        np.fill_diagonal(kernel, 0)
        is_early = iteration < _EXAGGERATED_ITERATION_COUNT
        exaggeration = _EXAGGERATION if is_early else 1
        forces = kernel * (-1 / (exaggeration * kernel.sum()))
        forces += affinities
        forces *= kernel
        gradient = forces.sum(axis=1, keepdims=True) * points - forces @ points
        velocity = (0.5 if is_early else 0.9) * velocity - 4 * learning_rate * gradient
        points = points + velocity
    return points


def _separate_points(points: Array) -> Array:
    """Scale to the unit square, and push apart points that would overlap in a chart."""
    spacing = min(_SPACING / len(points) ** 0.5, _MAX_SPACING)
    points = points - (points.max(axis=0) + points.min(axis=0)) / 2
    points /= max(abs(points).max(), 1e-12)
    points += np.random.default_rng(0).normal(0, 1e-4, points.shape)  # coincident points have no direction
    for _ in range(_SEPARATION_ITERATION_COUNT):
        first, second = scipy.spatial.KDTree(points).query_pairs(spacing, output_type="ndarray").T
        offsets = points[first] - points[second]
        shifts = offsets * (spacing / np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-12) - 1) / 3
        np.add.at(points, first, shifts)
        np.subtract.at(points, second, shifts)
    return points / max(abs(points).max(), 1)

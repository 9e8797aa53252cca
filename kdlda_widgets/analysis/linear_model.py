"""Least squares for all topics at once, with standard errors from the jackknife over clusters."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy
lazy from statsmodels.regression.linear_model import WLS

from ..inference.arrays import Array
from .group_means import MIN_DEGREES_OF_FREEDOM

_RANK_TOLERANCE = 1e-9
_MAX_LONE_SHARE = 0.1  # of a contrast's variance, from levels that have one cluster and so leave no residual


class Inference(NamedTuple):
    """Arrays of shape (contrasts, topics). All but `estimate` are NaN where one cluster determines the estimate."""

    estimate: Array
    standard_error: Array
    low: Array
    high: Array
    p_value: Array
    degrees_of_freedom: Array


class LinearModel:
    """statsmodels fits the mean of the `draws`, each of shape (rows, topics).

    The covariance equals its "cluster-crv3", which would need a separate fit for every topic.
    """

    def __init__(self, matrix: Array, names: Sequence[str], weights: Array | None, draws: Iterable[Array]) -> None:
        self._weights = np.ones(len(matrix)) if weights is None else weights / weights.mean()
        # An orthonormal basis keeps years and their squares well conditioned.
        self._basis, triangle = np.linalg.qr(matrix * (roots := np.sqrt(self._weights)[:, None]))
        if len(matrix) <= matrix.shape[1]:
            raise ValueError(f"The formula has {matrix.shape[1]} coefficients, but only {len(matrix)} documents.")
        if (is_redundant := np.abs(triangle.diagonal()) <= _RANK_TOLERANCE * np.linalg.norm(triangle, axis=0)).any():
            raise ValueError(
                f"The term {names[is_redundant.argmax()]} follows from the other terms, or no document has it, so its "
                "effect cannot be estimated. Remove a column from the formula; a column of units belongs in cluster=."
            )
        self._inverse_triangle, total, coefficients = np.linalg.inv(triangle), np.zeros((len(matrix), 1)), []
        for draw in draws:
            total = total + draw
            coefficients.append((self._basis * roots).T @ draw)
        result = WLS(total / len(coefficients), self._basis / roots, self._weights, hasconst=False).fit()
        self._coefficients, self._draws = result.params.reshape(matrix.shape[1], -1), np.array(coefficients)
        self._residuals = result.wresid.reshape(len(matrix), -1)

    def infer_contrasts(self, contrasts: Array, cluster_codes: Array) -> Inference:
        """Estimates of `contrasts` (contrasts, coefficients) times the coefficients, with 95% intervals."""
        contrasts, clusters = contrasts @ self._inverse_triangle, np.unique(cluster_codes, return_inverse=True)[1]
        (influences, lone_directions), count = _compute_influences(self._basis, clusters), int(clusters.max()) + 1
        by_cluster = scipy.sparse.csr_array((np.ones(clusters.size), (clusters, np.arange(clusters.size))))
        variances, degrees = [], []
        for contrast in contrasts:
            deviations = by_cluster.multiply(influences @ contrast) @ self._residuals
            leverages = by_cluster @ (self._basis @ contrast) ** 2
            variances.append((deviations**2).sum(axis=0) * (count - 1) / count)
            degrees.append(leverages.sum() ** 2 / max((leverages**2).sum(), 1e-300) - 1)
        variance, estimates = np.array(variances), contrasts @ self._coefficients
        if (draw_count := len(self._draws)) > 1:
            variance += (1 + 1 / draw_count) * (contrasts @ self._draws).var(axis=0, ddof=1)
        freedom = np.broadcast_to(np.array(degrees)[:, None], estimates.shape)
        lone_shares = ((contrasts @ lone_directions.T) ** 2).sum(axis=1) / np.maximum(
            (contrasts**2).sum(axis=1), 1e-300
        )
        has_interval = (freedom >= MIN_DEGREES_OF_FREEDOM) & (lone_shares < _MAX_LONE_SHARE)[:, None]
        errors = np.where(has_interval, np.sqrt(variance), np.nan)
        margins = errors * scipy.special.stdtrit(freedom, 0.975)
        p_values = 2 * scipy.special.stdtr(freedom, -np.abs(estimates) / np.maximum(errors, 1e-12))
        return Inference(estimates, errors, estimates - margins, estimates + margins, p_values, freedom)


def _compute_influences(basis: Array, clusters: Array) -> tuple[Array, Array]:
    """By row, what its residual adds to the change in the coefficients when its cluster is left out.

    Also the directions in the space of the coefficients that only one cluster determines.
    """
    lone_directions = []
    order, sizes, influences = np.argsort(clusters, kind="stable"), np.bincount(clusters), np.empty_like(basis)
    for size in np.unique(sizes).tolist():
        rows = order[(sizes.cumsum() - size)[sizes == size, None] + np.arange(size)]
        blocks = basis[rows]
        is_short = size < basis.shape[1]  # the two forms are equal; this chooses the smaller matrix
        products = blocks @ blocks.mT if is_short else blocks.mT @ blocks
        values, vectors = np.linalg.eigh(products)
        scales = np.where(values < 1 - _RANK_TOLERANCE, 1 / np.maximum(1 - values, _RANK_TOLERANCE), 0)
        inverses = vectors * scales[:, None] @ vectors.mT
        influences[rows] = inverses @ blocks if is_short else blocks @ inverses
        directions = vectors.mT @ blocks if is_short else vectors.mT
        lone_directions.append(directions[scales == 0])
    return influences, np.vstack(lone_directions)

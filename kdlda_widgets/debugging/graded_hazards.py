"""A noisy-or whose hazards grow with the counts, for bugs on a path that most runs take."""

from typing import Any

import numpy as np
import scipy

from ..inference.arrays import Array

_RIDGE_PENALTY, _LASSO_PENALTY, _MAX_PREDICATE_COUNT, _MAX_ITERATIONS = 2.0, 2.0, 300, 120


class GradedHazards:
    """Each bug's hazard is softplus(w · x + b), with w ≥ 0 and x the standardized presence and log of the counts."""

    def __init__(self, failing_counts: Any, passing_counts: Any) -> None:
        counts, self._failing_count = (
            scipy.sparse.vstack([failing_counts, passing_counts]).tocsc(),
            failing_counts.shape[0],
        )
        excesses = failing_counts.log1p().mean(axis=0) - passing_counts.log1p().mean(axis=0)
        counts = counts[:, np.argsort(-excesses, kind="stable")[:_MAX_PREDICATE_COUNT]].toarray()
        features = np.hstack([np.log1p(counts), counts > 0])
        self._features = (features - features.mean(axis=0)) / (features.std(axis=0) + 0.05)

    def fit_shares(self, start: Array, is_allowed: Array, run_weights: Array) -> Array:
        """Each bug's share of each failing run's hazard. `start` and `is_allowed` are (failing runs, bugs)."""
        features, size, bug_count = self._features, self._failing_count, start.shape[1]

        def compute_hazards(parameters: Array) -> tuple[Array, Array]:
            logits = features @ parameters[bug_count:].reshape(-1, bug_count) + parameters[:bug_count]
            logits[:size][~is_allowed] = -30
            return np.logaddexp(0, logits), scipy.special.expit(logits)

        def compute_loss(parameters: Array) -> tuple[float, Array]:
            (hazards, slopes), weights = compute_hazards(parameters), parameters[bug_count:]
            losses, derivatives = hazards.sum(axis=1) + 1e-6, np.ones(len(features))
            derivatives[:size], losses[:size] = (
                -1 / np.expm1(losses[:size].clip(max=30)),
                -np.log(-np.expm1(-losses[:size])),
            )
            slopes *= (run_weights * derivatives)[:, None]
            gradient = (features.T @ slopes).ravel() + _RIDGE_PENALTY * weights + _LASSO_PENALTY
            penalty = _RIDGE_PENALTY * weights @ weights / 2 + _LASSO_PENALTY * weights.sum()
            return run_weights @ losses + penalty, np.append(slopes.sum(axis=0), gradient)

        means = features[:size].T @ start / np.maximum(start.sum(axis=0), 1)
        initial = np.append(np.full(bug_count, -3.0), 0.2 * (means - means.mean(axis=1, keepdims=True)).clip(0))
        bounds = scipy.optimize.Bounds(np.where(np.arange(initial.size) < bug_count, -np.inf, 0))
        result = scipy.optimize.minimize(
            compute_loss, initial, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": _MAX_ITERATIONS}
        )
        hazards = compute_hazards(result.x)[0][:size] * is_allowed + 1e-12
        return np.asarray(hazards / hazards.sum(axis=1, keepdims=True))

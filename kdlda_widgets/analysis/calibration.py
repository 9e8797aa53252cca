"""Converts a coding's evidence to the probability that the code is right."""

from typing import NamedTuple

import numpy as np
import scipy

from ..inference.arrays import Array
from .audit_labels import read_sample
from .coder import Coding, get_coding
from .view import ModelView

# Precisions of the Gaussian prior, in standardized units: the intercept, and then each feature.
_PRIOR_PRECISIONS = np.array([0.5, 0.3, 20.0, 20.0, 0.3])
_MAX_PRIOR_SLOPE = 1.5  # for each standard deviation of the log-odds, whose scale varies between corpora


class Calibration(NamedTuple):
    """A logistic function of the evidence. The default discounts the log-odds, which count related words twice."""

    intercept: float = -1.0
    weights: tuple[float, ...] = (0.3, 0.0, 0.0, 0.0)

    def compute_confidences(self, coding: Coding) -> Array:
        """1 for an example, and NaN for an uncoded document."""
        confidences = scipy.special.expit(self.intercept + _create_features(coding.evidence) @ np.array(self.weights))
        return np.where(coding.columns < 0, np.nan, np.where(coding.is_example, 1.0, confidences))


def _create_features(evidence: Array) -> Array:
    """The signed square of the log-odds lets the curve bend."""
    return np.column_stack([evidence, evidence[:, 0] * np.abs(evidence[:, 0])])


def fit_calibration(view: ModelView) -> Calibration:
    """Fitted to the recorded audit, if there is one."""
    if not (sample := read_sample(view, None)).rows.size:
        return Calibration()
    coding = get_coding(view)
    if not (is_coded := coding.columns[sample.rows] >= 0).any():
        return Calibration()
    is_correct = sample.column_indices[coding.columns[sample.rows]] == sample.actual
    population = coding.evidence[(coding.columns >= 0) & ~coding.is_example]
    return _fit_logistic(population, coding.evidence[sample.rows[is_coded]], is_correct[is_coded])


def _fit_logistic(population: Array, evidence: Array, is_correct: Array) -> Calibration:
    """The posterior mode under a prior centered on the default, so that a few answers change little."""
    population, evidence = _create_features(population), _create_features(evidence)
    mean, scale = population.mean(axis=0, dtype=float), np.maximum(population.std(axis=0, dtype=float), 0.1)
    features, default = np.column_stack([np.ones(len(evidence)), (evidence - mean) / scale]), Calibration()
    prior = np.array([default.intercept + mean @ default.weights, *(scale * default.weights)])
    prior *= _MAX_PRIOR_SLOPE / max(prior[1], _MAX_PRIOR_SLOPE)

    def compute_loss(weights: Array) -> tuple[float, Array]:
        logits, penalty = features @ weights, _PRIOR_PRECISIONS * (weights - prior)
        loss = np.logaddexp(0, logits).sum() - logits @ is_correct + penalty @ (weights - prior) / 2
        return loss, features.T @ (scipy.special.expit(logits) - is_correct) + penalty

    solution = scipy.optimize.minimize(compute_loss, prior, jac=True).x
    weights = solution[1:] / scale
    return Calibration(float(solution[0] - mean @ weights), tuple(weights.tolist()))

"""Matches the topics of two fits."""

import scipy

from .arrays import Array


def match_topics(similarities: Array) -> tuple[Array, Array]:
    """The rows and columns of the one-to-one pairs with the largest total similarity."""
    return scipy.optimize.linear_sum_assignment(-similarities)

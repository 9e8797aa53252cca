"""95% intervals for proportions."""

from typing import Any

import numpy as np
import scipy

from ..inference.arrays import Array


def compute_jeffreys_interval(successes: Any, trials: Any) -> tuple[Array, Array]:
    """Elementwise; from 0 to 1 without trials. The counts may be fractional."""
    low, high = (scipy.special.betaincinv(successes + 0.5, trials - successes + 0.5, q) for q in (0.025, 0.975))
    return np.where(successes > 0, low, 0.0), np.where(successes < trials, high, 1.0)

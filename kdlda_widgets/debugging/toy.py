"""The talk's synthetic example: 25 predicates as a 5 × 5 image, with bars as usage topics and crosses as bug topics."""

import numpy as np
import pandas as pd

from ..inference.arrays import Array

GRID_SIZE = 5
PIXEL_NAMES = [f"r{row}c{column}" for row in range(GRID_SIZE) for column in range(GRID_SIZE)]
USAGE_ALPHA, BUG_ALPHA, BETA = 1.0, 0.1, 1.0


def create_usage_topics() -> Array:
    """Return pixel masks of shape (8, 25): the horizontal and then the vertical bars of width 2."""
    rows, columns = np.divmod(np.arange(GRID_SIZE**2), GRID_SIZE)
    return np.array([np.isin(axis, (start, start + 1)) for axis in (rows, columns) for start in range(GRID_SIZE - 1)])


def create_bug_topics() -> Array:
    """Return pixel masks of shape (3, 25): a diagonal cross in each of three 3 × 3 blocks."""
    grids = np.zeros((3, GRID_SIZE, GRID_SIZE), bool)
    for grid, (row, column) in zip(grids, [(0, 0), (0, 2), (2, 1)], strict=True):
        grid[row : row + 3, column : column + 3] = np.eye(3) + np.eye(3)[::-1]
    return grids.reshape(3, -1)


def generate_log(bugs: Array | None = None, run_count: int = 2000, length: int = 100, seed: int = 0) -> pd.DataFrame:
    """Sample a wide table of `run_count` runs with `length` tokens each, and a boolean column `crashed`.

    Every second run is crashed, and also uses the bug topics: the pixel masks `bugs`, by default the crosses.
    """
    generator, usage_topics = np.random.default_rng(seed), create_usage_topics()
    topics = np.vstack([usage_topics, create_bug_topics() if bugs is None else bugs]).astype(float)
    is_crashed = np.arange(run_count) % 2 == 1
    alpha = [USAGE_ALPHA] * len(usage_topics) + [BUG_ALPHA] * (len(topics) - len(usage_topics))
    weights = generator.gamma(alpha, size=(run_count, len(topics)))
    weights[~is_crashed, len(usage_topics) :] = 0
    pixel_weights = weights @ (topics / topics.sum(axis=1, keepdims=True))
    counts = generator.multinomial(length, pixel_weights / pixel_weights.sum(axis=1, keepdims=True))
    return pd.DataFrame(counts, columns=PIXEL_NAMES).assign(crashed=is_crashed)

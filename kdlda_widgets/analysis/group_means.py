"""Weighted means by group, with intervals from the jackknife over clusters."""

import numpy as np
import scipy

from ..inference.arrays import Array

MIN_DEGREES_OF_FREEDOM = 0.25  # with fewer, one cluster all but determines the estimate


def estimate_group_means(
    values: Array, group_codes: Array, cluster_codes: Array, weights: Array | None
) -> tuple[Array, Array, Array, Array]:
    """The means of `values` (rows, topics), their 95% bounds, and each group's number of clusters.

    Groups are numbered from 0 without gaps, and rows of group -1 are left out. A group of one cluster has bounds 0 and 1.
    """
    weights = np.ones(len(values)) if weights is None else weights
    rows, group_count = np.flatnonzero((group_codes >= 0) & (weights > 0)), int(group_codes.max(initial=-1)) + 1
    keys, cells = np.unique(cluster_codes[rows].astype(np.int64) * group_count + group_codes[rows], return_inverse=True)
    by_cell, groups = (
        scipy.sparse.csr_array((weights[rows], (cells, rows)), (keys.size, len(values))),
        keys % max(group_count, 1),
    )
    by_group = scipy.sparse.csr_array((np.ones(keys.size), (groups, np.arange(keys.size))), (group_count, keys.size))
    cell_sums, cell_weights, counts = by_cell @ values, by_cell.sum(axis=1), np.bincount(groups, minlength=group_count)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = by_group @ cell_sums / (totals := by_group @ cell_weights)[:, None]
        deviations = (cell_sums - cell_weights[:, None] * means[groups]) / (totals[groups] - cell_weights)[:, None]
        variances = by_group @ deviations**2 * ((counts - 1) / counts)[:, None]
        leverages = (by_cell**2).sum(axis=1)
        degrees = ((by_group @ leverages) ** 2 / (by_group @ leverages**2) - 1)[:, None]
        margins = np.where(
            degrees >= MIN_DEGREES_OF_FREEDOM, np.sqrt(variances) * scipy.special.stdtrit(degrees, 0.975), 1
        )
    return means, (means - margins).clip(0), (means + margins).clip(max=1), counts

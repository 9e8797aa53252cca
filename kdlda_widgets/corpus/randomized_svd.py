"""Scikit-learn's randomized SVD of a sparse matrix, with the same result from faster sparse products."""

from functools import partial
from typing import Any

import numpy as np
import scipy
lazy from sklearn.utils.extmath import svd_flip

from .._jit import kernel
from .tokens import Array

_OVERSAMPLE_COUNT, _POWER_ITERATION_COUNT = 10, 3


def compute_components(matrix: Any, component_count: int) -> Array:
    """The leading right singular vectors of the sparse `matrix`, of shape (component_count, columns)."""
    # Both products read CSR rows: accumulating into one output row at a time avoids most cache misses.
    tall, wide = matrix.tocsr(), matrix.T.tocsr()
    if is_transposed := matrix.shape[0] < matrix.shape[1]:
        tall, wide = wide, tall
    normalize = partial(scipy.linalg.lu, permute_l=True, check_finite=False)
    shape = tall.shape[1], component_count + _OVERSAMPLE_COUNT
    basis = np.random.RandomState(0).normal(size=shape).astype(matrix.dtype, copy=False)
    for _ in range(_POWER_ITERATION_COUNT):
        basis = normalize(_multiply_sparse(tall, basis))[0]
        basis = normalize(_multiply_sparse(wide, basis))[0]
    basis = scipy.linalg.qr(_multiply_sparse(tall, basis), mode="economic", check_finite=False)[0]
    left, _, right = scipy.linalg.svd(_multiply_sparse(wide, basis).T, full_matrices=False)
    left, right = svd_flip(basis @ left, right, u_based_decision=not is_transposed)
    return np.asarray(left.T if is_transposed else right)[:component_count]


def _multiply_sparse(matrix: Any, dense: Array) -> Array:
    product = np.zeros((matrix.shape[0], dense.shape[1]), dense.dtype)
    _add_product(matrix.indptr, matrix.indices, matrix.data, np.ascontiguousarray(dense), product)
    return product


@kernel
def _add_product(row_starts: Array, columns: Array, values: Array, dense: Array, product: Array) -> None:
    for row in range(row_starts.size - 1):
        target = product[row]
        for entry in range(row_starts[row], row_starts[row + 1]):
            source, value = dense[columns[entry]], values[entry]
            for column in range(target.size):
                target[column] += value * source[column]

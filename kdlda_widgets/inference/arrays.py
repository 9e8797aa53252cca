"""Array containers, sentinel values and allocation functions that the kernels share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .vectors import LANES

Array = NDArray[Any]

# Casts for kernels, typed as returning `int`. An unsigned index avoids Numba's branch for negative indices.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]

MAX_CELLS = 2**31 - 1  # per count table
REMOVED = -1  # the assignment of a token that is excluded from the model
UNASSIGNED = -2  # the assignment of a token whose topic has yet to be drawn
MIN_LOG_FACTOR = -40.0  # outweighs any ratio of counts, and its exponential is still nonzero in float32


class TokenClasses(NamedTuple):
    """The effect of knowledge on each token class. Class 0 is the tokens that no knowledge applies to."""

    log_factors: Array  # (n_classes, n_topics): from topic sets and single-token rules; each row's maximum is 0
    closures: Array  # (n_classes,): the must-link closure of the class's words, or -1
    vertices: Array  # (n_classes,): the cannot-link vertex of the class's words, or -1

    @property
    def factors(self) -> Array:
        """exp(log_factors), with finite values clamped so that a soft constraint never underflows to a hard zero."""
        return np.where(np.isfinite(self.log_factors), np.exp(np.maximum(self.log_factors, MIN_LOG_FACTOR)), 0.0)


class Forest(NamedTuple):
    """The structure of the Dirichlet forest prior. All sizes are numbers of words."""

    words: Array  # (n_linked_words,): word ids, ascending
    word_closures: Array  # (n_linked_words,): closure index, or -1
    word_vertices: Array  # (n_linked_words,): cannot-link vertex index, or -1
    closure_sizes: Array  # (n_closures,)
    closure_etas: Array  # (n_closures,): link strength η
    vertex_sizes: Array  # (n_vertices,)
    vertex_components: Array  # (n_vertices,)
    neighbour_starts: Array  # (n_vertices + 1,): CSR offsets into `neighbours`
    neighbours: Array  # the cannot-link adjacency lists
    component_starts: Array  # (n_components + 1,): a component's vertices are consecutive, by descending degree
    component_sizes: Array  # (n_components,)
    component_etas: Array  # (n_components,): link strength η


class TokenWindow(NamedTuple):
    """One thread's buffer of unpacked tokens, in sampling order. Each array has one entry per token."""

    word_offsets: Array  # of the word's row in `Counts.word_topic`
    document_offsets: Array  # of the document's row in `Counts.document_topic`
    class_ids: Array
    topics: Array


class Counts(NamedTuple):
    """The sufficient statistics of the assignments. The first three are flat tables."""

    word_topic: Array  # (n_words * row_width,), rows ordered by `Grid.word_rows`
    document_topic: Array  # (n_documents * row_width,)
    nodes: Array  # Dirichlet tree nodes: the topic totals, a dummy row, one row per closure, two per component
    rule_counters: Array  # (n_counters,); see `couplings`


def get_row_width(n_topics: int) -> int:
    """Round `n_topics` up to a multiple of LANES."""
    return -(-n_topics // LANES) * LANES


def allocate_aligned(size: int, dtype: DTypeLike) -> Array:
    """Return `size` zeros, aligned to a cache line and padded to prevent false sharing between threads."""
    buffer = np.zeros(size + 128, dtype)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + size]


def pad_table(table: Array, dtype: DTypeLike) -> Array:
    """Copy `table` (n_rows, n_topics) into a zero-padded flat table (n_rows * row_width,)."""
    n_rows, n_topics = table.shape
    flat_table = allocate_aligned(n_rows * get_row_width(n_topics), dtype)
    flat_table.reshape(n_rows, get_row_width(n_topics))[:, :n_topics] = table
    return flat_table

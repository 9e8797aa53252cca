"""The index of nonzero counts that the sparse draw in `sweep` uses, and the choice between that and the dense draw."""

from typing import NamedTuple

import numpy as np

from .._jit import inline_function
from .arrays import Array, Counts, TokenWindow, allocate_aligned, signed, unsigned
from .grid import Grid
from .layout import WINDOW_SIZE
from .vectors import LANES

MASK_BITS = 64
_MIN_SPARSE_TOPIC_COUNT = 400  # with fewer, the gain does not repay compiling a second kernel
_SAMPLE_SIZE = 256  # tokens from which the cost is estimated
# The sparse draw's costs, in units of the dense draw's cost per vector: one per token, and three per vector visited.
_TOKEN_COST, _WORD_BUCKET_COST, _PRIOR_BUCKET_COST, _DOCUMENT_TOTAL_COST = 22.0, 1.4, 1.5, 0.7


class SparseIndex(NamedTuple):
    """One thread's index. All threads share the first two arrays, since concurrent blocks use different rows."""

    word_masks: Array  # a byte per vector of `Counts.word_topic`, with a bit set for each nonzero lane
    document_totals: Array  # (n_documents,): Σ scale × (document count + α) for class 0; NaN until computed
    unfrozen_masks: Array  # int64, with a bit set for each vector of a row that has an unfrozen topic
    unfrozen_columns: Array  # the first column of each of those vectors
    documents: Array  # per token of the window
    columns: Array  # the first column of each nonzero, unfrozen vector of the current token's word


def should_draw_sparsely(grid: Grid, class_ids: Array, word_topic: Array, is_frozen: Array, beta: float) -> bool:
    """Return whether the sparse draw's estimated cost is the lower. It depends on neither timing nor history."""
    if is_frozen.size < _MIN_SPARSE_TOPIC_COUNT:
        return False
    tokens, is_unfrozen = slice(None, None, grid.words.size // _SAMPLE_SIZE + 1), _find_unfrozen_vectors(is_frozen)
    word_counts, prior_sum = word_topic[grid.word_rows[grid.words[tokens]]], beta * is_frozen.size
    nonzero_count = np.count_nonzero(np.packbits(word_counts > 0, axis=1)[:, is_unfrozen], axis=1).mean()
    prior_share = np.mean(prior_sum / (np.maximum(word_counts.sum(axis=1) - 1, 0) + prior_sum))
    run_share = grid.n_parts * grid.document_starts.size / grid.words.size  # tokens that start a document in a block
    uncached_share = min(run_share + np.mean(class_ids[tokens] > 0), 1) if grid.n_parts > 1 else 1
    row_cost = is_unfrozen.sum() * (_PRIOR_BUCKET_COST * prior_share + _DOCUMENT_TOTAL_COST * uncached_share)
    return bool(_TOKEN_COST + _WORD_BUCKET_COST * nonzero_count + row_cost < is_unfrozen.size)


def build_word_masks(word_topic: Array) -> Array:
    """Return `SparseIndex.word_masks`, padded because the sweep reads MASK_BITS bytes at once."""
    return np.append(np.packbits(word_topic > 0, bitorder="little"), np.zeros(MASK_BITS, np.uint8))


def build_sparse_indices(word_masks: Array, n_documents: int, is_frozen: Array, n_threads: int) -> list[SparseIndex]:
    """Return an index for each thread."""
    is_unfrozen = _find_unfrozen_vectors(is_frozen)
    unfrozen_masks = np.packbits(np.pad(is_unfrozen, (0, -is_unfrozen.size % MASK_BITS)), bitorder="little").view("<i8")
    shared = word_masks, np.empty(n_documents), unfrozen_masks, (LANES * np.flatnonzero(is_unfrozen)).astype(np.int32)
    sizes = WINDOW_SIZE, is_unfrozen.size
    return [SparseIndex(*shared, *(allocate_aligned(size, np.int32) for size in sizes)) for _ in range(n_threads)]


def _find_unfrozen_vectors(is_frozen: Array) -> Array:
    return np.packbits(~is_frozen) > 0


@inline_function
def reset_document_totals(index: SparseIndex, window: TokenWindow, window_size: int, row_width: int) -> None:
    """Fill `index.documents` for a new window, and invalidate their totals, since each window has new scales."""
    for i in range(window_size):
        index.documents[i] = document = np.uint32(window.document_offsets[i] // np.uint32(row_width))
        index.document_totals[document] = np.nan


@inline_function
def update_sparse_index(
    index: SparseIndex, i: int, topic: int, delta: int, window: TokenWindow, counts: Counts, scales: Array
) -> None:
    """Update `index` after `delta` was added to the counts of `topic` for token `i` of `window`."""
    cell, bit = signed(window.word_offsets[i]) + topic, 1 << (topic & LANES - 1)
    vector = unsigned(cell) // unsigned(LANES)
    index.word_masks[vector] = index.word_masks[vector] & ~bit | bit * (counts.word_topic[unsigned(cell)] > 0)
    index.document_totals[unsigned(index.documents[i])] += delta * scales[unsigned(topic)]

"""Tokens reordered for sampling, and packed into the minimum number of bytes.

A slot is a token's index in sampling order. Each block's tokens are split into `group_size` consecutive sequences,
which are interleaved, so that a group has one token of each sequence. The tokens of a group are far apart in the
corpus and rarely share a document, while each sequence visits a document's tokens consecutively, which keeps its
counts in the cache. The permutation is not stored: packing and reading recompute it by the same traversal.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint8, uint32

from .._jit import inline_function, kernel
from .arrays import UNASSIGNED, Array, TokenWindow, allocate_aligned, signed, unsigned
from .constraints import Constraints
from .couplings import serialize_coupled_blocks
from .grid import MAX_GROUP_SIZE, Grid
from .intrinsics import shift_right_uint32
from .threads import run_parallel

WINDOW_SIZE = 768  # tokens unpacked at once; a multiple of every group size
_LOOKAHEAD = 2 * MAX_GROUP_SIZE  # the sweep reads up to this many tokens beyond a window


class Layout(NamedTuple):
    """Packed tokens. Each `*_planes` array is (n_bytes, n_slots) uint8, least significant byte first."""

    grid: Grid
    token_mask: Array  # `np.packbits` of (n_tokens,): the corpus tokens that this layout contains
    topic_planes: Array  # columns
    class_planes: Array  # class ids
    index_planes: Array  # document << row_bits | word row, each relative to the start of its part
    overflow_planes: Array  # the bits of that index above the lowest 32
    row_bits: int
    token_scopes: Array  # (n_scope_types, n_slots)
    block_starts: Array  # (n_blocks + 1,): the first slot of each block
    group_sizes: Array  # (n_blocks,)


def build_layout(
    grid: Grid, token_mask: Array, assignments: Array, constraints: Constraints, default_topics: Array, n_threads: int
) -> Layout:
    """Pack the tokens in `token_mask`. An UNASSIGNED token gets its class's column in `default_topics` (n_classes,)."""
    starts, scopes = np.zeros(grid.n_parts**2 + 1, int64), constraints.scopes
    run_parallel(lambda thread: _count_block_tokens(thread, n_threads, grid, token_mask, starts[1:]), n_threads)
    starts = starts.cumsum()
    row_bits, document_bits = (_count_bits(np.diff(bounds).max()) for bounds in (grid.row_starts, grid.part_starts))
    topic_bits, class_bits = max(_count_bits(constraints.topics.size), 1), _count_bits(default_topics.size)
    bit_widths = topic_bits, class_bits, min(row_bits + document_bits, 32), max(row_bits + document_bits - 32, 0)
    planes = [np.empty((-(-n_bits // 8), starts[-1]), uint8) for n_bits in bit_widths]
    token_scopes = np.empty((len(scopes.is_local), starts[-1]), np.int32)
    group_sizes = np.full(grid.n_parts**2, grid.group_size)
    layout = Layout._make([grid, token_mask, *planes, row_bits, token_scopes, starts, group_sizes])
    args = assignments, constraints.columns, constraints.class_ids, default_topics, scopes.token_scopes
    run_parallel(lambda thread: _pack_tokens(thread, n_threads, layout, _allocate_cursors(grid), *args), n_threads)
    for local_scopes in token_scopes[scopes.is_local]:
        serialize_coupled_blocks(local_scopes, starts, group_sizes)
    return layout


def read_assignments(layout: Layout, topic_ids: Array, assignments: Array, n_threads: int) -> None:
    """Write `topic_ids[column]` to `assignments` (n_tokens,), in corpus order, for each token of `layout`."""
    args = topic_ids, assignments
    run_parallel(lambda i: _read_topics(i, n_threads, layout, _allocate_cursors(layout.grid), *args), n_threads)


def select_tokens(assignments: Array, is_selected: Array) -> Array:
    """Return the `token_mask` of the tokens whose topic id, or negative sentinel, indexes True in `is_selected`."""
    _set_bits(assignments, is_selected, token_mask := np.zeros(-(-assignments.size // 8), uint8))
    return token_mask


def allocate_window() -> TokenWindow:
    dtypes = np.uint32, np.uint32, np.uint16, np.int16
    return TokenWindow._make(allocate_aligned(WINDOW_SIZE + _LOOKAHEAD, dtype) for dtype in dtypes)


def _count_bits(n_values: int) -> int:
    """Return the number of bits needed to represent range(n_values)."""
    return max(int(n_values) - 1, 0).bit_length()


def _allocate_cursors(grid: Grid) -> Array:
    """Return three entries per word part: its block's next slot, current sequence start, and end."""
    return allocate_aligned(3 * grid.n_parts, int64)


@inline_function
def _get_bit(packed_bits: Array, i: int) -> int:
    return signed(packed_bits[unsigned(i >> 3)]) >> (7 - (i & 7)) & 1


@kernel
def _set_bits(assignments: Array, is_selected: Array, token_mask: Array) -> None:
    for byte in range(token_mask.size):
        bits = 0
        for i in range(8 * byte, min(8 * byte + 8, assignments.size)):
            bits |= signed(is_selected[assignments[unsigned(i)]]) << (7 - (i & 7))
        token_mask[byte] = bits


@kernel
def _count_block_tokens(thread: int, n_threads: int, grid: Grid, token_mask: Array, block_sizes: Array) -> None:
    for part in range(thread, grid.n_parts, n_threads):
        for i in range(grid.document_starts[grid.part_starts[part]], grid.document_starts[grid.part_starts[part + 1]]):
            if _get_bit(token_mask, i):
                block_sizes[unsigned(part * grid.n_parts + grid.word_parts[unsigned(grid.words[unsigned(i)])])] += 1


@inline_function
def _reset_cursors(layout: Layout, document_part: int, cursors: Array) -> None:
    """Point `cursors` at the start of each block of `document_part`."""
    for word_part in range(layout.grid.n_parts):
        block = document_part * layout.grid.n_parts + word_part
        cursors[3 * word_part] = cursors[3 * word_part + 1] = layout.block_starts[block]
        cursors[3 * word_part + 2] = layout.block_starts[block + 1]


@inline_function
def _advance_cursor(cursors: Array, word_part: int, group_size: int) -> int:
    """Return the slot of the next token of `word_part`. At the end of the block, the next sequence starts."""
    slot = cursors[unsigned(3 * word_part)]
    if slot >= cursors[unsigned(3 * word_part + 2)]:
        cursors[unsigned(3 * word_part + 1)] += 1
        slot = cursors[unsigned(3 * word_part + 1)]
    cursors[unsigned(3 * word_part)] = slot + group_size
    return unsigned(slot)


@inline_function
def _write_planes(planes: Array, slot: int, value: int) -> None:
    for plane in range(planes.shape[0]):
        planes[plane, slot] = value >> 8 * plane & 255


@kernel
def _pack_tokens(
    thread: int, n_threads: int, layout: Layout, cursors: Array, assignments: Array, columns: Array, class_ids: Array,
    default_topics: Array, token_scopes: Array,
) -> None:  # fmt: skip
    grid = layout.grid
    for part in range(thread, grid.n_parts, n_threads):
        _reset_cursors(layout, part, cursors)
        for document in range(grid.part_starts[part], grid.part_starts[part + 1]):
            high_bits = document - grid.part_starts[part] << layout.row_bits
            for i in range(grid.document_starts[document], grid.document_starts[document + 1]):
                if _get_bit(layout.token_mask, i):
                    word, class_id = unsigned(grid.words[unsigned(i)]), class_ids[unsigned(i)]
                    word_part, topic_id = signed(grid.word_parts[word]), assignments[unsigned(i)]
                    slot, row = _advance_cursor(cursors, word_part, grid.group_size), grid.word_rows[word]
                    _write_planes(layout.index_planes, slot, high_bits | row - grid.row_starts[word_part])
                    _write_planes(layout.overflow_planes, slot, high_bits >> 32)
                    _write_planes(layout.class_planes, slot, class_id)
                    column = default_topics[class_id] if topic_id == UNASSIGNED else columns[unsigned(topic_id)]
                    _write_planes(layout.topic_planes, slot, column)
                    for scope_type in range(token_scopes.shape[0]):
                        layout.token_scopes[scope_type, slot] = token_scopes[scope_type, unsigned(i)]


@kernel
def _read_topics(thread: int, n_threads: int, layout: Layout, cursors: Array, topic_ids: Array, output: Array) -> None:
    grid, planes = layout.grid, layout.topic_planes
    for part in range(thread, grid.n_parts, n_threads):
        _reset_cursors(layout, part, cursors)
        for i in range(grid.document_starts[grid.part_starts[part]], grid.document_starts[grid.part_starts[part + 1]]):
            if _get_bit(layout.token_mask, i):
                word_part = signed(grid.word_parts[unsigned(grid.words[unsigned(i)])])
                slot = _advance_cursor(cursors, word_part, grid.group_size)
                high_byte = signed(planes[1, slot]) << 8 if planes.shape[0] > 1 else 0
                output[unsigned(i)] = topic_ids[unsigned(high_byte + planes[0, slot])]


@inline_function
def _read_planes(planes: Array, first_slot: int, n_slots: int, output: Array) -> None:
    for i in range(n_slots):
        output[i] = 0
    multiplier = 1  # unlike a shift, a product is vectorized in lanes as narrow as `output`
    for plane in range(planes.shape[0]):
        for i in range(n_slots):
            output[i] += planes[plane, unsigned(first_slot + i)] * multiplier
        multiplier *= 256


@inline_function
def unpack_window(layout: Layout, block: int, first_slot: int, row_width: int, window: TokenWindow) -> int:
    """Fill `window` from `first_slot` of `block`, and return the number of tokens to sample.

    The lookahead beyond the end of the block is filled with zeros, which are valid offsets, class ids and topics.
    """
    grid, n_remaining = layout.grid, layout.block_starts[block + 1] - first_slot
    n_slots, row_bits = min(n_remaining, WINDOW_SIZE + _LOOKAHEAD), layout.row_bits
    first_row, first_document = grid.row_starts[block % grid.n_parts], grid.part_starts[block // grid.n_parts]
    _read_planes(layout.topic_planes, first_slot, n_slots, window.topics)
    _read_planes(layout.class_planes, first_slot, n_slots, window.class_ids)
    _read_planes(layout.index_planes, first_slot, n_slots, window.word_offsets)
    _read_planes(layout.overflow_planes, first_slot, n_slots, window.document_offsets)
    for i in range(n_slots):
        index, overflow = window.word_offsets[i], uint32(window.document_offsets[i] * uint32(1 << 32 - row_bits))
        window.word_offsets[i] = uint32(uint32(first_row) + (index & uint32((1 << row_bits) - 1))) * uint32(row_width)
        document = uint32(uint32(first_document) + overflow + shift_right_uint32(index, uint32(row_bits)))
        window.document_offsets[i] = document * uint32(row_width)
    for i in range(n_slots, min(n_remaining, WINDOW_SIZE) + _LOOKAHEAD):
        window.word_offsets[i], window.document_offsets[i], window.class_ids[i], window.topics[i] = 0, 0, 0, 0
    return min(n_remaining, WINDOW_SIZE)


@inline_function
def pack_window_topics(layout: Layout, first_slot: int, n_slots: int, window: TokenWindow) -> None:
    """Write the sampled topics back to `layout`. This overwrites `window.topics`."""
    for plane in range(layout.topic_planes.shape[0]):
        for i in range(n_slots):
            layout.topic_planes[plane, unsigned(first_slot + i)] = window.topics[i] & 255
            window.topics[i] >>= 8

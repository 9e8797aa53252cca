"""Allocation and counting of the word-topic and document-topic tables."""

import numpy as np

from .._jit import kernel
from .arrays import Array, Counts, allocate_aligned, signed, unsigned
from .grid import Grid
from .threads import run_parallel

MAX_INT16_DOCUMENT_LENGTH = np.iinfo(np.int16).max  # a longer document requires an int32 document-topic table


def allocate_count_tables(grid: Grid, row_width: int) -> tuple[Array, Array]:
    """Return flat word-topic and document-topic tables of zeros."""
    lengths = np.diff(grid.document_starts)
    dtype = np.int16 if lengths.max(initial=0) <= MAX_INT16_DOCUMENT_LENGTH else np.int32
    word_topic = allocate_aligned(grid.word_rows.size * row_width, np.int32)
    return word_topic, allocate_aligned(lengths.size * row_width, dtype)


def update_count_tables(
    grid: Grid, previous: Array, assignments: Array, columns: Array, row_width: int, counts: Counts, n_threads: int
) -> None:
    """Update both tables of `counts` from the `previous` assignments (empty for tables of zeros) to `assignments`.

    `columns` maps topic ids to columns. At most two threads are used, one per table.
    """
    args, n_threads = (grid, previous, assignments, columns, row_width, counts), min(n_threads, 2)
    run_parallel(lambda thread: _update_tables(thread == 0, thread == n_threads - 1, *args), n_threads)


@kernel
def _update_tables(
    update_words: bool, update_documents: bool, grid: Grid, previous: Array, assignments: Array, columns: Array,
    row_width: int, counts: Counts,
) -> None:  # fmt: skip
    def add_token(i: int, document: int, topic_id: int, delta: int) -> None:
        if topic_id >= 0:
            column = signed(columns[unsigned(topic_id)])
            if update_words:
                row = signed(grid.word_rows[unsigned(grid.words[i])])
                counts.word_topic[unsigned(row * row_width + column)] += delta
            if update_documents:
                counts.document_topic[unsigned(document * row_width + column)] += delta

    for document in range(grid.document_starts.size - 1):
        for i in range(unsigned(grid.document_starts[document]), unsigned(grid.document_starts[document + 1])):
            if not previous.size:
                add_token(i, document, assignments[i], 1)
            elif previous[i] != assignments[i]:
                add_token(i, document, previous[i], -1)
                add_token(i, document, assignments[i], 1)

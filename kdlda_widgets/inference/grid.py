"""The partition of the corpus into document × word blocks, and the order in which blocks are sampled."""

from typing import NamedTuple

import numpy as np

from .._jit import inline_function, kernel
from .arrays import Array
from .threads import MAX_THREADS

_MIN_BLOCK_TOKENS = 6_000  # for a smaller block, threading overhead exceeds the gain
_LARGE_GRID_BLOCK_TOKENS = 24_000  # the minimum above 8 parts, where more parts cost cache misses
_TOKENS_PER_GROUP_MEMBER = 2_000  # limits the group size to n_tokens / this value
MAX_GROUP_SIZE = 16


class Grid(NamedTuple):
    """The block partition. It depends only on the corpus, so results are independent of the thread count.

    Block `document_part * n_parts + word_part` holds the tokens of that pair of parts.
    """

    words: Array  # (n_tokens,): word ids in corpus order
    document_starts: Array  # (n_documents + 1,): offsets into `words`
    part_starts: Array  # (n_parts + 1,): the first document of each document part
    row_starts: Array  # (n_parts + 1,): the first word-topic row of each word part
    word_parts: Array  # (n_words,)
    word_rows: Array  # (n_words,): rows of the word-topic table, ordered by part, then by descending frequency
    n_parts: int
    group_size: int

    def to_serial(self) -> Grid:
        """Return a grid over the same tables that has one block and samples one token at a time."""
        bounds = {"part_starts": self.part_starts[[0, -1]], "row_starts": self.row_starts[[0, -1]]}
        return self._replace(**bounds, word_parts=self.word_parts * 0, n_parts=1, group_size=1)


def choose_shape(n_tokens: int, n_documents: int, n_words: int) -> tuple[int, int]:
    """Return (n_parts, group_size). (1, 1) is exact sequential Gibbs sampling."""
    size_limit = max(min((n_tokens / _MIN_BLOCK_TOKENS) ** 0.5, 8), (n_tokens / _LARGE_GRID_BLOCK_TOKENS) ** 0.5)
    max_parts = min(size_limit, n_documents / 2, n_words / 8, MAX_THREADS)
    group_size = min(n_tokens // _TOKENS_PER_GROUP_MEMBER, MAX_GROUP_SIZE)
    return 2 ** int(np.log2(max(max_parts, 1))), max(group_size // 4 * 4, 1)


def build_grid(words: Array, document_starts: Array, frequencies: Array) -> Grid:
    """Partition documents and words into parts with similar token counts. `frequencies` is (n_words,)."""
    n_documents = document_starts.size - 1
    n_parts, group_size = choose_shape(words.size, n_documents, frequencies.size)
    part_starts = np.searchsorted(document_starts, np.arange(n_parts + 1) * words.size // n_parts)
    part_starts[-1] = n_documents
    sorted_words = np.argsort(-frequencies, kind="stable")
    word_parts = np.empty(frequencies.size, np.uint8)
    _partition_words(sorted_words, frequencies, np.zeros(n_parts, np.int64), word_parts)
    word_rows = np.empty(frequencies.size, np.int32)
    word_rows[sorted_words[np.argsort(word_parts[sorted_words], kind="stable")]] = np.arange(frequencies.size)
    row_starts = np.append(0, np.bincount(word_parts, minlength=n_parts).cumsum())
    return Grid(words, document_starts, part_starts, row_starts, word_parts, word_rows, n_parts, group_size)


@inline_function
def get_task_block(task: int, n_parts: int) -> int:
    """Return the block that `task` samples. Tasks follow the grid's diagonals, whose blocks share no part."""
    return task % n_parts * n_parts + (task + task // n_parts) % n_parts


@inline_function
def count_prerequisites(task: int, n_parts: int) -> int:
    """Return n such that tasks range(n) must finish before `task` starts.

    They include every earlier task that shares its words or documents. Task n_parts², which has no block, needs all.
    """
    if task < n_parts * n_parts:
        return min(task - n_parts + 2, task // n_parts * n_parts) if task >= n_parts else 0
    return task


@kernel
def _partition_words(sorted_words: Array, frequencies: Array, part_sizes: Array, word_parts: Array) -> None:
    """Fill `word_parts` greedily: each word goes to the part that has the fewest tokens so far."""
    for word in sorted_words:
        smallest_part = 0
        for part in range(part_sizes.size):
            if part_sizes[part] < part_sizes[smallest_part]:
                smallest_part = part
        word_parts[word] = smallest_part
        part_sizes[smallest_part] += frequencies[word]

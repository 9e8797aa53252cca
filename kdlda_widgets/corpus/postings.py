"""Inverted index from word ids to token positions."""

from typing import NamedTuple

import numpy as np

from .._jit import kernel
from .tokens import Array

_MAX_CACHED_POSITIONS = 5_000_000  # a corpus with more tokens is indexed only for the requested words


class Postings(NamedTuple):
    is_indexed: Array  # by word id: whether `positions` includes its tokens
    starts: Array  # by word id: its offset in `positions`
    positions: Array

    def get_positions(self, word_ids: list[int]) -> Array:
        """Return the token positions of `word_ids`, ascending for each word."""
        segments = (self.positions[self.starts[word] : self.starts[word + 1]] for word in word_ids)
        return np.concatenate([self.positions[:0], *segments])


def find_postings(words: Array, frequencies: Array, word_ids: list[int], cached: Postings | None) -> Postings:
    """Index `word_ids`, and keep the words of `cached` if the total is at most `_MAX_CACHED_POSITIONS`."""
    if cached and cached.is_indexed[word_ids].all():
        return cached
    is_indexed = np.full(frequencies.size, words.size <= _MAX_CACHED_POSITIONS)
    is_indexed[word_ids] = True
    if cached and frequencies[is_indexed | cached.is_indexed].sum() <= _MAX_CACHED_POSITIONS:
        is_indexed |= cached.is_indexed
    starts = np.append(0, (frequencies * is_indexed).cumsum())
    _sort_positions_by_word(words, is_indexed, starts.copy(), positions := np.empty(starts[-1], np.int32))
    return Postings(is_indexed, starts, positions)


@kernel
def _sort_positions_by_word(words: Array, is_indexed: Array, cursors: Array, positions: Array) -> None:
    for position in range(words.size):
        word = np.uint32(words[position])
        if is_indexed[word]:
            positions[cursors[word]] = position
            cursors[word] += 1

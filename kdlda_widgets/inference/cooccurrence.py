"""Document co-occurrence counts of word pairs."""

import numpy as np

from .._jit import kernel
from .arrays import Array, unsigned
from .intrinsics import count_set_bits
from .threads import run_parallel


def count_cooccurrences(
    words: Array, document_starts: Array, document_mask: Array, word_lists: Array, n_words: int, n_threads: int
) -> Array:
    """Count the documents in `document_mask` that contain both words, for each pair within a row of `word_lists`.

    `word_lists` is (n_lists, list_length) word ids; the result is (n_lists, list_length, list_length), symmetric.
    """
    counts = np.zeros((n_threads, *word_lists.shape, word_lists.shape[1]), np.int32)
    args = n_threads, words, document_starts, document_mask, word_lists
    run_parallel(lambda thread: _count_pairs(thread, *args, np.zeros(n_words, np.uint64), counts[thread]), n_threads)
    lower_triangles = counts.sum(axis=0, dtype=np.int32)
    return np.maximum(lower_triangles, lower_triangles.transpose(0, 2, 1))


@kernel
def _count_pairs(
    thread: int, n_threads: int, words: Array, document_starts: Array, document_mask: Array, word_lists: Array,
    bitsets: Array, counts: Array,
) -> None:  # fmt: skip
    """Fill the lower triangles of `counts`, in batches of 64 documents. `bitsets[word]` has one bit per document."""
    for batch_start in range(64 * thread, document_mask.size, 64 * n_threads):
        for document in range(batch_start, min(batch_start + 64, document_mask.size)):
            bit = unsigned(document_mask[document]) << unsigned(document - batch_start)
            for i in range(unsigned(document_starts[document]), unsigned(document_starts[document + 1])):
                bitsets[unsigned(words[i])] |= bit
        for index in range(word_lists.shape[0]):
            for row in range(word_lists.shape[1]):
                bits = bitsets[unsigned(word_lists[index, row])]
                for column in range(row + 1 if bits else 0):
                    counts[index, row, column] += count_set_bits(bits & bitsets[unsigned(word_lists[index, column])])
        for word in word_lists.flat:
            bitsets[unsigned(word)] = 0

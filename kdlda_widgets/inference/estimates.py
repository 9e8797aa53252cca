"""Estimates with lower variance than one sample: running means of counts, and expected document-topic counts."""

import numpy as np
from numpy import float32

from .._jit import kernel
from .arrays import Array, allocate_aligned, get_row_width, pad_table, signed, unsigned
from .threads import run_parallel
from .vectors import LANES, load, store, sum_lanes, zeros_like

_MIN_MEAN = 0.01  # a smaller mean is set to zero, which keeps saved tables sparse
_TOLERANCE = 1e-6  # on the squared change of a document's topic proportions
_TILE_SIZE = 64  # words per cache tile of the transposition


def update_running_mean(means: Array, word_topic: Array, word_rows: Array, weights: Array, n_threads: int) -> None:
    """Update in place: means[topic, word] += weights[topic] * (count - means[topic, word]).

    `means` is (n_topics, n_words). The counts are `word_topic` (n_words, row_width), with rows ordered by `word_rows`.
    """
    bounds = np.arange(n_threads + 1) * word_rows.size // n_threads
    args = means, word_topic, word_rows, weights.astype(float32)
    run_parallel(lambda thread: _update_means(bounds[thread], bounds[thread + 1], *args), n_threads)


@kernel
def _update_means(start: int, end: int, means: Array, word_topic: Array, word_rows: Array, weights: Array) -> None:
    for tile_start in range(start, end, _TILE_SIZE):
        for topic in range(len(means)):
            weight = weights[topic]
            for word in range(unsigned(tile_start), unsigned(min(tile_start + _TILE_SIZE, end) if weight else 0)):
                mean = means[topic, word]
                mean += weight * (float32(word_topic[unsigned(word_rows[word]), topic]) - mean)
                means[topic, word] = mean if mean >= float32(_MIN_MEAN) else float32(0)


def estimate_document_counts(
    words: Array, document_starts: Array, class_ids: Array, factors: Array, phi: Array, alpha: Array,
    initial_counts: Array, max_iterations: int, n_threads: int,
) -> Array:  # fmt: skip
    """Return the expected topic counts (n_documents, n_topics) by EM from `initial_counts`, with `phi` fixed.

    `words` and `class_ids` are (n_tokens,), `factors` (n_classes, n_topics), `phi` (n_words, n_topics) and `alpha`
    (n_topics,) or (n_documents, n_topics). The result for a document is deterministic and
    independent of the other documents.
    """
    n_topics = initial_counts.shape[1]
    row_width = get_row_width(n_topics)
    factors, phi, alpha, counts = (
        pad_table(table, float32) for table in (factors, phi, np.atleast_2d(alpha), initial_counts)
    )
    args = n_threads, max_iterations, row_width, words, document_starts, class_ids, factors, phi, alpha, counts
    run_parallel(lambda thread: _run_em(thread, *args, allocate_aligned(2 * row_width, float32)), n_threads)
    return counts.reshape(-1, row_width)[:, :n_topics].astype(np.float64)


@kernel
def _run_em(
    thread: int, n_threads: int, max_iterations: int, row_width: int, words: Array, document_starts: Array,
    class_ids: Array, factors: Array, phi: Array, alpha: Array, counts: Array, buffer: Array,
) -> None:  # fmt: skip
    """Update this thread's rows of `counts` in place. All tables are flat."""
    theta_offset, sum_offset = 0, row_width  # rows of `buffer`: unnormalized θ, and the responsibilities divided by θ
    zeros = zeros_like(load(buffer, 0, 0))
    for document in range(thread, document_starts.size - 1, n_threads):
        offset, length = document * row_width, document_starts[document + 1] - document_starts[document]
        alpha_offset = offset if alpha.size > row_width else 0
        for _ in range(max_iterations):
            for t in range(0, row_width, LANES):
                store(buffer, theta_offset, t, load(counts, offset, t) + load(alpha, alpha_offset, t))
                store(buffer, sum_offset, t, zeros)
            for i in range(unsigned(document_starts[document]), unsigned(document_starts[document + 1])):
                word_offset, class_offset, sums = signed(words[i]) * row_width, signed(class_ids[i]) * row_width, zeros
                for t in range(0, row_width, LANES):
                    likelihood = load(phi, word_offset, t) * load(factors, class_offset, t)
                    sums = sums + likelihood * load(buffer, theta_offset, t)
                total = sum_lanes(sums)
                if total > float32(1e-30):
                    inverse_total = float32(1) / total
                    for t in range(0, row_width, LANES):
                        likelihood = load(phi, word_offset, t) * load(factors, class_offset, t)
                        store(buffer, sum_offset, t, load(buffer, sum_offset, t) + likelihood * inverse_total)
            squared_change = zeros
            for t in range(0, row_width, LANES):
                new_counts = load(buffer, sum_offset, t) * load(buffer, theta_offset, t)
                change = new_counts - load(counts, offset, t)
                squared_change = squared_change + change * change
                store(counts, offset, t, new_counts)
            if sum_lanes(squared_change) <= _TOLERANCE * length * length:
                break

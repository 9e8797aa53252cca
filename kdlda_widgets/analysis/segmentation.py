"""Divides documents into runs of tokens with one code each, by the Viterbi algorithm."""

import numpy as np

from .._jit import kernel
from ..corpus import Corpus
from ..inference.arrays import Array


def label_tokens(corpus: Corpus, word_scores: Array, run_scores: Array, switch_costs: Array) -> Array:
    """The column of each token that maximizes the sum of its scores, minus the costs of the changes of column.

    `word_scores` is (words, columns), `run_scores` (columns,) counts once for each run, and
    `switch_costs` (tokens,) is the cost of a change before that token.
    """
    labels, length = np.zeros(corpus.n_tokens, np.int32), int(corpus.lengths.max(initial=0))
    word_scores, run_scores, costs = (
        np.ascontiguousarray(a, np.float32) for a in (word_scores, run_scores, switch_costs)
    )
    buffers = np.zeros(word_scores.shape[1]), np.zeros(word_scores.shape[1], np.int64), np.zeros((length, 2), np.int64)
    _run_viterbi(corpus.words, corpus.document_starts, word_scores, run_scores, costs, *buffers, labels)
    return labels


@kernel
def _run_viterbi(
    words: Array, document_starts: Array, word_scores: Array, run_scores: Array, switch_costs: Array,
    totals: Array, run_starts: Array, best_runs: Array, labels: Array,
) -> None:  # fmt: skip
    """`best_runs[i]` is the column and the start of the last run in the best labeling up to offset i."""
    for document in range(document_starts.size - 1):
        first, length, best_total = (
            document_starts[document],
            document_starts[document + 1] - document_starts[document],
            0.0,
        )
        for offset in range(length):
            base, best_total = best_total - switch_costs[first + offset] if offset else 0.0, -np.inf
            for column in range(totals.size):
                if offset == 0 or base + run_scores[column] > totals[column]:
                    totals[column], run_starts[column] = base + run_scores[column], offset
                totals[column] += word_scores[words[first + offset], column]
                if totals[column] > best_total:
                    best_total, best_runs[offset, 0], best_runs[offset, 1] = totals[column], column, run_starts[column]
        end = length
        while end > 0:
            column, start = best_runs[end - 1, 0], best_runs[end - 1, 1]
            for offset in range(start, end):
                labels[first + offset] = column
            end = start

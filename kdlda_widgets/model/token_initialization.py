"""Chooses the tokens that a new or seeded topic starts with, by document."""

from collections.abc import Sequence

import numpy as np
import scipy

from ..corpus import Corpus
from ..inference.arrays import UNASSIGNED, Array
from ..inference.constraints import Constraints
from .state import ChainState

_MIN_SPLIT_SHARE = 0.4  # sampling can shrink one side of a split, but seldom grows a small one


def _average_by_document(documents: Array, values: Array) -> Array:
    """For each token, the mean of `values` over its document."""
    return np.asarray((np.bincount(documents, values) / np.maximum(np.bincount(documents), 1))[documents])


def _select_highest(scores: Array, share: float) -> Array:
    """A mask of the `share` of highest `scores`. Ties go by corpus order, which keeps documents whole."""
    count = round(share * scores.size)
    threshold = np.partition(scores, -count)[-count] if count else np.inf
    is_selected = scores > threshold
    is_selected[np.flatnonzero(scores == threshold)[: count - is_selected.sum()]] = True
    return np.asarray(is_selected)


def select_split_tokens(corpus: Corpus, positions: Array, first: Sequence[str], second: Sequence[str]) -> Array:
    """The `positions` that go with the `second` words: a naive Bayes split of the documents, seeded by both groups."""
    documents, words, seed_signs = (
        corpus.find_documents(positions),
        corpus.words[positions],
        np.zeros(len(corpus.vocabulary)),
    )
    for group, sign in ((first, -1), (second, 1)):
        seed_signs[[corpus.word_ids[word] for word in group]] = sign
    scores = _average_by_document(documents, seed_signs[words])
    sides = scores < 0, scores > 0
    for _ in range(4):
        counts = [np.bincount(words[side], minlength=seed_signs.size) + 1.0 for side in sides]
        log_odds = np.log(counts[1] / counts[1].sum() / (counts[0] / counts[0].sum()))
        scores = _average_by_document(documents, np.where(seed_signs, 5 * seed_signs, log_odds)[words])
        share = float(np.clip((scores > 0).sum() / max(scores.size, 1), _MIN_SPLIT_SHARE, 1 - _MIN_SPLIT_SHARE))
        sides = ~(is_second := _select_highest(scores, share)), is_second
    return positions[sides[1]]


def select_neighbor_tokens(corpus: Corpus, positions: Array, moved_positions: Array, max_share: float) -> Array:
    """Up to `max_share` of a topic's `positions`, from the documents with the highest density of `moved_positions`."""
    scores = _average_by_document(corpus.find_documents(positions), np.isin(positions, moved_positions).astype(float))
    return positions[_select_highest(scores, min(max_share, (scores > 0).sum() / max(scores.size, 1)))]


def assign_seeded_documents(corpus: Corpus, constraints: Constraints, assignments: Array) -> Array:
    """Start each topic that has seed tokens with the documents densest in them, up to an equal share of the corpus."""
    is_favored, topics, token_classes = (
        constraints.token_classes.log_factors > -1,
        constraints.topics,
        constraints.class_ids,
    )
    seed_classes = np.flatnonzero((is_favored.sum(axis=1) == 1) & (topics.size > 1))
    if not seed_classes.size or not (seeds := np.flatnonzero(np.isin(token_classes, seed_classes))).size:
        return assignments
    columns = np.take(is_favored.argmax(axis=1), token_classes[seeds])
    table = scipy.sparse.csr_array(
        (np.ones(seeds.size), (corpus.find_documents(seeds), columns)), (len(corpus), topics.size)
    )
    densities = table.max(axis=1).toarray().ravel() / (corpus.lengths + corpus.lengths.mean())
    main_columns, result = table.argmax(axis=1), assignments.copy()
    for column in np.unique(columns):
        rows = np.flatnonzero((main_columns == column) & (densities > 0))
        rows = rows[np.argsort(-densities[rows], kind="stable")]
        positions = corpus.find_document_positions(rows)[: corpus.n_tokens // topics.size]
        result[positions[(token_classes[positions] == 0) & (result[positions] == UNASSIGNED)]] = topics[column]
    return result


def count_document_topics(corpus: Corpus, topics: list[int], assignments: Array, rows: Array) -> Array:
    """The counts of shape (rows, topics) of the tokens that have a topic."""
    token_topics, indices = (
        assignments[corpus.find_document_positions(rows)],
        np.repeat(np.arange(rows.size), corpus.lengths[rows]),
    )
    columns = np.zeros(max(topics) + 1, np.int64)
    columns[topics] = np.arange(len(topics))
    cells = (indices * len(topics))[token_topics >= 0] + columns[token_topics[token_topics >= 0]]
    return np.bincount(cells, minlength=rows.size * len(topics)).reshape(rows.size, len(topics))


def assign_by_prior(corpus: Corpus, state: ChainState, assignments: Array, rows: Array, is_movable: Array) -> None:
    """Give the movable tokens of `rows` the topic that their document's α favors."""
    topics = np.array(state.topics, np.int16)[state.prior.get_alpha(corpus)[rows].argmax(axis=1)]
    positions = corpus.find_document_positions(rows)
    assignments[positions[is_movable[positions]]] = np.repeat(topics, corpus.lengths[rows])[is_movable[positions]]

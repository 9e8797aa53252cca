"""Naive Bayes over words, trained by EM. A topic model mixes topics in a document; this assumes one, as a code does."""

from typing import Any, NamedTuple

import numpy as np
import scipy

from ..inference.arrays import Array

_WORD_WEIGHT = 2.0  # divided by the root of the document's length, since words are not independent
_SMOOTHING, _ADDED_DOCUMENT_COUNT = 0.3, 5
_ITERATION_COUNT, _FOLD_COUNT = 8, 5


class WordClassifier(NamedTuple):
    word_scores: Array  # (words, topics): log p(word | topic) / p(word)
    log_shares: Array  # (topics,)

    @classmethod
    def fit(cls, presence: Any, other_scores: Array, memberships: Array) -> WordClassifier:
        """`presence` is a sparse table of documents × words. The others are documents × topics: log-odds, and a start.

        Each fold is scored by the other folds, or every document would confirm its own start.
        """
        folds = [(rows := slice(start, None, _FOLD_COUNT), presence[rows]) for start in range(_FOLD_COUNT)]
        for _ in range(_ITERATION_COUNT):
            counts, previous = presence.T @ memberships, memberships.copy()
            for rows, fold in folds:
                classifier = cls._from_counts(np.maximum(counts - fold.T @ previous[rows], 0), previous)
                memberships[rows] = scipy.special.softmax(other_scores[rows] + classifier.score_documents(fold), axis=1)
        return cls._from_counts(presence.T @ memberships, memberships)

    @classmethod
    def _from_counts(cls, counts: Array, memberships: Array) -> WordClassifier:
        sizes, smoothing = counts.sum(axis=0) + 1, np.float32(_SMOOTHING * counts.shape[1])
        ratios = (counts * (sizes.sum() / sizes) + smoothing) / (counts.sum(axis=1, keepdims=True) + smoothing)
        class_sizes = memberships.sum(axis=0) + _ADDED_DOCUMENT_COUNT
        return cls(np.log(ratios), np.log(class_sizes / class_sizes.sum()))

    def score_documents(self, presence: Any) -> Array:
        weights = _WORD_WEIGHT / np.sqrt(np.maximum(presence.sum(axis=1), 1))
        return np.asarray(weights[:, None] * (presence @ self.word_scores) + self.log_shares)

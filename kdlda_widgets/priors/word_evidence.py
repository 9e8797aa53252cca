"""What a document's keywords and typical words say about its topic."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..corpus import Corpus
from ..inference.arrays import Array
from ..knowledge import Keywords, Knowledge, TypicalWords

_KEYWORD_LOG_ODDS, _TYPICAL_WEIGHT = 4.0, 1.5
_RANK_OFFSET, _TYPICAL_MASS = 2, 2.0  # a typical word's probability is Zipf's; together they outweigh the other words


class WordEvidence(NamedTuple):
    """Topics are given by their column."""

    keywords: list[tuple[int, Keywords]]
    typical_log_odds: Any  # sparse (words, topics): against the word's frequency in the corpus

    @classmethod
    def compile(cls, corpus: Corpus, knowledge: Sequence[Knowledge], topics: list[int]) -> WordEvidence:
        table = scipy.sparse.dok_array((len(corpus.vocabulary), len(topics)), dtype=np.float32)
        for item in TypicalWords.select(knowledge):
            weights = 1 / (_RANK_OFFSET + np.arange(len(item.words)))
            for word, weight in zip(item.words, _TYPICAL_MASS * weights / weights.sum(), strict=True):
                if (word_id := corpus.word_ids.get(word)) is not None:
                    odds = weight * corpus.n_tokens / max(corpus.frequencies[word_id], 1)
                    table[word_id, topics.index(item.topic)] = np.log1p(odds)
        return cls([(topics.index(item.topic), item) for item in Keywords.select(knowledge)], table.tocsr())

    def count_keywords(self, corpus: Corpus) -> Any:
        """The number of each topic's keywords in each document, as a sparse table."""
        matches = [
            (corpus.find_keyword(keyword), column) for column, item in self.keywords for keyword in item.keywords
        ]
        rows = np.concatenate([np.arange(0), *(rows for rows, _ in matches)])
        columns = np.repeat([column for _, column in matches], [rows.size for rows, _ in matches]).astype(int)
        shape = len(corpus), self.typical_log_odds.shape[1]
        return scipy.sparse.csr_array((np.ones(rows.size, np.float32), (rows, columns)), shape)

    def compute_log_odds(self, corpus: Corpus) -> Any:
        """A sparse table of shape (documents, topics)."""
        log_odds = _KEYWORD_LOG_ODDS * self.count_keywords(corpus).sqrt()
        if self.typical_log_odds.nnz:
            scales = scipy.sparse.diags_array(
                _TYPICAL_WEIGHT / np.sqrt(np.maximum(corpus.lengths, 1), dtype=np.float32)
            )
            log_odds += scales @ (corpus.create_count_table() @ self.typical_log_odds)
        return log_odds


def weigh_seed_documents(log_odds: Array) -> Array:
    """Weights of shape (documents, topics), which are high where words point to one topic alone."""
    odds = np.expm1(np.minimum(log_odds, 30))
    return np.asarray((odds / (odds.sum(axis=1, keepdims=True) + 3)) ** 2)

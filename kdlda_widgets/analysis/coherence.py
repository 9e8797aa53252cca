"""Topic coherence: normalized pointwise mutual information (NPMI) of top words, by the documents that they share."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from .._validation import validate_integer
from ..inference.arrays import Array
from ..inference.cooccurrence import count_cooccurrences
from .documents import find_removed_documents
from .view import ModelView

_EPSILON = 1e-12
_MAX_BATCH_PAIR_COUNT = 2_000_000  # counted in one pass over the corpus


def compute_coherence(view: ModelView, n: int = 10) -> pd.Series:
    """The mean NPMI over the pairs of each topic's top words; 0 for a topic without a pair.

    Parameters
    ----------
    n : int
        The number of top words.
    """
    tables = compute_pair_npmi(view, view.rank_words(validate_integer(n, "n", 2, 1000)))
    means = [(table.sum() - table.trace()) / (table.size - len(table)) if len(table) > 1 else 0.0 for table in tables]
    return pd.Series(means, view.topic_index, name="coherence")


def compute_pair_npmi(view: ModelView, rankings: Sequence[Array]) -> Iterator[Array]:
    """For each array of word ids, a square table of NPMI from -1 to 1. Removed documents are left out."""
    corpus, max_length = view.corpus, max(1, *(words.size for words in rankings))
    is_counted, batch_size = ~find_removed_documents(view), max(_MAX_BATCH_PAIR_COUNT // max_length**2, 1)
    for batch in (rankings[start : start + batch_size] for start in range(0, len(rankings), batch_size)):
        word_lists = np.array(
            [words if words.size == max_length else np.resize(words, max_length) for words in batch], np.int64
        )
        documents = corpus.words, corpus.document_starts, is_counted
        tables = count_cooccurrences(*documents, word_lists, len(corpus.vocabulary), view.thread_count)
        shares = tables / max(np.count_nonzero(is_counted), 1)
        joint, marginals = shares + _EPSILON, shares.diagonal(axis1=1, axis2=2)
        independent = np.maximum(marginals[:, :, None] * marginals[:, None], _EPSILON)
        values = np.where(joint > 1, 1.0, np.log(joint / independent) / -np.log(joint))
        yield from (table[: words.size, : words.size] for words, table in zip(batch, values, strict=True))

"""Builds a TopicModel from another library's assignments or topics."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.proportions import Scorer, iterate_batches
from ..corpus import Corpus
from ..inference.arrays import Array
from ..model.topic_model import PRIOR_RANGE, TopicModel
from ..priors import SharedPrior


def import_assignments(corpus: Corpus, assignments: Any, alpha: Any, beta: Any) -> TopicModel:
    alpha, beta = np.clip(alpha, *PRIOR_RANGE).tolist(), float(np.clip(np.mean(beta), *PRIOR_RANGE))
    return TopicModel(corpus, len(alpha), alpha, beta, start=assignments).fit(1)


def import_topics(corpus: Corpus, topics: Array, vocabulary: Iterable[str], alpha: Array, beta: Any) -> TopicModel:
    """Draw each token's topic from `topics` of shape (topics, words), and its document's proportions under them."""
    columns = pd.Index([str(word) for word in vocabulary]).get_indexer(pd.Index(corpus.vocabulary))
    if corpus.frequencies[columns >= 0].sum() < corpus.n_tokens / 2:
        raise ValueError("The model does not know most of the corpus's tokens. Was it fitted to these documents?")
    phi = np.where(columns >= 0, (topics / topics.sum(axis=1, keepdims=True))[:, columns], 0).T + 1e-20
    theta = Scorer(corpus, list(range(len(topics))), phi, SharedPrior(alpha)).infer_proportions(corpus)
    rows, generator, assignments = np.repeat(np.arange(len(corpus)), corpus.lengths), np.random.default_rng(0), []
    for batch in iterate_batches(corpus.n_tokens):
        sums = (phi[corpus.words[batch]] * theta[rows[batch]]).cumsum(axis=1)
        assignments.append((sums < sums[:, -1:] * generator.random((len(sums), 1))).sum(axis=1))
    return import_assignments(corpus, np.concatenate(assignments), alpha, beta)

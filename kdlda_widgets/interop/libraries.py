"""Imports from gensim, scikit-learn and tomotopy, none of which is itself imported here."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..corpus import Corpus
from ..corpus.counts import list_vocabulary
from ..model import TopicModel
from .conversion import import_assignments, import_topics

_UNSUPPORTED_TOMOTOPY_MODELS = ("PAModel", "HPAModel", "HDPModel", "HLDAModel", "MGLDAModel", "CTModel", "DTModel")


def from_gensim(model: Any, documents: Any) -> TopicModel:
    """Continue from a gensim model, by drawing assignments from its topics.

    Parameters
    ----------
    model : gensim.models.LdaModel
        The fitted model.
    documents : Corpus or bags of words
        Its documents, with whole counts.
    """
    vocabulary = [model.id2word[word] for word in range(model.num_terms)]
    if not isinstance(documents, Corpus):
        token_lists = (
            [vocabulary[word] for word, count in bag for _ in range(_validate_count(count))] for bag in documents
        )
        documents = Corpus.from_tokens(token_lists)
    return import_topics(documents, model.get_topics(), vocabulary, np.asarray(model.alpha, float), model.eta)


def from_sklearn(model: Any, documents: Any, vocabulary: Iterable[str]) -> TopicModel:
    """Continue from a scikit-learn model, by drawing assignments from its topics.

    Parameters
    ----------
    model : sklearn.decomposition.LatentDirichletAllocation
        The fitted model.
    documents : Corpus or matrix of shape (documents, words)
        Its documents.
    vocabulary : list or mapping
        The word of each column, or a vectorizer's `vocabulary_`.
    """
    if len(vocabulary := list_vocabulary(vocabulary)) != model.components_.shape[1]:
        raise ValueError(f"The model has {model.components_.shape[1]:,} words, but the vocabulary {len(vocabulary):,}.")
    corpus = documents if isinstance(documents, Corpus) else Corpus.from_counts(documents, vocabulary)
    alpha = np.full(len(model.components_), model.doc_topic_prior_)
    return import_topics(corpus, model.components_, vocabulary, alpha, model.topic_word_prior_)


def from_tomotopy(model: Any, metadata: Any = None) -> TopicModel:
    """Continue from a tomotopy model, with its documents and assignments.

    Parameters
    ----------
    model : tomotopy.LDAModel
        The trained model.
    metadata : table, optional
        A row for each of its documents.
    """
    if type(model).__name__ in _UNSUPPORTED_TOMOTOPY_MODELS or np.shape(model.alpha) != (model.k,):
        raise ValueError(
            f"A tomotopy {type(model).__name__} has no single list of topics and priors. Pass an LDAModel."
        )
    if not model.global_step:
        raise ValueError("This tomotopy model has not been trained.")
    vocabulary, documents, assignments = list(model.vocabs), [], []
    for document in model.docs:
        words, topics = np.asarray(document.words), np.asarray(document.topics)
        is_used = (topics >= 0) & (words < len(model.used_vocabs))
        documents.append([vocabulary[word] for word in words[is_used]])
        assignments.append(topics[is_used])
    return import_assignments(
        Corpus.from_tokens(documents, metadata), np.concatenate(assignments), model.alpha, model.eta
    )


def _validate_count(count: float) -> int:
    if count < 0 or count != int(count):
        raise ValueError(f"documents must hold whole counts, but one is {count}. Pass the bags of words before tf-idf.")
    return int(count)

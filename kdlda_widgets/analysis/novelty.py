"""How unlike every topic a document is."""

from collections.abc import Hashable
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ..corpus import Corpus
from ..corpus.embeddings import Embeddings
from ..corpus.latent_semantics import normalize_rows, sample_rows
from ..inference.arrays import Array
from ..knowledge import Description, Examples, ExampleTexts, Keywords, TypicalWords
from .coder import get_coding, list_code_names
from .documents import find_removed_documents
from .proportions import map_partitions
from .view import ModelView

_MAX_REFERENCE_COUNT, _BATCH_SIZE = 10_000, 1024
_NEIGHBOR_COUNT, _IDENTICAL_SIMILARITY = 2, 0.998
_CENTER_WEIGHT = 1 / 3  # centers suit a few broad topics, and neighbors many narrow ones
_TYPICAL_WORD_COUNT = 5


class NoveltyScorer(NamedTuple):
    """Compares documents with those that show what the topics are about."""

    template: Corpus
    references: Array  # (documents, dimensions)
    centers: Array  # (topics, dimensions)

    def detach(self) -> Self:
        return self._replace(template=self.template.create_template())

    def score_embeddings(self, embeddings: Embeddings) -> Array:
        similarities = np.zeros(len(embeddings.vectors))
        for start in range(0, similarities.size, _BATCH_SIZE):
            vectors = embeddings.vectors[rows := slice(start, start + _BATCH_SIZE)].astype(np.float32)
            similarities[rows] = _CENTER_WEIGHT * (vectors @ self.centers.T).max(axis=1)
            similarities[rows] += (1 - _CENTER_WEIGHT) * _average_nearest(vectors @ self.references.T)
        # What the embedding's projection discards of a document is unlike the whole corpus.
        return np.asarray((1 - similarities * embeddings.coverages).clip(0, 1))


def score_novelty(view: ModelView, documents: Any = None, text: Hashable | None = None) -> Any:
    """A score from 0 to 1 for each document: higher is less like any topic. It is missing for a blank text.

    Parameters
    ----------
    documents : table, texts or token lists, optional
        By default the corpus. A Dask DataFrame or Series gives a lazy result, scored by partition.
    text : column name, optional
        The table's column of texts.
    """
    if documents is not None:
        return map_partitions(_score_documents, documents, get_novelty_scorer(view), text)
    if text is not None:
        raise ValueError(f"text={text!r} names a column of documents, which is None.")
    scores = get_novelty_scorer(view).score_embeddings(view.corpus.require_embeddings())
    return _create_series(view.corpus, scores).mask(find_removed_documents(view))


def _score_documents(documents: Any, scorer: NoveltyScorer, text: Hashable | None) -> pd.Series:
    corpus = scorer.template.prepare_embedded(documents, text)
    return _create_series(corpus, scorer.score_embeddings(corpus.require_embeddings()))


def _create_series(corpus: Corpus, scores: Array) -> pd.Series:
    if corpus.texts is None:
        is_blank = (corpus.lengths == 0) & ~corpus.require_embeddings().has_vector
    else:
        is_blank = np.array([not text.strip() for text in corpus.texts], bool)
    return pd.Series(np.where(is_blank, np.nan, scores), corpus.metadata.index, name="novelty")


def get_novelty_scorer(view: ModelView) -> NoveltyScorer:
    if (key := ("novelty", *(name is None for name in list_code_names(view)))) not in view.code_cache:
        vectors, (is_reference, columns) = view.corpus.require_embeddings().vectors, select_references(view)
        rows = np.flatnonzero(is_reference)[sample_rows(int(is_reference.sum()), _MAX_REFERENCE_COUNT)]
        references, sums = [vectors[rows].astype(np.float32)], np.zeros((len(view.topics) + 1, vectors.shape[1]))
        np.add.at(sums, columns[rows], references[0])
        for topic, definition in _collect_definitions(view).items():
            references.append(definition)
            sums[view.topics.index(topic)] += definition.sum(axis=0)
        view.code_cache[key] = NoveltyScorer(view.corpus, np.vstack(references), normalize_rows(sums[:-1]))
    return view.code_cache[key]


def select_references(view: ModelView) -> tuple[Array, Array]:
    """A mask of the rows that show what the topics are about, and each row's column if it is part of a center, or -1.

    A topic also takes documents of themes that the model lacks, so of a defined topic only those count that match its
    definition. Rows that `extend_corpus` added count only for the topics that were created since.
    """
    corpus, coding = view.corpus, get_coding(view)
    embeddings, topics = corpus.require_embeddings(), np.array([*view.topics, -1])[coding.columns]
    is_match, has_keyword, definitions = *np.zeros((2, len(corpus)), bool), _collect_definitions(view)
    for keywords in Keywords.select(view.knowledge):
        has_keyword[rows := keywords.find_documents(corpus)] = True
        is_match[rows] |= topics[rows] == keywords.topic
    for item in TypicalWords.select(view.knowledge):
        words = [corpus.word_ids[word] for word in item.words[:_TYPICAL_WORD_COUNT] if word in corpus.word_ids]
        rows = corpus.find_documents(corpus.find_word_positions(words))
        is_match[rows] |= topics[rows] == item.topic
    for topic, definition in definitions.items():
        if (rows := np.flatnonzero(topics[: view.inherited_row_count or None] == topic)).size:
            similarities = embeddings.vectors[rows].astype(np.float32) @ definition.sum(axis=0)
            is_match[rows[similarities >= np.median(similarities)]] = True
    defined_topics = [item.topic for item in (*Keywords.select(view.knowledge), *TypicalWords.select(view.knowledge))]
    is_match |= ~np.isin(topics, [-1, *defined_topics, *definitions])
    is_reference = is_match | has_keyword
    if first := view.inherited_row_count:
        is_reference[first:] = is_match[first:] & ~np.isin(topics[first:], view.inherited_topics)
    for examples in Examples.select(view.knowledge):
        is_reference[examples.documents.array] = is_match[examples.documents.array] = True
    return is_reference & embeddings.has_vector & ~find_removed_documents(view), np.where(is_match, coding.columns, -1)


def _collect_definitions(view: ModelView) -> dict[int, Array]:
    """The vectors of each topic's example texts and description."""
    vectors = {item.topic: item.vectors for item in ExampleTexts.select(view.knowledge)}
    for item in Description.select(view.knowledge):
        vectors[item.topic] = np.array([*vectors.get(item.topic, ()), item.vector], np.float32)
    return vectors


def _average_nearest(similarities: Array) -> Array:
    """The mean of each row's largest values. One identical reference is ignored, as it may be the document itself."""
    if (missing_count := _NEIGHBOR_COUNT + 1 - similarities.shape[1]) > 0:
        similarities = np.pad(similarities, ((0, 0), (0, missing_count)))
    nearest = np.sort(np.partition(similarities, -_NEIGHBOR_COUNT - 1)[:, -_NEIGHBOR_COUNT - 1 :])
    return np.where(nearest[:, -1] > _IDENTICAL_SIMILARITY, nearest[:, :-1].mean(axis=1), nearest[:, 1:].mean(axis=1))

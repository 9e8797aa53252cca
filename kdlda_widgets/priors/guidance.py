"""Compiles examples, descriptions and keywords to vectors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..corpus import Corpus
from ..corpus.embeddings import Embeddings
from ..corpus.latent_semantics import normalize_rows, sample_rows
from ..inference.arrays import Array
from ..knowledge import Description, Examples, ExampleTexts, Knowledge, Lock, RemovedDocuments
from .word_evidence import WordEvidence, weigh_seed_documents

DEFINING_EXAMPLE_COUNT = 3  # this many examples, or a description, define a topic; fewer only adjust it
_MAX_SAMPLE_SIZE = 20_000
_MAX_SEED_EVIDENCE = 12  # the documents with a topic's keywords count as at most this many examples
_DESCRIBED_SHARE = 0.3  # of an average topic's documents, which stand for a description


class Guidance(NamedTuple):
    """Topics are given by their column."""

    anchors: Array  # (topics, dimensions): the unit mean of each topic's examples and descriptions, or zero
    evidence: Array  # (topics,): their number, with a description as DEFINING_EXAMPLE_COUNT examples
    sizes: Array  # (topics,): their expected shares of the documents
    example_rows: Array
    example_columns: Array  # of those rows, and then of the example texts
    example_vectors: Array
    words: WordEvidence
    word_log_odds: Any  # sparse (documents, topics)
    is_locked: Array  # (topics,)
    sample_rows: Array  # the documents that the topics' means are estimated from


def compile_guidance(corpus: Corpus, knowledge: Sequence[Knowledge], topics: list[int]) -> Guidance:
    embeddings = corpus.require_embeddings()
    features, is_active, columns = (
        embeddings.features,
        np.ones(len(embeddings.vectors), bool),
        np.full(len(embeddings.vectors), -1),
    )
    for removal in RemovedDocuments.select(knowledge):
        is_active[removal.documents.array] = False
    for item in Examples.select(knowledge):
        columns[item.documents.array] = topics.index(item.topic)
    rows, active_rows = np.flatnonzero((columns >= 0) & is_active), np.flatnonzero(is_active & embeddings.has_vector)
    sample = active_rows[sample_rows(active_rows.size, _MAX_SAMPLE_SIZE)]
    example_vectors, example_columns = features[rows], columns[rows]
    for texts in ExampleTexts.select(knowledge):
        vectors = texts.vectors[texts.vectors.any(axis=1)]
        if vectors.shape[1] != features.shape[1]:
            raise ValueError(f"An example's vector has {vectors.shape[1]} values; expected {features.shape[1]}.")
        example_vectors = np.vstack([example_vectors, vectors])
        example_columns = np.append(example_columns, np.full(len(vectors), topics.index(texts.topic)))
    anchors = np.zeros((len(topics), features.shape[1]), np.float32)
    np.add.at(anchors, example_columns, example_vectors)
    evidence = np.bincount(example_columns, minlength=len(topics)).astype(float)
    if (descriptions := Description.select(knowledge)) and sample.size:
        described_columns = [topics.index(item.topic) for item in descriptions]
        queries = tuple(item.vector for item in descriptions)
        key, means = embeddings.cache.get("descriptions", (None, None))  # most edits change no description
        if key != (key := (sample.tobytes(), queries, len(topics))):
            embeddings.cache["descriptions"] = (
                key,
                (means := _average_described(embeddings, sample, queries, len(topics))),
            )
        np.add.at(anchors, described_columns, DEFINING_EXAMPLE_COUNT * means)
        np.add.at(evidence, described_columns, DEFINING_EXAMPLE_COUNT)
    sizes, words = (evidence + 1) / (evidence + 1).sum(), WordEvidence.compile(corpus, knowledge, topics)
    if (log_odds := words.compute_log_odds(corpus)).nnz:
        weights = weigh_seed_documents(log_odds[sample].toarray())
        seed_evidence = np.minimum(seed_counts := weights.sum(axis=0), _MAX_SEED_EVIDENCE)
        anchors += seed_evidence[:, None] * normalize_rows(weights.T @ features[sample])
        evidence += seed_evidence
        if (has_seeds := seed_counts >= 1).any():
            sizes[has_seeds] = seed_counts[has_seeds] / seed_counts[has_seeds].sum() * sizes[has_seeds].sum()
    is_locked = np.isin(topics, [lock.topic for lock in Lock.select(knowledge)])
    return Guidance(
        normalize_rows(anchors),
        evidence,
        sizes,
        rows,
        example_columns,
        example_vectors,
        words,
        log_odds,
        is_locked,
        sample,
    )


def _average_described(
    embeddings: Embeddings, rows: Array, vectors: tuple[tuple[float, ...], ...], topic_count: int
) -> Array:
    """For each description, the unit mean of the documents that are closest to it, and not closer to another."""
    queries = np.array(vectors, np.float32)
    if queries.shape[1:] != embeddings.vectors.shape[1:]:
        raise ValueError(
            f"A description's vector has shape {queries.shape[1:]}; expected {embeddings.vectors.shape[1:]}."
        )
    similarities = embeddings.vectors[rows].astype(np.float32) @ queries.T
    scores = similarities - (similarities.max(axis=1, keepdims=True) - similarities)
    count = max(round(_DESCRIBED_SHARE * rows.size / topic_count), 1)
    best = np.argsort(-scores, axis=0, kind="stable")[:count].T
    weights = np.maximum(np.take_along_axis(similarities.T, best, 1), 1e-3) ** 2
    means = [weight @ embeddings.features[rows[indices]] for weight, indices in zip(weights, best, strict=True)]
    return normalize_rows(count * normalize_rows(means) + queries)  # the description counts as one more document

"""Topic proportions of the corpus's documents and of new ones, and held-out perplexity."""

import warnings
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
lazy import dask

from ..corpus import Corpus
from ..inference.arrays import REMOVED, Array
from ..inference.estimates import estimate_document_counts
from ..inference.mean_field import apply_couplings
from ..io.adapters import is_dask
from ..knowledge import Knowledge, compile_knowledge
from ..priors import DocumentPrior, SharedPrior
from .view import ModelView

_EM_ITERATION_COUNT = 50
_BATCH_TOKEN_COUNT = 10_000  # few enough for a table of tokens × topics


def compute_document_topic(view: ModelView) -> pd.DataFrame:
    """p(topic | document), one row for each input row. A row without tokens has the prior's proportions."""
    return pd.DataFrame(estimate_theta(view), view.corpus.metadata.index, view.topic_index, copy=False)


def estimate_theta(view: ModelView) -> Array:
    corpus, factors, token_classes = view.corpus, view.constraints.token_classes.factors, view.constraints.class_ids
    if view.topic_sizes.sum() < corpus.n_tokens:
        token_classes = np.where(view.assignments == REMOVED, np.uint16(len(factors)), token_classes)
    tokens = corpus.words, corpus.document_starts, token_classes, np.vstack([factors, np.zeros_like(factors[:1])])
    # EM from the sample's counts is steadier than those counts. Review answers need more of that than one iteration gives.
    alpha, iteration_count = view.prior.get_alpha(corpus), 5 if view.prior.uses_embeddings else 1
    counts = estimate_document_counts(
        *tokens, view.compute_phi().T, alpha, view.document_counts, iteration_count, view.thread_count
    )
    return normalize_counts(counts, alpha)


def iterate_batches(token_count: int) -> Iterator[slice]:
    return (slice(start, start + _BATCH_TOKEN_COUNT) for start in range(0, token_count, _BATCH_TOKEN_COUNT))


def normalize_counts(counts: Array, alpha: Array) -> Array:
    counts += alpha
    counts /= counts.sum(axis=1, keepdims=True)
    return counts


class Scorer(NamedTuple):
    """All that new documents need of a model, small enough to send to other machines."""

    template: Corpus
    topics: list[int]
    phi: Array  # (words, topics)
    prior: DocumentPrior
    thread_count: int = 1
    knowledge: tuple[Knowledge, ...] = ()

    @classmethod
    def from_view(cls, view: ModelView) -> Scorer:
        knowledge = tuple(filter(None, (item.generalize(view.constraints) for item in view.knowledge)))
        return cls(view.corpus, view.topics, view.compute_phi().T, view.prior, view.thread_count, knowledge)

    def infer_proportions(self, corpus: Corpus, knowledge: list[Knowledge] | None = None) -> Array:
        tokens, alpha = (corpus.words, corpus.document_starts), self.prior.get_alpha(corpus)
        classes = np.zeros(corpus.n_tokens, np.uint16), np.ones((1, len(self.topics)))
        if constraints := knowledge and corpus.n_tokens and compile_knowledge(corpus, knowledge, self.topics, 1.0):
            classes = constraints.class_ids, constraints.token_classes.factors
        uniform = np.ones((len(corpus), len(self.topics)), np.float32)
        counts = estimate_document_counts(
            *tokens, *classes, self.phi, alpha, uniform, _EM_ITERATION_COUNT, self.thread_count
        )
        if constraints:
            apply_couplings(*tokens, constraints, self.phi, alpha, counts)
        return normalize_counts(counts, alpha)

    def detach(self) -> Scorer:
        """A copy without the corpus's documents."""
        return self._replace(template=self.template.create_template(), prior=self.prior.detach(), thread_count=1)

    def prepare_documents(self, documents: Any, text: Hashable | None) -> Corpus:
        return (self.template.prepare_embedded if self.prior.uses_embeddings else self.template.prepare)(
            documents, text
        )

    def transform(self, documents: Any, text: Hashable | None = None) -> Any:
        return map_partitions(_transform_documents, documents, self, text)

    def bind_knowledge(self, corpus: Corpus) -> list[Knowledge]:
        knowledge = []
        for item in self.knowledge:
            try:
                knowledge.append(item.bind_columns(corpus.metadata))
            except KeyError as error:
                warnings.warn(
                    f"The new rows lack the column {error}, so this rule was not applied: {item}", stacklevel=6
                )
        return knowledge

    def compute_perplexity(self, documents: Any, text: Hashable | None = None) -> float:
        """Infer each document's proportions from its odd tokens, and score its even ones."""
        corpus = self.template.prepare(documents, text)
        positions = np.flatnonzero(np.take(self.phi.any(axis=1), corpus.words))
        words, rows = corpus.words[positions], corpus.find_documents(positions)
        is_scored = (np.arange(rows.size) - np.searchsorted(rows, rows)) % 2 == 1
        if not is_scored.any():
            raise ValueError("Perplexity needs a document with at least two words that the model knows.")
        starts = np.searchsorted(rows[~is_scored], np.arange(len(corpus) + 1))
        # An embedding would reveal the scored half.
        theta = self._replace(prior=SharedPrior(self.prior.mean_alpha)).infer_proportions(
            replace(corpus, words=words[~is_scored], document_starts=starts, sentence_starts=starts)
        )
        phi, words, rows = np.ascontiguousarray(self.phi), words[is_scored], rows[is_scored]
        likelihoods = (
            np.einsum("it,it->i", theta[rows[batch]], phi[words[batch]]) for batch in iterate_batches(words.size)
        )
        return float(np.exp(-sum(np.log(values).sum() for values in likelihoods) / words.size))


def _transform_documents(documents: Any, scorer: Scorer, text: Hashable | None) -> pd.DataFrame:
    corpus, columns = scorer.prepare_documents(documents, text), pd.Index(scorer.topics, name="topic")
    return pd.DataFrame(scorer.infer_proportions(corpus, scorer.bind_knowledge(corpus)), corpus.metadata.index, columns)


def map_partitions(function: Callable[..., Any], documents: Any, scorer: Any, *arguments: Any) -> Any:
    """`function(documents, scorer, *arguments)`; for Dask, lazily by partition with `scorer.detach()`.

    The last argument is the text column. `function` must accept an empty list of documents.
    """
    if not (is_dask(documents) and hasattr(getattr(documents, "_meta", None), "index")):
        return function(documents, scorer, *arguments)
    with warnings.catch_warnings(action="ignore"):  # about the columns that the empty list lacks
        empty = function([], scorer, *arguments[:-1], None).set_axis(documents._meta.index)
    values = (dask.delayed(partial(_return_value, value))() for value in (scorer.detach(), *arguments))
    return documents.map_partitions(function, *values, meta=empty)


def _return_value(value: Any) -> Any:
    """Hides `value` from Dask, which would take tuples apart."""
    return value

"""The read-only view of a chain, which caches what is derived from one state."""

# The protocol lists plain attributes, which are computed on first use here.
# mypy: disable-error-code="override"
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._validation import find_id
from ..analysis.documents import find_removed_documents
from ..analysis.proportions import estimate_theta
from ..analysis.view import TOP_WORD_COUNT, CodeBasis, ModelView, find_largest
from ..inference.arrays import Array
from ..knowledge import Examples
from ..knowledge.logic.context import GroundingContext
from ..knowledge.rule_compilation import create_context
from ..serialization.inherited_state import InheritedState
from .chain import Chain
from .warmup import uses_warmup


class ChainView(ModelView):
    """The model creates a new one after each sweep and edit."""

    def __init__(self, chain: Chain) -> None:
        config, state = chain.config, chain.state
        self._chain, self.constraints, self.sampled_rules = chain, chain.constraints, chain.sampled_rules
        self.corpus, self.beta, self.thread_count = config.corpus, config.beta, config.thread_count
        self.topics, self.names, self.knowledge = list(state.topics), dict(state.names), list(state.knowledge)
        self.prior, self.sweeps, self.trace, self.uses_warmup = (
            state.prior,
            state.sweeps,
            state.trace,
            uses_warmup(config),
        )
        self.code_cache, self.method = chain.code_cache, chain.method
        start = config.start if isinstance(config.start, InheritedState) else None
        self.inherited_row_count = start.row_count if start else 0
        self.inherited_topics: list[int] = start.state["topics"] if start else []
        self.topic_index = pd.Index(self.topics, name="topic")
        self._rankings, self._ranked_count = list[Array](), 0

    @cached_property
    def assignments(self) -> Array:
        return _make_read_only(self._chain.assignments)

    @cached_property
    def columns(self) -> Array:
        return _make_read_only(self.constraints.columns[self.assignments])

    @cached_property
    def mean_counts(self) -> Array:
        return _make_read_only(self._chain.mean_counts)

    @cached_property
    def document_counts(self) -> Array:
        return _make_read_only(self._chain.document_counts)

    @cached_property
    def topic_sizes(self) -> Array:
        return self._chain.topic_sizes.copy()

    @cached_property
    def main_topics(self) -> Array:
        has_evidence = self.document_counts.any(axis=1)
        if self.prior.uses_embeddings:
            has_evidence |= self.corpus.require_embeddings().has_vector
            for item in Examples.select(self.knowledge):
                has_evidence[item.documents.array] = True
            has_evidence &= ~find_removed_documents(self)
        return _make_read_only(np.where(has_evidence, np.array(self.topics)[estimate_theta(self).argmax(axis=1)], -1))

    @cached_property
    def code_basis(self) -> CodeBasis:
        return self._chain.state.code_basis or CodeBasis(self.mean_counts, self.prior, len(self.corpus))

    @cached_property
    def cliques(self) -> Array:
        return self._chain.sampler.get_cliques()

    @cached_property
    def log_likelihood(self) -> float:
        return self._chain.compute_log_likelihood()

    def compute_phi(self) -> Array:
        return self._chain.compute_phi()

    def iterate_draws(self, count: int) -> Iterator[Array]:
        """Shares of tokens, of shape (documents, topics), in further samples, from a copy of the sampler."""
        return self._chain.iterate_draws(count)

    def create_context(self) -> GroundingContext:
        return create_context(self.corpus, self.knowledge, self.topics)

    def find_topic(self, topic: Any) -> int:
        """The id of a topic given by id or by name."""
        return find_id(topic, self.topics, self.names, "topic")

    def get_name(self, topic: int) -> str:
        return self.names.get(topic, f"topic {topic}")

    def count_words(self, word_ids: Any) -> Array:
        """Counts of shape (words, topics) in the current sample."""
        return self._chain.sampler.get_word_counts(word_ids)

    def find_dominant_topic(self, words: Iterable[str]) -> int | None:
        counts = self.get_word_counts(words).sum(axis=0)
        return self.topics[int(counts.argmax())] if counts.any() else None

    def get_word_counts(self, words: Iterable[str]) -> Array:
        return self.count_words([self.corpus.word_ids[word] for word in words])

    def rank_words(self, count: int) -> list[Array]:
        """Each topic's word ids by descending mean count, without those whose mean is 0."""
        if self._ranked_count < count:
            self._ranked_count = max(count, TOP_WORD_COUNT)  # so that most readers share one ranking
            self._rankings = [find_largest(means, self._ranked_count) for means in self.mean_counts]
        return [ranking[:count] for ranking in self._rankings]

    def get_top_words(self, count: int) -> dict[int, list[str]]:
        rankings = zip(self.topics, self.rank_words(count), strict=True)
        return {topic: [self.corpus.vocabulary[word] for word in words] for topic, words in rankings}


def _make_read_only(array: Array) -> Array:
    (array := array.view()).flags.writeable = False
    return array

"""Knowledge that defines a topic independently of the corpus: keywords, typical words and example texts."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from .._formatting import format_count, format_list
from ..corpus import Corpus
from ..inference.arrays import Array
from ..inference.constraints import Constraints
from .base import Knowledge, NameGetter, Restriction, Sample, WordGroup
from .examples import Guide

_KEYWORD_STRENGTH = 0.99


@dataclass(frozen=True)
class Keywords(Guide):
    """Documents with these words, phrases or patterns belong to this topic. Those that match nothing are kept."""

    keywords: WordGroup

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"keywords of {get_name(self.topic)}: {format_list(self.keywords)}"

    def find_documents(self, corpus: Corpus) -> Array:
        return np.unique(np.concatenate([corpus.find_keyword(keyword) for keyword in self.keywords]))

    def find_words(self, corpus: Corpus) -> list[int]:
        return sorted({word for keyword in self.keywords for word in corpus.find_keyword_terms(keyword)})

    def measure_satisfaction(self, sample: Sample) -> float:
        topics = sample.main_topics[self.find_documents(sample.corpus)]
        return float((topics[topics >= 0] == self.topic).mean()) if (topics >= 0).any() else math.nan

    def list_restrictions(self, corpus: Corpus) -> list[Restriction]:
        positions = corpus.find_word_positions(self.find_words(corpus))
        return [Restriction(positions, (self.topic,), strength=_KEYWORD_STRENGTH)]

    def generalize(self, constraints: Constraints) -> Self:
        return self

    def release_words(self, words: Collection[str]) -> Self | None:
        keywords = tuple(keyword for keyword in self.keywords if keyword.casefold() not in words)
        return self.replace_fields(keywords=keywords) if keywords else None


@dataclass(frozen=True)
class TypicalWords(Guide):
    """The topic's words in another corpus, most frequent first."""

    words: WordGroup

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"typical of {get_name(self.topic)}: {format_list(self.words)}"

    def measure_satisfaction(self, sample: Sample) -> float:
        """The share of the first five words' tokens that are in the topic."""
        counts = sample.get_word_counts(word for word in self.words[:5] if word in sample.corpus.word_ids).sum(axis=0)
        return float(counts[sample.constraints.columns[self.topic]] / counts.sum()) if counts.any() else math.nan


@dataclass(frozen=True)
class ExampleTexts(Guide):
    """Examples that are not in the corpus. It keeps their vectors, so that a saved model opens without its encoder."""

    texts: tuple[str, ...]
    vector_bytes: bytes = field(repr=False)

    @property
    def vectors(self) -> Array:
        return np.frombuffer(self.vector_bytes, "<f2").reshape(len(self.texts), -1).astype(np.float32)

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"{format_count(len(self.texts), 'example text')} of {get_name(self.topic)}"

    def measure_satisfaction(self, sample: Sample) -> float:
        """The share of the texts whose closest document has the topic."""
        rows = sample.corpus.require_embeddings().compute_similarities(self.vectors[:50]).argmax(axis=0)
        return float((sample.main_topics[rows] == self.topic).mean())


@dataclass(frozen=True)
class CodebookScope(Knowledge):
    """Recorded by `apply_codebook`: only topics with a name or a definition are codes."""

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return "unnamed topics are not codes"

    def measure_satisfaction(self, sample: Sample) -> float:
        return 1.0

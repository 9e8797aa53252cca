"""Knowledge that restricts the topics of some tokens."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from .._formatting import format_count, format_list
from .._validation import validate_integer, validate_number
from ..corpus import Corpus
from ..corpus.extension import CorpusExtension
from ..inference.constraints import Constraints
from .arguments import Words, normalize_words, validate_words
from .base import Knowledge, NameGetter, Restriction, Sample, TopicMapping, WordGroup, map_topics, score_groundings
from .indices import Indices


def _map_positions(positions: Indices, extension: CorpusExtension) -> Indices:
    return Indices(extension.token_positions[positions.array].astype(np.int64))


class _TokenRestriction(Knowledge):
    def measure_satisfaction(self, sample: Sample) -> float:
        """The minimum, over the restrictions, of the share of tokens that obey."""
        restrictions = self.list_restrictions(sample.corpus)
        shares = [1.0] if any(restriction.positions.size for restriction in restrictions) else []
        for restriction in restrictions:
            topics = sample.assignments[restriction.positions]
            if (topics := topics[topics >= 0]).size:
                shares.append(float((np.isin(topics, restriction.topics) != restriction.exclude).mean()))
        return min(shares, default=math.nan)


@dataclass(frozen=True, init=False, repr=False)
class TopicInSet(_TokenRestriction):
    """The tokens that match every given selector belong in `topics`.

    Parameters
    ----------
    topics : int, str or list
        Topic ids or names.
    words : str or list of str, optional
        Selects the tokens of these words.
    documents : positions, labels or mask, optional
        Selects the tokens of these rows.
    positions : positions or mask, optional
        Selects tokens by their index in corpus order.
    strength : float
        Other topics have their probability multiplied by 1 - `strength`, so 1 is hard and 0 has no effect.
    exclude : bool
        Whether the tokens belong anywhere but in `topics`.
    """

    topics: tuple[int, ...]
    words: WordGroup | None
    documents: Indices | None
    positions: Indices | None
    strength: float
    exclude: bool
    is_addable = True

    def __init__(
        self,
        topics: int | str | Iterable[int | str],
        words: Words | None = None,
        documents: Any = None,
        positions: Any = None,
        strength: float = 1.0,
        exclude: bool = False,
    ) -> None:
        topics = topics if isinstance(topics, Iterable) and not isinstance(topics, str) else [topics]
        topic_set = {topic if isinstance(topic, str) else validate_integer(topic, "A topic id") for topic in topics}
        if not topic_set:
            raise ValueError("topics is empty; name at least one topic.")
        if words is None and documents is None and positions is None:
            raise ValueError("TopicInSet selects no tokens: pass words=, documents= or positions=.")
        self._set_fields(
            topics=tuple(sorted(topic_set, key=lambda topic: (isinstance(topic, str), topic))),  # `bind` replaces names
            words=None if words is None else validate_words(words),
            documents=None if documents is None else Indices(documents, "documents="),
            positions=None if positions is None else Indices(positions, "positions="),
            strength=validate_number(strength, "strength", 0, 1),
            exclude=bool(exclude),
        )

    @property
    def is_document_label(self) -> bool:
        """Whether it puts whole documents in one topic."""
        selects_documents = self.words is None and self.positions is None
        return selects_documents and len(self.topics) == 1 and self.strength == 1 and not self.exclude

    def __repr__(self) -> str:
        defaults = {"topics": self.topics, "strength": 1.0, "exclude": False}
        options = "".join(
            f", {name}={list(value) if isinstance(value, tuple) else value!r}"
            for name, value in self.get_fields().items()
            if value != defaults.get(name)
        )
        return f"TopicInSet({list(self.topics)}{options})"

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        selectors = {"token": self.positions, "document": self.documents}
        parts = [format_list(self.words)] if self.words else []
        parts += [format_count(len(indices), noun) for noun, indices in selectors.items() if indices is not None]
        target = ("not " if self.exclude else "") + format_list([get_name(topic) for topic in self.topics], " or ")
        return f"{' in '.join(parts)} → {target}" + (f" (strength {self.strength:g})" if self.strength < 1 else "")

    def bind(self, sample: Sample) -> Self:
        return self.replace_fields(topics=tuple(sorted(set(map(sample.find_topic, self.topics))))).resolve(
            sample.corpus
        )

    def resolve(self, corpus: Corpus) -> Self:
        validate_number(self.strength, "strength", 0, 1)
        rows, tokens = corpus.row_labels, pd.RangeIndex(corpus.n_tokens)
        return self.replace_fields(
            words=self.words and normalize_words(corpus, self.words),
            documents=None if self.documents is None else self.documents.resolve(rows, "document"),
            positions=None if self.positions is None else self.positions.resolve(tokens, "token"),
        )

    def compute_logic_score(self, sample: Sample) -> float:
        token_count = int((sample.assignments[self.list_restrictions(sample.corpus)[0].positions] >= 0).sum())
        violation_count = round(token_count * (1 - self.measure_satisfaction(sample))) if token_count else 0
        return score_groundings(
            -math.log1p(-self.strength) if self.strength < 1 else math.inf, token_count, violation_count
        )

    def generalize(self, constraints: Constraints) -> Self | None:
        return self if self.documents is None and self.positions is None else None

    def extend(self, extension: CorpusExtension) -> Self:
        return (
            self if self.positions is None else self.replace_fields(positions=_map_positions(self.positions, extension))
        )

    def get_allowed_topics(self, topics: Collection[int]) -> dict[str, frozenset[int]]:
        if self.strength < 1 or self.documents is not None or self.positions is not None:
            return {}
        return dict.fromkeys(
            self.list_words(), frozenset(set(topics) - set(self.topics) if self.exclude else self.topics)
        )

    def list_topics(self) -> tuple[int, ...]:
        return self.topics

    def list_words(self) -> WordGroup:
        return self.words or ()

    def remap_topics(self, mapping: TopicMapping) -> Self | None:
        return self.replace_fields(topics=topics) if (topics := map_topics(self.topics, mapping)) else None

    def list_restrictions(self, corpus: Corpus) -> list[Restriction]:
        positions = None if self.positions is None else self.positions.array
        if self.words is not None:
            matches = corpus.find_word_positions(corpus.word_ids[word] for word in self.words)
            positions = matches if positions is None else np.intersect1d(matches, positions, assume_unique=True)
        if self.documents is not None and positions is not None:
            positions = positions[np.isin(corpus.find_documents(positions), self.documents.array)]
        elif self.documents is not None:
            positions = corpus.find_document_positions(self.documents.array)
        assert positions is not None
        return [Restriction(positions, self.topics, self.exclude, self.strength)]


@dataclass(frozen=True)
class Placement(_TokenRestriction):
    """Recorded by `move` and `create`: the tokens at `positions` stay in `topics`, and none enters `excluded_topics`."""

    word: str
    topics: tuple[int, ...]
    excluded_topics: tuple[int, ...]
    positions: Indices = field(repr=False)

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"{self.word} → {format_list([get_name(topic) for topic in self.topics], ' or ')}"

    def resolve(self, corpus: Corpus) -> Self:
        positions = self.positions.resolve(pd.RangeIndex(corpus.n_tokens), "token")
        return self.replace_fields(word=normalize_words(corpus, self.word)[0], positions=positions)

    def generalize(self, constraints: Constraints) -> Self:
        return self.replace_fields(positions=Indices([]))

    def extend(self, extension: CorpusExtension) -> Self:
        return self.replace_fields(positions=_map_positions(self.positions, extension))

    def list_topics(self) -> tuple[int, ...]:
        return self.topics + self.excluded_topics

    def list_words(self) -> WordGroup:
        return (self.word,)

    def release_words(self, words: Collection[str]) -> Self | None:
        return None if self.word in words else self

    def remap_topics(self, mapping: TopicMapping) -> Self | None:
        topics, excluded = map_topics(self.topics, mapping), map_topics(self.excluded_topics, mapping)
        is_valid = topics and not set(topics) & set(excluded)
        return self.replace_fields(topics=topics, excluded_topics=excluded) if is_valid else None

    def list_restrictions(self, corpus: Corpus) -> list[Restriction]:
        all_positions = corpus.find_word_positions([corpus.word_ids[self.word]])
        return [Restriction(self.positions.array, self.topics), Restriction(all_positions, self.excluded_topics, True)]


@dataclass(frozen=True)
class Lock(Knowledge):
    """Recorded by `lock`: the topic neither gains nor loses tokens."""

    topic: int
    size: int = field(repr=False, compare=False)  # its token count when it was locked

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"{get_name(self.topic)} locked"

    def measure_satisfaction(self, sample: Sample) -> float:
        size = int(np.count_nonzero(sample.assignments == self.topic))
        return 1 - abs(size - self.size) / max(size, self.size, 1)

    def list_topics(self) -> tuple[int, ...]:
        return (self.topic,)

"""Knowledge about pairs of words, which the Dirichlet forest encodes."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import ClassVar, Self

import numpy as np

from .._formatting import format_list
from .._validation import validate_number
from ..corpus import Corpus
from ..inference.arrays import Array
from ..inference.constraints import Constraints
from .arguments import Words, normalize_words, validate_words
from .base import Knowledge, NameGetter, Sample, TopicMapping, WordGroup, map_topics

MAX_ETA = 1e12
MAX_CANNOT_LINK_SIZE = 300


def _compute_overlap(first: Array, second: Array) -> float | None:
    """The probability mass that two rows of topic counts share; None if either is empty."""
    if not first.any() or not second.any():
        return None
    return min(float(np.minimum(first / first.sum(), second / second.sum()).sum()), 1.0)


class Link(Knowledge):
    """Groups of must-linked words, and pairs of cannot-linked groups."""

    eta: float | None = None
    word_fields: ClassVar[tuple[str, ...]] = ("words",)

    def list_words(self) -> WordGroup:
        return tuple(word for name in self.word_fields for word in getattr(self, name))

    def list_affected_topics(self, top_words: Mapping[int, list[str]]) -> list[int]:
        return [topic for topic, words in top_words.items() if set(words) & set(self.list_words())]

    def generalize(self, constraints: Constraints) -> Self:
        return self

    def resolve(self, corpus: Corpus) -> Self:
        groups = {name: getattr(self, name) for name in self.word_fields}
        return self.replace_fields(**{name: words and normalize_words(corpus, words) for name, words in groups.items()})

    def measure_satisfaction(self, sample: Sample) -> float:
        """One minus the largest overlap of cannot-linked groups, or else each word's mean overlap with the others."""
        if pairs := self.list_cannot_links():
            counts = {
                side: sample.get_word_counts(side).sum(axis=0) for side in {side for pair in pairs for side in pair}
            }
            return 1 - max(_compute_overlap(counts[first], counts[second]) or 0.0 for first, second in pairs)
        table = sample.get_word_counts(self.list_words())
        overlaps = [value for row in table if (value := _compute_overlap(row, table.sum(axis=0) - row)) is not None]
        return float(np.mean(overlaps)) if overlaps else 1.0


@dataclass(frozen=True, init=False, repr=False)
class _UserLink(Link):
    words: WordGroup
    eta: float | None
    is_addable = True

    def __init__(self, *words: Words, eta: float | None = None) -> None:
        self._set_fields(words=validate_words([word for part in words for word in validate_words(part)]), eta=eta)
        self._validate_fields()

    def _validate_fields(self) -> Self:
        self._set_fields(eta=None if self.eta is None else validate_number(self.eta, "eta", 1, MAX_ETA))
        if len(self.words) < 2:
            raise ValueError(f"{type(self).__name__} needs two different words, but has only {self.words[0]!r}.")
        return self

    def __repr__(self) -> str:
        eta = "" if self.eta is None else f", eta={self.eta!r}"
        return f"{type(self).__name__}({', '.join(map(repr, self.words))}{eta})"

    def resolve(self, corpus: Corpus) -> Self:
        return super().resolve(corpus)._validate_fields()


@dataclass(frozen=True, init=False, repr=False)
class MustLink(_UserLink):
    """These words belong in the same topics.

    Parameters
    ----------
    *words : str or list of str
        Two or more words.
    eta : float, optional
        The strength η of the paper's prior. By default it is scaled to the words' counts, and a fitted model also
        moves their tokens to the topics that they share, which the prior alone would not do.
    """

    target_topics: tuple[int, ...] = field(default=(), compare=False)

    @property
    def gathers_tokens(self) -> bool:
        return self.eta is None

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return format_list(self.words, " = ")

    def bind(self, sample: Sample) -> Self:
        return self.resolve(sample.corpus).replace_fields(target_topics=())

    def list_must_links(self) -> list[WordGroup]:
        return [self.words]

    def remap_topics(self, mapping: TopicMapping) -> Self:
        return self.replace_fields(target_topics=map_topics(self.target_topics, mapping))


class CannotLink(_UserLink):
    """No topic should hold two of these words.

    Parameters
    ----------
    *words : str or list of str
        From 2 to 300 words.
    eta : float, optional
        The strength η of the paper's prior. By default it is scaled to the words' counts.
    """

    def _validate_fields(self) -> Self:
        if len(self.words) > MAX_CANNOT_LINK_SIZE:
            raise ValueError(f"One CannotLink takes at most {MAX_CANNOT_LINK_SIZE} words, not {len(self.words):,}.")
        return super()._validate_fields()

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return format_list(self.words, " ≠ ")

    def list_cannot_links(self) -> list[tuple[WordGroup, WordGroup]]:
        return [((first,), (second,)) for first, second in combinations(self.words, 2)]


@dataclass(frozen=True)
class EditLink(Link):
    """Links that an edit recorded. A later edit of the same words overrides them, but conflicts with a user's link."""

    topics: tuple[int, ...]  # where the tokens of each must-linked group start

    def list_topics(self) -> tuple[int, ...]:
        return self.topics

    def list_must_links(self) -> list[WordGroup]:
        return [getattr(self, name) for name in self.word_fields]

    def remap_topics(self, mapping: TopicMapping) -> Self | None:
        topics = tuple(new_topic for topic in self.topics for new_topic in mapping.get(topic, (topic,))[:1])
        return self.replace_fields(topics=topics) if len(set(topics)) == len(self.topics) else None

    def release_words(self, words: Collection[str]) -> Self | None:
        groups = {name: tuple(word for word in getattr(self, name) if word not in words) for name in self.word_fields}
        return self.replace_fields(**groups) if all(groups.values()) else None


@dataclass(frozen=True)
class Split(EditLink):
    first: WordGroup
    second: WordGroup
    word_fields = ("first", "second")

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"split {format_list(self.first, limit=4)} | {format_list(self.second, limit=4)}"

    def list_cannot_links(self) -> list[tuple[WordGroup, WordGroup]]:
        return [(self.first, self.second)]


@dataclass(frozen=True)
class Merge(EditLink):
    words: WordGroup

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"merged in {get_name(self.topics[0])}: {format_list(self.words)}"


@dataclass(frozen=True)
class Isolation(EditLink):
    words: WordGroup
    others: WordGroup = field(repr=False)  # the other topics' top words

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"isolated {format_list(self.words)}"

    def resolve(self, corpus: Corpus) -> Self:
        return super().resolve(corpus).replace_fields(others=self.others and normalize_words(corpus, self.others))

    def list_cannot_links(self) -> list[tuple[WordGroup, WordGroup]]:
        return [(self.words, self.others)] if self.others else []

    def get_allowed_topics(self, topics: Collection[int]) -> dict[str, frozenset[int]]:
        return dict.fromkeys(self.words, frozenset(self.topics))

    def admit_word(self, word: str, topic: int) -> Self:
        return self.replace_fields(others=tuple(w for w in self.others if w != word)) if topic in self.topics else self

    def is_reversed_by_merge(self, topics: set[int], find_dominant_topic: Callable[[WordGroup], int | None]) -> bool:
        return bool(topics & set(self.topics))

"""The interface of all knowledge. Other packages ask an item through these methods, and never test its type."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import pandas as pd

from ..corpus import Corpus
from ..corpus.extension import CorpusExtension
from ..inference.arrays import Array
from ..inference.constraints import Constraints
from .logic.context import GroundingContext
from .logic.groundings import RuleStatistics

type NameGetter = Callable[[int], str]
type TopicMapping = Mapping[int, tuple[int, ...]]  # a topic's replacements: none, another topic, or two
type WordGroup = tuple[str, ...]


class Restriction(NamedTuple):
    """The tokens at `positions` belong in `topics` or, with `exclude`, anywhere else."""

    positions: Array
    topics: tuple[int, ...]
    exclude: bool = False
    strength: float = 1.0


class Sample(Protocol):
    """What knowledge may read of a model."""

    corpus: Corpus
    constraints: Constraints
    assignments: Array  # by token: a topic id, or REMOVED
    columns: Array  # by token: that topic's index in the count tables
    main_topics: Array  # by document: the topic with the largest proportion, or -1 if removed or without any evidence

    def get_word_counts(self, words: Iterable[str]) -> Array: ...
    def find_topic(self, topic: Any) -> int: ...
    def create_context(self) -> GroundingContext: ...


@dataclass(frozen=True)
class Knowledge:
    """One immutable statement by the user. Subclasses override what applies to them."""

    is_addable: ClassVar[bool] = False  # whether `add` takes it; other knowledge is recorded by edits
    gathers_tokens: ClassVar[Any] = False  # whether adding it moves its words' tokens to shared topics

    @classmethod
    def select(cls, knowledge: Iterable[object]) -> list[Self]:
        """The items of this class."""
        return [item for item in knowledge if isinstance(item, cls)]

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        """A short label for a list of knowledge."""
        raise NotImplementedError

    def measure_satisfaction(self, sample: Sample) -> float:
        """How far `sample` obeys, from 0 to 1; NaN if the knowledge matches no token."""
        raise NotImplementedError

    def count_violations(self, sample: Sample) -> RuleStatistics:
        return RuleStatistics(math.nan, math.nan, False, self.measure_satisfaction(sample))

    def compute_logic_score(self, sample: Sample) -> float:
        """This item's term in Fold.all's objective."""
        return 0.0

    def bind(self, sample: Sample) -> Self:
        """The item as a user wrote it, with the model's topic ids and spellings; raises ValueError if invalid."""
        return self.resolve(sample.corpus)

    def resolve(self, corpus: Corpus) -> Self:
        """The item in the corpus's spelling; raises ValueError if the corpus lacks what it names."""
        return self

    def list_topics(self) -> tuple[int, ...]:
        return ()

    def list_words(self) -> WordGroup:
        return ()

    def list_restrictions(self, corpus: Corpus) -> list[Restriction]:
        return []

    def list_must_links(self) -> list[WordGroup]:
        return []

    def list_cannot_links(self) -> list[tuple[WordGroup, WordGroup]]:
        return []

    def get_allowed_topics(self, topics: Collection[int]) -> dict[str, frozenset[int]]:
        """The topics to which every token of a word is confined, by word."""
        return {}

    def list_affected_topics(self, top_words: Mapping[int, list[str]]) -> list[int]:
        """The topics whose running means must restart when this item is added."""
        return []

    def forbids(self, corpus: Corpus, constraints: Constraints, position: int, topic: int | None) -> bool:
        """Whether the item strictly excludes `topic`, or any topic if that is None, for the token at `position`."""
        return any(
            strength == 1 and position in positions and (topic is None or (topic in topics) == exclude)
            for positions, topics, exclude, strength in self.list_restrictions(corpus)
        )

    def remap_topics(self, mapping: TopicMapping) -> Self | None:
        """The item after a split, merge or delete; None if it no longer applies."""
        return self

    def release_words(self, words: Collection[str]) -> Self | None:
        """The item without what an earlier edit said about `words`; None if nothing remains."""
        return self

    def admit_word(self, word: str, topic: int) -> Self:
        """The item after `word` was moved to `topic`."""
        return self

    def is_reversed_by_merge(self, topics: set[int], find_dominant_topic: Callable[[WordGroup], int | None]) -> bool:
        topic_pairs = (set(map(find_dominant_topic, pair)) for pair in self.list_cannot_links())
        return any(len(pair) == 2 and pair <= topics for pair in topic_pairs)

    def generalize(self, constraints: Constraints) -> Self | None:
        """The part of the item that applies to new documents, if any."""
        return None

    def bind_columns(self, metadata: pd.DataFrame) -> Self:
        """The item reading `metadata`; raises KeyError if a column is missing."""
        return self

    def extend(self, extension: CorpusExtension) -> Self:
        """The item for the larger corpus, in which old rows and words have the same ids, but tokens may not."""
        return self

    def list_predicate_names(self) -> list[str]:
        """The custom predicates, which were evaluated for one corpus."""
        return []

    def get_fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_fields(cls, **values: Any) -> Self:
        """Build an item from its fields, whatever the constructor's signature."""
        item = object.__new__(cls)
        item._set_fields(**{field.name: values[field.name] for field in fields(cls)})
        return item

    def replace_fields(self, **changes: Any) -> Self:
        return self.from_fields(**self.get_fields() | changes)

    def _set_fields(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)


class Conflict(ValueError):
    """Knowledge that cannot all hold.

    Attributes
    ----------
    chain : tuple of knowledge
        The items that contradict each other, oldest first.
    """

    def __init__(self, problem: str, chain: Sequence[Knowledge] = ()) -> None:
        self.problem, self.chain = problem, tuple(dict.fromkeys(chain))
        super().__init__(problem, self.chain)

    def __str__(self) -> str:
        return f"{self.problem} This follows from: {'; '.join(item.describe() for item in self.chain)}."


def map_topics(topics: Iterable[int], mapping: TopicMapping) -> tuple[int, ...]:
    return tuple(sorted({new_topic for topic in topics for new_topic in mapping.get(topic, (topic,))}))


def score_groundings(weight: float, grounding_count: float, violation_count: float) -> float:
    """Hard knowledge scores 0 if it holds, and otherwise -inf."""
    return weight * (grounding_count - violation_count) if weight < math.inf else -math.inf if violation_count else 0.0

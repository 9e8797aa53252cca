"""Knowledge about meaning: example documents and descriptions. It acts through the document prior, so it never conflicts."""

from dataclasses import dataclass, field
from typing import Self

from .._formatting import format_count
from ..corpus import Corpus
from .base import Knowledge, NameGetter, Sample, TopicMapping
from .indices import Indices


@dataclass(frozen=True)
class Guide(Knowledge):
    topic: int

    def list_topics(self) -> tuple[int, ...]:
        return (self.topic,)

    def remap_topics(self, mapping: TopicMapping) -> Self | None:
        targets = mapping.get(self.topic, (self.topic,))
        return self.replace_fields(topic=targets[0]) if targets else None


@dataclass(frozen=True)
class Examples(Guide):
    """Recorded by `assign_documents`: these documents belong to this topic."""

    documents: Indices

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"{format_count(len(self.documents), 'example')} of {get_name(self.topic)}"

    def measure_satisfaction(self, sample: Sample) -> float:
        topics = sample.main_topics[self.documents.array]
        return float((topics[topics >= 0] == self.topic).mean()) if (topics >= 0).any() else 1.0

    def resolve(self, corpus: Corpus) -> Self:
        return self.replace_fields(documents=self.documents.resolve(corpus.row_labels, "document"))


@dataclass(frozen=True)
class Description(Guide):
    """Recorded by `describe_topic`. It keeps the text's vector, so that a saved model opens without its encoder."""

    text: str
    vector: tuple[float, ...] = field(repr=False)

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"{get_name(self.topic)} is about “{self.text}”"

    def measure_satisfaction(self, sample: Sample) -> float:
        """The share of the ten closest documents that have the topic."""
        similarities = sample.corpus.require_embeddings().compute_similarities([self.vector])[:, 0]
        rows = similarities.argpartition(-min(10, similarities.size))[-10:]
        return float((sample.main_topics[rows] == self.topic).mean())

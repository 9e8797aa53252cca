"""A person's codes for a random sample of documents. They measure the model, and never guide it."""

from dataclasses import dataclass
from typing import Self

from .._formatting import format_count
from ..corpus import Corpus
from .base import Knowledge, NameGetter, Sample, TopicMapping, map_topics
from .indices import Indices

NO_CODE = -1
type Answer = int | str  # a topic id, NO_CODE, or a label that is no code of the model


@dataclass(frozen=True)
class Audit(Knowledge):
    """Recorded by `record_audit`."""

    documents: Indices
    answers: tuple[Answer | None, ...]  # in ascending order of position; None if the document must be coded again
    code_topics: tuple[int, ...]  # the codes among which the person chose
    frame_sizes: tuple[int, ...]  # the corpus's lengths when rows were sampled; it can be extended in between

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"{format_count(len(self.documents), 'document')} audited"

    def measure_satisfaction(self, sample: Sample) -> float:
        return 1.0

    def resolve(self, corpus: Corpus) -> Self:
        if len(self.answers) != len(self.documents) or not all(isinstance(a, int | str | None) for a in self.answers):
            raise ValueError(f"answers must have a topic or label for each of {len(self.documents):,} documents.")
        return self.replace_fields(documents=self.documents.resolve(corpus.row_labels, "document"))

    def remap_topics(self, mapping: TopicMapping) -> Self | None:
        """An answer follows a merge. After a split or delete, only a person can say what it should be."""
        targets: dict[Answer | None, int | None] = {
            topic: new_topics[0] if len(new_topics) == 1 else None for topic, new_topics in mapping.items()
        }
        answers = tuple(targets.get(answer, answer) for answer in self.answers)
        return self.replace_fields(answers=answers, code_topics=map_topics(self.code_topics, mapping))

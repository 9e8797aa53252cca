"""Words and documents that are removed from the model, but stay in the corpus."""

from dataclasses import dataclass
from typing import Self

from .._formatting import format_count, format_list
from ..corpus import Corpus
from ..inference.arrays import REMOVED, Array
from ..inference.constraints import Constraints
from .arguments import normalize_words
from .base import Knowledge, NameGetter, Sample, WordGroup
from .indices import Indices


class Removal(Knowledge):
    def find_positions(self, corpus: Corpus) -> Array:
        raise NotImplementedError

    def measure_satisfaction(self, sample: Sample) -> float:
        topics = sample.assignments[self.find_positions(sample.corpus)]
        return float((topics == REMOVED).mean()) if topics.size else 1.0


@dataclass(frozen=True)
class RemovedWords(Removal):
    words: WordGroup

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"removed {format_list(self.words)}"

    def resolve(self, corpus: Corpus) -> Self:
        return self.replace_fields(words=normalize_words(corpus, self.words))

    def generalize(self, constraints: Constraints) -> Self:
        return self

    def list_parts(self) -> list[Self]:
        """A removal of each word alone, which can be retracted without the others."""
        return [self.replace_fields(words=(word,)) for word in self.words]

    def list_words(self) -> WordGroup:
        return self.words

    def find_positions(self, corpus: Corpus) -> Array:
        return corpus.find_word_positions(corpus.word_ids[word] for word in self.words)


@dataclass(frozen=True)
class RemovedDocuments(Removal):
    documents: Indices

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"removed {format_count(len(self.documents), 'document')}"

    def resolve(self, corpus: Corpus) -> Self:
        return self.replace_fields(documents=self.documents.resolve(corpus.row_labels, "document"))

    def find_positions(self, corpus: Corpus) -> Array:
        return corpus.find_document_positions(self.documents.array)

"""The sorts of the rule language, and the observed data that rules are grounded in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...corpus import Corpus
from ...inference.arrays import Array

TOKEN, TOPIC, WORD, DOCUMENT, SENTENCE, LABEL = "token", "topic", "word", "document", "sentence", "label"
LABEL_COLUMNS = ("label", "labels")
COLUMN_PREFIX = "value of "  # COLUMN_PREFIX + name is the sort of the values of the metadata column `name`


def count_values(corpus: Corpus, sort: str) -> int:
    """Return the number of tokens, words, documents or sentences."""
    sizes = {TOKEN: corpus.n_tokens, WORD: len(corpus.vocabulary), DOCUMENT: len(corpus)}
    return sizes.get(sort, corpus.sentence_starts.size - 1)


@dataclass(eq=False)
class GroundingContext:
    """The domain of each sort, and the attributes that map one sort to another.

    The values of every sort are encoded as integers from 0. The attributes of a token are its word, document and
    sentence; those of a document are its values in the metadata columns.
    """

    corpus: Corpus
    topics: tuple[int, ...]  # the topic id of each topic column
    is_present: Array  # by token position; False if the token was removed
    tags: Mapping[str, Array]  # document indices by label
    metadata: pd.DataFrame
    _encoded_columns: dict[str, tuple[Array, Any]] = field(default_factory=dict, init=False)

    @cached_property
    def column_names(self) -> dict[str, Any]:
        """Map each column's name in rules to its key in `metadata`, which need not be a string."""
        return {str(name): name for name in self.metadata.columns}

    @cached_property
    def labels(self) -> dict[str, Array]:
        """Document indices by label, from `tags` and from any metadata column in LABEL_COLUMNS."""
        labels = dict(self.tags)
        for name, column_key in self.column_names.items():
            if name.casefold() in LABEL_COLUMNS:
                values = self.metadata[column_key].reset_index(drop=True).explode().dropna().map(str)
                for label, documents in values.groupby(values).groups.items():
                    labels[str(label)] = np.union1d(labels.get(str(label), documents), documents)
        return labels

    def encode_column(self, name: str) -> tuple[Array, Any]:
        """Return each document's code, and the sorted values that the codes index. len(values) encodes "missing"."""
        if name not in self._encoded_columns:
            column = self.metadata[self.column_names[name]]
            try:
                codes, values = pd.factorize(column, sort=True)
            except TypeError:  # mixed or unhashable values
                codes, values = pd.factorize(column.map(str, na_action="ignore"), sort=True)
            self._encoded_columns[name] = np.where(codes < 0, len(values), codes), pd.Index(values)
        return self._encoded_columns[name]

    def get_domain_size(self, sort: str) -> int:
        """Return the number of values of `sort`, including removed tokens and a column's missing value."""
        if sort.startswith(COLUMN_PREFIX):
            return len(self.encode_column(sort.removeprefix(COLUMN_PREFIX))[1]) + 1
        if sort == LABEL:
            return len(self.labels)
        return len(self.topics) if sort == TOPIC else count_values(self.corpus, sort)

    def get_attribute(self, sort: str) -> Array:
        """Return each token's word, document or sentence or, if `sort` is a column's, each document's code."""
        if sort.startswith(COLUMN_PREFIX):
            return self.encode_column(sort.removeprefix(COLUMN_PREFIX))[0]
        if sort == WORD:
            return self.corpus.words
        return self._token_documents if sort == DOCUMENT else self._token_sentences

    def build_domain(self, sort: str, offsets: frozenset[int]) -> Array:
        """Return the values that a variable of `sort` ranges over.

        A token qualifies if it and its neighbours at all `offsets` are present and in the same document.
        """
        if sort != TOKEN:
            return np.arange(self.get_domain_size(sort), dtype=np.int32)
        tokens = np.flatnonzero(self.is_present).astype(np.int32)
        for offset in offsets - {0}:
            tokens = tokens[(tokens + offset >= 0) & (tokens + offset < self.is_present.size)]
            is_same_document = self._token_documents[tokens + offset] == self._token_documents[tokens]
            tokens = tokens[self.is_present[tokens + offset] & is_same_document]
        return tokens

    @cached_property
    def _token_documents(self) -> Array:
        return np.repeat(np.arange(len(self.corpus), dtype=np.int32), self.corpus.lengths)

    @cached_property
    def _token_sentences(self) -> Array:
        lengths = np.diff(self.corpus.sentence_starts)
        return np.repeat(np.arange(lengths.size, dtype=np.int32), lengths)

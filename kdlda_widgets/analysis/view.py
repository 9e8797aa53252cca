"""What analysis, charts, exports, widgets and lessons may read of a topic model."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from ..inference.arrays import Array
from ..knowledge import Knowledge
from ..knowledge.base import Sample
from ..priors import DocumentPrior

TOP_WORD_COUNT = 20  # the words that a topic shows


class CodeBasis(NamedTuple):
    """The topics from which codes are derived. Sweeps after an edit has settled do not change it."""

    mean_counts: Array  # (topics, words)
    prior: DocumentPrior
    row_count: int  # of the corpus at that time; `extend_corpus` may have added rows since


class ModelView(Sample, Protocol):
    """A read-only view of one state, valid inside `with model.read_view()`. Arrays by topic follow `topics`."""

    topics: list[int]
    topic_index: pd.Index
    names: dict[int, str]
    knowledge: list[Knowledge]
    sampled_rules: list[Knowledge]  # those that need MAP
    prior: DocumentPrior
    beta: float
    sweeps: int
    trace: list[tuple[int, float]]
    uses_warmup: bool
    thread_count: int
    method: str
    log_likelihood: float
    mean_counts: Array  # (topics, words), averaged over recent sweeps
    document_counts: Array  # (documents, topics), in the current sample
    topic_sizes: Array
    cliques: Array  # (linked words, topics)
    inherited_row_count: int  # the rows before the last `extend_corpus`, or 0 if there was none
    inherited_topics: list[int]  # the topics at that time
    code_basis: CodeBasis
    code_cache: dict[Any, Any]  # for what is derived from `code_basis` and the knowledge; it outlives the view

    def find_dominant_topic(self, words: Iterable[str]) -> int | None:
        """The topic with the most tokens of `words` in the current sample."""
        raise NotImplementedError

    def get_name(self, topic: int) -> str: ...
    def count_words(self, word_ids: Any) -> Array: ...
    def rank_words(self, count: int) -> list[Array]: ...
    def get_top_words(self, count: int) -> dict[int, list[str]]: ...
    def compute_phi(self) -> Array: ...
    def iterate_draws(self, count: int) -> Iterator[Array]: ...


def find_largest(values: Array, count: int) -> Array:
    """The indices of the `count` largest positive `values`, in descending order of value."""
    # The maxima of a few blocks give a lower bound quickly; a partition of the whole row is slow among so many zeros.
    maxima = np.maximum.reduceat(values, np.arange(0, values.size, max(values.size // (4 * count), 1)))
    lower_bound = np.sort(maxima)[-count] if count < maxima.size else 0
    candidates = np.flatnonzero(values >= lower_bound if lower_bound else values > 0)
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]

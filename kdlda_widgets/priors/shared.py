"""One α for all documents, fixed or learned."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .._validation import validate_array
from ..corpus import Corpus
from ..inference.arrays import Array
from ..inference.likelihood import Histogram, optimize_alpha
from .base import DocumentPrior

_INITIAL_ALPHA = 0.1


@dataclass(frozen=True, eq=False)
class SharedPrior(DocumentPrior):
    """A learned α is divided when a topic splits, and summed when topics merge."""

    alpha: Array
    is_learned: bool = False

    @classmethod
    def create(cls, topic_count: int, alpha: Any) -> SharedPrior:
        """`alpha` is the model's setting: None to learn it."""
        return cls(np.full(topic_count, _INITIAL_ALPHA if alpha is None else alpha), is_learned=alpha is None)

    @property
    def mean_alpha(self) -> Array:
        return self.alpha

    def replace_parameters(self, parameters: Array) -> Self:
        validate_array(parameters, "alpha", self.alpha.shape, "f", 1e-30)
        return replace(self, alpha=parameters)

    def get_alpha(self, corpus: Corpus) -> Array:
        return self.alpha

    def add_topic(self, parent: int | None, share: float | None) -> Self:
        alpha = np.append(self.alpha, np.median(self.alpha) if parent is None else self.alpha[parent])
        if parent is not None and share is not None and self.is_learned:
            alpha[[parent, -1]] *= 1 - share, share
        return replace(self, alpha=alpha)

    def remove_topic(self, column: int, merge_target: int | None) -> Self:
        alpha = self.alpha.copy()
        if merge_target is not None and self.is_learned:
            alpha[merge_target] += alpha[column]
        return replace(self, alpha=np.delete(alpha, column))

    def update(self, document_counts: Array, count_documents: Callable[[], tuple[Histogram, Histogram]]) -> Self:
        return replace(self, alpha=optimize_alpha(self.alpha, *count_documents())) if self.is_learned else self

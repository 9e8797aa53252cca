"""Compiled knowledge: the arrays through which it constrains the sampler."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._jit import kernel
from .arrays import UNASSIGNED, Array, Forest, TokenClasses, unsigned
from .couplings import Couplings, Scopes


class Constraints(NamedTuple):
    """All knowledge of a model. Every topic axis is ordered as `topics`."""

    topics: Array  # (n_topics,): the topic id of each column
    locked: Array  # (n_topics,) bool
    class_ids: Array  # (n_tokens,): each token's class, in corpus order
    token_classes: TokenClasses
    forest: Forest
    active_words: Array  # (n_words,) bool: False for a removed word
    couplings: Couplings
    scopes: Scopes
    rules: Mapping[Any, Any]  # each rule's grounding; not read by the sampler

    @property
    def columns(self) -> Array:
        """A lookup table from topic id to column. Unused ids, REMOVED and UNASSIGNED map to -1."""
        columns = np.full(self.topics.max() + 3, -1, np.int16)  # the negative sentinels index the last two entries
        columns[self.topics] = np.arange(self.topics.size)
        return columns

    @property
    def allowed(self) -> Array:
        """(n_classes, n_topics) bool: False where a hard constraint excludes the topic."""
        return np.isfinite(self.token_classes.log_factors)

    def unassign_disallowed(self, assignments: Array) -> None:
        """Set `assignments` to UNASSIGNED, in place, for each token whose class does not allow its topic."""
        if not (allowed := self.allowed).all():
            _unassign_disallowed(assignments, self.class_ids, self.columns, allowed)


@kernel
def _unassign_disallowed(assignments: Array, class_ids: Array, columns: Array, allowed: Array) -> None:
    for i in range(assignments.size):
        if assignments[i] >= 0 and not allowed[class_ids[i], unsigned(columns[unsigned(assignments[i])])]:
            assignments[i] = UNASSIGNED

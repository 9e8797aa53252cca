"""A rule grounded in one corpus."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..inference.arrays import Array
from .logic.context import DOCUMENT, SENTENCE
from .logic.counting import CouplingTerm, UnaryFactor
from .logic.groundings import Groundings, RuleStatistics
from .logic.reduction import reduce_to_factors

ROW_SCOPES = ((DOCUMENT,), (SENTENCE,))  # the scopes that lie within one document


class GroundedRule:
    """`factors` is the rule's reduction to counts, or None if its `groundings` must be sampled."""

    def __init__(self, groundings: Groundings) -> None:
        self.factors = reduce_to_factors(groundings)
        self.groundings = groundings if self.factors is None else None  # its indexes are large

    @property
    def is_row_local(self) -> bool:
        """Whether the rule reduces to counts that each stay within one document."""
        return self.factors is not None and all(
            isinstance(factor, UnaryFactor) or factor.scope_path in ROW_SCOPES for factor in self.factors
        )

    @cached_property
    def coupling_terms(self) -> list[CouplingTerm]:
        """The terms of the factors that couple tokens, for a weight of 1."""
        factors = (factor for factor in self.factors or [] if not isinstance(factor, UnaryFactor))
        return [term for factor in factors for term in factor.build_terms()]

    @cached_property
    def token_positions(self) -> Array:
        assert self.groundings is not None
        return self.groundings.find_affected_tokens()

    def restricts_token(self, position: int) -> bool:
        return any(
            isinstance(factor, UnaryFactor) and factor.violations.any() and position in factor.positions
            for factor in self.factors or []
        )

    def count_violations(self, columns: Array) -> tuple[RuleStatistics, Iterable[Array]]:
        """The statistics for each token's topic column in `columns`, and the tokens of a few violated groundings."""
        if self.groundings is not None:
            return self.groundings.count_violations(columns)
        counts = [factor.count_violations(columns) for factor in self.factors or []]
        total, violated, maximum = np.sum([[0, 0, 0], *(count[:3] for count in counts)], axis=0, dtype=float).tolist()
        statistics = RuleStatistics(
            total, violated, False, 1 - violated / maximum if maximum else 1.0 if total else math.nan
        )
        return statistics, (example for count in counts for example in count[3]) if violated else []

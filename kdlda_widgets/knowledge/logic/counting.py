"""The three types of factor whose violations are a function of token counts.

A factor's `violations` table holds the number of violated groundings, indexed by topic column. Its `first_tokens` and
`second_tokens` are token positions. A *scope* is a group of tokens with the same value of an attribute, such as a
sentence: `scope_path` is the `Reference.path` of that attribute, or None if the whole corpus is one scope, and
`token_scopes` is its value for every token. A `topic_columns` parameter holds the topic column of every token.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from ...inference.arrays import Array

MAX_EXAMPLES = 20

# The numbers of groundings, of violated groundings and of groundings that can be violated simultaneously; then the
# token positions of some violated groundings.
type FactorCounts = tuple[float, float, float, Iterable[Array]]


class CouplingTerm(NamedTuple):
    """A factor in the form that the sampler evaluates: `cost` × n1 × n2 violations in each scope.

    n1 counts the `first_tokens` whose topic is in the mask `first_topics`, and n2 likewise for the second.
    """

    first_tokens: Array
    second_tokens: Array
    scope_path: tuple[str, ...] | None
    first_topics: Array
    second_topics: Array
    cost: float
    per_topic: bool = False  # count only pairs of tokens with the same topic
    is_existential: bool = False  # replace n2 by 1 if it is zero, and by 0 otherwise


class UnaryFactor(NamedTuple):
    """Groundings that depend on the topic of one token."""

    positions: Array
    violations: Array
    groundings_per_token: int

    def count_violations(self, topic_columns: Array) -> FactorCounts:
        token_violations, token_count = self.violations[topic_columns[self.positions]], self.positions.size
        max_violated = float(self.violations.max()) * token_count
        examples = list(select_examples(self.positions[token_violations > 0])[:, None])
        return self.groundings_per_token * token_count, float(token_violations.sum()), max_violated, examples


class PairFactor(NamedTuple):
    """Groundings that depend on the topics of two distinct tokens in one scope.

    The counts may be negative: a scoped factor holds the difference from the corpus-wide factor on the same tokens.
    """

    first_tokens: Array
    second_tokens: Array
    scope_path: tuple[str, ...] | None
    token_scopes: Array
    violations: Array  # first token's topic × second token's topic
    groundings_per_pair: int
    max_violations_per_pair: int

    def count_violations(self, topic_columns: Array) -> FactorCounts:
        shape = int(self.token_scopes.max()) + 1, len(self.violations)
        first_counts, second_counts = (  # scope × topic
            scipy.sparse.csr_array((np.ones(tokens.size), (self.token_scopes[tokens], topic_columns[tokens])), shape)
            for tokens in (self.first_tokens, self.second_tokens)
        )
        # The products pair each token that is in both sets with itself, so those pairs are subtracted.
        overlap_topics = topic_columns[self.first_tokens[np.isin(self.first_tokens, self.second_tokens, kind="table")]]
        pair_count = first_counts.sum(axis=1) @ second_counts.sum(axis=1) - overlap_topics.size
        violated = (first_counts.T @ second_counts).multiply(self.violations).sum()
        violated = float(violated - self.violations[overlap_topics, overlap_topics].sum())
        examples = self._find_examples(topic_columns, first_counts, second_counts)
        return self.groundings_per_pair * pair_count, violated, self.max_violations_per_pair * pair_count, examples

    def _find_examples(self, topic_columns: Array, first_counts: Any, second_counts: Any) -> Iterator[Array]:
        """Yield the positions of some violating pairs. This is lazy because it is slower than counting them."""
        is_violation = self.violations > 0
        pairs_by_scope = (first_counts @ scipy.sparse.csr_array(is_violation)).multiply(second_counts).sum(axis=1)
        for scope in select_examples(np.flatnonzero(pairs_by_scope)):
            first_tokens = self.first_tokens[self.token_scopes[self.first_tokens] == scope]
            second_tokens = self.second_tokens[self.token_scopes[self.second_tokens] == scope]
            topic_has_violation = is_violation[:, np.unique(topic_columns[second_tokens])].any(axis=1)
            violating_tokens = first_tokens[np.take(topic_has_violation, topic_columns[first_tokens])]
            for token in select_examples(violating_tokens)[: MAX_EXAMPLES if self.scope_path is None else 1]:
                is_match = is_violation[topic_columns[token], topic_columns[second_tokens]] & (second_tokens != token)
                if (matches := second_tokens[is_match]).size:
                    yield np.array([token, matches[np.abs(matches - token).argmin()]])

    def build_terms(self) -> list[CouplingTerm]:
        """Decompose `violations` into constant blocks, with separate diagonal terms if that gives fewer terms."""
        table, shared_fields = self.violations, (self.first_tokens, self.second_tokens, self.scope_path)
        off_diagonal = table.copy()
        if len(table) > 1:
            np.fill_diagonal(off_diagonal, [_find_mode(np.delete(row, topic)) for topic, row in enumerate(table)])
        diagonal = np.diag(table - off_diagonal)
        diagonal_terms = [
            CouplingTerm(*shared_fields, diagonal == cost, diagonal == cost, float(cost), per_topic=True)
            for cost in np.unique(diagonal[diagonal != 0])
        ]

        def build_block_terms(costs: Array) -> list[CouplingTerm]:
            # Subtracting a constant leaves the distribution unchanged, and the mode gives the most zeros.
            unique_rows, row_indices = np.unique(costs - _find_mode(costs), axis=0, return_inverse=True)
            return [
                CouplingTerm(*shared_fields, row_indices.ravel() == index, row == cost, float(cost))
                for index, row in enumerate(unique_rows)
                for cost in np.unique(row[row != 0])
            ]

        return min(build_block_terms(table), build_block_terms(off_diagonal) + diagonal_terms, key=len)


class ExistentialFactor(NamedTuple):
    """The additional `violations` of each first token whose scope has no witness.

    A witness is a second token whose topic is in the mask `witness_topics`. A UnaryFactor on the same first tokens
    holds their groundings, and their violations when a witness exists.
    """

    first_tokens: Array
    second_tokens: Array
    scope_path: tuple[str, ...] | None
    token_scopes: Array
    violations: Array
    witness_topics: Array
    max_added_violations: int  # per first token, beyond the maximum of the UnaryFactor

    def count_violations(self, topic_columns: Array) -> FactorCounts:
        witnesses = self.second_tokens[self.witness_topics[topic_columns[self.second_tokens]]]
        has_witness = np.isin(self.token_scopes[self.first_tokens], self.token_scopes[witnesses])
        unwitnessed = UnaryFactor(self.first_tokens[~has_witness], self.violations, 0)
        _, violated, _, examples = unwitnessed.count_violations(topic_columns)
        return 0, violated, self.max_added_violations * self.first_tokens.size, examples

    def build_terms(self) -> list[CouplingTerm]:
        """Return one term for each distinct nonzero value of `violations`."""
        shared_fields = self.first_tokens, self.second_tokens, self.scope_path
        return [
            CouplingTerm(*shared_fields, self.violations == cost, self.witness_topics, float(cost), is_existential=True)
            for cost in np.unique(self.violations[self.violations != 0])
        ]


def select_examples(values: Array) -> Array:
    """Return at most MAX_EXAMPLES evenly spaced elements of `values`."""
    return values[:: max(values.size // MAX_EXAMPLES, 1)][:MAX_EXAMPLES]


def _find_mode(values: Array) -> int:
    unique_values, counts = np.unique(values, return_counts=True)
    return int(unique_values[counts.argmax()])

"""Atoms that are bound to arrays, and vectorized evaluation of formulas in Kleene's three-valued logic.

A formula is a tree of the `Connective` and `Quantifier` nodes of `syntax`, with `Atom` leaves.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ...inference.arrays import Array
from .context import GroundingContext
from .syntax import Connective, Node, Quantifier, walk_tree

FALSE, UNKNOWN, TRUE = np.arange(3, dtype=np.int8)  # ordered so that "and" is the minimum and "or" the maximum
NEUTRAL_VALUES = {"forall": TRUE, "exists": FALSE}  # a body with this value does not affect its quantifier's value
OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

type Bindings = dict[str, Array]  # the values of each variable, with one row per grounding
type TopicGetter = Callable[[Reference, Bindings], Array]  # returns the topic columns of the referenced tokens


class Reference(NamedTuple):
    """A variable plus `offset`, mapped through the attributes in `path`.

    For example, Reference("i", 1, (DOCUMENT,)) is the document of token i + 1.
    """

    variable: str
    offset: int = 0
    path: tuple[str, ...] = ()

    def get_values(self, context: GroundingContext, bindings: Bindings) -> Array:
        values = bindings[self.variable] + self.offset if self.offset else bindings[self.variable]
        for sort in self.path:
            values = context.get_attribute(sort)[values]
        return values


@dataclass(frozen=True)
class Atom(Node):
    references: tuple[Reference, ...]


@dataclass(frozen=True)
class TableAtom(Atom):
    """An observed predicate, as a boolean `table` with one axis per reference."""

    table_key: str  # identifies `table` in comparisons and hashes
    table: Array = field(compare=False)


@dataclass(frozen=True)
class ComparisonAtom(Atom):
    """An observed comparison of two references."""

    operator: str


@dataclass(frozen=True)
class TopicAtom(Atom):
    """The latent predicate Z: the topic of token `references[0]` is `references[1]` or, if absent, in `topic_mask`."""

    topic_mask: tuple[bool, ...] = ()  # by topic column


def find_free_variables(node: Node) -> set[str]:
    names = {reference.variable for reference in node.references} if isinstance(node, Atom) else set()
    return names.union(*map(find_free_variables, node.children)) - set(getattr(node, "variables", ()))


def is_observed(node: Node) -> bool:
    """Return whether `node` contains no Z atom."""
    return not any(isinstance(descendant, TopicAtom) for descendant in walk_tree(node))


@dataclass
class Evaluator:
    """Evaluates a formula for many groundings at once. An atom with an unbound variable is UNKNOWN.

    get_topics: the topic assignment. If None, Z atoms are UNKNOWN.
    assumptions: truth values that replace the evaluation of the given nodes.
    expand_quantifier: returns (parent_rows, bindings), with one row for each binding of a quantifier's variables and
        the ascending index of the input row that it extends. If None, a quantifier is UNKNOWN unless its body is
        neutral regardless of those variables.
    """

    context: GroundingContext
    get_topics: TopicGetter | None = None
    assumptions: Mapping[Node, Any] = field(default_factory=dict)
    expand_quantifier: Callable[[Quantifier, Bindings], tuple[Array, Bindings]] | None = None

    def evaluate_node(self, node: Node, bindings: Bindings) -> Any:
        """Return FALSE, UNKNOWN or TRUE for each grounding, as an array or scalar that broadcasts with `bindings`."""
        if self.assumptions and node in self.assumptions:
            return self.assumptions[node]
        if isinstance(node, Quantifier):
            return self._evaluate_quantifier(node, bindings)
        if isinstance(node, Connective):
            values = [self.evaluate_node(child, bindings) for child in node.children]
            match node.operator:
                case "!":
                    return TRUE - values[0]
                case "=>":
                    return np.maximum(TRUE - values[0], values[1])
                case "<=>":
                    return UNKNOWN + (values[0] - UNKNOWN) * (values[1] - UNKNOWN)
            return reduce(np.minimum if node.operator == "&" else np.maximum, values)
        assert isinstance(node, Atom)
        references = node.references[1:] if isinstance(node, TopicAtom) else node.references
        if any(reference.variable not in bindings for reference in references):
            return UNKNOWN
        arguments = [reference.get_values(self.context, bindings) for reference in references]
        if isinstance(node, TableAtom):
            return node.table[tuple(arguments)] * TRUE
        if isinstance(node, ComparisonAtom):
            return OPERATORS[node.operator](*arguments) * TRUE
        assert isinstance(node, TopicAtom)
        if self.get_topics is None:
            return UNKNOWN
        topics = self.get_topics(node.references[0], bindings)
        return (topics == arguments[0]) * TRUE if arguments else (np.array(node.topic_mask) * TRUE)[topics]

    def _evaluate_quantifier(self, quantifier: Quantifier, bindings: Bindings) -> Any:
        neutral, body = NEUTRAL_VALUES[quantifier.operator], quantifier.children[0]
        if self.expand_quantifier is None:
            return np.where(self.evaluate_node(body, bindings) == neutral, neutral, UNKNOWN)
        parent_rows, inner_bindings = self.expand_quantifier(quantifier, bindings)
        values = self.evaluate_node(body, inner_bindings) + np.zeros((parent_rows.size, 1), np.int8)
        result = np.full((len(next(iter(bindings.values()))), values.shape[1]), neutral)
        if parent_rows.size:
            group_starts = np.flatnonzero(np.diff(parent_rows, prepend=-1))
            combine = np.minimum if quantifier.operator == "forall" else np.maximum
            result[parent_rows[group_starts]] = combine.reduceat(values, group_starts, axis=0)
        return result

"""Syntax tree of a rule, with traversal and formatting functions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

SYMBOLS = {
    "!": "¬", "&": "∧", "|": "∨", "=>": "⇒", "<=>": "⇔", "forall": "∀", "exists": "∃", "!=": "≠", "<=": "≤", ">=": "≥",
}  # fmt: skip
_PRECEDENCE = {"quantifier": 0, "<=>": 1, "=>": 2, "|": 3, "&": 4, "comparison": 5, "!": 6}


class RuleError(ValueError):
    """An invalid rule.

    Attributes
    ----------
    problem : str
        The description of the error.
    text : str
        The rule's text.
    start, end : int
        The location of the error, which is `text[start:end]`.
    """

    def __init__(self, problem: str, span: tuple[int, int] = (0, 0), text: str = "") -> None:
        self.problem, (self.start, self.end), self.text = problem, span, text
        super().__init__(problem, span, text)

    def __str__(self) -> str:
        if not self.text:
            return self.problem
        excerpt_start = max(self.start - 60, 0)
        excerpt = "".join(char if char.isprintable() else " " for char in self.text[excerpt_start : self.start + 60])
        underline = " " * (self.start - excerpt_start) + "^" * min(max(self.end - self.start, 1), 60)
        return f"{self.problem}\n  {excerpt}\n  {underline}"


@dataclass(frozen=True)
class Node:
    """Base class of tree nodes. `span` is the node's character range in the rule text, and is ignored by `==`."""

    span: tuple[int, int] = field(default=(0, 0), compare=False, kw_only=True)
    children: tuple[Any, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Variable(Node):
    """A variable. A token variable may have an offset, as in `i + 1`."""

    name: str
    offset: int = 0


@dataclass(frozen=True)
class Constant(Node):
    """One value, or a set that matches any of its values."""

    values: tuple[str | int | float, ...]


@dataclass(frozen=True)
class Call(Node):
    """A predicate, or a metadata column used as an operand of a comparison. The children are the arguments."""

    name: str


@dataclass(frozen=True)
class Comparison(Node):
    operator: str  # "=", "!=", "<", "<=", ">" or ">="


@dataclass(frozen=True)
class Connective(Node):
    operator: str  # "!", "&", "|", "=>" or "<=>"


@dataclass(frozen=True)
class Quantifier(Node):
    """Binds `variables` in its only child, the body."""

    operator: str  # "forall" or "exists"
    variables: tuple[str, ...]


def walk_tree(node: Any) -> Iterator[Any]:
    """Yield `node` and its descendants in pre-order."""
    yield node
    for child in node.children:
        yield from walk_tree(child)


def find_nodes[T](root: Node, node_type: type[T]) -> list[T]:
    """Return the instances of `node_type` among `root` and its descendants, in pre-order."""
    return [node for node in walk_tree(root) if isinstance(node, node_type)]


def find_variable_names(node: Node) -> set[str]:
    """Return the names of the variables that occur in a syntax tree, whether free or quantified."""
    return {variable.name for variable in find_nodes(node, Variable)}


def transform_tree(node: Any, transform: Callable[[Any], Any]) -> Any:
    """Return a copy of the tree with `transform` applied to every node, in post-order."""
    return transform(replace(node, children=tuple(transform_tree(child, transform) for child in node.children)))


def strip_forall(rule: Node) -> Node:
    """Remove leading "forall" quantifiers, which are redundant because free variables are universally quantified."""
    return strip_forall(rule.children[0]) if isinstance(rule, Quantifier) and rule.operator == "forall" else rule


def format_literal(value: Any) -> str:
    """Format a string or number as a constant of the rule language."""
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return repr(value)


def format_node(node: Node, symbols: bool = False, min_precedence: int = 0) -> str:
    """Format a syntax tree as rule text, with Unicode operators if `symbols` is true and ASCII ones otherwise.

    The result is parenthesized if the precedence of `node` is below `min_precedence`.
    """

    def format_operator(operator: str) -> str:
        return SYMBOLS.get(operator, operator) if symbols else operator

    def join_children(separator: str, child_precedence: int = 0) -> str:
        return separator.join(format_node(child, symbols, child_precedence) for child in node.children)

    match node:
        case Variable(name, offset):
            return f"{name} {'+' if offset > 0 else '-'} {abs(offset)}" if offset else name
        case Constant(values):
            members = ", ".join(map(format_literal, values))
            return members if len(values) == 1 else "{" + members + "}"
        case Call(name):
            return f"{name if name.isidentifier() else f'`{name}`'}({join_children(', ')})"
        case Comparison(operator):
            precedence, text = _PRECEDENCE["comparison"], join_children(f" {format_operator(operator)} ")
        case Quantifier(operator, variables):
            prefix = format_operator(operator) + ("" if symbols else " ") + ", ".join(variables)
            precedence, text = _PRECEDENCE["quantifier"], f"{prefix}: {format_node(node.children[0], symbols)}"
        case Connective("!"):
            precedence = _PRECEDENCE["!"]
            text = format_operator("!") + format_node(node.children[0], symbols, precedence)
        case Connective(operator):
            precedence = _PRECEDENCE[operator]
            text = join_children(f" {format_operator(operator)} ", precedence + 1)
    return f"({text})" if precedence < min_precedence else text

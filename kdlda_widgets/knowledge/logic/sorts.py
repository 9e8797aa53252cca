"""Sort inference: whether each term of a rule denotes a token, topic, word, document, sentence, label or value."""

import difflib
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from . import syntax
from .context import COLUMN_PREFIX, DOCUMENT, LABEL, SENTENCE, TOKEN, TOPIC, WORD
from .syntax import Call, Comparison, Constant, Node, Quantifier, RuleError, Variable

SIGNATURES = {  # the argument sorts of each built-in predicate
    "Z": (TOKEN, TOPIC),
    "W": (TOKEN, WORD),
    "D": (TOKEN, DOCUMENT),
    "S": (TOKEN, SENTENCE),
    "HasLabel": (DOCUMENT, LABEL),
}
MAX_VARIABLES = 8


def format_suggestions(name: Any, candidates: Iterable[Any]) -> str:
    """Return " Did you mean ...?" with up to three `candidates` similar to `name`, or "" if there are none."""
    by_casefold = {str(candidate).casefold(): candidate for candidate in candidates}
    matches = difflib.get_close_matches(str(name).casefold()[:100], by_casefold, n=3, cutoff=0.6)
    return f" Did you mean {' or '.join(repr(by_casefold[match]) for match in matches)}?" if matches else ""


class SortTable:
    """The sorts of a rule's variables, inferred from the predicates and comparisons that use them.

    user_predicates: names that take priority over built-in predicates and columns. The caller declares the sorts of
        their arguments with `require_sort`.
    column_names: the metadata columns, or None to accept any name as a column when no corpus is available.
    """

    def __init__(self, rule: Node, user_predicates: Collection[str], column_names: Collection[str] | None) -> None:
        self.variable_sorts: dict[str, str] = {}
        self._user_predicates, self._column_names = user_predicates, column_names
        comparisons = syntax.find_nodes(rule, Comparison)
        operand_ids = {id(operand) for comparison in comparisons for operand in comparison.children}
        for node in syntax.walk_tree(rule):
            if isinstance(node, Call):
                self._check_call(node, is_operand=id(node) in operand_ids)
            elif isinstance(node, Variable) and node.offset:
                self.require_sort(node, TOKEN)
        # Both operands have the same sort. MAX_VARIABLES passes propagate it along any chain of comparisons.
        for comparison in comparisons * MAX_VARIABLES:
            for operand, other_operand in (comparison.children, comparison.children[::-1]):
                if sort := self.get_sort(other_operand):
                    self.require_sort(operand, sort)
        if len(syntax.find_variable_names(rule)) > MAX_VARIABLES:
            raise RuleError(f"A rule has at most {MAX_VARIABLES} variables.", rule.span)
        for quantifier in syntax.find_nodes(rule, Quantifier):
            if unused := set(quantifier.variables) - syntax.find_variable_names(quantifier):
                raise RuleError(f"The variable {min(unused)} is never used.", quantifier.span)

    def get_sort(self, term: Node) -> str | None:
        """Return the sort of a variable or column; None for a constant, or a variable whose sort is unknown."""
        if isinstance(term, Variable):
            return self.variable_sorts.get(term.name)
        return COLUMN_PREFIX + term.name if isinstance(term, Call) else None

    def require_sort(self, term: Node, sort: str) -> None:
        """Record that `term` has `sort`. Raise RuleError if it already has a different one."""
        actual = self.variable_sorts.setdefault(term.name, sort) if isinstance(term, Variable) else self.get_sort(term)
        if actual not in (None, sort):
            hint = " D(i, d) says that token i is in document d." if {actual, sort} == {TOKEN, DOCUMENT} else ""
            problem = f"{syntax.format_node(term)} is a {actual} elsewhere, but must be a {sort} here.{hint}"
            raise RuleError(problem, term.span)

    def map_constants(self, rule: Node, sort: str, transform: Callable[[Any], Iterable[Any]]) -> Node:
        """Return `rule` with the values of each constant of `sort` replaced by `transform(constant)`."""

        def transform_children(node: Node) -> Node:
            child_sorts: Iterable[str | None] = ()
            if isinstance(node, Call) and node.name not in self._user_predicates:
                child_sorts = SIGNATURES.get(node.name, ())
            elif isinstance(node, Comparison):  # a constant has the sort of the other operand
                child_sorts = map(self.get_sort, node.children[::-1])
            children = list(node.children)
            for index, child_sort in enumerate(child_sorts):
                if child_sort == sort and isinstance(child := children[index], Constant):
                    children[index] = Constant(tuple(dict.fromkeys(transform(child))), span=child.span)
            return replace(node, children=tuple(children))

        return syntax.transform_tree(rule, transform_children)

    def _check_call(self, call: Call, is_operand: bool) -> None:
        """Validate the name and arity of `call`, and record the sorts of its arguments."""
        if is_operand and (call.name in self._user_predicates or call.name in SIGNATURES):
            raise RuleError(f"{call.name} is true or false, and cannot be compared.", call.span)
        if call.name in self._user_predicates:
            return
        if call.name not in SIGNATURES and self._column_names is not None and call.name not in self._column_names:
            hint = format_suggestions(call.name, [*SIGNATURES, *self._user_predicates, *self._column_names])
            name_span = call.span[0], call.span[0] + len(call.name)
            raise RuleError(f"{call.name} is neither a predicate nor a metadata column.{hint}", name_span)
        is_unary = is_operand or len(call.children) == 1
        signature = SIGNATURES.get(call.name, (DOCUMENT,) if is_unary else (DOCUMENT, COLUMN_PREFIX + call.name))
        if len(signature) != len(call.children):
            raise RuleError(f"Here {call.name} takes {' and '.join(f'a {sort}' for sort in signature)}.", call.span)
        for argument, sort in zip(call.children, signature, strict=True):
            self.require_sort(argument, sort)

"""Conversion of a syntax tree to a formula: resolves names to arrays, and eliminates dependent variables."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...inference.arrays import Array
from . import formulas, syntax
from .context import COLUMN_PREFIX, DOCUMENT, LABEL, SENTENCE, TOKEN, TOPIC, WORD, GroundingContext
from .formulas import FALSE, OPERATORS, Atom, ComparisonAtom, Reference, TableAtom, TopicAtom, find_free_variables
from .sorts import SortTable, format_suggestions
from .syntax import Call, Comparison, Connective, Constant, Node, Quantifier, RuleError, Variable, format_node

MAX_TABLE_CELLS = 200_000_000
_SWAPPED_INEQUALITIES = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}  # the equivalent with the operands swapped
_ATTRIBUTE_SORTS = {"W": WORD, "D": DOCUMENT, "S": SENTENCE}


class BoundFormula(NamedTuple):
    """A rule bound to a context. A variable of an inner quantifier has a unique name, such as "j#1"."""

    root: Quantifier  # a "forall" over the free variables; each true grounding adds the rule's weight
    sorts: dict[str, str]  # by variable
    offsets: dict[str, frozenset[int]]  # by variable: all offsets that it occurs with


def bind_rule(
    rule: Node, sorts: SortTable, tables: Mapping[str, Array], context: GroundingContext, strict: bool
) -> BoundFormula:
    """Convert the syntax tree `rule` to a formula over the arrays of `context`.

    tables: the truth table of each user predicate, by name.
    strict: whether a constant outside its sort's domain raises RuleError; otherwise it matches nothing.
    """
    binder = _Binder(sorts, tables, context, strict)
    rule = syntax.strip_forall(rule)
    body = binder.bind_node(rule, {})
    if formulas.is_observed(body):
        raise RuleError("The rule does not refer to topics: it needs Z(i, t).", rule.span)
    root = Quantifier("forall", tuple(sorted(find_free_variables(body))), children=(body,))
    root = syntax.transform_tree(root, lambda node: _eliminate_variables(node, binder.sorts, context))
    return BoundFormula(root, binder.sorts, {name: frozenset(offsets) for name, offsets in binder.offsets.items()})


def find_guards(quantifier: Quantifier, context: GroundingContext) -> list[Atom]:
    """Return the atoms that make the body of `quantifier` neutral when false, so that such groundings can be skipped."""
    neutral, body = formulas.NEUTRAL_VALUES[quantifier.operator], quantifier.children[0]
    inner_variables = {name for inner in syntax.find_nodes(body, Quantifier) for name in inner.variables}
    return [
        atom
        for atom in syntax.find_nodes(body, Atom)
        if not find_free_variables(atom) & inner_variables
        and formulas.Evaluator(context, assumptions={atom: FALSE}).evaluate_node(body, {}) == neutral
    ]


def find_equalities(quantifier: Quantifier, context: GroundingContext) -> list[tuple[Reference, Reference]]:
    """Return the pairs of references to different variables that a guard requires to be equal, in both orders."""
    guards = find_guards(quantifier, context)
    pairs = [guard.references for guard in guards if isinstance(guard, ComparisonAtom) and guard.operator == "="]
    return [pair for left, right in pairs for pair in ((left, right), (right, left)) if left.variable != right.variable]


def _eliminate_variables(node: Node, sorts: Mapping[str, str], context: GroundingContext) -> Node:
    """If `node` is a quantifier, remove each of its non-token variables that a guard equates with another reference.

    In "D(i, d) & ... => ...", for example, only d = the document of i is non-trivial, so that reference replaces d.
    """
    if not isinstance(node, Quantifier):
        return node
    for target, replacement in find_equalities(node, context):
        if target.variable in node.variables and not target.path and sorts[target.variable] != TOKEN:
            substituted = syntax.transform_tree(node, partial(_substitute_variable, target.variable, replacement))
            remaining = tuple(name for name in node.variables if name != target.variable)
            return _eliminate_variables(replace(substituted, variables=remaining), sorts, context)
    return node


def _substitute_variable(name: str, replacement: Reference, node: Node) -> Node:
    """If `node` is an atom, replace the variable `name` in it. A comparison of equal references becomes a constant."""
    if not isinstance(node, Atom):
        return node
    references = tuple(
        replacement._replace(path=replacement.path + reference.path) if reference.variable == name else reference
        for reference in node.references
    )
    if isinstance(node, ComparisonAtom) and references[0] == references[1]:
        is_true = OPERATORS[node.operator](0, 0)
        return TableAtom((), str(is_true), np.array(is_true))
    return replace(node, references=references)


class _Binder:
    """Converts calls and comparisons to atoms, and records the `sorts` and `offsets` of the variables in them.

    An `aliases` parameter maps each quantified variable in scope to its unique name.
    """

    def __init__(self, sorts: SortTable, tables: Mapping[str, Array], context: GroundingContext, strict: bool) -> None:
        self._sort_table, self._tables, self._context, self._strict = sorts, tables, context, strict
        self.sorts: dict[str, str] = {}
        self.offsets: defaultdict[str, set[int]] = defaultdict(set)
        self._quantifier_count = 0

    def bind_node(self, node: Node, aliases: dict[str, str]) -> Node:
        match node:
            case Quantifier(_, variables):
                self._quantifier_count += 1
                new_aliases = {name: f"{name}#{self._quantifier_count}" for name in variables}
                body = self.bind_node(node.children[0], aliases | new_aliases)
                used_variables = tuple(name for name in new_aliases.values() if name in find_free_variables(body))
                return replace(node, variables=used_variables, children=(body,))
            case Connective():
                return replace(node, children=tuple(self.bind_node(child, aliases) for child in node.children))
            case Comparison(operator):
                left, right = node.children
                if isinstance(left, Constant):
                    left, right, operator = right, left, _SWAPPED_INEQUALITIES.get(operator, operator)
                if (sort := self._sort_table.get_sort(left)) is None:
                    raise RuleError("Cannot infer the type of the values that are compared here.", node.span)
                return self._bind_comparison(self._bind_term(left, aliases), operator, right, sort, aliases)
        assert isinstance(node, Call)
        return self._bind_call(node, aliases)

    def _bind_call(self, call: Call, aliases: dict[str, str]) -> Atom:
        subject, arguments = self._bind_term(call.children[0], aliases), call.children[1:]
        if call.name in self._tables:
            references = subject, *(self._bind_term(argument, aliases) for argument in arguments)
            return TableAtom(references, call.name, self._tables[call.name])
        if call.name == "Z":
            if isinstance(arguments[0], Constant):
                return TopicAtom((subject,), tuple(self._build_mask(arguments[0], "=", TOPIC).tolist()))
            return TopicAtom((subject, self._bind_term(arguments[0], aliases)))
        if call.name == "HasLabel":
            return self._bind_has_label(subject, arguments[0], aliases)
        sort = _ATTRIBUTE_SORTS.get(call.name, COLUMN_PREFIX + call.name)
        attribute = subject._replace(path=(sort,))
        if arguments:
            return self._bind_comparison(attribute, "=", arguments[0], sort, aliases)
        values = self._context.encode_column(call.name)[1]
        if not set(values) <= {True, False}:
            problem = f"{call.name} is not true or false: give a value, as in {call.name}(d, {values[0]!r})."
            raise RuleError(problem, call.span)
        return TableAtom((attribute,), call.name, np.append(np.array(values, bool), False))  # False if missing

    def _bind_term(self, term: Node, aliases: dict[str, str]) -> Reference:
        """Convert a variable, or a column of a variable such as year(d), to a reference."""
        if isinstance(term, Call):
            return self._bind_term(term.children[0], aliases)._replace(path=(COLUMN_PREFIX + term.name,))
        if not isinstance(term, Variable):
            problem = f"Expected a variable, not {format_node(term)}. A variable is one letter, or is quantified."
            raise RuleError(problem, term.span)
        if (sort := self._sort_table.get_sort(term)) is None:
            raise RuleError(f"Cannot infer the type of the variable {term.name}.", term.span)
        name = aliases.get(term.name, term.name)
        self.sorts[name] = sort
        self.offsets[name].add(term.offset)
        return Reference(name, term.offset)

    def _bind_comparison(self, left: Reference, operator: str, right: Node, sort: str, aliases: dict[str, str]) -> Atom:
        if operator in _SWAPPED_INEQUALITIES and sort in (TOPIC, WORD, LABEL):
            raise RuleError(f"A {sort} has no order. Use a set, as in {{1, 2}}.", right.span)
        if isinstance(right, Constant):
            return TableAtom((left,), f"{operator} {format_node(right)}", self._build_mask(right, operator, sort))
        return ComparisonAtom((left, self._bind_term(right, aliases)), operator)

    def _bind_has_label(self, document: Reference, label: Node, aliases: dict[str, str]) -> Atom:
        labels, document_count = self._context.labels, len(self._context.corpus)
        if isinstance(label, Constant):
            table: Any = np.zeros(document_count, bool)
            for documents, is_selected in zip(labels.values(), self._build_mask(label, "=", LABEL), strict=True):
                table[documents] |= is_selected
            return TableAtom((document,), f"HasLabel {format_node(label)}", table)
        if document_count * len(labels) > MAX_TABLE_CELLS:
            raise RuleError("There are too many labels for a variable to range over them.", label.span)
        table = np.zeros((document_count, len(labels)), bool)
        for label_index, documents in enumerate(labels.values()):
            table[documents, label_index] = True
        return TableAtom((document, self._bind_term(label, aliases)), "HasLabel", table)

    def _build_mask(self, constant: Constant, operator: str, sort: str) -> Array:
        """Return, for each value of `sort`, whether `value <operator> constant` holds. A missing value gives False.

        For a set, "!=" means equal to no member, and the other operators must hold for at least one member.
        """
        word_ids = self._context.corpus.word_ids
        if sort == WORD and all(value in word_ids for value in constant.values):  # avoids hashing the vocabulary
            is_member = np.zeros(self._context.get_domain_size(WORD), bool)
            is_member[[word_ids[str(value)] for value in constant.values]] = True
            return ~is_member if operator == "!=" else is_member
        domain = self._decode_domain(sort)
        try:
            if operator in _SWAPPED_INEQUALITIES:
                comparable = np.asarray(domain) if domain.dtype == "category" else domain
                mask = np.any([OPERATORS[operator](comparable, value) for value in constant.values], axis=0)
            else:
                mask = self._match_values(domain, constant, sort) != (operator == "!=")
        except TypeError:
            raise RuleError(f"A {sort} cannot be compared with {format_node(constant)}.", constant.span) from None
        return np.append(mask, False) if sort.startswith(COLUMN_PREFIX) else np.asarray(mask)

    def _decode_domain(self, sort: str) -> Any:
        """Return the values of `sort` as rules spell them, as a pandas Index in the order of their codes."""
        context = self._context
        if sort.startswith(COLUMN_PREFIX):
            return context.encode_column(sort.removeprefix(COLUMN_PREFIX))[1]
        if sort == LABEL:
            return pd.Index(list(context.labels))
        if sort in (WORD, TOPIC):
            return pd.Index(context.corpus.vocabulary if sort == WORD else context.topics)
        return pd.RangeIndex(context.get_domain_size(sort))

    def _match_values(self, domain: Any, constant: Constant, sort: str) -> Array:
        """Return which values of `domain` are in `constant`. Labels and column values also match as strings."""
        mask = domain.isin(constant.values)
        if sort == LABEL or sort.startswith(COLUMN_PREFIX):
            mask |= domain.astype(str).isin([str(value) for value in constant.values])
        if self._strict and mask.sum() < len(constant.values):
            for value in constant.values:
                if value not in domain and str(value) not in domain.astype(str):
                    default_hint = " Tag documents with it first." if sort == LABEL else ""
                    hint = format_suggestions(value, domain[:10_000]) or default_hint
                    raise RuleError(f"There is no {sort} {value!r}.{hint}", constant.span)
        return mask

"""Reduction of a formula to the count-based factors of `counting`.

Tokens that agree on every observed subformula are interchangeable and form a *group*. The formula is evaluated once
for each combination of groups and topics, instead of once for each grounding.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from ...inference.arrays import Array
from .binding import find_equalities
from .context import TOKEN, TOPIC
from .counting import ExistentialFactor, PairFactor, UnaryFactor
from .formulas import FALSE, TRUE, UNKNOWN, Atom, ComparisonAtom, Evaluator, TopicAtom, find_free_variables, is_observed
from .groundings import Groundings
from .syntax import Node, Quantifier, find_nodes

type Factor = UnaryFactor | PairFactor | ExistentialFactor
type Assumptions = dict[Node, Any]  # truth values of subformulas
type TokenGroup = tuple[Array, Assumptions]  # token positions, and the values of the observed subformulas for them
type ScopePath = tuple[str, ...] | None

_MAX_GROUPS, _MAX_TERMS, _MAX_EVALUATED_CELLS = 1024, 24, 10**9


class _IrreducibleError(Exception):
    """The formula has an unsupported form, or its factors would exceed a size limit."""


def reduce_to_factors(groundings: Groundings) -> list[Factor] | None:
    """Return factors equivalent to the formula, or None if it is irreducible and its groundings must be sampled."""
    try:
        factors = list(_Reducer(groundings).build_factors())
    except _IrreducibleError:
        return None
    term_count = sum(len(factor.build_terms()) for factor in factors if not isinstance(factor, UnaryFactor))
    return factors if term_count <= _MAX_TERMS else None


def _find_observed_subformulas(node: Node) -> Iterator[Node]:
    """Yield the outermost atoms and quantifiers that contain no Z."""
    if is_observed(node) and isinstance(node, Atom | Quantifier):
        yield node
    else:
        for child in node.children:
            yield from _find_observed_subformulas(child)


def _assume_equality(atoms: list[ComparisonAtom], is_equal: bool) -> Assumptions:
    """Return the truth values of "=" and "!=" `atoms`, given whether their operands are equal."""
    return {atom: TRUE if (atom.operator == "=") == is_equal else FALSE for atom in atoms}


class _Reducer:
    """Builds the factors of one formula. The constructor and the methods raise _IrreducibleError if that fails."""

    def __init__(self, groundings: Groundings) -> None:
        self._groundings, self._context, self._body = groundings, groundings.context, groundings.body
        self._sorts, variables = groundings.formula.sorts, groundings.formula.root.variables
        self._token_variables = [name for name in variables if self._sorts[name] == TOKEN]
        self._topic_variables = [name for name in variables if self._sorts[name] == TOPIC]
        self._latent_quantifiers = [node for node in find_nodes(self._body, Quantifier) if not is_observed(node)]
        z_references = {atom.references[0] for atom in find_nodes(self._body, TopicAtom)}
        self._z_offsets = {reference.variable: reference.offset for reference in z_references}
        # The subformulas that define groups and scopes. Atoms on topic variables alone are evaluated with the topics.
        topic_variables = set(self._topic_variables)
        self._conditions = {
            node: find_free_variables(node)
            for node in _find_observed_subformulas(self._body)
            if isinstance(node, Quantifier) or not find_free_variables(node) <= topic_variables
        }
        is_unary = len(self._token_variables) == 1 and not self._latent_quantifiers
        if (
            any(self._sorts[name] not in (TOKEN, TOPIC) for name in variables)
            or len(z_references) > len(self._z_offsets)  # Z reads one variable at several offsets
            or (any(self._z_offsets.values()) and not is_unary)
            or any(names & topic_variables or not names for names in self._conditions.values())
            or len(self._context.topics) ** len(variables) > _MAX_EVALUATED_CELLS
        ):
            raise _IrreducibleError

    def build_factors(self) -> Iterator[Factor]:
        match self._token_variables, self._latent_quantifiers:
            case [variable], []:
                for tokens, assumptions in self._group_tokens(variable):
                    yield from self._build_unary_factor(tokens + self._z_offsets[variable], assumptions, [variable])
            case [first, second], []:
                yield from self._build_pair_factors(first, second)
            case [variable], [Quantifier("exists", (witness,)) as quantifier] if self._sorts[witness] == TOKEN:
                yield from self._build_existential_factors(variable, witness, quantifier)
            case _:
                raise _IrreducibleError

    def _group_tokens(self, variable: str) -> list[TokenGroup]:
        """Partition the candidates of `variable` by the truth values of the conditions on that variable alone."""
        tokens = self._groundings.get_candidates(variable)
        groups: list[TokenGroup] = [(np.arange(tokens.size), {})]  # with indices into `tokens` until the return
        for condition in [condition for condition, names in self._conditions.items() if names == {variable}]:
            is_true = self._groundings.evaluate_condition(condition, variable, tokens)
            groups = [
                (subgroup, assumptions | {condition: value})
                for indices, assumptions in groups
                for value in (FALSE, TRUE)
                if (subgroup := indices[is_true[indices] == bool(value)]).size
            ]
            if len(groups) > _MAX_GROUPS:
                raise _IrreducibleError
        return [(tokens[indices], assumptions) for indices, assumptions in groups if indices.size]

    def _tabulate_violations(
        self, assumptions: Assumptions, axes: list[list[str]], body: Node | None = None, include_trivial: bool = False
    ) -> tuple[Array, int]:
        """Return the violations of `body` by topic column, and its grounding count, summed over the topic variables.

        axes: for each axis of the table, the token variables whose topic it indexes.
        body: by default, that of the whole formula.
        """
        topic_count, body = len(self._context.topics), body or self._body
        shape = [topic_count] * len(axes)
        grids = {name: grid for names, grid in zip(axes, np.indices(shape, sparse=True), strict=True) for name in names}
        without_topics = Evaluator(self._context, assumptions=assumptions)
        with_topics = Evaluator(self._context, lambda reference, _: grids[reference.variable], assumptions)
        violations, grounding_count = np.zeros(shape, np.int64), 0
        for topics in product(range(topic_count), repeat=len(self._topic_variables)):
            bindings = {name: np.array(topic) for name, topic in zip(self._topic_variables, topics, strict=True)}
            if include_trivial or without_topics.evaluate_node(body, bindings) == UNKNOWN:
                grounding_count += 1
                violations += with_topics.evaluate_node(body, bindings) == FALSE
        return violations, grounding_count

    def _build_unary_factor(self, tokens: Array, assumptions: Assumptions, variables: list[str]) -> Iterator[Factor]:
        """Yield the factor in which all `variables` denote the same token, unless it has no groundings."""
        violations, grounding_count = self._tabulate_violations(assumptions, [variables])
        if grounding_count and tokens.size:
            yield UnaryFactor(tokens, violations, grounding_count)

    def _classify_joins(self, first: str, second: str) -> tuple[list[ComparisonAtom], list[ComparisonAtom], ScopePath]:
        """Return (identity_atoms, scope_atoms, scope_path) for the conditions on both token variables.

        Identity atoms compare the tokens themselves, and scope atoms compare their attribute `scope_path`.
        """
        atoms: list[Any] = [condition for condition, names in self._conditions.items() if names == {first, second}]
        for atom in atoms:
            if not isinstance(atom, ComparisonAtom) or atom.operator not in ("=", "!="):
                raise _IrreducibleError
            if any(reference.offset or reference.path != atom.references[0].path for reference in atom.references):
                raise _IrreducibleError
        identity_atoms = [atom for atom in atoms if not atom.references[0].path]
        scope_atoms = [atom for atom in atoms if atom.references[0].path]
        scope_paths = {atom.references[0].path for atom in scope_atoms}
        if len(scope_paths) > 1:
            raise _IrreducibleError
        return identity_atoms, scope_atoms, min(scope_paths, default=None)

    def _get_token_scopes(self, scope_path: ScopePath) -> Array:
        if scope_path is None:
            return np.zeros(self._context.get_domain_size(TOKEN), np.uint8)
        scopes = self._context.get_attribute(scope_path[0])
        for sort in scope_path[1:]:
            scopes = self._context.get_attribute(sort)[scopes]
        return scopes

    def _build_pair_factors(self, first: str, second: str) -> Iterator[Factor]:
        """For each pair of groups, yield factors for identical tokens, all distinct pairs, and pairs in one scope."""
        identity_atoms, scope_atoms, scope_path = self._classify_joins(first, second)
        first_groups, second_groups = self._group_tokens(first), self._group_tokens(second)
        if len(first_groups) * len(second_groups) > _MAX_TERMS:
            raise _IrreducibleError
        same_token, axes = _assume_equality(identity_atoms + scope_atoms, True), [[first], [second]]
        different_scopes = _assume_equality(identity_atoms + scope_atoms, False)
        same_scope = different_scopes | _assume_equality(scope_atoms, True)
        for first_group, second_group in product(first_groups, second_groups):
            token_sets, assumptions = (first_group[0], second_group[0]), first_group[1] | second_group[1]
            overlap = np.intersect1d(*token_sets, assume_unique=True)
            yield from self._build_unary_factor(overlap, assumptions | same_token, [first, second])
            baseline, baseline_count = self._tabulate_violations(assumptions | different_scopes, axes)
            if baseline_count:
                scopes = self._get_token_scopes(None)
                yield PairFactor(*token_sets, None, scopes, baseline, baseline_count, int(baseline.max()))
            if scope_path is not None:
                scoped, scoped_count = self._tabulate_violations(assumptions | same_scope, axes)
                scopes = self._get_token_scopes(scope_path)
                added, max_added = scoped - baseline, int(scoped.max() - baseline.max())
                yield PairFactor(*token_sets, scope_path, scopes, added, scoped_count - baseline_count, max_added)

    def _build_existential_factors(self, variable: str, witness: str, quantifier: Quantifier) -> Iterator[Factor]:
        """Yield the factors of a formula on the token `variable`, in which `quantifier` is "exists `witness`"."""
        identity_atoms, scope_atoms, scope_path = self._classify_joins(variable, witness)
        inner_atoms = [atom for atom in find_nodes(quantifier, Atom) if atom not in scope_atoms]
        guarded_paths = {reference.path for reference, _ in find_equalities(quantifier, self._context)}
        if (
            self._topic_variables
            or identity_atoms
            or (scope_path is not None and scope_path not in guarded_paths)
            or any(variable in find_free_variables(atom) for atom in inner_atoms)
        ):
            raise _IrreducibleError
        candidates, witness_topics = self._find_witness_candidates(witness, quantifier, scope_atoms)
        scopes = self._get_token_scopes(scope_path)
        for tokens, assumptions in self._group_tokens(variable):
            has_candidate = np.isin(scopes[tokens], scopes[candidates])
            yield from self._build_unary_factor(tokens[~has_candidate], assumptions | {quantifier: FALSE}, [variable])
            evaluator = Evaluator(self._context, assumptions=assumptions | {quantifier: UNKNOWN})
            if evaluator.evaluate_node(self._body, {}) == UNKNOWN:
                with_witness, without_witness = (
                    self._tabulate_violations(assumptions | {quantifier: value}, [[variable]], include_trivial=True)[0]
                    for value in (TRUE, FALSE)
                )
                positions, added = tokens[has_candidate], without_witness - with_witness
                max_added = int(max(without_witness.max() - with_witness.max(), 0))
                yield UnaryFactor(positions, with_witness, 1)
                yield ExistentialFactor(positions, candidates, scope_path, scopes, added, witness_topics, max_added)

    def _find_witness_candidates(
        self, witness: str, quantifier: Quantifier, scope_atoms: list[ComparisonAtom]
    ) -> tuple[Array, Array]:
        """Return the tokens that can satisfy the body of `quantifier`, and the mask of topics with which they all do."""
        groups, same_scope = self._group_tokens(witness), _assume_equality(scope_atoms, True)
        tables = [
            self._tabulate_violations(assumptions | same_scope, [[witness]], quantifier.children[0])
            for _, assumptions in groups
        ]
        if not tables or any(not grounding_count or (table != tables[0][0]).any() for table, grounding_count in tables):
            raise _IrreducibleError
        return np.sort(np.concatenate([tokens for tokens, _ in groups])), tables[0][0] == 0

"""Enumeration and sampling of the groundings of an arbitrary formula.

Each quantifier has a join plan, which binds its variables one at a time. The groundings are enumerated if there are
few, and sampled with importance weights otherwise. Every array of a `Bindings` here has the shape (groundings, 1).
A `topic_columns` parameter holds the topic column of every token.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from ...inference.arrays import Array
from . import formulas
from .binding import BoundFormula, find_equalities, find_guards
from .context import TOKEN, TOPIC, GroundingContext
from .counting import MAX_EXAMPLES, select_examples
from .formulas import TRUE, UNKNOWN, Bindings, Evaluator, Reference, TopicAtom, TopicGetter, find_free_variables
from .syntax import Connective, Node, Quantifier, RuleError, find_nodes

_MAX_GROUNDING_CELLS = 50_000_000  # inner bindings × topics of one grounding
_BATCH_CELLS = 2_000_000  # array elements evaluated at once
_MAX_ENUMERATED, _SAMPLE_SIZE = 1_000_000, 200_000  # groundings, when counting violations
_MAX_TOPIC_COMBINATIONS = 10_000
_MAX_DISPLAYED_BINDINGS = 200  # of an inner quantifier in an example
# A pseudo-variable in every `Bindings`, so that the row count is defined even if no variable is bound.
# `estimate_gradients` also stores in it the position of the token whose topic it varies.
_ROW_KEY = "#"


class RuleStatistics(NamedTuple):
    """How well a topic assignment satisfies a rule. The field names are columns of `TopicModel.satisfaction()`."""

    groundings: float  # number of non-trivial groundings
    violated: float  # number of those that are false
    estimated: bool = False  # whether the numbers come from a sample
    # The satisfied fraction of what can be violated; NaN without groundings. A pair of tokens has a grounding for
    # each topic but can violate only some of them, so this is not 1 - violated / groundings.
    satisfied: float = math.nan


class _JoinStep(NamedTuple):
    """Binds `variable` to each of `candidates` or, with a join, to those whose key equals `join_reference`."""

    variable: str
    candidates: Array
    keys: Array | None = None  # of the candidates, ascending
    join_reference: Reference | None = None  # to a variable that is bound earlier

    def find_ranges(self, context: GroundingContext, bindings: Bindings) -> tuple[Array, Array]:
        """Return the start and length of the matching slice of `candidates`, for each row of `bindings`."""
        if self.keys is None or self.join_reference is None:
            return np.zeros(_count_rows(bindings), int), np.full(_count_rows(bindings), self.candidates.size)
        query_keys = self.join_reference.get_values(context, bindings).ravel().astype(self.keys.dtype)
        starts = np.searchsorted(self.keys, query_keys)
        return starts, np.searchsorted(self.keys, query_keys, "right") - starts

    def estimate_fanout(self) -> float:
        """Return the expected number of candidates per input row, if its keys are distributed like `keys`."""
        if self.keys is None or not self.keys.size:
            return float(self.candidates.size)
        return float((np.bincount(self.keys).astype(float) ** 2).sum() / self.keys.size)


def _count_rows(bindings: Bindings) -> int:
    return len(bindings[_ROW_KEY])


def _select_rows(bindings: Bindings, rows: Any) -> Bindings:
    return {name: values[rows] for name, values in bindings.items()}


class Groundings:
    """The groundings of `formula` in `context`. Raises RuleError if one grounding is too expensive to evaluate."""

    def __init__(self, formula: BoundFormula, context: GroundingContext) -> None:
        self.formula, self.context, self.body = formula, context, formula.root.children[0]
        self._plans = {quantifier: self._build_plan(quantifier) for quantifier in find_nodes(formula.root, Quantifier)}
        self._root_plan = self._plans[formula.root]
        self._joined_variables = {
            name for step in self._root_plan if step.join_reference
            for name in (step.variable, step.join_reference.variable)
        }  # fmt: skip
        # If Z(i, t) is a guard, only t = the topic of i can violate the rule, so t is derived from i, not enumerated.
        excluded = self._joined_variables.union(*map(find_free_variables, find_nodes(self.body, Quantifier)))
        self._derived_topics = {
            atom.references[1].variable: atom.references[0]
            for atom in find_guards(formula.root, context)
            if isinstance(atom, TopicAtom) and atom.references[1:] and atom.references[1].variable not in excluded
        }
        self._grounding_cost = self._estimate_cost(self.body)
        if self._grounding_cost * len(context.topics) > _MAX_GROUNDING_CELLS:
            problem = f"One grounding of this rule expands to {self._grounding_cost:,.0f} cases."
            raise RuleError(f"{problem} Restrict its inner quantifiers.", formula.root.span)

    def get_candidates(self, variable: str) -> Array:
        """Return, in ascending order, the values of `variable` that do not by themselves make a grounding neutral."""
        steps = (step for plan in self._plans.values() for step in plan)
        return np.sort(next(step.candidates for step in steps if step.variable == variable))

    def find_affected_tokens(self) -> Array:
        """Return the positions of all tokens whose topic the rule can depend on."""
        is_affected = np.zeros(self.context.get_domain_size(TOKEN), bool)
        for reference in {atom.references[0] for atom in find_nodes(self.body, TopicAtom)}:
            is_affected[self.get_candidates(reference.variable) + reference.offset] = True
        return np.flatnonzero(is_affected)

    def evaluate_condition(self, condition: Node, variable: str, values: Array) -> Array:
        """Return whether the observed subformula `condition` holds for each of `values` of its one free `variable`."""
        batch_size = max(int(_BATCH_CELLS / self._estimate_cost(condition)), 1)
        is_true = np.zeros(values.size, bool)
        for start in range(0, values.size, batch_size):
            batch = values[start : start + batch_size, None]
            truth_values = self._evaluate_node(condition, {variable: batch, _ROW_KEY: batch})
            is_true[start : start + batch_size] = (truth_values == TRUE).ravel()
        return is_true

    def count_violations(self, topic_columns: Array) -> tuple[RuleStatistics, list[Array]]:
        """Return the rule's statistics, and the token positions of up to MAX_EXAMPLES violated groundings."""

        def get_topics(reference: Reference, bindings: Bindings) -> Array:
            return topic_columns[reference.get_values(self.context, bindings)]

        total, is_estimated = self._count_groundings()
        violated, examples = 0.0, list[Array]()
        batches = self._generate_batches(_MAX_ENUMERATED, _SAMPLE_SIZE, np.random.default_rng(1), self._derived_topics)
        for bindings, weights, is_sample in batches:
            rows = np.flatnonzero(~self._is_satisfied(bindings, get_topics)[:, 0])
            rows = rows[self._is_nontrivial(self._bind_derived_topics(_select_rows(bindings, rows), get_topics))]
            violated += float(weights[rows].sum())
            is_estimated |= is_sample
            for row in select_examples(rows)[: MAX_EXAMPLES - len(examples)]:
                dependencies = self._find_dependencies(self.body, _select_rows(bindings, [row]))
                examples.append(np.concatenate([positions for _, positions in dependencies]))
        violated = min(violated, total)
        if any(self.formula.sorts[name] == TOPIC for name in self.formula.root.variables):
            satisfied = self._measure_satisfaction(get_topics)
        else:
            satisfied = 1 - violated / total if total else math.nan
        return RuleStatistics(total, violated, is_estimated, satisfied), examples

    def _count_groundings(self) -> tuple[float, bool]:
        """Return the number of non-trivial groundings, and whether it is estimated from a sample."""
        total, is_estimated = 0.0, False
        batches = self._generate_batches(_MAX_ENUMERATED, _SAMPLE_SIZE, np.random.default_rng(0))
        for bindings, weights, is_sample in batches:
            total += float(weights[self._is_nontrivial(bindings)].sum())
            is_estimated |= is_sample
        return total, is_estimated

    def _measure_satisfaction(self, get_topics: TopicGetter) -> float:
        """Return the fraction of the bindings of the non-topic variables for which the rule holds for every topic."""
        topic_variables = {name for name in self.formula.root.variables if self.formula.sorts[name] == TOPIC}
        topic_variables -= self._joined_variables
        enumerated = topic_variables - self._derived_topics.keys()
        domains = {step.variable: step.candidates for step in self._root_plan if step.variable in enumerated}
        sample_size = max(_SAMPLE_SIZE // max(math.prod(map(len, domains.values())), 1), 200)
        batches = self._generate_batches(5 * sample_size, sample_size, np.random.default_rng(1), topic_variables)
        total = violated = 0.0
        for bindings, weights, _ in batches:
            any_nontrivial, any_violated = np.zeros((2, weights.size), bool)
            for topics in islice(product(*domains.values()), _MAX_TOPIC_COMBINATIONS):
                topic_arrays = (np.full((weights.size, 1), topic) for topic in topics)
                extended_bindings = bindings | dict(zip(domains, topic_arrays, strict=True))
                is_nontrivial = self._is_nontrivial(self._bind_derived_topics(extended_bindings, get_topics))
                any_nontrivial |= is_nontrivial
                any_violated |= is_nontrivial & ~self._is_satisfied(extended_bindings, get_topics)[:, 0]
            total += float(weights[any_nontrivial].sum())
            violated += float(weights[any_violated].sum())
        return 1 - violated / total if total else math.nan

    def estimate_gradients(
        self, topic_columns: Array, token_mask: Array, sample_budget: int, rng: np.random.Generator
    ) -> Iterator[tuple[Array, Array]]:
        """Yield batches of (positions, gradients) for the tokens in `token_mask`. A position can occur repeatedly.

        gradients[n, t] is the number of groundings that are satisfied if token positions[n] has topic column t, up to
        a constant per row. If `topic_columns` is drawn from the relaxed assignment, the sum by position is an unbiased
        estimate of the gradient of the relaxed objective. `sample_budget` limits groundings × cost per grounding.
        """
        topic_count, token_count = len(self.context.topics), token_mask.size
        all_topics = np.arange(topic_count, dtype=np.int16)
        batch_size = max(int(_BATCH_CELLS / topic_count / self._grounding_cost), 1)
        sample_size = max(int(sample_budget / self._grounding_cost), 1)

        def get_topics(reference: Reference, bindings: Bindings) -> Array:
            """Return rows × topics: every topic for the token that is varied, and the current topic for the others."""
            tokens = reference.get_values(self.context, bindings)
            topics = np.repeat(topic_columns[tokens], topic_count, axis=1)
            topics[(tokens == bindings[_ROW_KEY])[:, 0]] = all_topics
            return topics

        for bindings, weights, _ in self._generate_batches(sample_size, sample_size, rng, self._derived_topics):
            rows, positions = map(np.concatenate, zip(*self._find_dependencies(self.body, bindings), strict=True))
            is_varied = token_mask[positions]
            pairs = np.sort(rows[is_varied] * token_count + positions[is_varied])  # quicker than np.unique's hashing
            rows, positions = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], token_count)
            # With inner quantifiers a grounding depends on many tokens, so the (row, position) pairs are subsampled.
            pair_budget = 4 * max(sample_size, batch_size) * weights.size / min(sample_size, max(weights.size, 1))
            keep_probability = min(pair_budget / max(rows.size, 1), 1) if self._grounding_cost > 1 else 1
            kept_pairs = np.flatnonzero(rng.random(rows.size) < keep_probability)
            for start in range(0, kept_pairs.size, batch_size):
                batch = kept_pairs[start : start + batch_size]
                batch_bindings = _select_rows(bindings, rows[batch]) | {_ROW_KEY: positions[batch, None]}
                gradients = self._is_satisfied(batch_bindings, get_topics) - np.ones(topic_count, np.float32)
                gradients *= (weights[rows[batch], None] / keep_probability).astype(np.float32)
                yield positions[batch], gradients

    def sample_grounding(self, rng: np.random.Generator) -> tuple[Bindings, Node] | None:
        """Return a random non-trivial grounding and its ground formula, or None if none is found."""
        for bindings, _, _ in self._generate_batches(1000, 1000, rng):
            if (rows := np.flatnonzero(self._is_nontrivial(bindings))).size:
                grounding = _select_rows(bindings, [rng.choice(rows)])
                ground_formula = self._build_ground_formula(self.body, grounding)
                del grounding[_ROW_KEY]
                return grounding, ground_formula
        return None

    def _build_ground_formula(self, node: Node, bindings: Bindings) -> Node:
        """Partially evaluate `node` for one grounding, leaving only connectives and Z atoms.

        True is an empty "&" and false an empty "|". The offset of a Z atom's reference is its token's position.
        """
        truth_value = self._evaluate_node(node, bindings)
        if (truth_value != UNKNOWN).all():
            return Connective("&" if (truth_value == TRUE).all() else "|")
        if isinstance(node, TopicAtom):
            token, *topics = (reference.get_values(self.context, bindings).item() for reference in node.references)
            topic_mask = node.topic_mask or tuple(column in topics for column in range(len(self.context.topics)))
            return TopicAtom((Reference("", token),), topic_mask)
        if isinstance(node, Quantifier):
            parent_rows, inner_bindings = self._expand_quantifier(node, bindings)
            if parent_rows.size > _MAX_DISPLAYED_BINDINGS:
                raise RuleError("One grounding of this rule is too long to show.")
            instances = (_select_rows(inner_bindings, [row]) for row in range(parent_rows.size))
            children = tuple(self._build_ground_formula(node.children[0], instance) for instance in instances)
            return Connective("&" if node.operator == "forall" else "|", children=children)
        return replace(node, children=tuple(self._build_ground_formula(child, bindings) for child in node.children))

    def _evaluate_node(self, node: Node, bindings: Bindings, get_topics: TopicGetter | None = None) -> Any:
        evaluator = Evaluator(self.context, get_topics, expand_quantifier=self._expand_quantifier)
        return evaluator.evaluate_node(node, bindings)

    def _bind_derived_topics(self, bindings: Bindings, get_topics: TopicGetter) -> Bindings:
        return bindings | {name: get_topics(reference, bindings) for name, reference in self._derived_topics.items()}

    def _is_satisfied(self, bindings: Bindings, get_topics: TopicGetter) -> Array:
        """Return a mask with one row per grounding, and one column per column that `get_topics` returns."""
        truth_values = self._evaluate_node(self.body, self._bind_derived_topics(bindings, get_topics), get_topics)
        return (truth_values == TRUE) | np.zeros((_count_rows(bindings), 1), bool)

    def _is_nontrivial(self, bindings: Bindings) -> Array:
        """Return, for each grounding, whether the observed atoms leave its truth value unknown."""
        truth_values = self._evaluate_node(self.body, bindings)
        return ((truth_values == UNKNOWN) | np.zeros((_count_rows(bindings), 1), bool))[:, 0]

    def _find_dependencies(
        self, node: Node, bindings: Bindings, rows: Array | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """For each Z atom in `node`, yield parallel arrays of grounding rows and of the token positions it reads."""
        rows = np.arange(_count_rows(bindings)) if rows is None else rows
        if isinstance(node, TopicAtom):
            yield rows, node.references[0].get_values(self.context, bindings).ravel()
        elif not formulas.is_observed(node):
            if isinstance(node, Quantifier):
                parent_rows, bindings = self._expand_quantifier(node, bindings)
                rows = rows[parent_rows]
            for child in node.children:
                yield from self._find_dependencies(child, bindings, rows)

    def _build_plan(self, quantifier: Quantifier) -> list[_JoinStep]:
        """Return a step for each variable of `quantifier`, tokens first, using the join with the lowest fan-out."""
        neutral, plan = formulas.NEUTRAL_VALUES[quantifier.operator], []
        equalities, bound_variables = find_equalities(quantifier, self.context), find_free_variables(quantifier)
        for name in sorted(quantifier.variables, key=lambda name: self.formula.sorts[name] != TOKEN):
            domain = self.context.build_domain(self.formula.sorts[name], self.formula.offsets[name])
            truth_values = Evaluator(self.context).evaluate_node(quantifier.children[0], {name: domain})
            candidates = domain[(truth_values != neutral) | np.zeros(domain.size, bool)]
            alternatives = [_JoinStep(name, candidates)]
            for key_reference, join_reference in equalities:
                if key_reference.variable == name and join_reference.variable in bound_variables:
                    keys = key_reference.get_values(self.context, {name: candidates})
                    order = np.argsort(keys, kind="stable")
                    alternatives.append(_JoinStep(name, candidates[order], keys[order], join_reference))
            plan.append(min(alternatives, key=_JoinStep.estimate_fanout))
            bound_variables.add(name)
        return plan

    def _estimate_cost(self, node: Node) -> float:
        """Return the expected number of rows that the quantifiers in `node` expand one grounding to; at least 1."""
        cost = max(map(self._estimate_cost, node.children), default=1.0)
        if isinstance(node, Quantifier):
            cost *= max(float(np.prod([step.estimate_fanout() for step in self._plans[node]])), 1)
        return cost

    def _expand_quantifier(self, quantifier: Quantifier, bindings: Bindings) -> tuple[Array, Bindings]:
        expansion = self._enumerate_bindings(self._plans[quantifier], bindings, 4 * _MAX_GROUNDING_CELLS)
        if expansion is None:
            raise RuleError("The rule's inner quantifiers expand to too many cases. Restrict them.")
        return expansion

    def _enumerate_bindings(
        self, plan: list[_JoinStep], bindings: Bindings, max_rows: int
    ) -> tuple[Array, Bindings] | None:
        """Extend each row of `bindings` with every binding of the variables of `plan`.

        Return the input row of each output row, and the output; or None if a step would exceed `max_rows`.
        """
        parent_rows = np.arange(_count_rows(bindings))
        for step in plan:
            starts, lengths = step.find_ranges(self.context, bindings)
            if lengths.sum() > max_rows:
                return None
            rows = np.repeat(np.arange(lengths.size), lengths)
            values = step.candidates[(starts - (lengths.cumsum() - lengths))[rows] + np.arange(rows.size)]
            parent_rows, bindings = parent_rows[rows], _select_rows(bindings, rows) | {step.variable: values[:, None]}
        return parent_rows, bindings

    def _generate_batches(
        self, max_enumerated: int, sample_size: int, rng: np.random.Generator, unbound_variables: Collection[str] = ()
    ) -> Iterator[tuple[Bindings, Array, bool]]:
        """Yield (bindings, weights, is_sample): all groundings if at most `max_enumerated`, or else a random sample.

        A weight is the number of groundings that its row represents. Both sizes are reduced for expensive groundings.
        """
        plan = [step for step in self._root_plan if step.variable not in unbound_variables]
        batch_size = max(int(_BATCH_CELLS / 4 / self._grounding_cost), 1)
        max_rows = max(int(20 * _MAX_ENUMERATED / self._grounding_cost), 1)
        empty_binding = {_ROW_KEY: np.zeros((1, 1), int)}
        if enumeration := self._enumerate_bindings(plan, empty_binding, min(max_enumerated, max_rows)):
            for start in range(0, _count_rows(enumeration[1]), batch_size):
                bindings = _select_rows(enumeration[1], slice(start, start + batch_size))
                yield bindings, np.ones(_count_rows(bindings)), False
            return
        sample_size = min(sample_size, max_rows)
        for start in range(0, sample_size, batch_size):
            bindings = {_ROW_KEY: np.zeros((min(batch_size, sample_size - start), 1), int)}
            weights = np.full(_count_rows(bindings), 1 / sample_size)
            for step in plan:
                starts, lengths = step.find_ranges(self.context, bindings)
                rows = np.flatnonzero(lengths)
                values = step.candidates[starts[rows] + rng.integers(lengths[rows])]
                weights = (weights * lengths)[rows]
                bindings = _select_rows(bindings, rows) | {step.variable: values[:, None]}
            yield bindings, weights, True

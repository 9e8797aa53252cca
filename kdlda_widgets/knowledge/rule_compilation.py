"""Compiles rules to factors on token classes, and to couplings between tokens."""

import math
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..corpus import Corpus
from ..inference.arrays import Array
from ..inference.couplings import HARD_WEIGHT, ROLE_DTYPE, Couplings, Scopes
from .base import Knowledge
from .facts import Tag
from .grounded_rule import ROW_SCOPES, GroundedRule
from .logic.context import GroundingContext
from .logic.counting import CouplingTerm, PairFactor, UnaryFactor
from .logic.formulas import Reference
from .removals import Removal
from .rules import Rule
from .token_classes import TokenClassBuilder

MAX_COUNTER_COUNT = 2**31

# Most edits leave the grounding context unchanged, and then need not ground the rules again.
_grounding_cache: weakref.WeakKeyDictionary[Corpus, tuple[Any, Any]] = weakref.WeakKeyDictionary()


def create_context(corpus: Corpus, knowledge: Sequence[Knowledge], topics: Sequence[int]) -> GroundingContext:
    is_present, tags = np.ones(corpus.n_tokens, bool), dict[str, Array]()
    for removal in Removal.select(knowledge):
        is_present[removal.find_positions(corpus)] = False
    for tag in Tag.select(knowledge):
        tags[tag.label] = np.union1d(tags.get(tag.label, tag.documents.array), tag.documents.array)
    return GroundingContext(corpus, tuple(topics), is_present, tags, corpus.metadata)


def ground_rules(
    corpus: Corpus, knowledge: Sequence[Knowledge], topics: Sequence[int]
) -> tuple[GroundingContext | None, dict[Rule, GroundedRule]]:
    if not (rules := Rule.select(knowledge)):
        return None, {}
    context, key = (
        create_context(corpus, knowledge, topics),
        (tuple(topics), Removal.select(knowledge), Tag.select(knowledge)),
    )
    cached_key, cached = _grounding_cache.get(corpus, (None, {}))
    grounded = {rule: (cached_key == key and cached.get(rule)) or rule.ground(context) for rule in rules}
    _grounding_cache[corpus] = key, weakref.WeakValueDictionary(grounded)
    columns = {name: column.array for rule in rules for name, column in rule.get_columns(context).items()}
    return replace(context, metadata=pd.DataFrame(columns)), grounded


def compile_rules(
    rules: Mapping[Rule, GroundedRule], context: GroundingContext | None, builder: TokenClassBuilder, topic_count: int
) -> tuple[Couplings, Scopes]:
    terms: list[CouplingTerm] = []
    for rule, grounded in rules.items():
        if not rule.weight:
            continue
        factors, finite_weight = grounded.factors or [], min(rule.weight, HARD_WEIGHT)
        terms += [term._replace(cost=term.cost * finite_weight) for term in grounded.coupling_terms]
        for factor in (factor for factor in factors if isinstance(factor, UnaryFactor)):
            # With an "exists", a coupling term can offset a token's factor, which therefore must stay finite.
            if rule.weight == math.inf and all(isinstance(other, UnaryFactor | PairFactor) for other in factors):
                builder.add_log_factors(factor.positions, np.where(factor.violations > 0, -math.inf, 0.0))
            else:
                builder.add_log_factors(factor.positions, -finite_weight * factor.violations)

    paths, token_count = list(dict.fromkeys(term.scope_path for term in terms)), builder.token_classes.size
    scope_ids = np.zeros((len(paths), token_count), np.int32)
    for row, path in zip(scope_ids, paths, strict=True):
        if path and context:
            row[:] = Reference("", 0, path).get_values(context, {"": np.arange(token_count, dtype=np.int32)})
    is_local, is_counted = np.array([path in ROW_SCOPES for path in paths], bool), np.zeros(scope_ids.shape, bool)
    is_serial, counter_starts = np.zeros(token_count if terms else 0, bool), [0]
    scope_counts = [int(row.max()) + 1 for row in scope_ids]
    sides = np.zeros(is_serial.size, np.uint8)  # shared by the terms, so that each costs only its own tokens
    for term_index, term in enumerate(terms):
        path_index, first, second = paths.index(term.scope_path), term.first_tokens, term.second_tokens
        sides[first] = 1
        sides[second] |= 2
        for side, tokens in (1, first), (2, second), (3, first):
            if (positions := tokens[sides[tokens] == side]).size:
                builder.add_role(positions, (term_index, bool(side & 1), bool(side & 2)))
        for tokens in first, second:
            sides[tokens], is_counted[path_index][tokens] = 0, True
            if not is_local[path_index]:
                is_serial[tokens] = True
        counter_count = scope_counts[path_index] * 2 * (topic_count if term.per_topic else 1)
        counter_starts.append(counter_starts[-1] + counter_count)
    scope_ids[~is_counted] = -1
    if counter_starts[-1] > MAX_COUNTER_COUNT:
        raise ValueError(
            f"The rules need {counter_starts[-1]:,} counters, too many. Use a wider scope, or fewer rules."
        )
    couplings = _build_couplings(terms, paths, counter_starts, builder, topic_count)
    return couplings, Scopes(scope_ids, is_serial, is_local, counter_starts[-1])


def _build_couplings(
    terms: list[CouplingTerm], paths: list[Any], counter_starts: list[int], builder: TokenClassBuilder, topic_count: int
) -> Couplings:
    all_roles = [role for roles in builder.roles for role in roles]
    roles, sides, topics = (
        np.zeros(len(all_roles), ROLE_DTYPE),
        np.zeros((len(all_roles), topic_count), np.uint8),
        list[int](),
    )
    for index, (term_index, is_first, is_second) in enumerate(all_roles):
        term = terms[term_index]
        second = term.second_topics & is_second
        first = term.first_topics & is_first & ~(second & term.is_existential)  # a token is a witness for itself
        sides[index] = first + 2 * second
        role_topics = np.flatnonzero(sides[index]).tolist()
        roles[index] = (
            counter_starts[term_index], paths.index(term.scope_path), 2 * (topic_count if term.per_topic else 1),
            2 * term.per_topic, term.is_existential, len(topics), len(topics) + len(role_topics), -term.cost,
        )  # fmt: skip
        topics += role_topics
    return Couplings(np.cumsum([0, *map(len, builder.roles)]), roles, sides, np.array(topics, np.int64))

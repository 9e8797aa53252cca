"""Observed facts that the user supplies to rules: document labels, and custom predicates."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd

from .._formatting import format_count
from ..corpus import Corpus
from ..corpus.extension import CorpusExtension
from ..inference.arrays import Array
from ..io.adapters import align_rows, materialize
from .base import Knowledge, NameGetter, Sample
from .indices import Indices
from .logic.binding import MAX_TABLE_CELLS
from .logic.context import DOCUMENT, SENTENCE, TOKEN, WORD, GroundingContext, count_values
from .logic.sorts import SortTable
from .logic.syntax import Call, RuleError, Variable

_MAX_CALL_COUNT = 50_000_000


@dataclass(frozen=True)
class Tag(Knowledge):
    """Recorded by `tag`: these documents have this label."""

    label: str
    documents: Indices

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        return f"{format_count(len(self.documents), 'document')} tagged {self.label}"

    def measure_satisfaction(self, sample: Sample) -> float:
        return 1.0

    def resolve(self, corpus: Corpus) -> Self:
        return self.replace_fields(documents=self.documents.resolve(corpus.row_labels, "document"))


@dataclass(frozen=True, init=False, repr=False)
class Facts(Knowledge):
    """An evaluated custom predicate: the sort of each argument, and the flat indices at which its table is true."""

    sorts: tuple[str, ...]
    true: Indices

    def __init__(self, sorts: tuple[str, ...], true: Any) -> None:
        self._set_fields(sorts=tuple(sorts), true=Indices(true))

    def __repr__(self) -> str:
        return f"kd.knowledge.Facts({self.sorts!r}, {self.true!r})"

    def resolve(self, corpus: Corpus) -> Self:
        raise ValueError("Facts belong in a rule's predicates, not in a model's knowledge.")

    def extend(self, extension: CorpusExtension) -> Self:
        """False for all new cases."""
        old_shape, shape = (
            [count_values(corpus, sort) for sort in self.sorts] for corpus in (extension.old, extension.corpus)
        )
        positions = {TOKEN: extension.token_positions, SENTENCE: extension.sentence_positions}
        cases = zip(self.sorts, np.unravel_index(self.true.array, old_shape), strict=True)
        indices = [positions[sort][values] if sort in positions else values for sort, values in cases]
        return self.replace_fields(true=Indices(np.ravel_multi_index(indices, shape)))

    def build_table(self, context: GroundingContext) -> Array:
        table = np.zeros([context.get_domain_size(sort) for sort in self.sorts], bool)
        table.ravel()[self.true.resolve(pd.RangeIndex(table.size), "case").array] = True
        return table


def evaluate_predicate(call: Call, predicate: Any, sorts: SortTable, context: GroundingContext) -> Facts:
    """`predicate` is Facts, a mask, or a function of words (strings) and of token, sentence or document positions."""
    if not all(isinstance(part, Variable) for part in call.children):
        raise RuleError(f"The arguments of {call.name} must be variables.", call.span)
    facts = predicate if isinstance(predicate, Facts) else _tabulate_predicate(call, predicate, sorts, context)
    if len(facts.sorts) != len(call.children):
        raise RuleError(f"{call.name} takes {format_count(len(facts.sorts), 'argument')}.", call.span)
    for part, sort in zip(call.children, facts.sorts, strict=True):
        sorts.require_sort(part, sort)
    return facts


def _tabulate_predicate(call: Call, predicate: Any, sorts: SortTable, context: GroundingContext) -> Facts:
    argument_sorts = tuple(str(sorts.get_sort(part)) for part in call.children)
    if not set(argument_sorts) <= {TOKEN, WORD, DOCUMENT, SENTENCE}:
        problem = f"The rule must show that each argument of {call.name} is a token, word, sentence or document."
        raise RuleError(problem, call.span)
    shape = tuple(map(context.get_domain_size, argument_sorts))
    if math.prod(shape) > (_MAX_CALL_COUNT if callable(predicate) else MAX_TABLE_CELLS):
        raise RuleError(f"{call.name} would have {math.prod(shape):,} cases, which is too many to keep.", call.span)
    if callable(predicate):
        domains = [
            context.corpus.vocabulary if sort == WORD else range(context.get_domain_size(sort))
            for sort in argument_sorts
        ]
        table = np.fromiter((bool(predicate(*arguments)) for arguments in product(*domains)), bool).reshape(shape)
    else:
        table = _align_table(materialize(predicate), argument_sorts, call.name, context)
    if table.shape != shape or not np.isin(table, (0, 1)).all():
        expected = " × ".join(f"{context.get_domain_size(sort):,} {sort}s" for sort in argument_sorts)
        problem = (
            f"{call.name} must be true or false for each of {expected}, but it is {table.dtype} of shape {table.shape}."
        )
        raise RuleError(problem, call.span)
    return Facts(argument_sorts, np.flatnonzero(table))


def _align_table(table: Any, sorts: tuple[str, ...], name: str, context: GroundingContext) -> Array:
    """`table` as an array. Each pandas axis is aligned with the row labels, words or positions."""
    for sort in sorts[: table.ndim] if isinstance(table, pd.Series | pd.DataFrame) else ():
        if sort == DOCUMENT:
            index = context.corpus.row_labels
        elif sort == WORD and not pd.api.types.is_integer_dtype(table.index):
            index = pd.Index(context.corpus.vocabulary)
        else:
            index = pd.RangeIndex(context.get_domain_size(sort))
        table = align_rows(table, index, f"The predicate {name}").T
    return np.asarray(table)

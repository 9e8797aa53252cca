"""Knowledge as weighted first-order rules."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import pandas as pd

from .._validation import validate_number
from ..corpus import Corpus
from ..corpus.concatenation import concatenate_metadata
from ..corpus.extension import CorpusExtension
from ..inference.constraints import Constraints
from ..io.adapters import find_column
from .arguments import Words, validate_words
from .base import Knowledge, NameGetter, Sample, TopicMapping, map_topics, score_groundings
from .facts import Facts, evaluate_predicate
from .grounded_rule import GroundedRule
from .logic.binding import bind_rule
from .logic.connectivity import check_connected, is_document_local
from .logic.context import LABEL_COLUMNS, SENTENCE, TOKEN, TOPIC, WORD, GroundingContext
from .logic.english import EnglishFormatter
from .logic.groundings import Groundings, RuleStatistics
from .logic.parsing import parse_rule
from .logic.sorts import SIGNATURES, SortTable
from .logic.syntax import Call, Constant, Node, RuleError, format_node, walk_tree

MAX_WEIGHT = 1e6
_MAX_INLINE_LENGTH = 2000  # characters of a predicate's table in generated code
_SCOPE_CONDITIONS = {"corpus": "", "document": " & D(i, d) & D(j, d)", "sentence": " & S(i, s) & S(j, s)"}

type Topics = int | str | Iterable[int | str]


@dataclass(frozen=True, init=False, repr=False)
class Rule(Knowledge):
    """A first-order formula about the topics of tokens; docs/rules.md describes the language.

    Parameters
    ----------
    text : str
        The formula.
    weight : float
        What each true grounding adds to the log-probability. `math.inf` makes the rule hard.
    predicates : mapping, optional
        Custom observed predicates by name, as boolean arrays or functions.
    """

    text: str
    weight: float
    predicates: tuple[tuple[str, Any], ...]
    columns: pd.DataFrame | None  # the metadata that it reads, as it was when the rule was added
    is_addable = True

    def __init__(self, text: str, weight: float = 1.0, predicates: Mapping[str, Any] | None = None) -> None:
        if not isinstance(text, str):
            raise RuleError(f"text must be a string, not {type(text).__name__}.")
        parse_rule(text)
        named_predicates = tuple(sorted(dict(predicates or {}).items()))
        self._set_fields(text=text, weight=_validate_weight(weight), predicates=named_predicates, columns=None)

    @classmethod
    def seed(cls, words: Words, topics: Topics, weight: float = 5.0) -> Self:
        """These words belong in these topics.

        Parameters
        ----------
        words : str or list of str
            The seed words.
        topics : int, str or list
            Topic ids or names.
        weight : float
            The rule's weight.
        """
        return cls(f"W(i, {_format_set(validate_words(words))}) => Z(i, {_format_set(topics)})", weight)

    @classmethod
    def label(cls, label: Any, topics: Topics, weight: float = 5.0) -> Self:
        """Documents with this label use these topics.

        Parameters
        ----------
        label : str or list of str
            A tag, or a value of the metadata column "label".
        topics : int, str or list
            Topic ids or names.
        weight : float
            The rule's weight.
        """
        return cls(f"D(i, d) & HasLabel(d, {_format_set(label)}) => Z(i, {_format_set(topics)})", weight)

    @classmethod
    def apart(cls, first: Words, second: Words, weight: float = 100.0, within: str = "corpus") -> Self:
        """No token of the first words shares a topic with a token of the second.

        Parameters
        ----------
        first, second : str or list of str
            The two groups of words.
        weight : float
            The rule's weight.
        within : {"corpus", "document", "sentence"}
            Which pairs of tokens count.
        """
        return cls(f"{_format_pair_condition(first, second, within)} => !(Z(i, t) & Z(j, t))", weight)

    @classmethod
    def together(cls, first: Words, second: Words, weight: float = 100.0, within: str = "corpus") -> Self:
        """Tokens of the first words share their topic with tokens of the second.

        Parameters
        ----------
        first, second : str or list of str
            The two groups of words.
        weight : float
            The rule's weight.
        within : {"corpus", "document", "sentence"}
            Which pairs of tokens count.
        """
        return cls(f"{_format_pair_condition(first, second, within)} & Z(i, t) => Z(j, t)", weight)

    @classmethod
    def sentence_exclusion(cls, first: Topics, second: Topics, weight: float = 5.0) -> Self:
        """The first topics and the second never occur in one sentence.

        Parameters
        ----------
        first, second : int, str or list
            The two groups of topics.
        weight : float
            The rule's weight.
        """
        return cls(f"S(i, s) & S(j, s) & Z(i, {_format_set(first)}) => !Z(j, {_format_set(second)})", weight)

    @classmethod
    def sentence_inclusion(cls, topics: Topics, needed: Topics, weight: float = 5.0) -> Self:
        """Some topics occur only in sentences that also have another.

        Parameters
        ----------
        topics : int, str or list
            The dependent topics.
        needed : int, str or list
            The topics of which the sentence must have one.
        weight : float
            The rule's weight.
        """
        return cls(
            f"S(i, s) & Z(i, {_format_set(topics)}) => (exists j: S(j, s) & Z(j, {_format_set(needed)}))", weight
        )

    @property
    def ascii(self) -> str:
        """The rule in ASCII operators."""
        return self._comparison_key[0]

    @property
    def symbols(self) -> str:
        """The rule in logical symbols."""
        return format_node(parse_rule(self.text), symbols=True)

    def __eq__(self, other: object) -> bool:
        """Spelling and spacing do not matter."""
        return isinstance(other, Rule) and self._comparison_key == other._comparison_key

    def __hash__(self) -> int:
        return hash((self.ascii, self.weight))

    def __str__(self) -> str:
        return self.ascii

    def __repr__(self) -> str:
        variables = self.list_required_variables()
        predicates = ", ".join(
            f"{name!r}: {name if name in variables else repr(facts)}" for name, facts in self.predicates
        )
        weight = "float('inf')" if self.weight == math.inf else repr(self.weight)
        return f"Rule({self.text!r}, weight={weight}" + (f", predicates={{{predicates}}})" if predicates else ")")

    def describe(self, get_name: NameGetter = "topic {}".format) -> str:
        weight = {math.inf: "hard", 0: "weight 0, so it has no effect"}.get(self.weight, f"weight {self.weight:g}")
        return f"{self._create_formatter(get_name).format_common_shape() or self.symbols} ({weight})"

    def format_english(self, get_name: NameGetter | None = None) -> str:
        """The rule as an English sentence.

        Parameters
        ----------
        get_name : callable, optional
            Maps a topic id to the text that stands for it.
        """
        get_name = get_name or "topic {}".format
        return self._create_formatter(get_name).format_sentence()

    def count_violations(self, sample: Sample) -> RuleStatistics:
        return sample.constraints.rules[self].count_violations(sample.columns)[0]

    def measure_satisfaction(self, sample: Sample) -> float:
        return self.count_violations(sample).satisfied

    def compute_logic_score(self, sample: Sample) -> float:
        return score_groundings(self.weight, *self.count_violations(sample)[:2])

    def forbids(self, corpus: Corpus, constraints: Constraints, position: int, topic: int | None) -> bool:
        return self.weight == math.inf and constraints.rules[self].restricts_token(position)

    def list_affected_topics(self, top_words: Mapping[int, list[str]]) -> list[int]:
        return list(top_words)

    def list_required_variables(self) -> list[str]:
        """The predicates that are too long to write out in generated code."""
        return [
            name for name, facts in self.predicates if name.isidentifier() and len(repr(facts)) > _MAX_INLINE_LENGTH
        ]

    def list_column_names(self) -> list[str]:
        return [
            name for name in self._list_call_names() if name not in SIGNATURES and name not in dict(self.predicates)
        ]

    def list_topics(self) -> tuple[int, ...]:
        return tuple(sorted({topic for group in self._list_topic_groups() for topic in group}))

    def remap_topics(self, mapping: TopicMapping) -> Self | None:
        groups = [(group, set(map_topics(group, mapping))) for group in self._list_topic_groups()]
        # A merge that makes disjoint sets overlap would change what the rule says.
        if any(
            not new or (new & other_new and not old & other_old)
            for old, new in groups
            for other_old, other_new in groups
        ):
            return None
        sorts = self._infer_sorts(None)
        syntax = sorts.map_constants(
            parse_rule(self.text), TOPIC, lambda constant: map_topics(constant.values, mapping)
        )
        return self.replace_fields(text=format_node(syntax))

    def resolve(self, corpus: Corpus) -> Self:
        _validate_weight(self.weight)
        if self.columns is not None and len(self.columns) != len(corpus):
            raise ValueError(f"A rule's columns have {len(self.columns):,} rows; expected {len(corpus):,}.")
        return self

    def bind(self, sample: Sample) -> Self:
        """Also evaluates the predicates, and copies the metadata columns."""
        corpus, context = sample.corpus, sample.create_context()

        def map_values(convert: Callable[[Any], Any]) -> Callable[[Constant], list[Any]]:
            def convert_constant(constant: Constant) -> list[Any]:
                try:
                    return [convert(value) for value in constant.values]
                except ValueError as error:
                    raise RuleError(str(error), constant.span) from None

            return convert_constant

        with self._locate_errors():
            sorts = self._infer_sorts(context)
            syntax = sorts.map_constants(parse_rule(self.text), TOPIC, map_values(sample.find_topic))
            syntax = sorts.map_constants(
                syntax, WORD, map_values(lambda w: corpus.vocabulary[corpus.find_word_id(str(w))])
            )
            facts = self._evaluate_predicates(syntax, sorts, context)
            bind_rule(
                syntax, sorts, {name: item.build_table(context) for name, item in facts.items()}, context, strict=True
            )
            check_connected(syntax, sorts)
        rule = self.replace_fields(text=format_node(syntax), predicates=tuple(sorted(facts.items())))
        return rule.replace_fields(columns=None).bind_columns(context.metadata)

    def bind_columns(self, metadata: pd.DataFrame) -> Self:
        columns = {}
        for name in self.list_column_names():
            try:
                columns[name] = metadata[find_column(metadata, name)]
            except ValueError:
                raise KeyError(name) from None
            if self.columns is not None and (self.columns[name].dtype.kind == "M") != (columns[name].dtype.kind == "M"):
                raise ValueError(
                    f"The column {name!r} has dtype {columns[name].dtype}, but had {self.columns[name].dtype}."
                )
        if "HasLabel" in self._list_call_names():
            columns |= {str(name): column for name, column in metadata.items() if str(name).casefold() in LABEL_COLUMNS}
        copies = {name: column.reset_index(drop=True) for name, column in columns.items()}
        return self.replace_fields(columns=pd.DataFrame(copies, pd.RangeIndex(len(metadata)), copy=False))

    def extend(self, extension: CorpusExtension) -> Self:
        """Old rows keep the values that the rule copied, and new rows have missing values in a column that they lack."""
        syntax, sorts = parse_rule(self.text), self._infer_sorts(None)
        syntax = sorts.map_constants(syntax, TOKEN, lambda each: extension.token_positions[list(each.values)].tolist())
        syntax = sorts.map_constants(
            syntax, SENTENCE, lambda each: extension.sentence_positions[list(each.values)].tolist()
        )
        columns, added = self.columns, extension.corpus.metadata.iloc[len(extension.old) :].rename(columns=str)
        if columns is not None:
            columns = concatenate_metadata(columns, added.loc[:, added.columns.isin(columns.columns)]).reset_index(
                drop=True
            )
        predicates = tuple((name, facts.extend(extension)) for name, facts in self.predicates)
        return self.replace_fields(text=format_node(syntax), predicates=predicates, columns=columns)

    def list_predicate_names(self) -> list[str]:
        return [name for name, _ in self.predicates]

    def get_columns(self, context: GroundingContext) -> pd.DataFrame:
        return context.metadata if self.columns is None else self.columns

    def generalize(self, constraints: Constraints) -> Self | None:
        is_general = constraints.rules[self].is_row_local and is_document_local(
            parse_rule(self.text), self._infer_sorts(None)
        )
        columns = None if self.columns is None else self.columns.iloc[:0].copy()  # for their dtypes
        reads_only_words = all(set(facts.sorts) == {WORD} for _, facts in self.predicates)
        return self.replace_fields(columns=columns) if is_general and reads_only_words else None

    def ground(self, context: GroundingContext) -> GroundedRule:
        return GroundedRule(self.create_groundings(context))

    def create_groundings(self, context: GroundingContext) -> Groundings:
        if self.list_column_names() or "HasLabel" in self.text:  # other rules share the context's cached arrays
            context = replace(context, metadata=self.get_columns(context))
        with self._locate_errors():
            sorts, syntax = self._infer_sorts(context), parse_rule(self.text)
            tables = {
                name: f.build_table(context) for name, f in self._evaluate_predicates(syntax, sorts, context).items()
            }
            return Groundings(bind_rule(syntax, sorts, tables, context, strict=False), context)

    def _create_formatter(self, get_name: NameGetter) -> EnglishFormatter:
        with self._locate_errors():
            return EnglishFormatter(parse_rule(self.text), get_name, dict(self.predicates))

    @cached_property
    def _comparison_key(self) -> tuple[str, float, Any]:
        return format_node(parse_rule(self.text)), self.weight, self.predicates

    def _list_call_names(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in walk_tree(parse_rule(self.text)) if isinstance(node, Call)))

    def _evaluate_predicates(self, syntax: Node, sorts: SortTable, context: GroundingContext) -> dict[str, Facts]:
        predicates, facts = dict(self.predicates), dict[str, Facts]()
        for node in walk_tree(syntax):
            if isinstance(node, Call) and node.name in predicates:
                facts[node.name] = evaluate_predicate(node, facts.get(node.name, predicates[node.name]), sorts, context)
        return facts

    def _infer_sorts(self, context: GroundingContext | None) -> SortTable:
        return SortTable(parse_rule(self.text), dict(self.predicates), context.column_names if context else None)

    def _list_topic_groups(self) -> list[set[Any]]:
        groups: list[set[Any]] = []

        def record_constant(constant: Constant) -> tuple[Any, ...]:
            groups.append(set(constant.values))
            return constant.values

        self._infer_sorts(None).map_constants(parse_rule(self.text), TOPIC, record_constant)
        return groups

    @contextmanager
    def _locate_errors(self) -> Iterator[None]:
        """Add the rule's text to a RuleError, so that it can point at its span."""
        try:
            yield
        except RuleError as error:
            raise RuleError(error.problem, (error.start, error.end), self.text) from None


def _validate_weight(weight: Any) -> float:
    return math.inf if weight == math.inf else validate_number(weight, "weight", 0, MAX_WEIGHT)


def _format_set(values: Any) -> str:
    members = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not members:
        raise ValueError("A set of words, topics or labels needs at least one member.")
    members = sorted(members, key=str) if isinstance(values, set | frozenset) else members
    return format_node(Constant(tuple(int(value) if isinstance(value, Integral) else str(value) for value in members)))


def _format_pair_condition(first: Words, second: Words, within: str) -> str:
    if within not in _SCOPE_CONDITIONS:
        raise ValueError(f'within is "corpus", "document" or "sentence", not {within!r}.')
    first_set, second_set = (_format_set(validate_words(words)) for words in (first, second))
    return f"W(i, {first_set}) & W(j, {second_set}){_SCOPE_CONDITIONS[within]}"

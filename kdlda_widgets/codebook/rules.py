"""Converts rules to a form that depends on no corpus and no topic ids, and adapts them to another corpus."""

from collections.abc import Callable, Iterable
from typing import Any

from ..knowledge import Rule
from ..knowledge.logic.context import DOCUMENT, SENTENCE, TOKEN, TOPIC, WORD
from ..knowledge.logic.parsing import parse_rule
from ..knowledge.logic.sorts import SortTable
from ..knowledge.logic.syntax import Constant, format_node


def convert_to_portable(rule: Rule, get_code_name: Callable[[Any], str]) -> Rule:
    """`rule` with each topic replaced by `get_code_name(topic)`; raises ValueError if it depends on its corpus."""

    def reject_positions(constant: Constant) -> list[Any]:
        raise ValueError("it selects documents, sentences or tokens by position")

    if rule.predicates:
        raise ValueError("it has custom predicates")
    syntax = parse_rule(rule.text)
    sorts = SortTable(syntax, (), None)
    for sort in (DOCUMENT, SENTENCE, TOKEN):
        sorts.map_constants(syntax, sort, reject_positions)
    renamed = sorts.map_constants(syntax, TOPIC, lambda constant: map(get_code_name, constant.values))
    return Rule(rule.text if renamed == syntax else format_node(renamed), rule.weight)


def restrict_words(rule: Rule, find_known_words: Callable[[Iterable[str]], list[str]]) -> Rule:
    """`rule` without the unknown words of each set that also has a known word. They match no token."""
    syntax = parse_rule(rule.text)
    syntax = SortTable(syntax, (), None).map_constants(
        syntax, WORD, lambda constant: find_known_words(map(str, constant.values)) or constant.values
    )
    return Rule(format_node(syntax), rule.weight)

"""Extracts from a model what defines its codes on any corpus."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain, count

import numpy as np
import pandas as pd

from .._formatting import format_list
from ..analysis.coder import list_code_names
from ..analysis.documents import get_document_text
from ..analysis.view import ModelView
from ..codebook import Code, Codebook, emit_warning
from ..codebook.codes import MAX_WORD_LENGTH, is_bare_wildcard
from ..codebook.rules import convert_to_portable
from ..inference.arrays import Array
from ..knowledge import (
    CannotLink,
    Description,
    Examples,
    ExampleTexts,
    Isolation,
    Keywords,
    Knowledge,
    MustLink,
    Placement,
    RemovedWords,
    Rule,
    Split,
    TopicInSet,
)
from ..knowledge.logic.parsing import parse_rule
from ..knowledge.logic.syntax import Call, Connective, Constant

_TYPICAL_WORD_COUNT = 60
_MIN_SOURCE_COUNT = 3  # a word of fewer documents could identify their author
_MIN_LIFT = 2  # how many times as frequent a typical word is in its topic as in the corpus
_MIN_SEED_WEIGHT = 1.0  # a weaker seed is no keyword, since a keyword decides a document's code


def create_codebook(view: ModelView, examples: bool = False) -> Codebook:
    """The codes with their keywords, descriptions and typical words, and the removed words, links and rules.

    A warning lists the rules that apply only to this corpus, which are left out.

    Parameters
    ----------
    examples : bool
        Whether to include the texts of the codes' examples. Otherwise the codebook has no document's text.
    """
    if not isinstance(examples, bool | np.bool_):
        raise ValueError(f"examples must be True or False, not {examples!r:.40}.")
    typical_words = _find_typical_words(view)
    names = _choose_names(view, typical_words)
    if not names:
        raise ValueError("No topic is a code: name a topic with rename, or apply a codebook.")
    seeds = [seed for item in view.knowledge for seed in _list_seeds(item)]
    descriptions = {item.topic: item.text for item in Description.select(view.knowledge)}
    codes = {
        name: Code(
            descriptions.get(topic, ""),
            tuple(word for seed_topic, words in seeds if seed_topic == topic for word in words if _is_exportable(word)),
            tuple(_list_example_texts(view, topic)) if examples else (),
            typical_words[topic],
        )
        for topic, name in names.items()
    }
    removed = [word for item in RemovedWords.select(view.knowledge) for word in item.words if _is_exportable(word)]
    links = [item for item in view.knowledge if isinstance(item, MustLink | CannotLink)]
    return Codebook(codes, removed, links, _export_rules(view, names))


def _is_exportable(word: str) -> bool:
    return len(word) <= MAX_WORD_LENGTH and not is_bare_wildcard(word)


def _find_typical_words(view: ModelView) -> dict[int, tuple[str, ...]]:
    counts, vocabulary = view.mean_counts, view.corpus.vocabulary
    totals, is_common = counts.sum(axis=0), _count_sources(view) >= _MIN_SOURCE_COUNT
    words = {}
    for topic, row in zip(view.topics, counts, strict=True):
        share = row.sum() / max(totals.sum(), 1)
        min_share = min(_MIN_LIFT * share, (0.99 + share) / 2)  # no word of a dominant topic can reach that lift
        candidates = np.flatnonzero(is_common & (row >= 1) & (row >= min_share * totals))
        ranking = candidates[np.argsort(-row[candidates], kind="stable")[:_TYPICAL_WORD_COUNT]]
        words[topic] = tuple(filter(_is_exportable, (vocabulary[word] for word in ranking)))
    return words


def _count_sources(view: ModelView) -> Array:
    """By word: how many documents have it. Copies of a text count once, and so do the passages of a text."""
    corpus, positions = view.corpus, np.flatnonzero(view.assignments >= 0)
    groupings = [pd.factorize(np.array(corpus.texts, object))[0] if corpus.texts else np.arange(len(corpus))]
    if corpus.source_rows is not None:
        groupings.append(pd.factorize(corpus.source_rows)[0])
    words, rows = corpus.words[positions].astype(np.int64), corpus.find_documents(positions)
    pairs = [np.unique(words * len(corpus) + sources[rows]) for sources in groupings]
    return np.min([np.bincount(keys // len(corpus), minlength=len(corpus.vocabulary)) for keys in pairs], axis=0)


def _choose_names(view: ModelView, typical_words: Mapping[int, tuple[str, ...]]) -> dict[int, str]:
    """By topic that is a code. An unnamed one is named by its first words, since its id means nothing elsewhere."""
    topics = [topic for topic, name in zip(view.topics, list_code_names(view), strict=True) if name is not None]
    names, used_names = dict[int, str](), set[str]()
    for topic in sorted(topics, key=lambda topic: topic not in view.names):
        base = view.names.get(topic) or ", ".join(typical_words[topic][:3])[:100].strip() or view.get_name(topic)
        candidates = chain([base], (f"{base[:190]} ({number})" for number in count(2)))
        names[topic] = next(name for name in candidates if name.casefold() not in used_names)
        used_names.add(names[topic].casefold())
    return {topic: names[topic] for topic in topics}


def _list_seeds(item: Knowledge) -> list[tuple[int, tuple[str, ...]]]:
    """The words that `item` puts in one topic, with that topic."""
    match item:
        case Keywords():
            return [(item.topic, item.keywords)]
        case Placement(topics=(topic,)) | Isolation(topics=(topic,)):
            return [(topic, item.list_words())]
        case Split():
            return list(zip(item.topics, (item.first, item.second), strict=True))
        case TopicInSet(topics=(topic,), documents=None, positions=None, exclude=False):
            return [(topic, item.list_words())] if _compute_weight(item) >= _MIN_SEED_WEIGHT else []
        case Rule(predicates=()) if item.weight >= _MIN_SEED_WEIGHT:
            match parse_rule(item.text):
                case Connective(
                    "=>",
                    children=(
                        Call("W", children=(token, Constant(words))),
                        Call("Z", children=(other_token, Constant((int(topic),)))),
                    ),
                ) if token == other_token:
                    return [(topic, tuple(map(str, words)))]
    return []


def _compute_weight(item: TopicInSet) -> float:
    return -math.log1p(-item.strength) if item.strength < 1 else math.inf


def _list_example_texts(view: ModelView, topic: int) -> Iterator[str]:
    for item in view.knowledge:
        if isinstance(item, ExampleTexts) and item.topic == topic:
            yield from item.texts
        elif isinstance(item, Examples) and item.topic == topic:
            yield from (get_document_text(view.corpus, row) for row in item.documents.array)


def _export_rules(view: ModelView, names: Mapping[int, str]) -> list[Rule]:
    """The rules, and as rules each TopicInSet that keywords do not express."""

    def get_code_name(topic: int) -> str:
        if topic not in names:
            raise ValueError(f"{view.get_name(topic)} is not a code")
        return names[topic]

    rules, notes = [], []
    for item in view.knowledge:
        try:
            if isinstance(item, Rule):
                rules.append(convert_to_portable(item, get_code_name))
            elif isinstance(item, TopicInSet) and not any(topic in names for topic, _ in _list_seeds(item)):
                rules.append(convert_to_portable(_convert_to_rule(item), get_code_name))
        except ValueError as error:
            notes.append(f"{item.describe(view.get_name)}: {error}")
    if notes:
        emit_warning(f"The codebook leaves out knowledge that applies only here. {format_list(notes, '. ', 40)}.")
    return rules


def _convert_to_rule(item: TopicInSet) -> Rule:
    if item.documents is not None or item.positions is not None:
        raise ValueError("it selects documents or tokens by position")
    rule = Rule.seed(item.list_words(), item.topics, _compute_weight(item))
    return Rule(" => !Z(i, ".join(rule.text.rsplit(" => Z(i, ", 1)), rule.weight) if item.exclude else rule

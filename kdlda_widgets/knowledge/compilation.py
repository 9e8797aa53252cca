"""Compiles knowledge to the arrays that the sampler reads."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..corpus import Corpus
from ..inference.constraints import Constraints
from .allowed_topics import find_allowed_topics
from .base import Knowledge, Restriction
from .link_graph import LinkGraph
from .links import MustLink
from .removals import RemovedWords
from .rule_compilation import compile_rules, ground_rules
from .sets import Lock
from .token_classes import TokenClassBuilder

_GATHERING_STRENGTH = 1 - 1e-6  # soft, so that hard knowledge about single tokens takes precedence


def compile_knowledge(
    corpus: Corpus, knowledge: Sequence[Knowledge], topics: Sequence[int], beta: float
) -> Constraints:
    """Raises Conflict if the links contradict each other or the words' allowed topics."""
    removed_words = {word for item in RemovedWords.select(knowledge) for word in item.words}
    is_active_word = np.ones(len(corpus.vocabulary), bool)
    is_active_word[[corpus.word_ids[word] for word in removed_words]] = False
    graph = LinkGraph(knowledge, removed_words)
    forest, topic_ids = graph.build_forest(corpus, beta), np.array(topics, np.int16)

    if words := [word for item in knowledge if item not in graph.links for word in item.list_words()]:
        corpus.index_words([corpus.word_ids[word] for word in words])
    builder = TokenClassBuilder(corpus, forest, topic_ids.size)
    restrictions = (restriction for item in knowledge for restriction in item.list_restrictions(corpus))
    for restriction in (*_list_gathering_restrictions(corpus, knowledge, topics, graph), *restrictions):
        is_allowed = np.isin(topic_ids, restriction.topics) != restriction.exclude
        log_penalty = math.log1p(-restriction.strength) if restriction.strength < 1 else -math.inf
        builder.add_log_factors(restriction.positions, np.where(is_allowed, 0.0, log_penalty))
    context, rules = ground_rules(corpus, knowledge, topics)
    couplings, scopes = compile_rules(rules, context, builder, topic_ids.size)
    is_locked = np.isin(topic_ids, [lock.topic for lock in Lock.select(knowledge)])
    classes = builder.token_classes, builder.build_classes()
    return Constraints(topic_ids, is_locked, *classes, forest, is_active_word, couplings, scopes, rules)


def _list_gathering_restrictions(
    corpus: Corpus, knowledge: Sequence[Knowledge], topics: Sequence[int], graph: LinkGraph
) -> Iterator[Restriction]:
    """A closure goes to the topics where one of its words was moved, or else to its latest link's target topics."""
    allowed_by_unit = find_allowed_topics(knowledge, topics, graph)
    links = [link for link in MustLink.select(knowledge) if link.target_topics]
    for unit, targets in {graph.get_unit(word): link.target_topics for link in links for word in link.words}.items():
        allowed = allowed_by_unit.get(unit, frozenset(topics))
        positions = corpus.find_word_positions(corpus.word_ids[word] for word in unit)
        yield Restriction(positions, tuple(allowed.intersection(targets) or allowed), strength=_GATHERING_STRENGTH)

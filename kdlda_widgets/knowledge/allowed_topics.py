"""The topics to which knowledge confines whole words, checked against the links."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from .base import Conflict, Knowledge
from .link_graph import LinkGraph, Unit
from .sets import Placement


class _WordConstraint(NamedTuple):
    topics: frozenset[int]
    word: str
    causes: Sequence[Knowledge]


def find_allowed_topics(
    knowledge: Sequence[Knowledge], topics: Collection[int], graph: LinkGraph
) -> dict[Unit, frozenset[int]]:
    """The allowed topics of each unit that has a confined word; raises Conflict where links contradict them."""
    constraints: defaultdict[Unit, list[_WordConstraint]] = defaultdict(list)
    placements: defaultdict[str, list[Placement]] = defaultdict(list)
    for item in knowledge:
        for word, word_topics in item.get_allowed_topics(topics).items():
            constraints[graph.get_unit(word)].append(_WordConstraint(word_topics, word, [item]))
    for placement in Placement.select(knowledge):
        placements[placement.word].append(placement)
    for word, items in placements.items():  # two placements of one word are two senses, so their topics are joined
        word_topics = frozenset(topic for item in items for topic in item.topics)
        constraints[graph.get_unit(word)].append(_WordConstraint(word_topics, word, items))

    def list_causes(unit: Unit, word: str) -> list[Knowledge]:
        return [item for each in constraints[unit] for item in (*each.causes, *graph.find_link_path(word, each.word))]

    allowed_by_unit = {
        unit: frozenset.intersection(*(each.topics for each in items)) for unit, items in constraints.items()
    }
    for unit, allowed in allowed_by_unit.items():
        if not allowed:
            words = list(dict.fromkeys(repr(constraint.word) for constraint in constraints[unit]))
            problem = "are linked, but placed in different topics" if len(words) > 1 else "would have no topic left"
            raise Conflict(f"{' and '.join(words)} {problem}.", list_causes(unit, constraints[unit][0].word))
        for other in graph.cannot_links[unit] if unit in graph.cannot_links and len(allowed) == 1 else ():
            if allowed_by_unit.get(other) == allowed:
                edge = graph.cannot_links.edges[unit, other]
                problem = f"{edge[unit]!r} and {edge[other]!r} are kept apart, but placed in the same topic."
                raise Conflict(
                    problem, [*list_causes(unit, edge[unit]), *list_causes(other, edge[other]), edge["link"]]
                )
    return allowed_by_unit

"""Edits that move words to an existing or new topic."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..._formatting import format_list
from ..._validation import validate_name
from ...history.registry import EditCall
from ...knowledge import Conflict, Indices, Isolation, Placement
from ...knowledge.arguments import Words, normalize_words, validate_words
from ...knowledge.link_graph import LinkGraph
from ..token_initialization import select_neighbor_tokens
from ..transaction import EditTransaction
from .documents import create_topic_by_meaning
from .knowledge import check_not_removed
from .registry import TOPIC_EDITS, Sources, Topic

_ISOLATION_WORD_COUNT = 50  # top words of each topic that isolated words are cannot-linked to
_MAX_NEW_TOPIC_SHARE = 1 / 3  # of its source's tokens

type Moves = list[tuple[str, int | None]]  # (word, source topic); a word may occur twice, from two sources


@TOPIC_EDITS.register("move")
def move_words(transaction: EditTransaction, words: Words, to: Topic, source: Sources = None) -> EditCall:
    target, moves = transaction.find_unlocked_topic(to), _pair_with_sources(transaction, words, source)
    _move_tokens(transaction, moves, target)
    word_list = [word for word, _ in moves]
    label = f"move {format_list(word_list)} to {transaction.view.get_name(target)}"
    return EditCall(label, [word_list], {"to": target, "source": _collapse_sources(moves)}, name="move")


@TOPIC_EDITS.register("create")
def create_topic(
    transaction: EditTransaction,
    words: Words | None = None,
    source: Sources = None,
    name: str | None = None,
    documents: Any = None,
    description: str | None = None,
) -> EditCall:
    if (words is None) == (documents is None and description is None):
        raise ValueError("create takes either words, or documents= and description=.")
    name = validate_name(name, "name") or None
    if words is None:
        return create_topic_by_meaning(transaction, documents, description, name)
    moves = _pair_with_sources(transaction, words, source)
    word_list = [word for word, _ in moves]
    if name in transaction.view.names.values():
        topic = transaction.view.find_topic(name)
        moves = [move for move in moves if topic not in _list_placed_topics(transaction, move[0])]
        call = move_words(transaction, [m[0] for m in moves], topic, [m[1] for m in moves]) if moves else EditCall(None)
        return call._replace(result=topic)
    if not name and (existing := _find_created_topic(transaction, word_list, moves)) is not None:
        return EditCall(None, result=existing)

    sources = [transaction.find_dominant_topic([word]) if topic is None else topic for word, topic in moves]
    topic = transaction.add_topic(sources[0], _MAX_NEW_TOPIC_SHARE)
    _move_tokens(transaction, list(zip(word_list, sources, strict=True)), topic)
    # The words alone would stay a topic of two words, so their documents bring other tokens along.
    moved = np.flatnonzero(transaction.assignments == topic)
    for source_topic in sorted({source for source in sources if source is not None}):
        positions = np.flatnonzero(transaction.view.assignments == source_topic)
        transaction.assignments[select_neighbor_tokens(transaction.corpus, positions, moved, _MAX_NEW_TOPIC_SHARE)] = (
            topic
        )
    transaction.state.names |= {topic: name} if name else {}
    options = {"source": _collapse_sources(moves), "name": name}
    return EditCall(f"new topic from {format_list(word_list)}", [word_list], options, topic)


@TOPIC_EDITS.register("isolate")
def isolate_words(transaction: EditTransaction, words: Words) -> EditCall:
    corpus, view, isolated = transaction.corpus, transaction.view, normalize_words(transaction.corpus, words)
    for isolation in Isolation.select(view.knowledge):
        if set(isolation.words) == set(isolated):
            return EditCall(None, result=isolation.topics[0])
    check_not_removed(transaction, isolated)
    for topic, lock in transaction.locks.items():
        if shown := set(isolated) & set(transaction.top_words[topic]):
            raise Conflict(f"{min(shown)!r} cannot leave {view.get_name(topic)}, which is locked.", [lock])
    topic = transaction.add_topic()
    transaction.release_words(isolated)
    graph = LinkGraph(transaction.state.knowledge)
    members = {member for word in isolated for member in graph.get_unit(word)}
    if transaction.is_fitted:
        rankings = view.get_top_words(_ISOLATION_WORD_COUNT + len(members)).values()
        others = {word for top in rankings for word in [w for w in top if w not in members][:_ISOLATION_WORD_COUNT]}
    else:
        word_ids = np.argsort(-corpus.frequencies, kind="stable")[: _ISOLATION_WORD_COUNT * len(view.topics)]
        others = {corpus.vocabulary[word] for word in word_ids}
    transaction.state.knowledge.append(Isolation((topic,), isolated, tuple(sorted(others - members))))
    transaction.assignments[transaction.find_positions(members)] = topic
    return EditCall(f"isolate {format_list(isolated)}", [list(isolated)], result=topic)


def _pair_with_sources(transaction: EditTransaction, words: Words, source: Sources) -> Moves:
    if isinstance(source, Iterable) and not isinstance(source, str):
        word_list, sources = (
            list(words if isinstance(words, Iterable) and not isinstance(words, str) else [words]),
            list(source),
        )
        if len(word_list) != len(sources) or not sources:
            raise ValueError(
                f"source takes one topic, or one for each word; it has {len(sources)} for {len(word_list)}."
            )
    else:
        sources = [source] * len(word_list := list(validate_words(words)))
    topics = [None if topic is None else transaction.view.find_topic(topic) for topic in sources]
    return list(
        dict.fromkeys(zip((normalize_words(transaction.corpus, [w])[0] for w in word_list), topics, strict=True))
    )


def _collapse_sources(moves: Moves) -> int | list[int | None] | None:
    sources = [source for _, source in moves]
    return sources[0] if len(set(sources)) == 1 else sources


def _list_placed_topics(transaction: EditTransaction, word: str) -> list[int]:
    return [
        topic for item in Placement.select(transaction.view.knowledge) if item.word == word for topic in item.topics
    ]


def _find_created_topic(transaction: EditTransaction, words: list[str], moves: Moves) -> int | None:
    """The topic that an equal `create` made, if its words have not moved since."""
    for step in reversed(transaction.steps):
        if step.method in ("create", "move") and step.arguments and set(words) & set(step.arguments[0]):
            is_equal = set(words) == set(step.arguments[0]) and _collapse_sources(moves) in (
                None,
                step.options.get("source"),
            )
            topics = set.intersection(*(set(_list_placed_topics(transaction, word)) for word in words))
            new_topics = topics - set(step.before.get("words", ()))
            return min(new_topics, default=None) if is_equal and step.method == "create" else None
    return None


def _move_tokens(transaction: EditTransaction, moves: Moves, target: int) -> None:
    state = transaction.state
    check_not_removed(transaction, [word for word, _ in moves])
    graph = LinkGraph(item for item in state.knowledge if item.is_addable)
    for word, requested_source in moves:
        if requested_source == target:
            raise ValueError(f"{word!r} cannot move from {transaction.view.get_name(target)} to the same topic.")
        source = transaction.find_dominant_topic([word]) if requested_source is None else requested_source
        excluded = set() if source is None else {transaction.find_unlocked_topic(source)}
        if not transaction.find_positions(
            [word], source
        ).size:  # the running mean can show a word that the sample lacks
            source = transaction.find_dominant_topic([word])
        positions = Indices(transaction.find_positions([word], source))
        other_senses = []  # placements of the word that this move does not reverse
        for placement in Placement.select(state.knowledge):
            if transaction.is_fitted and source not in placement.topics and target not in placement.excluded_topics:
                other_senses.append(placement)
            elif placement.word == word:
                excluded.update(placement.excluded_topics)
        transaction.release_words([word], other_senses)
        state.knowledge = [item.admit_word(word, target) for item in state.knowledge]
        state.knowledge.append(Placement(word, (target,), tuple(sorted(excluded - {target})), positions))
        if transaction.is_fitted:
            transaction.assignments[transaction.find_positions(graph.get_unit(word), source)] = target
        transaction.affected_topics |= {target, *excluded}

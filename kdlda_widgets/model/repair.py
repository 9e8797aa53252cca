"""Brings the assignments into agreement with changed knowledge."""

import numpy as np

from ..inference.arrays import REMOVED, UNASSIGNED
from ..inference.constraints import Constraints
from ..knowledge import Conflict, Knowledge, Lock, Removal
from ..knowledge.links import EditLink
from .state import ChainState
from .view import ChainView


def create_lock_conflict(view: ChainView, lock: Lock, *causes: Knowledge, detail: str = "") -> Conflict:
    message = f"This would change {view.get_name(lock.topic)}, which is locked{detail}. Unlock it first."
    return Conflict(message, [lock, *causes])


def repair_assignments(state: ChainState, constraints: Constraints, before: ChainView) -> None:
    """Mark removed tokens, and unassign those in forbidden topics. Raises Conflict if a token or lock cannot obey."""
    corpus, assignments, knowledge = before.corpus, state.assignments, state.knowledge
    if not before.sweeps:
        assignments[:] = UNASSIGNED
        for link in EditLink.select(knowledge):
            for words, topic in zip(link.list_must_links(), link.topics, strict=True):
                assignments[corpus.find_word_positions(corpus.word_ids[word] for word in words)] = topic
    if any(removal not in knowledge for removal in Removal.select(before.knowledge)):
        assignments[assignments == REMOVED] = UNASSIGNED
    for removal in Removal.select(knowledge):
        assignments[removal.find_positions(corpus)] = REMOVED
    constraints.unassign_disallowed(assignments)

    def list_causes(position: int, topic: int | None = None) -> list[Knowledge]:
        return [item for item in knowledge if item.forbids(corpus, constraints, position, topic)]

    is_allowed, token_classes, locks = constraints.allowed, constraints.class_ids, Lock.select(knowledge)
    has_no_topic = ~(is_allowed & ~constraints.locked).any(axis=1)
    unassigned = np.flatnonzero(assignments == UNASSIGNED) if has_no_topic.any() else np.arange(0)
    for position in unassigned[has_no_topic[token_classes[unassigned]]][:1]:
        word, document = corpus.vocabulary[corpus.words[position]], corpus.find_documents(position)
        blocking_locks = [
            lock for lock in locks if is_allowed[token_classes[position], constraints.columns[lock.topic]]
        ]
        raise Conflict(
            f"{word!r} in document {document} would have no topic left.", list_causes(position) + blocking_locks
        )
    for lock in locks:
        for position in np.flatnonzero((assignments == lock.topic) != (before.assignments == lock.topic))[:1]:
            verb = "lose" if before.assignments[position] == lock.topic else "gain"
            word, document = corpus.vocabulary[corpus.words[position]], corpus.find_documents(position)
            detail = f": it would {verb} {word!r} in document {document}"
            raise create_lock_conflict(before, lock, *list_causes(position, lock.topic), detail=detail)

"""Edits that add or retract knowledge as it is given."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..._formatting import format_count, format_list
from ..._validation import validate_name
from ...history.registry import EditCall
from ...inference.arrays import UNASSIGNED
from ...knowledge import Conflict, Indices, Knowledge, RemovedDocuments, RemovedWords, Tag
from ...knowledge.arguments import Words, normalize_words
from ...knowledge.link_graph import LinkGraph
from ...knowledge.reference import KnowledgeReference
from ..transaction import EditTransaction
from .registry import TOPIC_EDITS

_MIN_SHARED_SHARE = 0.15  # must-linked words share a topic that has this share of each


@TOPIC_EDITS.register("add")
def add_knowledge(transaction: EditTransaction, *knowledge: Any) -> EditCall:
    items = _list_items(knowledge)
    if recorded := next((item for item in items if not item.is_addable), None):
        raise ValueError(
            f"{type(recorded).__name__} is made by an edit, not added: repeat the edit, or undo. To reuse another "
            "model's knowledge, call model.apply_codebook(other.to_codebook()), or other.extend_corpus(documents)."
        )
    items = _bind_items(transaction, items)
    for item in items:
        check_not_removed(transaction, item.list_words())
        append_item(transaction, item)
    return EditCall(f"add {_describe_items(transaction, items)}", items)


@TOPIC_EDITS.register("retract")
def retract_knowledge(transaction: EditTransaction, *knowledge: Any) -> EditCall:
    items, current = _bind_items(transaction, _list_items(knowledge)), transaction.view.knowledge
    if RemovedWords.select(items) == items and not set(items) <= set(current):  # parts of removals
        return restore_words(transaction, [word for item in items for word in item.list_words()])
    for item in items:
        if item not in current:
            raise ValueError(f"This is not among the model's knowledge: {item.describe()}.")
    transaction.state.knowledge = [item for item in current if item not in items]
    references = [KnowledgeReference(current.index(item)) for item in items]
    return EditCall(f"retract {_describe_items(transaction, items)}", references)


@TOPIC_EDITS.register("tag", resamples=lambda view: bool(view.constraints.rules), is_annotation=True)
def tag_documents(transaction: EditTransaction, documents: Any, label: str) -> EditCall:
    tag = Tag(str(validate_name(label, "label", required=True)), Indices(documents, "tag")).resolve(transaction.corpus)
    append_item(transaction, tag)
    return EditCall(f"tag {format_count(len(tag.documents), 'document')} {tag.label}", [tag.documents, tag.label])


@TOPIC_EDITS.register("remove_words")
def remove_words(transaction: EditTransaction, words: Words) -> EditCall:
    removal = RemovedWords(normalize_words(transaction.corpus, words))
    if set(removal.words) <= _get_removed_words(transaction):
        return EditCall(None)
    transaction.release_words(removal.words)
    append_item(transaction, removal)
    return EditCall(f"remove {format_list(removal.words)}", [list(removal.words)])


@TOPIC_EDITS.register("restore_words")
def restore_words(transaction: EditTransaction, words: Words) -> EditCall:
    removed = _get_removed_words(transaction)
    restored = [word for word in normalize_words(transaction.corpus, words) if word in removed]

    def exclude_restored(item: Knowledge) -> Knowledge | None:
        if not isinstance(item, RemovedWords):
            return item
        remaining = tuple(word for word in item.words if word not in restored)
        return RemovedWords(remaining) if remaining else None

    if not restored:
        return EditCall(None)
    transaction.update_knowledge(exclude_restored, report_changes=False)
    return EditCall(f"bring back {format_list(restored)}", [restored], name="restore_words")


def _get_removed_words(transaction: EditTransaction) -> set[str]:
    return {word for item in RemovedWords.select(transaction.state.knowledge) for word in item.words}


@TOPIC_EDITS.register("remove_documents")
def remove_documents(transaction: EditTransaction, documents: Any) -> EditCall:
    removal = RemovedDocuments(Indices(documents, "remove_documents")).resolve(transaction.corpus)
    append_item(transaction, removal)
    return EditCall(f"remove {format_count(len(removal.documents), 'document')}", [removal.documents])


def check_not_removed(transaction: EditTransaction, words: Sequence[str]) -> None:
    if removed := _get_removed_words(transaction).intersection(words):
        raise Conflict(f"{min(removed)!r} has been removed.", [RemovedWords((min(removed),))])


def _list_items(arguments: Iterable[Any]) -> list[Knowledge]:
    items = [item for argument in arguments for item in (argument if isinstance(argument, Iterable) else [argument])]
    if not items or Knowledge.select(items) != items:
        raise ValueError("Expected knowledge, such as kd.MustLink('school', 'college').")
    return items


def _bind_items(transaction: EditTransaction, items: list[Knowledge]) -> list[Knowledge]:
    # A rule that the model already has keeps the columns that it was added with.
    rule_ids = set(map(id, transaction.view.constraints.rules))
    return [item if id(item) in rule_ids else item.bind(transaction.view) for item in items]


def _describe_items(transaction: EditTransaction, items: list[Knowledge]) -> str:
    return format_list([item.describe(transaction.view.get_name) for item in items], "; ", 3)


def append_item(transaction: EditTransaction, item: Knowledge) -> None:
    if item not in transaction.state.knowledge:
        _check_locks(transaction, item)
        transaction.affected_topics.update(item.list_affected_topics(transaction.top_words))
        gathers_tokens = item.gathers_tokens and transaction.is_fitted
        transaction.state.knowledge.append(_gather_tokens(transaction, item) if gathers_tokens else item)


def _check_locks(transaction: EditTransaction, item: Knowledge) -> None:
    """Raise Conflict if the links of `item` would bring a word into a locked topic, or drive one out."""
    must_links, cannot_links = item.list_must_links(), item.list_cannot_links()
    for topic, lock in transaction.locks.items() if must_links or cannot_links else ():
        members = {word for word in item.list_words() if transaction.find_dominant_topic([word]) == topic}
        adds_word = any(0 < len(members & set(group)) < len(group) for group in must_links)
        members |= set(transaction.top_words[topic])
        if adds_word or any(all(members & set(side) for side in pair) for pair in cannot_links):
            raise Conflict(f"The link reaches into {transaction.view.get_name(topic)}, which is locked.", [lock, item])


def _gather_tokens(transaction: EditTransaction, link: Knowledge) -> Knowledge:
    """Move the closure's tokens to the topics that all its words share, or else to their main topic."""
    words, view = LinkGraph([*transaction.state.knowledge, link]).get_unit(link.list_words()[0]), transaction.view
    counts = view.get_word_counts(words) * ~view.constraints.locked
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    is_shared = shares.min(axis=0) >= np.maximum(_MIN_SHARED_SHARE, shares.max(axis=0) / 2)
    if not is_shared.any():
        is_shared[np.lexsort((counts.sum(axis=0), np.sqrt(shares).sum(axis=0).round(1)))[-1]] = True
    topics, positions = tuple(view.constraints.topics[is_shared].tolist()), transaction.find_positions(words)
    transaction.assignments[positions[~np.isin(transaction.assignments[positions], topics)]] = UNASSIGNED
    transaction.affected_topics.update(topics)
    return link.replace_fields(target_topics=topics)

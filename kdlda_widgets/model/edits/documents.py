"""Edits by meaning: example documents and descriptions."""

from typing import Any

import numpy as np

from ..._formatting import format_count
from ...history.registry import EditCall
from ...knowledge import Description, Examples, Indices, RemovedDocuments
from ..transaction import EditTransaction
from .registry import TOPIC_EDITS, Topic

_MAX_DESCRIPTION_LENGTH = 2000


@TOPIC_EDITS.register("assign_documents")
def assign_documents(transaction: EditTransaction, rows: Any, topic: Topic | None) -> EditCall:
    documents, view = _resolve_rows(transaction, rows), transaction.view
    topic = None if topic is None else view.find_topic(topic)
    if not _set_examples(transaction, documents, topic):
        return EditCall(None)
    count = format_count(len(documents), "document")
    return EditCall(
        f"release {count}" if topic is None else f"put {count} in {view.get_name(topic)}", [documents, topic]
    )


@TOPIC_EDITS.register("describe_topic")
def describe_topic(transaction: EditTransaction, topic: Topic, description: str | None) -> EditCall:
    topic, view = transaction.find_unlocked_topic(topic), transaction.view
    if not set_description(transaction, topic, description):
        return EditCall(None)
    label = f"describe {view.get_name(topic)}: {description}" if description else f"undescribe {view.get_name(topic)}"
    return EditCall(label, [topic, description and str(description)])


def create_topic_by_meaning(
    transaction: EditTransaction, rows: Any, description: str | None, name: str | None
) -> EditCall:
    """`create` with documents or a description. If a topic already has `name`, it receives them."""
    documents, view = None if rows is None else _resolve_rows(transaction, rows), transaction.view
    is_new = name not in view.names.values()
    topic = transaction.add_topic() if is_new else view.find_topic(name)
    has_changed = documents is not None and _set_examples(transaction, documents, topic)
    has_changed |= description is not None and set_description(transaction, topic, description)
    if is_new:
        if not has_changed:
            raise ValueError("description is empty; say what the topic is about.")
        transaction.redefined_topics.add(topic)
        transaction.state.names |= {topic: name} if name else {}
    source = f"“{description}”" if documents is None else format_count(len(documents), "document")
    label = f"new topic from {source}" if is_new else f"add {source} to {name}"
    options = {"documents": documents, "description": description and str(description), "name": name}
    return EditCall(label if has_changed else None, [], options, topic)


def divide_examples(transaction: EditTransaction, topic: int, new_topic: int) -> None:
    """After a split, give each example of `topic` to the side that has more of its tokens."""
    corpus = transaction.corpus
    for item in Examples.select(transaction.state.knowledge):
        if item.topic == topic:
            positions = corpus.find_document_positions(item.documents.array)
            votes = (transaction.assignments[positions] == new_topic) * 1.0 - (
                transaction.assignments[positions] == topic
            )
            if (moved := np.flatnonzero(np.bincount(corpus.find_documents(positions), votes) > 0)).size:
                _set_examples(transaction, Indices(moved), new_topic)


def _resolve_rows(transaction: EditTransaction, rows: Any) -> Indices:
    if not len(documents := Indices(rows, "rows").resolve(transaction.corpus.row_labels, "document")):
        raise ValueError("rows selects no document.")
    for removal in RemovedDocuments.select(transaction.state.knowledge):
        if (removed := np.intersect1d(removal.documents.array, documents.array)).size:
            raise ValueError(f"Document {removed[0]} has been removed. Retract that first.")
    return documents


def _set_examples(transaction: EditTransaction, documents: Indices, topic: int | None) -> bool:
    """Keep one item for each topic, and each document in at most one. Return whether anything changed."""
    state = transaction.state
    old_items, rows_by_topic = Examples.select(state.knowledge), dict[int, Any]()
    for item in old_items:
        rows = np.setdiff1d(item.documents.array, documents.array)
        rows_by_topic[item.topic] = np.union1d(rows_by_topic.get(item.topic, rows), rows)
        if item.topic != topic and rows.size < len(item.documents) and topic is not None:
            transaction.retracted.append(Examples(item.topic, Indices(np.setdiff1d(item.documents.array, rows))))
    if topic is not None:
        rows_by_topic[topic] = np.union1d(rows_by_topic.get(topic, documents.array), documents.array)
    new_items = [Examples(key, Indices(rows)) for key, rows in rows_by_topic.items() if rows.size]
    state.knowledge = [item for item in state.knowledge if item not in old_items or item in new_items]
    state.knowledge += [item for item in new_items if item not in old_items]
    return set(new_items) != set(old_items)


def set_description(transaction: EditTransaction, topic: int, text: str | None) -> bool:
    if text is not None and (not isinstance(text, str) or len(text) > _MAX_DESCRIPTION_LENGTH):
        raise ValueError(
            f"description is a string of at most {_MAX_DESCRIPTION_LENGTH:,} characters, not {text!r:.40}."
        )
    text, old_items = (
        (text or "").strip(),
        [item for item in Description.select(transaction.state.knowledge) if item.topic == topic],
    )
    if [item.text for item in old_items] == [text] * bool(text):
        return False
    transaction.update_knowledge(lambda item: None if item in old_items else item)
    if text:
        transaction.state.knowledge.append(
            Description(topic, text, tuple(transaction.corpus.embed_query(text).tolist()))
        )
        transaction.redefined_topics.add(topic)
    return True

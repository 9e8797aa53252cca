"""Replaces one topic's keywords."""

from collections.abc import Iterable

from ..._formatting import format_list
from ...codebook.codes import validate_codes
from ...history.registry import EditCall
from ...knowledge import Keywords
from ..transaction import EditTransaction
from .registry import TOPIC_EDITS, Topic


@TOPIC_EDITS.register("set_keywords")
def set_keywords(transaction: EditTransaction, topic: Topic, keywords: Iterable[str]) -> EditCall:
    topic, state = transaction.find_unlocked_topic(topic), transaction.state
    name = transaction.view.get_name(topic)
    keywords = validate_codes({name: {"keywords": keywords}})[name].keywords
    old_items = [item for item in Keywords.select(state.knowledge) if item.topic == topic]
    if set(keywords) == {keyword for item in old_items for keyword in item.keywords}:
        return EditCall(None)
    state.knowledge = [item for item in state.knowledge if item not in old_items]
    state.knowledge += [Keywords(topic, keywords)] if keywords else []
    transaction.redefined_topics.add(topic)
    return EditCall(f"keywords of {name}: {format_list(keywords) if keywords else 'none'}", [topic, list(keywords)])

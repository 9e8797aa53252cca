"""Edits of whole topics, and of the inference method."""

import numpy as np

from ..._formatting import format_list
from ..._validation import validate_name
from ...history.registry import EditCall
from ...knowledge import Lock, Merge, Placement, Split
from ...knowledge.arguments import Words, normalize_words
from ...knowledge.link_graph import LinkGraph
from ..token_initialization import select_split_tokens
from ..transaction import EditTransaction
from .documents import divide_examples
from .knowledge import check_not_removed
from .registry import TOPIC_EDITS, Topic

_MERGE_WORD_COUNT = 5  # words of each parent that a merge must-links
_MAX_MERGE_WORD_TOTAL = 100  # over all parents, each of which still gives one word
_MIN_MERGE_WORD_SHARE = 0.7  # of such a word's tokens, in the parents


@TOPIC_EDITS.register("split")
def split_topic(transaction: EditTransaction, topic: Topic, first: Words, second: Words) -> EditCall:
    view, corpus, assignments = transaction.view, transaction.corpus, transaction.assignments
    first, second = normalize_words(corpus, first), normalize_words(corpus, second)
    for split in Split.select(view.knowledge):
        if view.find_topic(topic) in split.topics and (set(split.first), set(split.second)) == (
            set(first),
            set(second),
        ):
            return EditCall(None, result=split.topics[1])
    topic = transaction.find_unlocked_topic(topic)
    check_not_removed(transaction, first + second)
    if both := set(first) & set(second):
        raise ValueError(f"{min(both)!r} is in both groups.")
    new_topic = transaction.add_topic(topic)
    transaction.release_words(
        first + second, [item for item in Placement.select(view.knowledge) if topic in item.topics]
    )
    transaction.remap_topics({topic: (topic, new_topic)})
    transaction.state.knowledge.append(split := Split((topic, new_topic), first, second))
    if transaction.is_fitted:
        graph = LinkGraph(transaction.state.knowledge)
        groups = graph.get_unit(first[0]), graph.get_unit(second[0])
        first_positions, second_positions = (transaction.find_positions(group, topic) for group in groups)
        assignments[select_split_tokens(corpus, np.flatnonzero(assignments == topic), *groups)] = new_topic
        assignments[first_positions], assignments[second_positions] = topic, new_topic
        divide_examples(transaction, topic, new_topic)
        transaction.affected_topics.update(split.list_affected_topics(transaction.top_words))
    return EditCall(f"split {view.get_name(topic)}", [topic, list(first), list(second)], result=new_topic)


@TOPIC_EDITS.register("merge")
def merge_topics(transaction: EditTransaction, topic: Topic, other: Topic, *others: Topic) -> EditCall:
    topic_ids = [transaction.find_unlocked_topic(each) for each in (topic, other, *others)]
    (target, *sources), parents, state, view = topic_ids, set(topic_ids), transaction.state, transaction.view
    if len(parents) < len(topic_ids):
        raise ValueError("A topic cannot be merged with itself.")
    transaction.update_knowledge(
        lambda item: None if item.is_reversed_by_merge(parents, transaction.find_dominant_topic) else item
    )
    for source in sources:
        if source in state.names:
            state.names.setdefault(target, state.names[source])
        transaction.remove_topic(source, merge_target=target)
    word_lists = [_list_merge_words(transaction, parent, parents) for parent in topic_ids]
    word_count = max(_MAX_MERGE_WORD_TOTAL // len(parents), 1)
    words = tuple(dict.fromkeys(word for word_list in word_lists for word in word_list[:word_count]))
    if len(words) > 1:
        state.knowledge.append(Merge((target,), words))
    return EditCall(f"merge {format_list(list(map(view.get_name, sources)))} into {view.get_name(target)}", topic_ids)


def _list_merge_words(transaction: EditTransaction, topic: int, parents: set[int]) -> list[str]:
    """Top words that belong to the parents and to no other knowledge; linking others would affect other topics."""
    used_words, top_words = (
        {w for item in transaction.state.knowledge for w in item.list_words()},
        transaction.top_words[topic],
    )
    counts, columns = transaction.view.get_word_counts(top_words), list(map(transaction.view.topics.index, parents))
    is_exclusive = counts[:, columns].sum(axis=1) > _MIN_MERGE_WORD_SHARE * counts.sum(axis=1)
    return [word for index, word in enumerate(top_words) if is_exclusive[index] and word not in used_words][
        :_MERGE_WORD_COUNT
    ]


@TOPIC_EDITS.register("delete")
def delete_topic(transaction: EditTransaction, topic: Topic) -> EditCall:
    transaction.remove_topic(topic := transaction.find_unlocked_topic(topic), merge_target=None)
    return EditCall(f"delete {transaction.view.get_name(topic)}", [topic])


@TOPIC_EDITS.register("rename", resamples=False, is_annotation=True)
def rename_topic(transaction: EditTransaction, topic: Topic, name: str | None) -> EditCall:
    topic, name, names = transaction.view.find_topic(topic), validate_name(name, "name"), transaction.state.names
    if names.pop(topic, "") == name != "":
        return EditCall(None)
    if name in names.values():
        raise ValueError(f"Another topic is already named {name!r}.")
    names |= {topic: name} if name else {}
    return EditCall(f"name topic {topic} {name!r}" if name else f"unname topic {topic}", [topic, name])


@TOPIC_EDITS.register("lock", resamples=False)
def lock_topic(transaction: EditTransaction, topic: Topic) -> EditCall:
    topic, view = transaction.view.find_topic(topic), transaction.view
    if not transaction.is_fitted:
        raise ValueError("There is nothing to lock yet: fit the model first.")
    if topic not in transaction.locks:
        transaction.state.knowledge.append(Lock(topic, int(view.topic_sizes[view.topics.index(topic)])))
    return EditCall(f"lock {view.get_name(topic)}", [topic])


@TOPIC_EDITS.register("unlock", resamples=False)
def unlock_topic(transaction: EditTransaction, topic: Topic) -> EditCall:
    if (topic := transaction.view.find_topic(topic)) not in transaction.locks:
        raise ValueError(f"There is no lock on {transaction.view.get_name(topic)}.")
    transaction.state.knowledge.remove(transaction.locks[topic])
    transaction.requires_repair = True
    return EditCall(f"unlock {transaction.view.get_name(topic)}", [topic])


@TOPIC_EDITS.register("fit", resamples=False)
def set_inference_method(transaction: EditTransaction, method: str | None = None) -> EditCall:
    transaction.state.method = "map" if method == "map" else "gibbs"
    return EditCall("switch to MAP", [], {"method": "map"}) if method == "map" else EditCall("switch to Gibbs sampling")

"""Edits that might be worth making next."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from .._formatting import format_list
from .._validation import validate_integer
from ..knowledge import Split
from .coherence import compute_pair_npmi
from .similarity import compute_root_distributions
from .view import ModelView

_MIN_MERGE_SIMILARITY = 0.6
_MIN_SPLIT_NPMI_GAP = 0.25  # by which pairs within two groups must exceed pairs between them
_MAX_SUGGESTION_COUNT = 2  # of merges, and of splits
_SPLIT_CANDIDATE_COUNT = 24  # top words


class Suggestion(NamedTuple):
    """A reason, and the edit that acts on it."""

    reason: str
    method: str
    arguments: list[Any]

    def apply(self, model: Any) -> Any:
        return getattr(model, self.method)(*self.arguments)


def suggest_edits(view: ModelView) -> list[Suggestion]:
    """Words that are in many topics, near-duplicate topics, and mixed topics. Accept one with `.apply(model)`."""
    unlocked_columns = np.flatnonzero(~view.constraints.locked).tolist()
    return [
        *_suggest_isolation(view),
        *_suggest_merges(view, unlocked_columns),
        *_suggest_splits(view, unlocked_columns),
    ]


def _suggest_isolation(view: ModelView) -> Iterator[Suggestion]:
    top_words, minimum = list(view.get_top_words(20).values()), max(3, len(view.topics) // 4)
    excluded = {word for column in np.flatnonzero(view.constraints.locked) for word in top_words[column]}
    excluded |= {word for item in view.knowledge for word in item.list_words()}
    topic_counts = Counter(word for words in top_words for word in words if word not in excluded)
    if words := [word for word, count in topic_counts.most_common(50) if count >= minimum]:
        yield Suggestion(
            f"{format_list(words, limit=7)}: among the top words of {minimum} or more topics.", "isolate", [words]
        )


def _suggest_merges(view: ModelView, columns: list[int]) -> Iterator[Suggestion]:
    roots, top_words = compute_root_distributions(view.mean_counts[columns]), view.get_top_words(10)
    similarities, split_pairs = (
        np.triu(roots @ roots.T, 1),
        [set(split.topics) for split in Split.select(view.knowledge)],
    )
    for index in np.argsort(-similarities, axis=None)[:_MAX_SUGGESTION_COUNT]:
        topic, other = (view.topics[columns[row]] for row in divmod(index, len(columns)))
        if similarities.flat[index] >= _MIN_MERGE_SIMILARITY and {topic, other} not in split_pairs:
            shared = [word for word in top_words[topic] if word in top_words[other]]
            reason = f"{view.get_name(topic)} and {view.get_name(other)} are {similarities.flat[index]:.0%} alike"
            yield Suggestion(reason + (f", sharing {format_list(shared)}." if shared else "."), "merge", [topic, other])


def _suggest_splits(view: ModelView, columns: list[int]) -> Iterator[Suggestion]:
    candidates, rankings = [], view.rank_words(12)
    for column, (words, npmi) in enumerate(zip(rankings, compute_pair_npmi(view, rankings), strict=True)):
        if column in columns and words.size >= 6:
            is_pair = ~np.eye(words.size, dtype=bool)
            centered = np.where(is_pair, npmi, npmi[is_pair].mean())
            centered = centered - centered.mean(axis=0) - centered.mean(axis=1, keepdims=True) + centered.mean()
            sides = np.linalg.eigh(centered)[1][:, -1] > 0
            if 3 <= sides.sum() <= words.size - 3:
                is_same_side = sides == sides[:, None]
                groups = [
                    [view.corpus.vocabulary[w] for w in words[sides == side][:4]] for side in (sides[0], not sides[0])
                ]
                candidates.append(
                    (npmi[is_same_side & is_pair].mean() - npmi[~is_same_side].mean(), view.topics[column], groups)
                )
    for gap, topic, (first, second) in sorted(candidates, reverse=True)[:_MAX_SUGGESTION_COUNT]:
        if gap >= _MIN_SPLIT_NPMI_GAP:
            reason = f"{view.get_name(topic)} mixes {format_list(first)} with {format_list(second)}."
            yield Suggestion(reason, "split", [topic, first, second])


def suggest_split(view: ModelView, topic: int | str, size: int = 4) -> tuple[list[str], list[str]]:
    """Two groups of a topic's top words that seldom share a document, by correspondence analysis, for `split`.

    Parameters
    ----------
    topic : int or str
        The topic's id or name.
    size : int
        The most words in each group.
    """
    corpus, topic = view.corpus, view.find_topic(topic)
    if (words := view.rank_words(_SPLIT_CANDIDATE_COUNT)[view.topics.index(topic)]).size < 2:
        raise ValueError(f"There are too few words in {view.get_name(topic)} to split it.")
    ranks, positions = np.full(len(corpus.vocabulary), -1), np.flatnonzero(view.assignments == topic)
    ranks[words] = np.arange(words.size)
    positions = positions[ranks[corpus.words[positions]] >= 0]
    cells = corpus.find_documents(positions), ranks[corpus.words[positions]]
    table = scipy.sparse.csr_array((np.ones(positions.size), cells), shape=(len(corpus), words.size)).sign()
    np.fill_diagonal(cooccurrences := (table.T @ table).toarray(), 0)
    cooccurrences += max(cooccurrences.mean(), 1) / 20  # or a word that occurs alone would form a group by itself
    weights = np.sqrt(cooccurrences.sum(axis=1))
    order = np.argsort(np.linalg.eigh(cooccurrences / np.outer(weights, weights))[1][:, -2] / weights, kind="stable")
    side_length = max(words.size * 2 // 5, 1)  # the words in the middle belong to both groups
    groups = sorted(
        sorted(side)[: validate_integer(size, "size", 1)] for side in (order[:side_length], order[-side_length:])
    )
    first, second = ([corpus.vocabulary[word] for word in words[group]] for group in groups)
    return first, second

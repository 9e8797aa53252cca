"""Chooses the topics that the sweeps after an edit resample, so that their cost follows the edit's size."""

import numpy as np

from ..inference.arrays import Array
from ..knowledge import Knowledge
from .chain import Chain
from .state import WARMUP_SWEEPS
from .view import ChainView

_COVERED_SHARE, _MAX_RELATED_COUNT = 0.9, 12  # of the tokens in question, in at most this many topics
_MAX_CHANGE = 0.02  # of an unaffected topic's size
_MAX_SAMPLED_DOCUMENTS = 5000
_BRIEF_SWEEPS = 4  # enough for a link to drive a word out of a topic


def schedule_sweeps(before: ChainView, chain: Chain, moved: Array, affected: set[int], sweeps: int) -> dict[int, int]:
    """The number of sweeps for each topic that the edit, which moved the tokens at `moved`, can have changed.

    Those that changed knowledge names, or that gained or lost many tokens, get all `sweeps`. So do those that the
    documents of a new link's or set's words use, since their tokens need somewhere to go.
    """
    state, topics = chain.state, np.array(chain.state.topics)
    changed = set(state.knowledge) ^ set(before.knowledge)
    is_global = any(item.is_addable and not item.list_words() for item in changed) or chain.method != "gibbs"
    if is_global or chain.config.is_version_2 or state.sweeps < WARMUP_SWEEPS:
        return dict.fromkeys(state.topics, sweeps)
    losses, gains = count_moves(before, chain, moved)
    selected = {topic for item in changed for topic in item.list_topics()} & set(state.topics)
    selected.update(
        topics[(losses + gains > _MAX_CHANGE * chain.topic_sizes) | ~np.isin(topics, before.topics)].tolist()
    )
    related = _count_related_tokens(chain, [item for item in changed if item.is_addable or not moved.size])
    for counts in (losses, gains, *related):
        order = np.argsort(-counts, kind="stable")[:_MAX_RELATED_COUNT]
        selected.update(topics[order[counts[order].cumsum() - counts[order] < _COVERED_SHARE * counts.sum()]].tolist())
    affected = affected & set(state.topics)
    schedule = dict.fromkeys(affected, _BRIEF_SWEEPS if len(affected) > _MAX_RELATED_COUNT else sweeps)
    selected = selected or set(state.topics)
    return schedule | dict.fromkeys(selected if len(selected) > 1 or moved.size else state.topics, sweeps)


def clear_excluded_means(before: ChainView, chain: Chain, schedule: dict[int, int]) -> None:
    """Remove words from the running means of unscheduled topics that new knowledge excludes them from.

    Such a topic can show a word of which it has no token at the moment, and no sweep would correct that.
    """
    state, word_ids = chain.state, chain.config.corpus.word_ids
    is_idle = ~np.isin(state.topics, list(schedule)) & ~chain.constraints.locked
    for item in set(state.knowledge) - set(before.knowledge):
        for word, allowed in item.get_allowed_topics(state.topics).items():
            is_absent = chain.sampler.get_word_counts([word_ids[word]])[0] == 0
            state.mean_counts[is_idle & is_absent & ~np.isin(state.topics, list(allowed)), word_ids[word]] = 0


def count_moves(before: ChainView, chain: Chain, moved: Array) -> tuple[Array, Array]:
    """By topic: how many of the tokens at `moved` it lost, and how many it gained."""
    topics = chain.state.topics
    losses, gains = (
        np.bincount(ids[ids >= 0], minlength=max(topics) + 1)[topics]
        for ids in (before.assignments[moved], chain.assignments[moved])
    )
    return losses, gains


def _count_related_tokens(chain: Chain, knowledge: list[Knowledge]) -> list[Array]:
    """By topic: the tokens of each word that `knowledge` names, and all tokens of those words' documents."""
    corpus = chain.config.corpus
    if not (words := [corpus.word_ids[word] for item in knowledge for word in item.list_words()]):
        return []
    rows = np.unique(corpus.find_documents(corpus.find_word_positions(words)))
    document_counts = chain.document_counts[rows[:: rows.size // _MAX_SAMPLED_DOCUMENTS + 1]]
    return [*chain.sampler.get_word_counts(words), document_counts.sum(axis=0)]

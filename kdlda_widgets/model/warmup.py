"""The first sweeps, with larger priors and, if some topics are free of knowledge, with spare topics.

Gibbs sampling seldom separates two themes that start in one topic. With spare topics each finds its own, and merging
the most similar topics afterwards gives a better fit than several hundred more sweeps would.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..corpus import Corpus
from ..inference.arrays import MAX_CELLS, REMOVED, UNASSIGNED, Array, get_row_width
from ..inference.constraints import Constraints
from ..inference.merging import merge_topics
from ..inference.random_numbers import derive_key
from ..inference.sampler import Sampler
from ..knowledge import Knowledge, TopicInSet, compile_knowledge
from .state import WARMUP_SWEEPS, ChainConfig, ChainState

# Larger priors let tokens change topic freely, but topics blur together if the priors outweigh the counts.
_WARMUP_ALPHA, _WARMUP_BETA = 0.3, 0.12
_MAX_PRIOR_SHARE = 0.5  # of the mean count in a cell
_FIRST_DRAW_BETA_RATIO = 2.5
_MIN_SPARE_TOPIC_COUNT = 24
_CONFINING_STRENGTH, _MAX_CONFINED_TOPIC_COUNT = 0.9, 12  # each confined topic can double the token classes


def _add_spare_topics(topic_count: int) -> int:
    return get_row_width(topic_count + max(_MIN_SPARE_TOPIC_COUNT, topic_count // 2) - 4)


def _raise_prior(prior: float, warmup_prior: float, mean_count: float) -> float:
    return max(prior, min(warmup_prior, _MAX_PRIOR_SHARE * mean_count))


def uses_warmup(config: ChainConfig) -> bool:
    """Corpora small enough for the exact sampler stay exact from the first sweep."""
    return config.grid.group_size > 1 and config.start is None


def compute_added_beta(config: ChainConfig, topic_count: int, sweep: int) -> float:
    if sweep > WARMUP_SWEEPS or not uses_warmup(config):
        return 0.0
    mean_count = config.corpus.n_tokens / topic_count / len(config.corpus.vocabulary)
    ratio = 1 if sweep else _FIRST_DRAW_BETA_RATIO
    return _raise_prior(config.beta, ratio * _WARMUP_BETA, ratio * mean_count) - config.beta


def can_use_spare_topics(config: ChainConfig, state: ChainState, constraints: Constraints) -> bool:
    """Whether several topics are free of knowledge, so that merging any of them obeys it."""
    cell_count = _add_spare_topics(len(state.topics)) * max(len(config.corpus), len(config.corpus.vocabulary))
    is_symmetric = (
        (len(constraints.token_classes.log_factors) == 1 or not config.is_version_2)
        and not (constraints.forest.words.size or constraints.rules or state.prior.uses_embeddings)
        and np.ptp(state.prior.get_alpha(config.corpus)) == 0
    )
    return bool(is_symmetric and uses_warmup(config) and _find_free_topics(state).sum() > 1 and cell_count <= MAX_CELLS)


def _find_free_topics(state: ChainState) -> Array:
    return ~np.isin(state.topics, [topic for item in state.knowledge for topic in item.list_topics()])


def _confine_seeded_topics(corpus: Corpus, knowledge: list[Knowledge]) -> Iterator[Knowledge]:
    """Keep a seeded topic mostly to the documents of its seeds, or it would take every theme of their period or genre."""
    seeds = defaultdict[int, list[int]](list)
    for item in TopicInSet.select(knowledge):
        if item.words and len(item.topics) == 1 and not item.exclude and item.strength > 0.5:
            seeds[item.topics[0]] += [corpus.word_ids[word] for word in item.words]
    for topic, words in seeds.items() if len(seeds) <= _MAX_CONFINED_TOPIC_COUNT else ():
        lacks_seeds = np.bincount(corpus.find_documents(corpus.find_word_positions(words)), minlength=len(corpus)) == 0
        yield TopicInSet([topic], documents=lacks_seeds, strength=_CONFINING_STRENGTH, exclude=True)


class Warmup:
    """A sampler with spare topics. It depends only on the seed and the knowledge, so a restored model runs it again."""

    def __init__(self, config: ChainConfig, state: ChainState, assignments: Array) -> None:
        self._config, self._topics, self._alpha = (
            config,
            np.array(state.topics, np.int16),
            float(state.prior.mean_alpha[0]),
        )
        corpus, topic_count = config.corpus, _add_spare_topics(len(state.topics))
        alpha = _raise_prior(self._alpha, _WARMUP_ALPHA, corpus.n_tokens / topic_count / len(corpus))
        self._warmup_alpha, self._topic_count, self.sweeps = np.full(topic_count, alpha), topic_count, -1
        self._is_free = _find_free_topics(state)
        topics = [*state.topics, *range(state.next_topic, state.next_topic + topic_count - len(state.topics))]
        knowledge = [*state.knowledge, *_confine_seeded_topics(corpus, state.knowledge)]
        constraints = compile_knowledge(corpus, knowledge, topics, config.beta)
        assignments = np.where(assignments == REMOVED, assignments, UNASSIGNED)
        self._sampler = Sampler(config.grid, constraints, assignments, None, config.beta, config.thread_count)

    def run_sweep(self) -> None:
        self.sweeps += 1
        added_beta = compute_added_beta(self._config, self._topic_count, self.sweeps)
        arguments = self._warmup_alpha, derive_key(self._config.seed, self.sweeps), added_beta
        if self.sweeps:
            self._sampler.run_sweep(*arguments, force_dense=self._config.is_version_2)
        else:
            self._sampler.sample_unassigned(*arguments)

    def merge_assignments(self) -> Array:
        """The current sample, merged into the model's topics."""
        counts, topic_ids = (
            (self._sampler.word_topic, self._sampler.document_topic),
            np.resize(self._topics, self._topic_count),
        )
        is_merged = np.append(self._is_free, np.ones(self._topic_count - self._topics.size, bool))
        if not is_merged.all():
            counts = counts[0].compress(is_merged, axis=1), counts[1].compress(is_merged, axis=1)
        targets = merge_topics(*counts, int(self._is_free.sum()), self._alpha, self._config.beta)
        topic_ids[is_merged] = self._topics[self._is_free][targets]
        return self._sampler.get_assignments(topic_ids)

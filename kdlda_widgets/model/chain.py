"""Markov chain state and its per-sweep update schedule."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..analysis.proportions import normalize_counts
from ..corpus import Corpus
from ..history.locking import check_interrupt
from ..inference.arrays import UNASSIGNED, Array
from ..inference.constraints import Constraints
from ..inference.estimates import update_running_mean
from ..inference.likelihood import (
    Histogram,
    build_histogram,
    compute_document_log_joint,
    compute_log_joint,
    compute_word_log_joint,
)
from ..inference.map_inference import run_map_iteration
from ..inference.random_numbers import derive_key
from ..inference.sampler import Sampler
from ..knowledge import Knowledge
from .state import WARMUP_SWEEPS, ChainConfig, ChainState
from .token_initialization import assign_by_prior, assign_seeded_documents, count_document_topics
from .warmup import Warmup, can_use_spare_topics, compute_added_beta, uses_warmup

_PRIOR_UPDATE_INTERVAL, _MEAN_UPDATE_INTERVAL, _TRACE_INTERVAL = 10, 5, 20  # sweeps
_MAX_TRACE_LENGTH, _SWEEPS_BETWEEN_DRAWS = 200, 2
_SETTLING_EMBEDDED_SWEEPS, _SETTLING_MAP_ITERATIONS = 20, 5
_SWEEPS_BEFORE_MAP = 60  # on an unfitted model
_RECENCY_EXPONENT = 3  # a sweep's weight in the running mean grows as its rank to this power minus one
_MEAN_LENGTH_AFTER_EDIT = 5  # an untouched topic's mean keeps this multiple of the settling sweeps
_MAX_SIZE_DRIFT, _MEAN_LENGTH_AFTER_DRIFT = 0.1, 10  # a topic whose size changes by this share keeps these sweeps


def get_settling_sweeps(corpus: Corpus) -> int:
    """The sweeps after an edit. Small corpora are noisier and faster, so they get more."""
    return int(np.clip(55_000_000 // corpus.n_tokens, 25, 100))


class Chain:
    """Owns a state, except for its assignments and cliques, which move to the sampler once that is built."""

    _sampler: Sampler | None
    _previous_sampler: Sampler | None
    _assignments: Array | None
    _cliques: Array | None

    def __init__(self, config: ChainConfig, state: ChainState, constraints: Constraints) -> None:
        self.config, self.constraints = config, constraints
        self.code_cache: dict[Any, Any] = {}
        self._load_state(state)

    @property
    def sampler(self) -> Sampler:
        """Built on first use, since its tables are large."""
        if self._sampler is None:
            config, previous, self._previous_sampler = self.config, self._previous_sampler, None
            arrays = self.constraints, self.assignments, self._cliques
            self._sampler = Sampler(config.grid, *arrays, config.beta, config.thread_count, previous)
            if self._warmup:
                self._update_running_mean(np.ones(len(self.state.topics)))
        return self._sampler

    @property
    def assignments(self) -> Array:
        if self._assignments is None:
            self._assignments = self._warmup.merge_assignments() if self._warmup else self.sampler.get_assignments()
        return self._assignments

    @property
    def mean_counts(self) -> Array:
        if self._warmup:
            _ = self.sampler  # building it sets the means
        return self.state.mean_counts

    @property
    def document_counts(self) -> Array:
        return self.sampler.document_topic[:, : len(self.state.topics)]

    @property
    def topic_sizes(self) -> Array:
        """Each topic's token count in the current sample."""
        return self.sampler.topic_totals[: len(self.state.topics)]

    @property
    def sampled_rules(self) -> list[Knowledge]:
        """The rules that Gibbs sampling cannot take exactly."""
        return [rule for rule, grounded in self.constraints.rules.items() if grounded.factors is None]

    @property
    def method(self) -> str:
        return "map" if self.sampled_rules else self.state.method

    @property
    def settling_sweeps(self) -> int:
        if self.method != "gibbs":
            return _SETTLING_MAP_ITERATIONS
        return (
            _SETTLING_EMBEDDED_SWEEPS if self.state.prior.uses_embeddings else get_settling_sweeps(self.config.corpus)
        )

    def export_state(self) -> ChainState:
        """The complete state, sharing the chain's arrays and lists. Frees the memory that only sweeps need."""
        self.sampler.release_layout(self.assignments)
        return replace(self.state, assignments=self.assignments, cliques=self.sampler.get_cliques())

    def compute_phi(self) -> Array:
        """p(word | topic) of shape (topics, words), from the mean counts; zero for removed words."""
        weights = (self.mean_counts + np.float64(self.config.beta)) * self.constraints.active_words
        return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny))

    def compute_log_likelihood(self) -> float:
        token_count, word_count = int(self.topic_sizes.sum()), max(int(self.constraints.active_words.sum()), 1)
        words = build_histogram(self.sampler.word_topic, token_count), self.topic_sizes, self.config.beta, word_count
        if self.state.prior.uses_embeddings:
            document_term = compute_document_log_joint(self.document_counts, self._get_alpha())
            return (compute_word_log_joint(*words) + document_term) / max(token_count, 1)
        return float(compute_log_joint(*words, *self._count_documents(), self._get_alpha()) / max(token_count, 1))

    def iterate_draws(self, count: int) -> Iterator[Array]:
        config, alpha = self.config, self._get_alpha()
        arrays = self.constraints, self.assignments.copy(), self.sampler.get_cliques()
        sampler = Sampler(config.grid, *arrays, config.beta, config.thread_count)
        for draw in range(count):
            for sweep in range(_SWEEPS_BETWEEN_DRAWS):
                sampler.run_sweep(alpha, derive_key(derive_key(config.seed, self.state.sweeps), draw, sweep))
            # Adding all of α would shrink short documents toward the mean, and every effect toward 0.
            yield normalize_counts(sampler.document_topic[:, : len(self.state.topics)].astype(float), 1e-6 * alpha)

    def create_successor(self, state: ChainState, constraints: Constraints) -> Chain:
        """The chain after an edit. It takes over the count tables if they fit, and this one would then recount."""
        sampler, successor = self.sampler, Chain(self.config, state, constraints)
        self._set_assignments(self.assignments, sampler.get_cliques())
        successor._previous_sampler = sampler if sampler.can_reuse_tables(constraints.topics) else None
        return successor

    def finalize_edit(self, previous_assignments: Array) -> Array:
        """Assign the tokens that an edit left unassigned, and return the positions of all tokens that it moved."""
        self.assign_unassigned(derive_key(self.config.seed, self.state.sweeps, len(self.state.knowledge)))
        return np.flatnonzero(self.assignments != previous_assignments)

    def reset_means(self, moved_positions: Array, is_changed: Array) -> None:
        """Restart the running means of the words that moved, in the topics of the mask `is_changed`."""
        state, columns = self.state, np.flatnonzero(is_changed := is_changed & ~self.constraints.locked)
        words = np.flatnonzero(np.bincount(self.config.corpus.words[moved_positions]))
        state.mean_counts[np.ix_(columns, words)] = self.sampler.get_word_counts(words)[:, columns].T
        state.mean_counts[:, ~self.constraints.active_words] = 0
        self._limit_mean_lengths(_MEAN_LENGTH_AFTER_EDIT * get_settling_sweeps(self.config.corpus), is_changed)

    def run_sweep(self) -> None:
        """One Gibbs sweep or MAP iteration. Its random numbers depend only on the seed and the sweep count."""
        if self.config.start is not None and not self.state.sweeps:
            self._import_assignments(np.asarray(self.config.start))
        elif self.method == "gibbs":
            self._run_gibbs_sweep()
        elif self.state.sweeps:
            self._run_map_iteration(self.state.sweeps + 1)
        else:
            initial_state = self.export_state().copy()
            try:
                while self.state.sweeps < _SWEEPS_BEFORE_MAP:
                    self._run_gibbs_sweep()
                    check_interrupt()
                self._run_map_iteration(1)
            except KeyboardInterrupt:  # all this counts as one step, which is either completed or not
                self._load_state(initial_state)
                raise

    def _load_state(self, state: ChainState) -> None:
        self.state = replace(state, assignments=state.assignments[:0].copy())
        self._warmup: Warmup | None = None
        self._set_assignments(state.assignments, state.cliques)

    def _set_assignments(self, assignments: Array | None, cliques: Array | None = None) -> None:
        self._sampler = self._previous_sampler = None
        self._assignments, self._cliques = assignments, cliques

    def _get_alpha(self) -> Array:
        return self.state.prior.get_alpha(self.config.corpus)

    def _estimate_prior(self, assignments: Array) -> None:
        count_tokens = partial(count_document_topics, self.config.corpus, self.state.topics, assignments)
        self.state.prior = self.state.prior.estimate_missing(count_tokens, derive_key(self.config.seed))

    def assign_unassigned(self, key: int, added_beta: float = 0.0) -> None:
        sampler, self._assignments = self.sampler, None
        sampler.sample_unassigned(self._get_alpha(), key, added_beta)

    def _import_assignments(self, imported: Array) -> None:
        """Use the `imported` topics wherever the knowledge allows them, and draw the rest."""
        is_imported = (self.assignments == UNASSIGNED) & np.isin(imported, self.state.topics)
        self.constraints.unassign_disallowed(assignments := np.where(is_imported, imported, self.assignments))
        self._set_assignments(assignments)
        self._estimate_prior(assignments)
        self.assign_unassigned(derive_key(self.config.seed, 0))
        self.state.sweeps = 1
        self._update_running_mean(np.ones(len(self.state.topics)))

    def _run_map_iteration(self, iteration: int) -> None:
        state, config, constraints = self.state, self.config, self.constraints
        state.pending_sweeps = {}
        self.sampler.freeze_topics(constraints.locked)
        old_columns = constraints.columns[self.assignments]
        columns = run_map_iteration(
            config.corpus.words, config.corpus.document_starts, constraints, self.sampler, old_columns, self._get_alpha(),
            config.beta, derive_key(config.seed, iteration), config.thread_count, check_interrupt,
        )  # fmt: skip
        if (columns != old_columns).any():
            self._set_assignments(
                np.where(columns >= 0, constraints.topics[columns], self.assignments), self.sampler.get_cliques()
            )
        state.sweeps, state.trace = iteration, [point for point in state.trace if point[0] < iteration]
        self._limit_mean_lengths(0, ~constraints.locked)
        self._update_running_mean(~constraints.locked)

    def _run_warmup_sweep(self) -> None:
        state = self.state
        self._warmup = self._warmup or Warmup(self.config, state, self.assignments)
        self._set_assignments(None)
        state.sweeps += 1
        while self._warmup.sweeps < state.sweeps:
            self._warmup.run_sweep()
        if state.sweeps == WARMUP_SWEEPS:
            self._set_assignments(self._warmup.merge_assignments())
            self._warmup, state.is_warming_up = None, False
            self._update_running_mean(np.ones(len(state.topics)))

    def _run_gibbs_sweep(self) -> None:
        state, config, is_locked = self.state, self.config, self.constraints.locked
        if state.sweeps == 0:
            state.is_warming_up = can_use_spare_topics(config, state, self.constraints)
        if state.is_warming_up:
            self._run_warmup_sweep()
            return
        if state.sweeps == 0:
            if uses_warmup(config) or state.prior.uses_embeddings:
                self._set_assignments(assign_seeded_documents(config.corpus, self.constraints, self.assignments))
            if state.prior.uses_embeddings:
                self._estimate_prior(assignments := self.assignments.copy())
                rows = np.arange(len(config.corpus))
                assign_by_prior(config.corpus, state, assignments, rows, assignments == UNASSIGNED)
                self.constraints.unassign_disallowed(assignments)
                self._set_assignments(assignments)
            self.assign_unassigned(derive_key(config.seed, 0), compute_added_beta(config, len(state.topics), 0))
        state.sweeps += 1
        sampler, self._assignments = self.sampler, None
        added_beta = compute_added_beta(config, len(state.topics), state.sweeps)
        is_frozen = ~np.isin(state.topics, list(state.pending_sweeps or state.topics))
        state.pending_sweeps = {topic: count - 1 for topic, count in state.pending_sweeps.items() if count > 1}
        is_locked = is_locked | is_frozen
        sampler.freeze_topics(is_frozen)
        sampler.run_sweep(self._get_alpha(), derive_key(config.seed, state.sweeps), added_beta, config.is_version_2)
        if state.sweeps > _PRIOR_UPDATE_INTERVAL and state.sweeps % _PRIOR_UPDATE_INTERVAL == 0:
            state.prior = state.prior.update(self.document_counts, self._count_documents)
        if state.sweeps % _TRACE_INTERVAL == 0 and not is_frozen.any():
            state.trace = [*state.trace[1 - _MAX_TRACE_LENGTH :], (state.sweeps, self.compute_log_likelihood())]
        state.averaged_sweep_counts += ~is_frozen
        interval = 1 if state.averaged_sweep_counts[~is_frozen].min() < _MEAN_UPDATE_INTERVAL else _MEAN_UPDATE_INTERVAL
        if state.sweeps % interval == 0:
            sizes, mean_sizes = self.topic_sizes, np.zeros(len(state.topics), np.float32)
            mean_sizes[~is_frozen] = (state.mean_counts[~is_frozen] if is_frozen.any() else state.mean_counts).sum(
                axis=1
            )
            has_drifted = np.abs(sizes - mean_sizes) > _MAX_SIZE_DRIFT * sizes + 5 * np.sqrt(sizes)
            self._limit_mean_lengths(_MEAN_LENGTH_AFTER_DRIFT, has_drifted & ~is_locked)
            weights = (
                1 - (1 - np.minimum(interval / np.maximum(state.averaged_sweep_counts, 1), 1)) ** _RECENCY_EXPONENT
            )
            self._update_running_mean(np.where(is_locked, 0, weights))

    def _limit_mean_lengths(self, maximum: int, mask: Array) -> None:
        np.minimum(self.state.averaged_sweep_counts, maximum, out=self.state.averaged_sweep_counts, where=mask)

    def _update_running_mean(self, weights: Array) -> None:
        config = self.config
        update_running_mean(
            self.state.mean_counts, self.sampler.word_topic, config.grid.word_rows, weights, config.thread_count
        )

    def _count_documents(self) -> tuple[Histogram, Histogram]:
        return build_histogram(self.sampler.document_topic, self.config.corpus.n_tokens), self._length_histogram

    @cached_property
    def _length_histogram(self) -> Histogram:
        lengths = self.sampler.document_topic.sum(axis=1, dtype=np.int32, keepdims=True)
        return build_histogram(lengths, self.config.corpus.n_tokens)

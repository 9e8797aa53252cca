"""An edit in progress: a copy of the state, which becomes a new chain only if all knowledge can hold."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..analysis.view import TOP_WORD_COUNT
from ..history.undo import Step
from ..inference.arrays import REMOVED, UNASSIGNED, Array
from ..knowledge import Conflict, Examples, Guide, Knowledge, Lock, compile_knowledge
from ..knowledge.base import TopicMapping
from ..priors import EmbeddingPrior, SharedPrior
from .chain import Chain
from .repair import create_lock_conflict, repair_assignments
from .settling import clear_excluded_means, count_moves, schedule_sweeps
from .state import check_table_size
from .token_initialization import assign_by_prior, count_document_topics
from .view import ChainView

_MAX_UNAFFECTED_CHANGE = 0.02  # a larger change in a topic's size restarts its running mean


class EditTransaction:
    """An edit function changes `state`, and reads the model as it was from `view`."""

    def __init__(
        self, chain: Chain, view: ChainView, steps: list[Step], requires_repair: bool, alpha_setting: Any
    ) -> None:
        self._chain, self.view, self.steps, self.corpus = chain, view, steps, view.corpus
        self.requires_repair = requires_repair  # False if no token's allowed topics can change
        self.state = chain.export_state().copy()
        self.state.is_warming_up, self.is_fitted, self.assignments = False, view.sweeps > 0, self.state.assignments
        self.retracted: list[Knowledge] = []
        self.affected_topics: set[int] = set()  # whose running means restart
        self.redefined_topics: set[int] = set()  # whose prior restarts from their examples and descriptions
        self._alpha_setting = alpha_setting

    @cached_property
    def top_words(self) -> dict[int, list[str]]:
        return self.view.get_top_words(TOP_WORD_COUNT)

    @property
    def locks(self) -> dict[int, Lock]:
        return {lock.topic: lock for lock in Lock.select(self.state.knowledge)}

    @property
    def has_changes(self) -> bool:
        new, old = self.state, self._chain.state
        return (
            (new.topics, new.names, new.method) != (old.topics, old.names, old.method)
            or set(new.knowledge) != set(old.knowledge)
            or not np.array_equal(self.assignments, self.view.assignments)
        )

    def find_unlocked_topic(self, topic: Any) -> int:
        if (topic_id := self.view.find_topic(topic)) in self.locks:
            raise create_lock_conflict(self.view, self.locks[topic_id])
        return topic_id

    def find_dominant_topic(self, words: Iterable[str]) -> int | None:
        return self.view.find_dominant_topic(words)

    def find_positions(self, words: Iterable[str], topic: int | None = None) -> Array:
        """The tokens of `words` in `topic`, or else in any unlocked topic."""
        positions = self.corpus.find_word_positions(self.corpus.word_ids[word] for word in words)
        topics = self.assignments[positions]
        return positions[~np.isin(topics, [REMOVED, *self.locks]) if topic is None else topics == topic]

    def add_topic(self, parent: int | None = None, share: float = 0.5) -> int:
        """Append a topic that will take about `share` of the tokens of `parent`, and return its id."""
        state = self.state
        check_table_size(len(state.topics) + 1, self.corpus)
        if state.next_topic + 1 >= 2**15:
            raise ValueError(f"This model has used all {state.next_topic:,} topic ids.")
        column = None if parent is None else state.topics.index(parent)
        state.prior = state.prior.add_topic(column, share if self.is_fitted else None)
        state.averaged_sweep_counts = np.append(state.averaged_sweep_counts, 0)
        state.mean_counts = np.vstack([state.mean_counts, np.zeros_like(state.mean_counts[:1])])
        state.topics.append(state.next_topic)
        state.next_topic += 1
        return state.topics[-1]

    def remove_topic(self, topic: int, merge_target: int | None) -> None:
        """Remove `topic`; reassign its tokens to `merge_target`, or mark them UNASSIGNED if that is None."""
        state, column = self.state, self.state.topics.index(topic)
        if len(state.topics) == 1:
            raise ValueError("The last topic cannot be deleted.")
        state.prior = state.prior.remove_topic(
            column, None if merge_target is None else state.topics.index(merge_target)
        )
        self.assignments[self.assignments == topic] = UNASSIGNED if merge_target is None else merge_target
        state.averaged_sweep_counts = np.delete(state.averaged_sweep_counts, column)
        state.mean_counts = np.delete(state.mean_counts, column, 0)
        state.topics.remove(topic)
        state.names.pop(topic, None)
        self.remap_topics({topic: () if merge_target is None else (merge_target,)})

    def remap_topics(self, mapping: TopicMapping) -> None:
        self.update_knowledge(lambda item: item.remap_topics(mapping), report_changes=False)

    def update_knowledge(self, update: Callable[[Knowledge], Knowledge | None], report_changes: bool = True) -> None:
        """Replace each item by `update(item)`. Dropped items, and by default changed ones, are reported as retracted."""
        pairs = [(item, update(item)) for item in self.state.knowledge]
        self.retracted += [
            old for old, new in pairs if new is None or (report_changes and new.describe() != old.describe())
        ]
        self.state.knowledge = list(dict.fromkeys(new for _, new in pairs if new is not None))

    def release_words(self, words: Collection[str], exceptions: Iterable[Knowledge] = ()) -> None:
        """Withdraw what earlier edits said about `words`, except for these items."""
        kept_ids = set(map(id, exceptions))
        self.update_knowledge(lambda item: item if id(item) in kept_ids else item.release_words(words))

    def commit(self) -> Chain:
        """The next chain, with every token in an allowed topic; raises Conflict if there is none."""
        state, view = self.state, self.view
        constraints = compile_knowledge(self.corpus, state.knowledge, state.topics, view.beta)
        self._update_prior()
        if self.requires_repair:
            state.cliques = None
            repair_assignments(state, constraints, view)
        old_sizes = dict(zip(view.topics, view.topic_sizes.tolist(), strict=True))
        chain = self._chain.create_successor(state, constraints)
        if self.is_fitted and self.requires_repair:
            moved = chain.finalize_edit(view.assignments)
            schedule = schedule_sweeps(view, chain, moved, self.affected_topics, chain.settling_sweeps)
            chain.reset_means(moved, np.isin(state.topics, list(schedule)) | np.any(count_moves(view, chain, moved), 0))
            clear_excluded_means(view, chain, schedule)
            for topic, count in state.pending_sweeps.items():  # of an earlier edit that has not settled
                schedule[topic] = max(schedule.get(topic, 0), count)
            chain.state.pending_sweeps = {topic: schedule[topic] for topic in state.topics if topic in schedule}
            for column, (topic, size) in enumerate(zip(state.topics, chain.topic_sizes.tolist(), strict=True)):
                if topic in self.affected_topics or abs(size - old_sizes.get(topic, 0)) > _MAX_UNAFFECTED_CHANGE * size:
                    state.averaged_sweep_counts[column] = 0
        return chain

    def _update_prior(self) -> None:
        """Choose the kind of prior, refit it, and move the tokens of the documents for which it now favors another topic."""
        state, view, corpus, guides = self.state, self.view, self.corpus, Guide.select(self.state.knowledge)
        if not (guides or corpus.embeddings):
            if state.prior.uses_embeddings:
                state.prior = SharedPrior.create(
                    len(state.topics), self._alpha_setting and np.mean(self._alpha_setting)
                )
            return
        if not state.prior.uses_embeddings:
            state.prior = EmbeddingPrior.create(corpus, [], state.topics, self._alpha_setting)
        state.prior = state.prior.apply_knowledge(state.knowledge, state.topics)
        if not self.is_fitted:
            return
        state.prior = state.prior.estimate_missing(
            partial(count_document_topics, corpus, state.topics, self.assignments), None
        )
        if set(guides) != set(Guide.select(view.knowledge)) and set(view.topics) <= set(state.topics):
            state.prior = state.prior.follow_guidance([state.topics.index(topic) for topic in self.redefined_topics])
            old_weights = view.prior.get_alpha(corpus) if view.prior.uses_embeddings else view.document_counts
            topics = np.array(state.topics)[state.prior.get_alpha(corpus).argmax(axis=1)]
            has_changed = topics != np.array(view.topics)[old_weights.argmax(axis=1)]
            for item in set(Examples.select(guides)) - set(view.knowledge):
                has_changed[item.documents.array] = True
            rows = np.flatnonzero(has_changed & ~np.isin(topics, list(self.locks)))
            assign_by_prior(corpus, state, self.assignments, rows, ~np.isin(self.assignments, [REMOVED, *self.locks]))


def sort_conflict(conflict: Conflict, knowledge: list[Knowledge]) -> Conflict:
    """`conflict` with its items in the order in which they were added."""
    indices = {item: index for index, item in enumerate(knowledge)}
    return Conflict(conflict.problem, sorted(conflict.chain, key=lambda item: indices.get(item, len(indices))))

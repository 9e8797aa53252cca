"""A chain's fixed configuration, its state, and that state as a saved record."""

from copy import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._validation import validate_array, validate_integer
from ..analysis.view import CodeBasis
from ..corpus import Corpus
from ..inference.arrays import MAX_CELLS, REMOVED, UNASSIGNED, Array, get_row_width
from ..inference.grid import Grid
from ..knowledge import Knowledge
from ..priors import DocumentPrior, EmbeddingPrior, SharedPrior
from ..serialization.schema import Record

MAX_TOPIC_COUNT, _MAX_EDITED_TOPIC_COUNT = 1_000, 2_000  # to start with, and after edits
WARMUP_SWEEPS = 40


class ChainConfig(NamedTuple):
    """What no edit changes."""

    corpus: Corpus
    grid: Grid
    beta: float
    seed: int
    thread_count: int
    start: Any = None  # given assignments, in place of a first draw
    is_version_2: bool = (
        False  # while a journal of that format is replayed: no local sweeps, seeded warmup or sparse draw
    )


@dataclass
class ChainState:
    """All that a chain's future depends on. Arrays by topic follow the order of `topics`."""

    topics: list[int]
    next_topic: int
    prior: DocumentPrior
    assignments: Array
    mean_counts: Array  # (topics, words): the running mean of the counts
    averaged_sweep_counts: Array  # by topic: the sweeps in that mean
    cliques: Array | None = None
    names: dict[int, str] = field(default_factory=dict)
    knowledge: list[Knowledge] = field(default_factory=list)
    sweeps: int = 0
    method: str = "gibbs"  # as requested; a rule can force MAP
    trace: list[tuple[int, float]] = field(default_factory=list)  # (sweep, log-likelihood)
    is_warming_up: bool = False  # whether `assignments` is derived from a `Warmup` with spare topics
    pending_sweeps: dict[int, int] = field(default_factory=dict)  # by topic, after an edit; the others are frozen
    settled_sweep: int = 0  # at which `code_basis` is next set: when an edit has settled, and then at intervals
    code_basis: CodeBasis | None = None  # None while codes follow the current state

    @classmethod
    def create_initial(cls, corpus: Corpus, prior: DocumentPrior) -> ChainState:
        topic_count, assignments = prior.mean_alpha.size, np.full(corpus.n_tokens, UNASSIGNED, np.int16)
        mean_counts = np.zeros((topic_count, len(corpus.vocabulary)), np.float32)
        return cls(
            list(range(topic_count)), topic_count, prior, assignments, mean_counts, np.zeros(topic_count, np.int64)
        )

    @classmethod
    def from_record(cls, record: Record, corpus: Corpus, alpha_setting: Any) -> ChainState:
        """The reverse of `to_record`, which also checks what the kernels do not."""
        state = cls(
            prior=SharedPrior(record["alpha"], alpha_setting is None), **{name: record[name] for name in _SAVED_FIELDS}
        )
        state.assignments = state.assignments.astype(np.int16, casting="safe")
        state.mean_counts = state.mean_counts.astype(np.float32, casting="equiv", copy=False)
        state.knowledge, topic_count = [item.resolve(corpus) for item in state.knowledge], len(state.topics)
        validate_integer(state.next_topic, "next_topic", 1, 2**15 - 1)
        validate_integer(state.sweeps, "sweeps", 0, WARMUP_SWEEPS - 1 if state.is_warming_up else 2**62)
        validate_array(np.unique(state.topics), "topics", (topic_count,), "i", 0, state.next_topic - 1)
        validate_array(state.assignments, "assignments", (corpus.n_tokens,), "i", UNASSIGNED)
        validate_array(state.mean_counts, "mean_counts", (topic_count, len(corpus.vocabulary)), "f")
        validate_array(record["alpha"], "alpha", (topic_count,), "f", 1e-30)
        validate_array(state.averaged_sweep_counts, "averaged_sweep_counts", (topic_count,), "i")
        is_valid_topic = np.zeros(2**16, bool)
        is_valid_topic[[*state.topics, REMOVED] if state.sweeps else [*state.topics, REMOVED, UNASSIGNED]] = True
        named_topics = {topic for item in state.knowledge for topic in item.list_topics()}
        named_topics |= set(state.pending_sweeps)
        if not is_valid_topic[state.assignments].all() or not named_topics <= set(state.topics):
            raise ValueError(f"assignments or knowledge has a topic that is not among {state.topics}.")
        if state.method not in ("gibbs", "map"):
            raise ValueError(f'method is {state.method!r}; expected "gibbs" or "map".')
        if record["prior_parameters"] is not None:
            state.prior = EmbeddingPrior.create(
                corpus, state.knowledge, state.topics, alpha_setting, record["prior_parameters"]
            )
        if (counts := record["code_counts"]) is not None:
            validate_array(counts, "code_counts", state.mean_counts.shape, "f")
            row_count = validate_integer(record["code_row_count"], "code_row_count", 1, len(corpus))
            state.code_basis = CodeBasis(counts, state.prior.replace_parameters(record["code_prior"]), row_count)
        return state

    def to_record(self) -> Record:
        assignments = self.assignments.astype(np.int8) if self.next_topic < 128 else self.assignments
        record, basis = {name: getattr(self, name) for name in _SAVED_FIELDS}, self.code_basis
        return record | {
            "alpha": self.prior.mean_alpha,
            "prior_parameters": self.prior.parameters,
            "code_counts": basis and basis.mean_counts,
            "code_prior": basis and (basis.prior.parameters if basis.prior.uses_embeddings else basis.prior.mean_alpha),
            "code_row_count": basis.row_count if basis else 0,
            "assignments": assignments,
            "names": dict(sorted(self.names.items())),
        }

    def copy(self) -> ChainState:
        return ChainState(**{name: copy(value) for name, value in vars(self).items()})


_SAVED_FIELDS = (
    "topics", "next_topic", "assignments", "mean_counts", "averaged_sweep_counts", "cliques", "names", "knowledge",
    "sweeps", "method", "trace", "is_warming_up", "settled_sweep", "pending_sweeps",
)  # fmt: skip


def check_table_size(topic_count: int, corpus: Corpus) -> None:
    if topic_count > _MAX_EDITED_TOPIC_COUNT:
        raise ValueError(f"A model has at most {_MAX_EDITED_TOPIC_COUNT:,} topics.")
    if get_row_width(topic_count) * max(len(corpus), len(corpus.vocabulary)) > MAX_CELLS:
        raise ValueError(
            f"{topic_count:,} topics are too many for this corpus: a table holds at most {MAX_CELLS:,} cells."
        )

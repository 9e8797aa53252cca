"""The immutable state of a ΔLDA model, its validation, and its conversion to and from the saved record."""

from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np

from .._validation import validate_array, validate_integer
from ..inference.arrays import Array
from ..serialization.schema import Record
from .outcomes import CRASHED, TAGS
from .runs import MAX_TOKEN_COUNT
from .signatures import Signature

NO_BUG, MAX_BUG_COUNT = -1, 30


def _create_empty_array() -> Array:
    return np.zeros((0, 0))


@dataclass(frozen=True)
class DeltaLDAState:
    """The user's edits and the results of the last inference.

    The history shares instances, so neither they nor their containers are modified in place.
    The field names are the keys of the saved record. Predicates are column indices into the runs' counts.
    """

    tags: Array  # (runs,): index into TAGS
    assigned_bugs: Array  # (runs,): the bug id that the user assigned, or NO_BUG
    bugs: list[int] = field(default_factory=list)  # ids, ascending
    next_bug: int = 0  # the lowest id that has never been used
    names: dict[int, str] = field(default_factory=dict)  # by bug id
    unused_names: dict[str, list[int]] = field(default_factory=dict)  # with their runs, which now form no bug
    attached: dict[int, int] = field(default_factory=dict)  # bug id by predicate
    dismissed: list[int] = field(default_factory=list)  # predicates excluded from the model
    has_fixed_bugs: bool = False  # the user has edited the grouping, so inference must keep `bugs`
    sweeps: int = 0  # completed rounds of inference
    is_stale: bool = True  # the fields below do not reflect the latest edit
    uses_signatures: bool = False  # the coverage is informative enough to constrain the chains
    signatures: list[tuple[int, Signature]] = field(default_factory=list)  # with bug ids; a merged bug has several
    membership: Array = field(
        default_factory=_create_empty_array
    )  # (runs, solved bugs): a failing run's confidence, at its bug
    # These five are the fields of `chains.TopicEstimates`.
    bug_weights: Array = field(default_factory=_create_empty_array)
    bug_counts: Array = field(default_factory=_create_empty_array)
    bug_given_predicate: Array = field(default_factory=_create_empty_array)
    usage_counts: Array = field(default_factory=_create_empty_array)
    main_usage: Array = field(default_factory=_create_empty_array)
    solved_bugs: list[int] = field(default_factory=list)  # the bug id at each index of the arrays' bug axis

    @classmethod
    def from_record(cls, record: Record, run_count: int, predicate_count: int) -> Self:
        """Build a state from a saved `record`, and validate it against the shape of the runs."""
        state = cls(**{item.name: record[item.name] for item in fields(cls)})
        state.validate(run_count, predicate_count)
        return state

    def differs_from(self, other: DeltaLDAState) -> bool:
        """Whether any field but `is_stale` differs."""
        pairs = [(value, getattr(other, name)) for name, value in vars(self).items() if name != "is_stale"]
        return not all(
            new is old or (np.array_equal(new, old) if isinstance(new, np.ndarray) else new == old)
            for new, old in pairs
        )

    def to_record(self) -> Record:
        """Return the fields by name, without copying their values."""
        return dict(vars(self))

    def validate(self, run_count: int, predicate_count: int) -> None:
        """Raise ValueError unless all shapes, indices and ids are consistent with each other and with the runs."""
        validate_array(self.tags, "tags", (run_count,), "i", 0, len(TAGS) - 1)
        validate_array(self.assigned_bugs, "assigned_bugs", (run_count,), "i", NO_BUG)
        validate_integer(self.next_bug, "next_bug", 0, 2**31 - 1)
        validate_integer(self.sweeps, "sweeps", int(not self.is_stale))
        for bug in self.bugs:
            validate_integer(bug, "A bug id", 0, self.next_bug - 1)
        conditions = [condition for _, signature in self.signatures for condition in signature]
        for column in [*self.attached, *self.dismissed, *(column for column, _ in conditions)]:
            validate_integer(column, "A predicate index", 0, predicate_count - 1)
        for rows in self.unused_names.values():
            validate_array(np.array(rows, int), "unused_names", (len(rows),), "i", 0, run_count - 1)
        for _, threshold in conditions:
            validate_integer(threshold, "A signature's token count", 1, MAX_TOKEN_COUNT)
        if unknown_bugs := {*self.assigned_bugs.tolist(), *self.attached.values()} - {NO_BUG, *self.bugs}:
            raise ValueError(f"assigned_bugs or attached refers to bug {min(unknown_bugs)}, but bugs is {self.bugs}.")
        if not self.is_stale and sorted(self.bugs) != sorted(self.solved_bugs):
            raise ValueError(f"solved_bugs is {self.solved_bugs}; expected {self.bugs}.")
        bug_count = len(self.solved_bugs)
        shapes = {
            "main_usage": (run_count,),
            "membership": (run_count, bug_count),
            "bug_weights": (run_count, bug_count),
            "bug_counts": (bug_count, predicate_count),
            "bug_given_predicate": (bug_count, predicate_count),
            "usage_counts": (len(self.usage_counts), predicate_count),
        }
        for name, shape in shapes.items() if self.sweeps else ():
            validate_array(getattr(self, name), name, shape, "fi")

    def find_rows(self, *tags: str) -> Array:
        """Return the row indices of the runs that have one of `tags`."""
        return np.flatnonzero(np.isin(self.tags, [TAGS.index(tag) for tag in tags]))

    def compute_groups(self) -> Array:
        """Return each run's bug id; NO_BUG if it is not failing, is unexplained, or is not yet grouped."""
        return np.where(self.tags == TAGS.index(CRASHED), self.infer_bugs(), NO_BUG)

    def infer_bugs(self) -> Array:
        """Return each run's assigned or else last inferred bug id, even if its tag has changed since."""
        inferred_bugs = np.full(self.tags.size, NO_BUG)
        if self.solved_bugs:
            ids = np.array([bug if bug in self.bugs else NO_BUG for bug in self.solved_bugs])
            inferred_bugs = np.where(self.membership.any(axis=1), ids[self.membership.argmax(axis=1)], NO_BUG)
        return np.where(self.assigned_bugs == NO_BUG, inferred_bugs, self.assigned_bugs)

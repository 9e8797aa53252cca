"""The DeltaLDA class: settings, history and persistence. It delegates to `findings`, `report`, `edits` and `solver`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import scipy

from .._formatting import format_count
from .._validation import validate_integer
from ..history.code_generation import CodeNames
from ..history.editable_model import EditableModel, delegate
from ..history.registry import Edit, EditCall
from ..serialization.schema import Record
from . import edits, findings
from .details import RunDetails
from .outcomes import CRASHED, TAGS
from .report.output import export_markdown
from .runs import Runs
from .solver import solve_state
from .state import MAX_BUG_COUNT, NO_BUG, DeltaLDAState
from .view import DeltaLDAView


class DeltaLDA(EditableModel[DeltaLDAView]):
    """Group failing runs by bug, and rank each bug's suspect predicates.

    On a fitted model, each edit except `rename` runs inference again. With `rounds=0`, inference is deferred until
    the next edit or `fit`, or until `undo` or `redo` returns to that state.

    Parameters
    ----------
    runs : Runs
        The runs, from `read_runs` or `Runs.from_frame`.
    n_bugs : int, optional
        The number of bugs, from 1 to 30. By default it is selected from the data. After an edit that assigns runs or
        attaches predicates to a bug, only edits change the number.
    seed : int, default 0
        The random seed.
    n_usage : int, default 12
        The number of usage topics, from 1 to 200. Successful runs may use only these.
    threads : int, optional
        The maximum number of chains that run in parallel; by default the number of available cores.
        It does not affect the results.

    Attributes
    ----------
    runs : Runs
        The runs with their original outcomes. `outcomes` has the current tags.
    """

    kind, code_names = "delta_lda", CodeNames("DeltaLDA", "bugs", "runs", "rounds")
    edit_registry = edits.BUG_EDITS
    _requires_topics = True

    outcomes = property(delegate(findings.get_outcomes, require_fit=False))
    note = property(delegate(findings.get_note, require_fit=False))
    groups = property(delegate(findings.compute_groups))
    unexplained = property(delegate(findings.list_unexplained))
    confidence = property(delegate(findings.compute_confidence))
    bug_weights = property(delegate(findings.get_bug_weights))
    bug_topics = property(delegate(findings.compute_bug_topics))
    suspects = delegate(findings.rank_suspects)
    summary = delegate(findings.summarize_bugs)
    usage_topics = delegate(findings.summarize_usage_topics)
    to_markdown = delegate(export_markdown)

    def __init__(
        self, runs: Runs, n_bugs: int | None = None, seed: int = 0, n_usage: int = 12, threads: int | None = None
    ) -> None:
        if not isinstance(runs, Runs):
            raise ValueError(f"runs is a {type(runs).__name__}; expected Runs from kd.read_runs or kd.Runs.from_frame.")
        settings = {
            "n_bugs": None if n_bugs is None else validate_integer(n_bugs, "n_bugs", 1, MAX_BUG_COUNT),
            "n_usage": validate_integer(n_usage, "n_usage", 1, 200),
            "seed": validate_integer(seed, "seed", 0, 2**64),
        }
        super().__init__(runs, settings, threads)
        self.runs = runs
        tags = np.array([TAGS.index(tag) for tag in runs.outcomes], np.int8)
        self._set_state(DeltaLDAState(tags, assigned_bugs=np.full(len(runs), NO_BUG)))

    def __repr__(self) -> str:
        status = format_count(self.n_bugs, "bug") if self.sweeps else "not fitted"
        failing_count = self._view.state.find_rows(CRASHED).size
        return f"DeltaLDA: {format_count(len(self.runs), 'run')}, {failing_count:,} failing, {status}"

    @property
    def sweeps(self) -> int:
        """The number of completed rounds of inference; 0 before `fit`."""
        return self._view.state.sweeps

    @property
    def is_stale(self) -> bool:
        """Whether inference has yet to run: before `fit`, and after an edit with `rounds=0`."""
        return self._view.state.is_stale

    @property
    def bugs(self) -> list[int]:
        """The bug ids, in ascending order. After edits they need not be consecutive."""
        return list(self._view.state.bugs)

    @property
    def n_bugs(self) -> int:
        """The current number of bugs."""
        return len(self.bugs)

    @property
    def names(self) -> dict[int, str]:
        """The names set with `rename`, by bug id."""
        return dict(self._view.state.names)

    def fit(self, rounds: int = 1) -> Self:
        """Run inference.

        Parameters
        ----------
        rounds : int, default 1
            The number of rounds. One is sufficient: further rounds change no result until the model is edited.
        """
        self._run_sweeps(rounds, show_progress=False)
        return self

    def tag(self, runs: Any, outcome: str | None, *, rounds: int | None = None) -> Self:
        """Set the outcome of runs.

        Parameters
        ----------
        runs : run id, iterable of run ids, or boolean mask
            The runs to tag.
        outcome : {"crashed", "successful", "unknown"} or None
            Unknown runs may use any topic, but count as neither failing nor passing. None excludes the runs.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.
        """
        return self._apply_edit_chained("tag", runs, outcome, sweeps=rounds)

    def assign(self, runs: Any, bug: edits.BugKey | None, *, rounds: int | None = None) -> Self:
        """Tag runs as crashed and assign them to a bug. Inference then tends to group similar runs with them.

        A bug that loses all its runs to `bug` is merged into it.

        Parameters
        ----------
        runs : run id, iterable of run ids, or boolean mask
            The runs to assign.
        bug : int, str or None
            The id or name of the bug. None only clears the runs' assignments, so that the model groups them again.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.
        """
        return self._apply_edit_chained("assign", runs, bug, sweeps=rounds)

    def create(self, runs: Any, *, rounds: int | None = None) -> int:
        """Tag runs as crashed and assign them to a new bug. A bug that loses all its runs is merged into it.

        Parameters
        ----------
        runs : run id, iterable of run ids, or boolean mask
            The runs to assign.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.

        Returns
        -------
        int
            The id of the new bug.
        """
        return self.apply_edit("create", runs, sweeps=rounds).created_id

    def split(self, bug: edits.BugKey, *, rounds: int | None = None) -> int:
        """Divide a bug's runs in two, and assign the smaller part to a new bug.

        Parameters
        ----------
        bug : int or str
            The id or name of the bug. It must have at least two runs.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.

        Returns
        -------
        int
            The id of the new bug.
        """
        return self.apply_edit("split", bug, sweeps=rounds).created_id

    def merge(self, bug: edits.BugKey, other: edits.BugKey, *, rounds: int | None = None) -> Self:
        """Assign the runs of two bugs to the first, and remove the second.

        Parameters
        ----------
        bug : int or str
            The id or name of the bug to keep.
        other : int or str
            The id or name of the bug to remove.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.
        """
        return self._apply_edit_chained("merge", bug, other, sweeps=rounds)

    def rename(self, bug: edits.BugKey, name: str | None, *, rounds: int | None = 0) -> Self:
        """Set or remove a bug's name.

        Parameters
        ----------
        bug : int or str
            The id or name of the bug.
        name : str or None
            At most 200 characters, and unique among the bugs. None or a blank string removes the name.
        rounds : int or None, default 0
            Rounds of inference after the edit. A name does not affect inference.
        """
        return self._apply_edit_chained("rename", bug, name, sweeps=rounds)

    def attach(self, predicates: Any, bug: edits.BugKey, *, rounds: int | None = None) -> Self:
        """Constrain predicates to a bug's topic in failing runs, and rank them first among its suspects.

        Parameters
        ----------
        predicates : str, iterable of str, or boolean mask
            The predicates to attach, by name.
        bug : int or str
            The id or name of the bug.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.
        """
        return self._apply_edit_chained("attach", predicates, bug, sweeps=rounds)

    def dismiss(self, predicates: Any, *, rounds: int | None = None) -> Self:
        """Exclude predicates from the model and from the suspects.

        Parameters
        ----------
        predicates : str, iterable of str, or boolean mask
            The predicates to exclude, by name.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.
        """
        return self._apply_edit_chained("dismiss", predicates, sweeps=rounds)

    def reinstate(self, predicates: Any, *, rounds: int | None = None) -> Self:
        """Revert `attach` or `dismiss` for predicates.

        Parameters
        ----------
        predicates : str, iterable of str, or boolean mask
            The predicates to reinstate, by name.
        rounds : int, optional
            Rounds of inference after the edit: by default 1 on a fitted model. 0 defers inference.
        """
        return self._apply_edit_chained("reinstate", predicates, sweeps=rounds)

    def _execute_edit(self, edit: Edit, arguments: Sequence[Any], options: Mapping[str, Any]) -> EditCall:
        call = edit.function(self._view, *arguments, **options)
        if not (self._is_replaying or call.state.differs_from(self._view.state)):
            return call._replace(label=None)
        self._record_step(edit, call)
        self._set_state(call.state)
        return call

    def _move_history_cursor(self, offset: int, action: str) -> Self:
        with self.frozen():
            super()._move_history_cursor(offset, action)
            if self.sweeps and self.is_stale:  # the next edit came before this one's inference
                self.step()
        return self

    def _get_view(self) -> DeltaLDAView:
        return self._view

    def _set_state(self, state: DeltaLDAState) -> None:
        self._view = DeltaLDAView(self.runs, state)

    def _run_sweep(self) -> None:
        state = self._view.state
        if state.is_stale:
            state = solve_state(
                self.runs, state, **self._settings, threads=self._thread_count, requires_topics=self._requires_topics
            )
        self._set_state(replace(state, sweeps=state.sweeps + 1))

    def _pack_state(self) -> Record:
        return self._view.state.to_record()

    def _restore_state(self, values: Record) -> None:
        self._set_state(DeltaLDAState.from_record(values, *self.runs.counts.shape))

    def _pack_data(self) -> Record:
        runs = replace(self.runs)  # validates again, because the user may have modified the runs in place
        return {
            "counts": (runs.counts.data, runs.counts.indices, runs.counts.indptr),
            "outcomes": runs.outcomes.to_frame(),
            "predicates": runs.predicates,
            "without_outcome": runs.without_outcome,
            "without_run": runs.without_run,
            "details": runs.details,
        }

    @classmethod
    def _unpack_data(cls, values: Record) -> Runs:
        counts = scipy.sparse.csr_array(values["counts"], (len(values["outcomes"]), len(values["predicates"])))
        details = RunDetails.from_tuples(*values["details"])
        return Runs(**{**values, "counts": counts, "outcomes": values["outcomes"].iloc[:, 0], "details": details})

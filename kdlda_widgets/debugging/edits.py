"""The edits of a ΔLDA model, as pure functions of a view.

Each public function implements one method of `DeltaLDA`, which documents the parameters. It raises ValueError for
invalid arguments. Every edit except `rename_bug` marks the new state as stale.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from .._formatting import format_count, format_list
from .._validation import find_id, validate_name
from ..history.registry import EditCall, EditRegistry
from ..inference.arrays import Array
from .findings import get_bug_name
from .outcomes import CRASHED, TAGS, parse_tag
from .solver import find_split
from .state import MAX_BUG_COUNT, NO_BUG, DeltaLDAState
from .view import DeltaLDAView

_NOT_FITTED_MESSAGE = "There are no bugs yet: call fit() first."
type BugKey = int | str  # an id or a name

BUG_EDITS = EditRegistry()


@BUG_EDITS.register("tag")
def tag_runs(view: DeltaLDAView, runs: Any, outcome: str | None) -> EditCall:
    """Set the tag of `runs`. Unless it is "crashed", also clear their bug assignments."""
    rows, tag = view.runs.find_rows(runs), parse_tag(outcome)
    state = view.state if tag == CRASHED else _set_assignments(view.state, rows, NO_BUG)
    label = f"tag {_describe_runs(view, rows)} {tag}"
    return EditCall(
        label, [_get_run_ids(view, rows), None if outcome is None else tag], state=_set_tags(state, rows, tag)
    )


@BUG_EDITS.register("assign")
def assign_runs(view: DeltaLDAView, runs: Any, bug: BugKey | None) -> EditCall:
    """Assign `runs` to `bug`, or clear their assignments if that is None."""
    rows = view.runs.find_rows(runs)
    run_ids, description = _get_run_ids(view, rows), _describe_runs(view, rows)
    if bug is None:
        return EditCall(f"release {description}", [run_ids, None], state=_set_assignments(view.state, rows, NO_BUG))
    bug = _resolve_bug(view, bug)
    label = f"put {description} in {get_bug_name(view, bug)}"
    return EditCall(
        label, [run_ids, bug], state=_remove_emptied_bugs(_assign_rows(view.state, rows, bug), view.state, bug)
    )


@BUG_EDITS.register("create")
def create_bug(view: DeltaLDAView, runs: Any) -> EditCall:
    """Assign `runs` to a new bug, whose id is `view.state.next_bug`."""
    rows = view.runs.find_rows(runs)
    label = f"new bug from {_describe_runs(view, rows)}"
    state = _remove_emptied_bugs(_add_bug(view.state, rows), view.state, view.state.next_bug)
    return EditCall(label, [_get_run_ids(view, rows)], result=view.state.next_bug, state=state)


@BUG_EDITS.register("split")
def split_bug(view: DeltaLDAView, bug: BugKey) -> EditCall:
    """Assign the smaller part of the runs of `bug` to a new bug, whose id is `view.state.next_bug`."""
    state, bug = view.state, _resolve_bug(view, bug)
    if (rows := np.flatnonzero(state.compute_groups() == bug)).size < 2:
        raise ValueError(f"Cannot split {get_bug_name(view, bug)}: it needs at least 2 runs, and has {rows.size}.")
    moved_rows = rows[find_split(view.runs, state, rows)]
    state = replace(state, signatures=[(bug_id, signature) for bug_id, signature in state.signatures if bug_id != bug])
    return EditCall(
        f"split {get_bug_name(view, bug)}",
        [bug],
        result=view.state.next_bug,
        state=_add_bug(_assign_rows(state, rows, bug), moved_rows),
    )


@BUG_EDITS.register("merge")
def merge_bugs(view: DeltaLDAView, bug: BugKey, other: BugKey) -> EditCall:
    """Remove `other`; transfer its runs, signatures and attached predicates to `bug`, and its name if `bug` has none."""
    state, bug, other = view.state, _resolve_bug(view, bug), _resolve_bug(view, other)
    if bug == other:
        raise ValueError(f"bug and other are both {bug}; a bug cannot be merged with itself.")
    rows = np.flatnonzero(np.isin(state.compute_groups(), [bug, other]))
    state = _replace_bug(_assign_rows(state, rows, bug), other, bug)
    return EditCall(f"merge {get_bug_name(view, other)} into {get_bug_name(view, bug)}", [bug, other], state=state)


@BUG_EDITS.register("rename", resamples=False)
def rename_bug(view: DeltaLDAView, bug: BugKey, name: str | None) -> EditCall:
    """Set the name of `bug`, or remove it if `name` is None or blank."""
    bug = _resolve_bug(view, bug)
    names = {bug_id: bug_name for bug_id, bug_name in view.state.names.items() if bug_id != bug}
    if (name := validate_name(name, "name")) in names.values():
        raise ValueError(f"name must be unique, but another bug is named {name!r}.")
    names |= {bug: name} if name else {}
    return EditCall(f"name bug {bug} {name!r}", [bug, names.get(bug)], state=replace(view.state, names=names))


@BUG_EDITS.register("attach")
def attach_predicates(view: DeltaLDAView, predicates: Any, bug: BugKey) -> EditCall:
    """Attach `predicates` to `bug`, replacing any earlier attachment or dismissal."""
    bug = _resolve_bug(view, bug)
    state, columns, names = _reset_predicates(view, predicates)
    state = replace(state, attached=state.attached | dict.fromkeys(columns, bug), has_fixed_bugs=True)
    return EditCall(f"attach {format_list(names)} to {get_bug_name(view, bug)}", [names, bug], state=state)


@BUG_EDITS.register("dismiss")
def dismiss_predicates(view: DeltaLDAView, predicates: Any) -> EditCall:
    """Exclude `predicates` from the model, replacing any earlier attachment."""
    state, columns, names = _reset_predicates(view, predicates)
    state = replace(state, dismissed=sorted(state.dismissed + columns))
    return EditCall(f"dismiss {format_list(names)}", [names], state=state)


@BUG_EDITS.register("reinstate")
def reinstate_predicates(view: DeltaLDAView, predicates: Any) -> EditCall:
    """Remove any attachment or dismissal of `predicates`."""
    state, _, names = _reset_predicates(view, predicates)
    return EditCall(f"reinstate {format_list(names)}", [names], state=state)


def _reset_predicates(view: DeltaLDAView, predicates: Any) -> tuple[DeltaLDAState, list[int], list[str]]:
    """Return the state with `predicates` neither attached nor dismissed, their column indices, and their names."""
    columns = view.runs.find_columns(predicates).tolist()
    attached = {column: bug for column, bug in view.state.attached.items() if column not in columns}
    dismissed = sorted(set(view.state.dismissed) - set(columns))
    state = replace(view.state, attached=attached, dismissed=dismissed, is_stale=True)
    return state, columns, list(view.runs.predicates.index[columns])


def _resolve_bug(view: DeltaLDAView, bug: Any) -> int:
    """Return the id of the bug with this id or name."""
    if not view.state.sweeps:
        raise ValueError(_NOT_FITTED_MESSAGE)
    return find_id(bug, view.state.bugs, view.state.names, "bug")


def _get_run_ids(view: DeltaLDAView, rows: Array) -> list[str | int]:
    """Return the ids at `rows` in a serializable form."""
    return [run if isinstance(run, str | int) else str(run) for run in view.runs.ids[rows].tolist()]


def _describe_runs(view: DeltaLDAView, rows: Array) -> str:
    """Return the id of a single run, or else the number of runs, for a label."""
    return str(view.runs.ids[rows[0]]) if rows.size == 1 else format_count(rows.size, "run")


def _set_tags(state: DeltaLDAState, rows: Array, tag: str) -> DeltaLDAState:
    tags = state.tags.copy()
    tags[rows] = TAGS.index(tag)
    return replace(state, tags=tags, is_stale=True)


def _set_assignments(state: DeltaLDAState, rows: Array, bug: int) -> DeltaLDAState:
    assigned_bugs = state.assigned_bugs.copy()
    assigned_bugs[rows] = bug
    return replace(state, assigned_bugs=assigned_bugs, is_stale=True)


def _assign_rows(state: DeltaLDAState, rows: Array, bug: int) -> DeltaLDAState:
    """Tag the runs at `rows` as crashed, assign them to `bug`, and fix the set of bugs."""
    return replace(_set_assignments(_set_tags(state, rows, CRASHED), rows, bug), has_fixed_bugs=True)


def _replace_bug(state: DeltaLDAState, removed_bug: int, bug: int) -> DeltaLDAState:
    """Transfer the signatures and attached predicates of `removed_bug` to `bug`, and its name if `bug` has none."""
    merge_targets = {bug_id: bug_id for bug_id in state.bugs} | {removed_bug: bug}
    kept_names = {
        bug_id: name for bug_id, name in state.names.items() if bug_id != removed_bug or bug not in state.names
    }
    return replace(
        state,
        bugs=[bug_id for bug_id in state.bugs if bug_id != removed_bug],
        names={merge_targets[bug_id]: name for bug_id, name in kept_names.items()},
        attached={column: merge_targets[bug_id] for column, bug_id in state.attached.items()},
        signatures=[(merge_targets.get(bug_id, bug_id), signature) for bug_id, signature in state.signatures],
    )


def _remove_emptied_bugs(state: DeltaLDAState, previous: DeltaLDAState, bug: int) -> DeltaLDAState:
    """Merge into `bug` each bug that has lost all its runs to it. Inference would refill it with unrelated runs."""
    for emptied_bug in np.setdiff1d(previous.compute_groups(), [*state.compute_groups(), NO_BUG]).tolist():
        state = _replace_bug(state, emptied_bug, bug)
    return state


def _add_bug(state: DeltaLDAState, rows: Array) -> DeltaLDAState:
    """Add a bug with the id `state.next_bug`, and assign the runs at `rows` to it."""
    if not state.sweeps:
        raise ValueError(_NOT_FITTED_MESSAGE)
    if len(state.bugs) >= MAX_BUG_COUNT:
        raise ValueError(f"Cannot add a bug: a model has at most {MAX_BUG_COUNT} bugs.")
    bug = state.next_bug
    return replace(_assign_rows(state, rows, bug), bugs=[*state.bugs, bug], next_bug=bug + 1)

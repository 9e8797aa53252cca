"""Carries bugs' ids and names over to a new grouping."""

from dataclasses import replace

import numpy as np

from ..inference.matching import match_topics
from .state import NO_BUG, DeltaLDAState


def remap_bug_ids(state: DeltaLDAState, previous: DeltaLDAState) -> DeltaLDAState:
    """Replace provisional bug ids with the ids in `previous` that maximize the number of runs keeping their id.

    Unmatched bugs get unused ids, in order of decreasing size.
    """
    groups, old_groups = state.compute_groups(), previous.compute_groups()
    overlap = np.array([[np.sum((groups == bug) & (old_groups == old)) for old in previous.bugs] for bug in state.bugs])
    matching = match_topics(overlap.reshape(len(state.bugs), len(previous.bugs)))
    ids = {int(bug): previous.bugs[index] for bug, index in zip(*matching, strict=True) if overlap[bug, index]}
    unmatched_bugs = sorted(set(state.bugs) - set(ids), key=lambda bug: -np.sum(groups == bug))
    ids |= {bug: previous.next_bug + offset for offset, bug in enumerate(unmatched_bugs)}
    state = replace(
        state,
        bugs=sorted(ids.values()),
        solved_bugs=[ids[bug] for bug in state.bugs],
        signatures=[(ids[bug], signature) for bug, signature in state.signatures],
        next_bug=previous.next_bug + len(unmatched_bugs),
    )
    return _move_names(state, previous)


def _move_names(state: DeltaLDAState, previous: DeltaLDAState) -> DeltaLDAState:
    """A name goes to the bug that has most of its runs, or that mostly consists of them. Otherwise it waits for one."""
    groups, old_groups = state.compute_groups(), previous.infer_bugs()
    rows_by_name = previous.unused_names | {
        name: np.flatnonzero(old_groups == bug).tolist() for bug, name in previous.names.items()
    }
    claims, names = [], dict[int, str]()
    for name, rows in rows_by_name.items():
        for bug, count in zip(*np.unique(groups[rows], return_counts=True), strict=True):
            if bug != NO_BUG and 2 * count >= min(len(rows), np.sum(groups == bug)):
                claims.append((name in previous.names.values(), int(count), name, int(bug)))
    for _, _, name, bug in sorted(claims, reverse=True):
        if bug not in names and name not in names.values():
            names[bug] = name
    unused_names = {name: rows for name, rows in rows_by_name.items() if name not in names.values()}
    return replace(state, names=dict(sorted(names.items())), unused_names=unused_names)

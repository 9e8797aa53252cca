"""Groups the failing runs: by location if they are few or have tracebacks, and otherwise by signatures and counts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..inference.arrays import Array
from .evidence import create_evidence
from .graded_hazards import GradedHazards
from .outcomes import CRASHED, SUCCESSFUL
from .partition import Evidence, find_partition, merge_groups, move_rows
from .runs import Runs
from .signatures import Cause, NoisyOrFit, Signature, SignatureSearch
from .state import MAX_BUG_COUNT, NO_BUG, DeltaLDAState

_MIN_SIGNATURE_RUN_COUNT = 30  # fewer failing runs cannot support a conjunction of conditions
_RELAXED_CONFIDENCE = 0.5
_LOCATION_RESAMPLE_COUNT, _SIGNATURE_RESAMPLE_COUNT = 24, 4
_MIN_EXPLAINED_ENTROPY, _MAX_GRADED_ENTROPY = 0.12, 0.38  # the shares of the outcomes' entropy that signatures explain


class Grouping(NamedTuple):
    """Unless the state has fixed bugs, their ids are provisional: 0, 1, and so on."""

    bugs: list[int]
    signatures: list[tuple[int, Signature]]
    prior: Array | None  # (failing runs, bugs), zero for an unexplained run; None if the coverage says nothing
    support: Array | None = None  # like `prior`: the probability of each bug under resampling


class _Problem(NamedTuple):
    runs: Runs
    tokens: Any  # with dismissed predicates zeroed
    is_active: Array
    state: DeltaLDAState
    failing_rows: Array  # with some coverage
    passing_rows: Array
    bug_count: int | None
    generator: np.random.Generator

    def find_columns(self, bugs: Array) -> Array:
        """The indices in the state's fixed bugs of the failing runs' `bugs`, or -1."""
        ids = bugs[self.failing_rows]
        return np.where(ids == NO_BUG, -1, np.searchsorted(self.state.bugs, ids))


def group_runs(
    runs: Runs, tokens: Any, is_active: Array, state: DeltaLDAState, n_bugs: int | None, seed: int
) -> Grouping:
    has_coverage = tokens[all_rows := state.find_rows(CRASHED)].sum(axis=1) > 0
    rows, bugs = all_rows[has_coverage], state.bugs if state.has_fixed_bugs else []
    if not rows.size or (state.has_fixed_bugs and not bugs):
        return Grouping(bugs, [], np.zeros((all_rows.size, len(bugs))))
    passing_rows, generator = state.find_rows(SUCCESSFUL), np.random.default_rng(seed)
    problem = _Problem(runs, tokens, is_active, state, rows, passing_rows, n_bugs and min(n_bugs, rows.size), generator)
    has_frames = sum(bool(failure.frames) for failure in runs.details.failures.values()) > rows.size / 2
    grouping = (_group_by_location if has_frames or rows.size < _MIN_SIGNATURE_RUN_COUNT else _group_by_signature)(
        problem
    )

    def add_uncovered_rows(values: Array | None) -> Array | None:
        return None if values is None else values[has_coverage.cumsum() - 1] * has_coverage[:, None]

    return grouping._replace(prior=add_uncovered_rows(grouping.prior), support=add_uncovered_rows(grouping.support))


def _group_by_location(problem: _Problem) -> Grouping:
    state, pins = problem.state, problem.find_columns(problem.state.assigned_bugs)
    for column, bug in state.attached.items():
        pins[(pins < 0) & (problem.tokens[problem.failing_rows][:, [column]].sum(axis=1) > 0)] = state.bugs.index(bug)
    start = np.where(pins < 0, problem.find_columns(state.compute_groups()), pins)
    profiles = create_evidence(problem.runs, problem.tokens, problem.failing_rows, problem.passing_rows, pins)
    first_rows = np.unique(profiles.rows, return_index=True)[1]

    def find_labels(evidence: Evidence) -> Array:
        if state.has_fixed_bugs:
            return move_rows(evidence, start[first_rows], len(state.bugs), pins[first_rows] < 0, may_empty=False)
        labels = find_partition(evidence, problem.bug_count)
        return merge_groups(evidence, labels, MAX_BUG_COUNT) if labels.max() >= MAX_BUG_COUNT else labels

    labels = find_labels(profiles.evidence)
    bugs = state.bugs if state.has_fixed_bugs else list(range(labels.max() + 1))
    memberships, sizes = (labels[:, None] == np.arange(len(bugs))).astype(float), np.bincount(profiles.rows)
    agreements = np.full(labels.size, 0.5)
    for _ in range(_LOCATION_RESAMPLE_COUNT):
        agreements += _match_partitions(labels, find_labels(profiles.resample(problem.generator)), sizes)
    signatures = [(bug, profiles.find_signature(labels == column)) for column, bug in enumerate(bugs)]
    support = memberships * agreements[:, None] / (_LOCATION_RESAMPLE_COUNT + 1)
    return Grouping(bugs, signatures, memberships[profiles.rows], support[profiles.rows])


def _match_partitions(labels: Array, others: Array, sizes: Array) -> Array:
    """By row: whether each of its two groups holds more of the other than any third group does."""
    np.add.at(overlaps := np.zeros((labels.max() + 2, others.max() + 2)), (labels, others), sizes)
    return np.asarray((overlaps.argmax(axis=1)[labels] == others) & (overlaps.argmax(axis=0)[others] == labels))


def _group_by_signature(problem: _Problem) -> Grouping:
    state, failing, passing = problem.state, problem.tokens[problem.failing_rows], problem.tokens[problem.passing_rows]
    if state.has_fixed_bugs:
        bugs, (cause_bugs, causes) = state.bugs, _create_causes(problem)
        search = SignatureSearch(failing, passing, problem.is_active, _list_conditions(causes))
        fit = search.refine_causes(causes)
    else:
        fit = (search := SignatureSearch(failing, passing, problem.is_active)).select_causes(problem.bug_count)
        bugs = cause_bugs = list(range(len(fit.causes)))
    signatures = [(bug, cause.signature) for bug, cause in zip(cause_bugs, fit.causes, strict=True)]
    if (explained := search.compute_explained_entropy(fit)) <= _MIN_EXPLAINED_ENTROPY:
        return Grouping(bugs, signatures, None)

    def compute_shares(fit: NoisyOrFit) -> Array:
        hazards = np.transpose(fit.compute_hazards(failing)) @ (np.array(cause_bugs)[:, None] == bugs)
        return np.asarray(hazards / np.maximum(hazards.sum(axis=1, keepdims=True), 1e-9))

    def refit_signatures() -> Array:
        rows, others = (problem.generator.integers(size, size=size) for size in (failing.shape[0], passing.shape[0]))
        causes = [c if c.allowed_runs is None else c._replace(allowed_runs=c.allowed_runs[rows]) for c in fit.causes]
        resampled = SignatureSearch(failing[rows], passing[others], problem.is_active, _list_conditions(causes))
        return compute_shares(resampled.refine_causes(causes))

    prior, refit = compute_shares(fit), refit_signatures
    if explained < _MAX_GRADED_ENTROPY and len(bugs) > 1 and failing.max() > 1 and not state.attached:
        prior, refit, signatures = *_fit_graded_hazards(problem, prior), []
    support = np.mean([prior, *(refit() for _ in range(_SIGNATURE_RESAMPLE_COUNT))], axis=0)
    # A condition can be incidental, so a run that misses only such a one is grouped too, with little confidence.
    relaxed = compute_shares(search.relax_causes(fit)) * ~prior.any(axis=1, keepdims=True)
    return Grouping(bugs, signatures, prior + relaxed, np.maximum(support, _RELAXED_CONFIDENCE * relaxed))


def _fit_graded_hazards(problem: _Problem, start: Array) -> tuple[Array, Callable[[], Array]]:
    """The bugs' shares of each run, and a function that estimates them again from a bootstrap sample."""
    counts, columns = problem.runs.counts.multiply(problem.is_active).tocsr(), np.arange(start.shape[1])
    model, pins = (
        GradedHazards(counts[problem.failing_rows], counts[problem.passing_rows]),
        problem.find_columns(problem.state.assigned_bugs),
    )
    if problem.state.has_fixed_bugs:
        start = (problem.find_columns(problem.state.compute_groups())[:, None] == columns).astype(float)
    is_allowed, run_count = (
        (pins[:, None] < 0) | (pins[:, None] == columns),
        problem.failing_rows.size + problem.passing_rows.size,
    )
    shares = model.fit_shares(start, is_allowed, np.ones(run_count))
    return shares, lambda: model.fit_shares(shares, is_allowed, problem.generator.exponential(size=run_count))


def _list_conditions(causes: list[Cause]) -> Signature:
    return tuple(condition for cause in causes for condition in cause.signature + cause.required_conditions)


def _create_causes(problem: _Problem) -> tuple[list[int], list[Cause]]:
    """The bug ids and initial causes for fixed bugs: one per signature, or an empty one if a bug has none."""
    state, assigned_bugs = problem.state, problem.state.assigned_bugs[problem.failing_rows]
    signatures = [(bug, signature) for bug, signature in state.signatures if bug in state.bugs]
    signatures += [(bug, ()) for bug in state.bugs if bug not in dict(signatures)]
    causes = []
    for bug, signature in signatures:
        active_conditions = tuple(condition for condition in signature if problem.is_active[condition[0]])
        required_conditions = tuple((column, 1) for column in sorted(state.attached) if state.attached[column] == bug)
        causes.append(Cause(active_conditions, (assigned_bugs == NO_BUG) | (assigned_bugs == bug), required_conditions))
    return [bug for bug, _ in signatures], causes

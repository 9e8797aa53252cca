"""One round of ΔLDA inference: group the failing runs, run the chains, and combine both."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..inference.arrays import Array
from .chains import SamplingProblem, TopicEstimates, estimate_topics
from .grouping import group_runs
from .identities import remap_bug_ids
from .outcomes import CRASHED, SUCCESSFUL, UNKNOWN
from .runs import Runs
from .signatures import SignatureSearch, find_principal_splits
from .state import NO_BUG, DeltaLDAState

_MIN_BUG_PRIOR = 0.02  # a failing run may use a bug topic only if its prior for that bug exceeds this
_MIN_CONFIDENCE = 0.01


def solve_state(
    runs: Runs,
    previous: DeltaLDAState,
    n_bugs: int | None,
    n_usage: int,
    seed: int,
    threads: int,
    requires_topics: bool = True,
) -> DeltaLDAState:
    """Return the state `previous` with its inferred fields recomputed. The other parameters are those of `DeltaLDA`.

    Grouping gives each failing run a prior over the bugs, which limits the bug topics that it may use. The run's bug
    topic weights from the chains then decide among those bugs. Unless `requires_topics`, the topics are left at
    zero if they can affect neither the groups, the confidences nor the suspects' scores.
    """
    tokens, is_active = _remove_dismissed_tokens(runs, previous)
    failing_rows, passing_rows = previous.find_rows(CRASHED), previous.find_rows(SUCCESSFUL)
    grouping = group_runs(runs, tokens, is_active, previous, n_bugs, seed)
    state = replace(
        previous, bugs=grouping.bugs, signatures=grouping.signatures, uses_signatures=grouping.prior is not None
    )
    has_coverage, assigned_bugs = tokens[failing_rows].sum(axis=1) > 0, state.assigned_bugs[failing_rows, None]
    prior = np.outer(has_coverage, np.ones(len(state.bugs))) if grouping.prior is None else grouping.prior
    prior = np.where(assigned_bugs == NO_BUG, prior, assigned_bugs == np.array(state.bugs))
    allowed_bugs = np.zeros((len(runs), len(state.bugs)), bool)
    allowed_bugs[state.find_rows(UNKNOWN)], allowed_bugs[failing_rows] = True, prior > _MIN_BUG_PRIOR
    seed_predicates = [(state.bugs.index(bug), column, True) for column, bug in state.attached.items()]
    for bug, signature in state.signatures if state.uses_signatures else ():
        seed_predicates += [(state.bugs.index(bug), column, False) for column, _ in signature]
    other_rows = state.find_rows(CRASHED, UNKNOWN)
    problem = SamplingProblem(tokens, passing_rows, other_rows, failing_rows, allowed_bugs, seed_predicates, n_usage)
    is_guided = state.uses_signatures or state.has_fixed_bugs or not (passing_rows.size and failing_rows.size)
    is_grouping_final = grouping.support is not None and (allowed_bugs[failing_rows].sum(axis=1) <= 1).all()
    has_counts = (runs.tokens[failing_rows].data > 1).any()  # otherwise `PredicateScorer` ignores the topics
    if requires_topics or has_counts or not is_grouping_final:
        topics = estimate_topics(problem, seed, threads, is_guided)
    else:
        topics = TopicEstimates.create_empty(problem)

    membership, weights = np.zeros(allowed_bugs.shape), topics.bug_weights[failing_rows]
    scores = prior * (np.sqrt(weights + 0.01) if state.uses_signatures else weights + 1e-3)
    support = topics.bug_votes[failing_rows] if grouping.support is None else grouping.support
    if state.bugs:
        is_best = (scores.argmax(axis=1)[:, None] == np.arange(len(state.bugs))) & (scores > 0)
        membership[failing_rows] = is_best * np.maximum(support, _MIN_CONFIDENCE)
    estimates = {name: values for name, values in topics._asdict().items() if name != "bug_votes"}
    state = replace(state, **estimates, membership=membership, solved_bugs=state.bugs, is_stale=False)
    return state if state.has_fixed_bugs else remap_bug_ids(state, previous)


def find_split(runs: Runs, state: DeltaLDAState, member_rows: Array) -> Array:
    """Divide `member_rows` in two, and return a mask of the smaller part.

    The division follows the two best signatures if they separate the runs, and else the first principal component.
    """
    tokens, is_active = _remove_dismissed_tokens(runs, state)
    member_tokens = tokens[member_rows]
    fit = SignatureSearch(member_tokens, tokens[state.find_rows(SUCCESSFUL)], is_active).select_causes(2)
    first_hazard, second_hazard = fit.compute_hazards(member_tokens)
    for mask in (second_hazard > first_hazard, *find_principal_splits(member_tokens.sqrt(), 1)):
        if 0 < mask.mean() < 1:
            return mask if mask.mean() <= 0.5 else ~mask
    raise ValueError("Cannot split this bug: no predicate distinguishes its runs. Drag a run to a new bug instead.")


def _remove_dismissed_tokens(runs: Runs, state: DeltaLDAState) -> tuple[Any, Array]:
    """Return the token matrix with dismissed predicates zeroed, and a mask of the other predicates."""
    is_active = np.ones(len(runs.predicates), bool)
    is_active[state.dismissed] = False
    tokens = runs.tokens.copy()
    tokens.data *= is_active[tokens.indices]
    tokens.eliminate_zeros()
    return tokens, is_active

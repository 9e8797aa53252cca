"""The results of a ΔLDA model, as functions of a view.

`DeltaLDA` takes its methods and their docstrings from here, so the docstrings omit `view`.
"""

from typing import Any

import numpy as np
import pandas as pd

from .._validation import validate_integer
from .contrast import PredicateScorer, find_nearest_row
from .outcomes import CRASHED, SUCCESSFUL, TAGS
from .runs import compute_min_counts
from .state import NO_BUG, DeltaLDAState
from .view import DeltaLDAView

_SUSPECT_COLUMNS = [
    "bug", "predicate", "score", "file", "line", "function", "at_least", "failing", "passing", "failing_count",
    "passing_count", "p_topic", "ochiai", "increase",
]  # fmt: skip


def get_bug_name(view: DeltaLDAView, bug: int) -> str:
    return view.state.names.get(bug, f"bug {bug}")


def get_outcomes(view: DeltaLDAView) -> pd.Series:
    """Each run's current tag, by run id: "crashed", "successful", "unknown" or "set aside"."""
    return pd.Series(np.array(TAGS)[view.state.tags], view.runs.ids, name="outcome")


def get_note(view: DeltaLDAView) -> str:
    """A warning if there are no failing runs, no passing runs or no informative signatures; otherwise empty."""
    if not view.state.find_rows(CRASHED).size:
        return "No run is tagged as crashed, so there are no bugs to find. Tag the runs that failed."
    if not view.state.find_rows(SUCCESSFUL).size:
        return (
            "No run is tagged as successful, so there is nothing to contrast the failures with. Tag some that passed."
        )
    if view.state.sweeps and not view.state.uses_signatures:
        return "No predicates clearly separate failing from passing runs, so the groups rest on topics alone."
    return ""


def compute_groups(view: DeltaLDAView) -> pd.Series:
    """The bug id of each failing run that is not `unexplained`, by run id."""
    groups = pd.Series(_get_fitted_state(view).compute_groups(), view.runs.ids, name="bug")
    return groups[groups != NO_BUG]


def list_unexplained(view: DeltaLDAView) -> pd.Index:
    """The ids of the failing runs that have no coverage, or that fit no bug."""
    state = _get_fitted_state(view)
    rows = state.find_rows(CRASHED)
    return view.runs.ids[rows[state.compute_groups()[rows] == NO_BUG]]


def compute_confidence(view: DeltaLDAView) -> pd.Series:
    """How often resampling gives a failing run its bug, by run id; 1 for runs that an edit assigned."""
    state = _get_fitted_state(view)
    probabilities = np.where(state.assigned_bugs == NO_BUG, state.membership.max(axis=1, initial=0), 1.0)
    return pd.Series(probabilities, view.runs.ids, name="confidence")[state.compute_groups() != NO_BUG]


def get_bug_weights(view: DeltaLDAView) -> pd.DataFrame:
    """The fraction of each run's tokens in each bug topic, of shape (runs, bugs); 0 for successful runs."""
    return _index_by_bug(view, _get_fitted_state(view).bug_weights.T, view.runs.ids).T


def compute_bug_topics(view: DeltaLDAView) -> pd.DataFrame:
    """The probabilities p(predicate | bug topic), of shape (bugs, predicates)."""
    counts = _get_fitted_state(view).bug_counts
    return _index_by_bug(view, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9), view.runs.predicates.index)


def rank_suspects(view: DeltaLDAView, n: int | None = None) -> pd.DataFrame:
    """Rank the predicates of each bug: attached predicates first, then by `score`, then by `increase`.

    Parameters
    ----------
    n : int, optional
        The number of predicates per bug. By default, all that are not dismissed.

    Returns
    -------
    DataFrame
        One row per bug and predicate, with the columns:

        - `bug`, `predicate`, `file`, `line`, `function`.
        - `score`: from 0 to 1, which the likeliest location of the bug has. Equal scores are ties.
        - `at_least`: the count that best separates the bug's runs from the passing runs.
        - `failing`, `passing`: the fractions of the bug's runs and of the passing runs that reach that count.
        - `failing_count`, `passing_count`: the mean logged counts in those runs.
        - `p_topic`: p(bug topic | predicate).
        - `ochiai`: Ochiai over all failing runs.
        - `increase`: Liblit's Increase for the bug's runs.
    """
    if "suspects" not in view.cache:
        view.cache["suspects"] = _create_suspect_table(view)
    table = view.cache["suspects"]
    return (table if n is None else table.groupby("bug").head(validate_integer(n, "n", 1))).reset_index(drop=True)


def summarize_bugs(view: DeltaLDAView) -> pd.DataFrame:
    """Summarize each bug in one row.

    Returns
    -------
    DataFrame
        Indexed by bug id, with the columns `name`, `runs` (their number), `confidence` (their mean), `top_suspect`,
        `signature`, `typical_run`, and `nearest_passing_run` (the passing run most similar to the typical run).
    """
    state, ids, tokens, records = _get_fitted_state(view), view.runs.ids, view.runs.tokens, []
    groups, confidence, passing_rows = state.compute_groups(), compute_confidence(view), state.find_rows(SUCCESSFUL)
    top_suspects = rank_suspects(view, 1).set_index("bug")["predicate"]
    for bug in state.bugs:
        rows = np.flatnonzero(groups == bug)
        mean_confidence, typical_run, nearest_passing_run = 0.0, None, None
        if rows.size:
            probabilities = confidence[ids[rows]].to_numpy()
            row = find_nearest_row(tokens, rows[probabilities >= np.median(probabilities)], tokens[rows].mean(axis=0))
            mean_confidence, typical_run = probabilities.mean(), ids[row]
            if passing_rows.size:
                nearest_passing_run = ids[find_nearest_row(tokens, passing_rows, tokens[[row]].toarray()[0])]
        evidence = [top_suspects.get(bug), _format_signatures(view, bug), typical_run, nearest_passing_run]
        records.append([state.names.get(bug, ""), rows.size, mean_confidence, *evidence])
    columns = ["name", "runs", "confidence", "top_suspect", "signature", "typical_run", "nearest_passing_run"]
    table = pd.DataFrame(records, pd.Index(state.bugs, name="bug"), columns, dtype=object)
    return table.astype({"runs": int, "confidence": float})


def summarize_usage_topics(view: DeltaLDAView, n: int = 5) -> pd.DataFrame:
    """Summarize the usage topics, which model the program's normal behaviour.

    Parameters
    ----------
    n : int, default 5
        The maximum number of predicates per topic.

    Returns
    -------
    DataFrame
        One row per usage topic, with the columns `share` (its fraction of the usage topics' tokens) and `predicates`
        (a list of names, ranked by the count in the topic times the fraction of the predicate's tokens that this is).
    """
    counts, names = _get_fitted_state(view).usage_counts, view.runs.predicates.index
    rankings = np.argsort(-counts * counts / np.maximum(counts.sum(axis=0), 1), axis=1, kind="stable")[:, :n]
    predicates = [list(names[columns[counts[topic, columns] > 0]]) for topic, columns in enumerate(rankings)]
    shares = counts.sum(axis=1) / max(counts.sum(), 1)
    return pd.DataFrame({"share": shares, "predicates": predicates}).rename_axis("usage")


def _get_fitted_state(view: DeltaLDAView) -> DeltaLDAState:
    if not view.state.sweeps:
        raise ValueError("The model is not fitted yet: call fit() first.")
    return view.state


def _create_suspect_table(view: DeltaLDAView) -> pd.DataFrame:
    """Return the ranking of all predicates for all bugs."""
    state, tables = _get_fitted_state(view), []
    scorer = PredicateScorer(view.runs, state.find_rows(CRASHED), state.find_rows(SUCCESSFUL))
    groups, p_topic = state.compute_groups(), _index_by_bug(view, state.bug_given_predicate, view.runs.predicates.index)
    for bug in state.bugs:
        table = scorer.score_group(np.flatnonzero(groups == bug), p_topic.loc[bug].to_numpy()).assign(bug=bug)
        is_attached = table.index.isin([column for column in state.attached if state.attached[column] == bug])
        order = np.lexsort((-table["increase"], -table["score"].round(9), ~is_attached))
        tables.append(table.iloc[order].drop(state.dismissed)[_SUSPECT_COLUMNS])
    return pd.concat(tables or [pd.DataFrame({name: [] for name in _SUSPECT_COLUMNS})], ignore_index=True)


def _format_signatures(view: DeltaLDAView, bug: int) -> str:
    """Return the signatures of `bug` as text such as "a and b ≥ 4 times or c"; empty if signatures are unused."""

    def format_condition(column: int, threshold: int) -> str:
        suffix = f" ≥ {compute_min_counts(threshold)} times" if threshold > 1 else ""
        return view.runs.predicates.index[column] + suffix

    signatures = [signature for bug_id, signature in view.state.signatures if bug_id == bug and signature]
    terms = (" and ".join(format_condition(*condition) for condition in signature) for signature in signatures)
    return " or ".join(terms) if view.state.uses_signatures else ""


def _index_by_bug(view: DeltaLDAView, values: Any, columns: pd.Index) -> pd.DataFrame:
    """Reindex `values`, whose rows follow `solved_bugs`, by the current bugs. Bugs not yet solved get zeros."""
    table = pd.DataFrame(values, view.state.solved_bugs, columns)
    return table.reindex(pd.Index(view.state.bugs, name="bug"), fill_value=0.0)

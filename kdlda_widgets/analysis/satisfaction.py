"""How far a model obeys its knowledge, and Fold.all's objective."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..inference.arrays import Array
from ..inference.map_inference import compute_log_posterior
from ..knowledge import Rule
from ..knowledge.logic.groundings import RuleStatistics
from .view import ModelView


class Preview(NamedTuple):
    symbols: str
    groundings: float
    satisfied: float | None
    estimated: bool
    method: str


class Objective(NamedTuple):
    """Q, and the two terms whose sum it is."""

    Q: float
    lda: float
    logic: float


def get_labels(view: ModelView) -> dict[str, Array]:
    """The row positions that have each label."""
    return view.create_context().labels


def measure_satisfaction(view: ModelView) -> pd.DataFrame:
    """How far the sample obeys each item of knowledge, from 0 to 1; NaN if it matches nothing or before a fit.

    A rule also has its non-trivial groundings, those violated, and whether these are estimated from a sample.
    """
    tallies = [
        item.count_violations(view) if view.sweeps else RuleStatistics(math.nan, math.nan) for item in view.knowledge
    ]
    rows = [
        [item, statistics.satisfied, item.describe(view.get_name), *statistics[:3]]
        for item, statistics in zip(view.knowledge, tallies, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["knowledge", "satisfied", "description", "groundings", "violated", "estimated"])
    return table.astype({"satisfied": float, "groundings": float, "violated": float, "estimated": bool})


def preview_rule(view: ModelView, rule: Rule) -> Preview:
    """A rule's symbols, groundings, current satisfaction and inference method, without adding it.

    Parameters
    ----------
    rule : Rule
        An invalid one raises `RuleError`.
    """
    return evaluate_rule(view, rule.bind(view))[0]


def evaluate_rule(view: ModelView, rule: Rule) -> tuple[Preview, Iterable[Array]]:
    """The preview of a bound rule, and the token positions of a few violated groundings."""
    grounded = rule.ground(view.create_context())
    statistics, violations = grounded.count_violations(np.maximum(view.columns, 0))
    satisfied = statistics.satisfied if view.sweeps and not math.isnan(statistics.satisfied) else None
    method = "map" if grounded.factors is None else "gibbs"
    return Preview(rule.symbols, statistics.groundings, satisfied, statistics.estimated, method), violations


def compute_objective(view: ModelView) -> Objective:
    """Fold.all's Q at the current assignments, with φ and θ at their floored modes. Hard knowledge scores 0 or -inf."""
    word_counts = view.count_words(np.flatnonzero(view.constraints.active_words))
    lda = compute_log_posterior(view.document_counts, view.prior.get_alpha(view.corpus))
    lda += compute_log_posterior(word_counts.T, np.full(len(word_counts), view.beta)) if len(word_counts) else 0
    logic = float(sum(item.compute_logic_score(view) for item in view.knowledge))
    return Objective(lda + logic, lda, logic)

"""Scores the model's codes against a person's."""

from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .._formatting import format_count
from ..inference.arrays import Array
from .audit_labels import read_sample
from .audit_sample import get_audit_status, list_sample_order
from .coder import get_coding
from .intervals import compute_jeffreys_interval
from .view import ModelView

_RESAMPLE_COUNT = 500


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `evaluate_codes`. Every interval is a 95% interval.

    Attributes
    ----------
    overall : DataFrame
        The rows accuracy, macro_f1 and kappa, with the columns estimate, low and high.
    per_code : DataFrame
        By code: the documents that the person (`actual`) and the model (`predicted`) gave it, and precision, recall
        and f1, each with `_low` and `_high`. A ratio of no documents is missing.
    confusion : DataFrame
        Documents by the person's code (rows) and the model's (columns).
    excluded : dict
        The numbers of labeled documents that were not scored: "examples" and "removed".
    unsampled_count : int
        The documents added after the audit began, as long as they lack their share of it.
    """

    overall: pd.DataFrame
    per_code: pd.DataFrame
    confusion: pd.DataFrame
    excluded: dict[str, int]
    unsampled_count: int

    @property
    def scored_count(self) -> int:
        """The number of documents scored."""
        return int(self.confusion.to_numpy().sum())

    @property
    def accuracy(self) -> float:
        """The share of documents whose main code is the person's."""
        return float(self.overall["estimate"]["accuracy"])

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the codes that the person or the model used, "uncoded" included."""
        return float(self.overall["estimate"]["macro_f1"])

    @property
    def kappa(self) -> float:
        """Cohen's kappa."""
        return float(self.overall["estimate"]["kappa"])

    def describe(self) -> str:
        """The overall figures as sentences."""
        accuracy, macro_f1, kappa = self.overall.to_numpy()
        excluded = [f"{reason} ({count:,})" for reason, count in self.excluded.items() if count]
        text = (
            f"On {format_count(self.scored_count, 'audited document')}, accuracy was {accuracy[0]:.1%} (95% interval "
            f"{accuracy[1]:.1%} to {accuracy[2]:.1%}), Cohen's kappa {_format_estimate(*kappa)} and macro F1 "
            f"{_format_estimate(*macro_f1)}."
        )
        if excluded:
            text += f" Not scored: {', '.join(excluded)}."
        if self.unsampled_count:
            added = format_count(self.unsampled_count, "document")
            text += f" These figures do not represent the {added} added after the audit began."
        return text

    def format_table(self) -> pd.DataFrame:
        """`per_code` with each estimate and its interval as one text."""
        table = self.per_code
        return table[["actual", "predicted"]].assign(**{
            name: list(map(_format_estimate, table[name], table[f"{name}_low"], table[f"{name}_high"], strict=True))
            for name in ("precision", "recall", "f1")
        })  # fmt: skip

    def __repr__(self) -> str:
        return f"{self.describe()}\n{self.format_table().to_string()}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.describe())}</p>{self.format_table().to_html()}"


def _format_estimate(estimate: float, low: float, high: float) -> str:
    return "undefined" if np.isnan(estimate) else f"{estimate:.2f} ({low:.2f} to {high:.2f})"


def evaluate_codes(view: ModelView, labels: Any = None) -> Evaluation:
    """Accuracy, kappa, and each code's precision, recall and F1, with 95% intervals. Examples are never scored.

    Parameters
    ----------
    labels : table, Series, mapping or list, optional
        A person's codes, as for `record_audit`; by default the recorded audit. A label that is no code of the model
        gets its own row, with a recall of 0.
    """
    sample = read_sample(view, labels)
    if not sample.rows.size:
        raise ValueError(_explain_empty_sample(view, sum(sample.excluded.values())))
    size, predicted = len(sample.names), sample.column_indices[get_coding(view).columns[sample.rows]]
    if size > 2 * len(view.topics) + 1000:
        raise ValueError(f"labels has over 1,000 different values that are not codes, such as {sample.names[-2]!r}.")
    counts = np.bincount(sample.actual * size + predicted, minlength=size**2).reshape(size, size)
    names = pd.Index(sample.names, name="code")
    unseen = np.setdiff1d(
        sample.column_indices[get_coding(view).columns[list_sample_order(view)]], [predicted, sample.actual]
    )
    return Evaluation(
        _score_overall(counts, unseen.size),
        _score_codes(counts).set_axis(names),
        pd.DataFrame(counts, names.rename("actual"), names.rename("predicted")),
        sample.excluded,
        int((list_sample_order(view) >= min(sample.frame_sizes, default=len(view.corpus))).sum()),
    )


def _explain_empty_sample(view: ModelView, excluded_count: int) -> str:
    if excluded_count:
        return f"All {excluded_count:,} labeled documents are examples or removed. Code others: see draw_audit()."
    if outdated := get_audit_status(view).outdated_rows:
        return (
            f"A code was added, split or deleted after the audit, so {format_count(len(outdated), 'document')} must be "
            "coded again. draw_audit() lists them first."
        )
    return "No audit is recorded. Code the table from draw_audit() and pass it to record_audit(), or pass labels."


def _divide_counts(numerators: Any, denominators: Any) -> Array:
    return numerators / np.where(denominators > 0, denominators, np.nan)


def _score_codes(counts: Array) -> pd.DataFrame:
    correct, actual, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    columns = {"actual": actual, "predicted": predicted}
    for name, trials in {"precision": predicted, "recall": actual, "f1": actual + predicted - correct}.items():
        values = np.array([_divide_counts(correct, trials), *compute_jeffreys_interval(correct, trials)])
        if name == "f1":  # a monotone function of the Jaccard index, which is a binomial proportion
            values = 2 * values / (1 + values)
        columns |= dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
    return pd.DataFrame(columns)


def _score_overall(counts: Array, unseen_count: int) -> pd.DataFrame:
    total, correct = counts.sum(), counts.trace()
    accuracy = np.array([correct / total, *compute_jeffreys_interval(correct, total)])
    chance = (counts.sum(axis=0) / total) @ (counts.sum(axis=1) / total)
    kappa = _divide_counts(accuracy - chance, 1 - chance).clip(-1)
    rows = {"accuracy": accuracy, "macro_f1": _estimate_macro_f1(counts, accuracy), "kappa": kappa}
    # A code that the model uses outside the sample may have an F1 of 0, and would count as much as any other.
    seen_count = np.count_nonzero(counts.sum(axis=0) + counts.sum(axis=1))
    rows["macro_f1"][1] *= seen_count / (seen_count + unseen_count)
    return pd.DataFrame.from_dict(rows, "index", columns=["estimate", "low", "high"])


def _estimate_macro_f1(counts: Array, accuracy: Array) -> Array:
    """A bootstrap interval, extended by the bias that rare codes cause, and at least as wide as that of `accuracy`."""
    (actual, predicted), total = counts.nonzero(), counts.sum()
    cells = counts[actual, predicted]
    samples = np.vstack([cells, np.random.default_rng(0).multinomial(total, cells / total, _RESAMPLE_COUNT)])
    identity = np.eye(len(counts))
    correct, used = (
        samples @ (identity[actual] * identity[predicted]),
        samples @ (identity[actual] + identity[predicted]),
    )
    scores = np.nanmean(_divide_counts(2 * correct, used), axis=1)
    bias, margin = scores[1:].mean() - scores[0], 1.96 * scores[1:].std()
    low = min(accuracy[1] - accuracy[0], -margin) - max(bias, 0)
    high = max(accuracy[2] - accuracy[0], margin) - min(bias, 0)
    return (scores[0] + np.array([0, low, high])).clip(0, 1)

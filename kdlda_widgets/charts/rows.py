"""The data rows of each chart."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..model import TopicModel
from .colors import get_topic_color
lazy from ..debugging import DeltaLDA
lazy from ..debugging.findings import get_bug_name

type Rows = list[dict[Any, Any]]

_MAX_BAR_COUNT = 600
_MAX_ALL_LABELED_COUNT = 40  # topics; past it, a label that would overlap another is left out
_LABEL_EXTENT = 0.11, 0.06  # a label's width and height with a margin, as shares of the chart's


def create_word_rows(model: TopicModel, topic: int, word_count: int, distinctiveness: float) -> Rows:
    table, color = model.word_table(topic, word_count, distinctiveness), get_topic_color(topic)
    return [
        {
            "rank": rank,
            "word": word[:100],
            "in_topic": round(topic_count, 1),
            "in_corpus": corpus_count,
            "colour": color,
        }
        for rank, (word, topic_count, corpus_count) in enumerate(table.itertuples(index=False))
    ]


def label_topic_rows(model: TopicModel, table: pd.DataFrame) -> Rows:
    """The rows of a table indexed by topic, each with the topic's label, color and share."""
    summary = model.summary(3)
    labels = [f"{topic} {name or words}"[:60] for topic, name, words in summary[["name", "words"]].itertuples()]
    table = summary[["share"]].assign(label=labels, colour=summary.index.map(get_topic_color)).join(table, how="inner")
    return table.round(4).reset_index().to_dict("records")


def create_quality_rows(model: TopicModel) -> Rows:
    return _create_bubble_rows(model, model.diagnostics()[["coherence", "exclusivity"]])


def create_map_rows(model: TopicModel) -> Rows:
    return _create_bubble_rows(model, model.topic_map())


def _create_bubble_rows(model: TopicModel, coordinates: pd.DataFrame) -> Rows:
    """Adds each bubble's `area` in pixels, which shrinks past 20 topics, and `has_label`, for the largest that fit."""
    shares, count = model.shares, len(coordinates)
    scale = min(20 / count, 1)
    areas = 60 * scale**0.3 + 1240 * scale**0.7 * shares / max(shares.max(), 1e-9)
    points = (coordinates / (coordinates.max() - coordinates.min())).fillna(0).to_numpy()
    has_label = np.full(count, count <= _MAX_ALL_LABELED_COUNT)
    for index in np.argsort(-shares.to_numpy(), kind="stable"):
        has_label[index] |= not (abs(points[has_label] - points[index]) < _LABEL_EXTENT).all(axis=1).any()
    return label_topic_rows(model, coordinates.assign(area=areas.round(), has_label=has_label))


def create_bug_weight_rows(bugs: DeltaLDA) -> Rows:
    """A stacked bar for each failing run or, if there are too many, for evenly spaced ones."""
    with bugs.read_view() as view:
        groups, bug_ids, names = bugs.groups, bugs.bugs, {bug: get_bug_name(view, bug)[:40] for bug in bugs.bugs}
        weights = bugs.bug_weights.loc[groups.index].to_numpy()
    order = np.lexsort((-weights[np.arange(len(groups)), np.searchsorted(bug_ids, groups)], groups))
    edges = np.unique(np.linspace(0, order.size, _MAX_BAR_COUNT // max(len(bug_ids), 1) + 1).astype(int)).tolist()
    rows = []
    for start, end in pairwise(edges):
        run, low = order[start], 0.0
        bar = {"start": start, "end": end, "run": str(groups.index[run])[:80], "group": names[groups.iloc[run]]}
        for column in np.argsort(-weights[run]):
            if weight := round(float(weights[run, column]), 4):
                segment = {"weight": weight, "low": low, "high": (low := round(low + weight, 4))}
                rows.append(
                    bar | segment | {"topic": names[bug_ids[column]], "colour": get_topic_color(bug_ids[column])}
                )
    return rows

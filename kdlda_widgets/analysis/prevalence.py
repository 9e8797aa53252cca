"""The mean share of each topic in groups of documents."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from .clusters import choose_clusters, read_weights
from .columns import read_column
from .group_means import estimate_group_means
from .grouping import MAX_BIN_COUNT, Grouping, Period, accepts_period, classify_column, create_grouping, has_years
from .proportions import compute_document_topic
from .view import ModelView

type GroupingColumns = Hashable | pd.Series | list[Any]

_MAX_SERIES_BIN_COUNT = 6
_MIN_TIME_COUNT = 4  # distinct dates or years in an average period


def compute_prevalence(
    view: ModelView,
    by: GroupingColumns,
    topic: int | str | None = None,
    cluster: Any = "auto",
    weights: Any = None,
    period: Period = None,
) -> pd.DataFrame:
    """Each topic's mean share of the documents in each group, with a 95% interval.

    The columns are `group`, `topic`, `share`, `low`, `high`, `documents`, the group's `label`, the `unit` that the
    interval treats as independent, and the group's number of such `clusters`. A second column in `by` adds
    `second_group` and `second_label`. A group with one cluster has the bounds 0 and 1. Empty and removed documents, and those
    without a group or with a weight of 0, are left out.

    Parameters
    ----------
    by : column name, Series, or list of two
        Metadata columns; a Series is aligned by its index. Dates, and numbers with many values, are grouped in about
        30 bins at most, each given by its start. Ids are not binned.
    topic : int or str, optional
        One topic; by default all.
    cluster : "auto", None, column name or Series
        The unit of the intervals. "auto" is the coarsest other column within which `by` is constant, the date or
        year within longer periods, or the source text of passages. None treats rows as independent.
    weights : column name or Series, optional
        Survey weights.
    period : str or float, optional
        For dates, "hour", "day", "week", "month", "quarter", "year", "decade" or a pandas alias such as "2W". For
        numbers, a bin width. It applies to the first column of `by` that it fits.
    """
    corpus, keys = view.corpus, by if isinstance(by, list) else [by]
    if len(keys) not in (1, 2):
        raise ValueError(f"by must be a column name, a Series, or a list of two of them, not a list of {len(keys):,}.")
    topics = view.topics if topic is None else [view.find_topic(topic)]
    columns, row_weights = [read_column(corpus, key) for key in keys], read_weights(corpus, weights)
    names = [str(column.name) for column in columns]
    if len(columns) == 2 and names[0] == names[1] and columns[0].equals(columns[1]):
        raise ValueError(f"by names the column {names[0]!r} twice; expected two different columns.")
    is_used = (view.main_topics >= 0) & (True if row_weights is None else row_weights > 0)
    rows, axis_index = np.flatnonzero(is_used), _find_axis_column(columns, period)
    groupings = [
        create_grouping(column.iloc[rows], *((period, MAX_BIN_COUNT) if is_axis else (None, _MAX_SERIES_BIN_COUNT)))
        for column, is_axis in zip(columns, np.arange(len(columns)) == axis_index, strict=True)
    ]
    factors = [pd.factorize(grouping.values, sort=True) for grouping in groupings]
    codes = np.column_stack([column_codes for column_codes, _ in factors])
    has_group = (codes >= 0).all(axis=1)
    if not has_group.any():
        raise ValueError(f"No document that has topics has a value of {' and '.join(map(repr, names))}.")
    is_used[rows[~has_group]], rows = False, rows[has_group]
    shape = [len(groups) for _, groups in factors]
    cells, group_codes = np.unique(np.ravel_multi_index(tuple(codes[has_group].T), shape), return_inverse=True)
    clusters = choose_clusters(corpus, pd.concat(columns, axis=1), cluster, is_used)
    if isinstance(cluster, str) and cluster == "auto" and _is_binned_time(columns[axis_index], groupings[axis_index]):
        # Documents of one day or year share its events, so they are a cluster if each period has several of those.
        minimum = _MIN_TIME_COUNT * shape[axis_index]
        time_clusters = choose_clusters(corpus, columns[axis_index].to_frame(), cluster, is_used, minimum)
        clusters = min(clusters, time_clusters, key=lambda each: each.count)
    means, lows, highs, cluster_counts = estimate_group_means(
        compute_document_topic(view)[topics].to_numpy()[rows],
        group_codes,
        clusters.codes[rows],
        None if row_weights is None else row_weights[rows],
    )
    first, *second = (
        _tabulate_groups(grouping, groups, indices.repeat(len(topics)))
        for grouping, (_, groups), indices in zip(groupings, factors, np.unravel_index(cells, shape), strict=True)
    )
    table = pd.DataFrame({
        "group": first["group"],
        "topic": np.tile(topics, cells.size),
        "share": means.ravel(),
        "low": lows.ravel(),
        "high": highs.ravel(),
        "documents": np.bincount(group_codes).repeat(len(topics)),
        "label": first["label"],
        **{f"second_{name}": values for groups in second for name, values in groups.items()},
        "unit": clusters.name or "document",
        "clusters": cluster_counts.repeat(len(topics)),
    })  # fmt: skip
    table.attrs = {
        "by": names,
        "kinds": [grouping.kind for grouping in groupings],
        "axis": axis_index,
        "period": groupings[axis_index].step,
        "cluster": clusters.name,
        "cluster_count": clusters.count,
        "cluster_description": clusters.describe(),
        "weights": None if weights is None else str(read_column(corpus, weights, "weights").name),
        "missing_count": int((~has_group).sum()),
    }
    return table


def _find_axis_column(columns: list[pd.Series], period: Period) -> int:
    """The index of the column that `period` applies to, and that a chart draws along its axis."""
    ranks = [
        (
            period is not None and not accepts_period(column, period),
            {"date": 0, "number": 1}.get(classify_column(column), 2),
        )
        for column in columns
    ]
    return ranks.index(min(ranks))


def _is_binned_time(column: pd.Series, grouping: Grouping) -> bool:
    return grouping.step is not None and (classify_column(column) == "date" or has_years(column))


def _tabulate_groups(grouping: Grouping, groups: pd.Index, indices: Any) -> dict[str, pd.Index]:
    return {"group": groups[indices], "label": pd.Index(grouping.format_labels(groups))[indices]}

"""The data rows of the prevalence charts, with their labels laid out."""

import textwrap
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._formatting import format_count
from ..analysis.prevalence import GroupingColumns
from ..model import TopicModel
from .colors import get_topic_color
from .rows import Rows

_MAX_GROUP_COUNT, _MAX_SERIES_COUNT, _MAX_POINT_COUNT = 100, 8, 2000
_LABEL_WIDTH, _MAX_LABEL_LINE_COUNT, _MAX_LABEL_LENGTH = 20, 12, 500
_MAX_INTERVAL_RATIO = 2  # to the highest share: a few wide intervals would flatten a line
_AXIS_WIDTH, _TICK_GAP = 42, 3  # in characters, for the narrowest chart


class PrevalenceRows(NamedTuple):
    template: str
    rows: Rows
    note: str  # the unit of the intervals, and what the chart omits
    by: str  # the names of the grouping columns
    legend: list[tuple[str, str]]  # the label and color of each value of the other column, if there is one


def create_prevalence_rows(model: TopicModel, by: GroupingColumns, topics: list[int], **options: Any) -> PrevalenceRows:
    """`options` are those of `TopicModel.prevalence`. A series is a value of the other column in `by`, or a topic."""
    with model.read_view() as view:
        table = model.prevalence(by, topics[0] if len(topics) == 1 else None, **options)
        names = {topic: view.get_name(topic) for topic in topics}
    attributes, table.attrs = table.attrs, {}
    table = table[table["topic"].isin(topics)]
    table = table.assign(name=table["topic"].map(names), colour=table["topic"].map(get_topic_color))
    notes = [f"95% intervals from {attributes['cluster_description']}."]
    if attributes["weights"] is not None:
        notes.append(f"Weighted by {attributes['weights']}.")
    has_series = "second_group" in table
    if attributes["axis"] == 1:
        swapped = {"group": "second_group", "label": "second_label"}
        table = table.rename(columns=swapped | {new: old for old, new in swapped.items()})
    if has_series:
        table = _select_series(table, attributes["by"][1 - attributes["axis"]], notes)
    else:
        table = table.assign(series=table["name"], series_index=table["topic"].map(topics.index))
    table = table.sort_values(["group", "series_index"], kind="stable")
    if is_line := (kind := attributes["kinds"][attributes["axis"]]) in ("date", "number"):
        template, add_labels = f"by_{kind}", _add_ticks
    else:
        template, add_labels, table = "by_group", _add_label_lines, _select_groups(table, notes)
    panels = [panel for _, panel in table.groupby("topic")] if has_series else [table]
    table = pd.concat(map(add_labels, panels))
    # Bounds of 0 and 1 say nothing, and would flatten the rest of the chart.
    has_interval = (table["low"] > 0) | (table["high"] < 1)
    if not has_interval.all():
        unit = "cluster" if attributes["cluster"] else "document"
        reason = f"a single {unit}" if table["clusters"][~has_interval].max() == 1 else f"too few {unit}s"
        notes.append(f"A hollow point has no interval: it has {reason}.")
    ceiling = np.ceil(100 * _MAX_INTERVAL_RATIO * table["share"].max()) / 100 if is_line else 1
    if (table["high"][has_interval] > ceiling).any():
        notes.append(f"Intervals are cut off at {ceiling:.0%}.")
    if attributes["missing_count"]:
        notes.append(f"Leaves out {format_count(attributes['missing_count'], 'document')} without a value.")
    bounds = table[["low", "high"]].assign(drawn_high=table["high"].clip(upper=ceiling)).round(4)
    table = table.assign(**bounds.astype(object).where(has_interval, None, axis=0), share=table["share"].round(4))
    series = table.drop_duplicates("series_index").sort_values("series_index")
    legend = list(zip(series["series"], series["colour"], strict=True)) if has_series else []
    rows = table.drop(columns="unit").to_dict("records")
    return PrevalenceRows(template, rows, " ".join(notes), " and ".join(attributes["by"]), legend)


def wrap_text(text: str, width: int, max_line_count: int = _MAX_LABEL_LINE_COUNT) -> list[str]:
    """Lines of about `width` Latin characters."""
    text = text[: 2 * width * max_line_count]
    wide_count = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    width = round(width / (1 + wide_count / max(len(text), 1)))
    return textwrap.wrap(text, width, max_lines=max_line_count, placeholder="…") or ["(blank)"]


def _select_series(table: pd.DataFrame, column_name: str, notes: list[str]) -> pd.DataFrame:
    table = table.assign(series_index=pd.factorize(table["second_group"], sort=True)[0])
    sizes = table.groupby("series_index")["documents"].sum()
    if len(sizes) > _MAX_SERIES_COUNT:
        notes.append(f"Shows the {_MAX_SERIES_COUNT} largest of {len(sizes):,} values of {column_name}.")
        table = table[table["series_index"].isin(sizes.nlargest(_MAX_SERIES_COUNT).index)]
    colors = [get_topic_color(index) for index in pd.factorize(table["series_index"], sort=True)[0].tolist()]
    labels = table["second_label"].str.slice(0, _MAX_LABEL_LENGTH)
    return table.drop(columns=["second_group", "second_label"]).assign(series=labels, colour=colors)


def _select_groups(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    summary = table.groupby("group", observed=True).agg({"documents": "sum", "share": "max"})
    if len(summary) <= _MAX_GROUP_COUNT:
        return table
    largest = summary["documents"].nlargest(_MAX_GROUP_COUNT // 2).index
    highest = summary["share"].drop(largest).nlargest(_MAX_GROUP_COUNT // 2).index
    notes.append(f"Shows {_MAX_GROUP_COUNT} of {len(summary):,} groups: the largest, and the highest in share.")
    return table[table["group"].isin([*largest, *highest])]


def _add_ticks(table: pd.DataFrame) -> pd.DataFrame:
    """Set `tick` to the label for groups far enough apart. Ticks between groups would be values such as 2022.5."""
    groups = table.drop_duplicates("group")
    if len(groups) > _MAX_POINT_COUNT:
        raise ValueError(f"period gives {len(groups):,} groups; a chart draws at most {_MAX_POINT_COUNT:,}.")
    is_date = table["group"].dtype.kind == "M"
    positions = (groups["group"].astype("int64") if is_date else groups["group"]).to_numpy(float).tolist()
    # The limits of a period are too long for one line.
    labels = groups["label"].str.replace(" to ", " to\n") if is_date else groups["label"]
    label_width = max(len(line) for label in labels for line in label.split("\n"))
    min_distance = np.ptp(positions) * (label_width + _TICK_GAP) / _AXIS_WIDTH
    ticks, previous_position = pd.Series([None] * len(table), table.index, object), -np.inf
    for index, position, label in zip(groups.index, positions, labels, strict=True):
        if position - previous_position >= min_distance:
            ticks[index], previous_position = label, position
    return table.assign(
        tick=ticks, group=table["group"].dt.strftime("%Y-%m-%dT%H:%M:%S") if is_date else table["group"]
    )


def _add_label_lines(table: pd.DataFrame) -> pd.DataFrame:
    """Give each row a `line` of the chart, and each group's first row its wrapped label and the lines that it spans."""
    blocks = [
        (len(group), wrap_text(group["label"].iloc[0], _LABEL_WIDTH))
        for _, group in table.groupby("group", observed=True, sort=False)
    ]
    has_gaps = any(max(row_count, len(texts)) > 1 for row_count, texts in blocks)
    start, records = 0, []
    for row_count, texts in blocks:
        height = max(row_count, len(texts)) + has_gaps
        label = {"label_lines": list(range(start, start + height)), "label_texts": texts + [""] * (height - len(texts))}
        for offset in range(row_count):
            records.append({"line": start + offset} | {name: [] if offset else items for name, items in label.items()})
        start += height
    labels = table["label"].str.slice(0, _MAX_LABEL_LENGTH)
    return pd.concat([table.assign(group=labels, label=labels), pd.DataFrame(records, table.index)], axis=1)

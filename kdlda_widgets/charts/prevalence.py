"""A topic's prevalence by group or over time."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import altair as alt

from ..analysis.grouping import Period
from ..analysis.prevalence import GroupingColumns
from ..model import TopicModel
from .colors import get_topic_color
from .prevalence_rows import create_prevalence_rows, wrap_text
from .templates import GRAY, TEMPLATES, TOPIC_COLOR, create_chart, register_template

_TOOLTIP: list[Any] = [
    alt.Tooltip("label:N", title="group"),
    "series:N",
    *(alt.Tooltip(f"{name}:Q", format=".1%") for name in ("share", "low", "high")),
    "documents:Q",
    "clusters:Q",
]
_SHARE_TITLE = "mean share of a document"
_SHARE_AXIS: dict[str, Any] = {"format": "~%", "tickCount": 4}
_TEXT_STYLE: dict[str, Any] = {"color": "black", "fontSize": 12}
_LEGEND = alt.Legend(
    orient="top", columns=2, labelLimit=0, labelExpr="split(datum.label, '\\n')", symbolOpacity=1, symbolType="circle"
)
_TITLE_WIDTH, _SUBTITLE_WIDTH, _LEGEND_WIDTH = 44, 56, 22


def _draw_points(base: alt.Chart, size: int) -> Any:
    """Points, which are hollow if they have no interval."""
    points = base.encode(tooltip=_TOOLTIP)
    filled = points.transform_filter("isValid(datum.low)").mark_circle(size=size, opacity=1)
    # This layer is usually empty, and would then be an image without a label.
    return filled + points.transform_filter("!isValid(datum.low)").mark_point(
        size=size, opacity=1, strokeWidth=1.5, aria=False
    )


def _draw_line(base: alt.Chart, x: alt.X, color: alt.Color) -> Any:
    ticks = base.transform_filter("isValid(datum.tick)").encode(x)
    grid = ticks.mark_rule(color=GRAY, opacity=0.25)
    labels = ticks.mark_text(baseline="top", dy=10, lineBreak="\n", **_TEXT_STYLE).encode(
        y=alt.value("height"), text="tick:N"
    )
    base = base.encode(x, color, detail="series_index:N")
    intervals = base.encode(alt.Y("low:Q", stack=None, title=_SHARE_TITLE).axis(**_SHARE_AXIS), y2="drawn_high:Q")
    # A band has no width at a group whose neighbours have no interval, so each interval is also a rule.
    bands = intervals.mark_area(opacity=0.18) + intervals.mark_rule(opacity=0.3)
    shares = base.encode(y="share:Q")
    return (grid + labels + bands + shares.mark_line() + _draw_points(shares, 30)).properties(height=200)


@register_template("by_number")
def _draw_by_number(base: alt.Chart, color: alt.Color = TOPIC_COLOR) -> Any:
    return _draw_line(base, alt.X("group:Q", axis=None).scale(zero=False, nice=False, padding=10), color)


@register_template("by_date")
def _draw_by_date(base: alt.Chart, color: alt.Color = TOPIC_COLOR) -> Any:
    return _draw_line(base, alt.X("group:T", axis=None).scale(padding=10), color)


@register_template("by_group")
def _draw_by_group(base: alt.Chart, color: alt.Color = TOPIC_COLOR) -> Any:
    # An axis would truncate long labels, or overlap them if they had several lines.
    labels = base.transform_flatten(["label_lines", "label_texts"], ["line", "text"])
    y = alt.Y("line:O", axis=None)
    labels = labels.mark_text(align="right", dx=-8, **_TEXT_STYLE).encode(y, x=alt.value(0), text="text:N")
    base = base.encode(y, color)
    x = alt.X("low:Q", title=_SHARE_TITLE).axis(orient="top", **_SHARE_AXIS)  # visible however many groups follow
    intervals = base.mark_rule(strokeWidth=2, opacity=0.6).encode(x, x2="high:Q")
    return (labels + intervals + _draw_points(base.encode(x="share:Q"), 60)).properties(height=alt.Step(16))


def _encode_legend(entries: list[tuple[str, str]]) -> alt.Color:
    """`entries` has the label and color of each series."""
    scale = alt.Scale(domain=[_wrap_legend_label(label) for label, _ in entries], range=[color for _, color in entries])
    return alt.Color("series:N", title=None, scale=scale, legend=_LEGEND)


def _wrap_legend_label(label: str) -> str:
    return "\n".join(wrap_text(label, _LEGEND_WIDTH))


def prevalence_chart(
    model: TopicModel,
    by: GroupingColumns,
    topics: int | str | Iterable[int | str] | None = None,
    cluster: Any = "auto",
    weights: Any = None,
    period: Period = None,
) -> Any:
    """Topics' prevalence by one or two metadata columns. The subtitle names the unit of the intervals.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    by : column name, Series, or list of two
        Groups, numbers or dates. Of two columns, dates or numbers go on the axis and the other is shown by colour,
        with a panel for each topic.
    topics : int, str or list, optional
        By default the four largest topics.
    cluster : "auto", None, column name or Series
        The unit of the intervals, as in `TopicModel.prevalence`.
    weights : column name or Series, optional
        Survey weights.
    period : str or float, optional
        A period such as "month" for dates, or a bin width for numbers.
    """
    with model.read_view() as view:
        topics = model.shares.nlargest(4).index if topics is None else topics
        topics = [topics] if isinstance(topics, str) or not isinstance(topics, Iterable) else topics
        if not (topic_ids := list(dict.fromkeys(map(view.find_topic, topics)))):
            raise ValueError("topics is empty; expected at least one topic.")
        names = list(map(view.get_name, topic_ids))
        result = create_prevalence_rows(model, by, topic_ids, cluster=cluster, weights=weights, period=period)
    template, rows, width = TEMPLATES[result.template], result.rows, 420
    if result.legend or len(topic_ids) > 1:
        entries = result.legend or list(zip(names, map(get_topic_color, topic_ids), strict=True))
        template, width = partial(template, color=_encode_legend(entries)), 520  # type: ignore[call-arg]
        rows = [row | {"series": _wrap_legend_label(row["series"])} for row in rows]
    if result.legend and len(topic_ids) > 1:
        facet = alt.Facet("name:N", title=None, sort=names).header(labelFontSize=12, labelLimit=300)
        chart = create_chart(
            lambda base: template(base).properties(width=300).facet(facet, columns=2), rows, width=None
        )
    else:
        chart = create_chart(template, rows, width=width)
    title = f"{names[0]}, by {result.by}" if len(topic_ids) == 1 else f"Prevalence by {result.by}"
    lines = [
        line
        for sentence in result.note.replace(". ", ".\n").split("\n")
        for line in wrap_text(sentence, _SUBTITLE_WIDTH)
    ]
    return chart.properties(title=alt.Title(wrap_text(title, _TITLE_WIDTH), subtitle=lines, anchor="start"))

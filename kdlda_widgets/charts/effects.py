"""Covariate effects as a forest plot, and fitted curves."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import altair as alt
import pandas as pd

from ..model import TopicModel
from .colors import get_topic_color
from .effect_rows import create_forest_rows, format_term, label_topics
from .templates import GRAY, create_chart, register_template

_EMPHASIS, _MAX_PANEL_COUNT = "#2f7ed8", 12


@register_template("forest")
def _draw_forest(base: alt.Chart, label_limit: int = 140) -> Any:
    tooltip: list[Any] = [alt.Tooltip("label:N", title="topic"), "term:N"]
    tooltip += [alt.Tooltip(f"{name}:Q", format=".3~g") for name in ("estimate", "low", "high", "p_adjusted")]
    y = alt.Y("label:N", title=None, sort=alt.EncodingSortField("rank", op="min")).axis(labelLimit=label_limit)
    color = alt.when(alt.datum.significant).then(alt.value(_EMPHASIS)).otherwise(alt.value(GRAY))
    points = base.encode(y, color=color, yOffset="term:N", tooltip=tooltip)
    x = alt.X("low:Q", title="difference, in points").axis(tickCount=5, orient="top")
    zero = base.transform_aggregate(count="count()").mark_rule(color=GRAY, aria=False).encode(x=alt.datum(0))
    dots = points.mark_point(size=50, opacity=1, strokeWidth=1.5).encode(
        x="estimate:Q",
        fill=alt.when(alt.datum.significant).then(alt.value(_EMPHASIS)).otherwise(alt.value("transparent")),
    )
    return (points.mark_rule(strokeWidth=1.5).encode(x, x2="high:Q") + zero + dots).properties(height=alt.Step(18))


def forest_chart(model: TopicModel, effects: pd.DataFrame, term: str | None = None) -> Any:
    """One term's effect on each topic, with 95% intervals. Filled points are significant after adjustment.

    Parameters
    ----------
    model : TopicModel
        The model whose effects they are.
    effects : DataFrame
        From `estimate_effects` or `check_effects`.
    term : str, optional
        A term, or a part of one such as "Republican". By default the term with the most precise estimates.
    """
    if not isinstance(effects, pd.DataFrame) or "p_adjusted" not in effects or effects.empty:
        raise ValueError("effects must be rows of the table that model.estimate_effects(formula) returns.")
    effects = effects[effects["term"] == (term := choose_term(effects, term))]
    references = [
        f"{level} as the reference" for name, level in effects.attrs.get("references", {}).items() if name in term
    ]
    unit, count = effects["unit"].iloc[0], effects["clusters"].iloc[0]
    units = f"{count:,} independent documents" if unit == "document" else f"{count:,} clusters by {unit}"
    filled = "holds across seeds" if "holds" in effects else "adjusted p < 0.05"
    subtitle = "; ".join([*references, f"95% intervals from {units}", f"filled: {filled}"])
    return create_chart(
        partial(_draw_forest, label_limit=180),
        create_forest_rows(model, effects),
        f"Effect of {format_term(term)}",
        380,
        subtitle,
    )


def choose_term(effects: pd.DataFrame, text: str | None) -> str:
    terms = effects["term"].unique().tolist()
    if text is None:  # among the levels of the first covariate
        levels = effects[effects["term"].str.partition("[")[0] == terms[0].partition("[")[0]]
        return str(levels.groupby("term")["degrees_of_freedom"].first().idxmax())
    matches = [term for term in terms if text == term] or [
        term for term in terms if term.endswith(f".{text}]") and ":" not in term
    ]
    if len(matches := matches or [term for term in terms if str(text).casefold() in term.casefold()]) != 1:
        raise ValueError(f"term={text!r} matches {len(matches)} of the terms: {', '.join(matches or terms)}.")
    return str(matches[0])


def trend_chart(model: TopicModel, curves: pd.DataFrame, topics: int | str | Iterable[int | str] | None = None) -> Any:
    """Fitted curves with 95% intervals, in a panel for each topic.

    Parameters
    ----------
    model : TopicModel
        The model whose curves they are.
    curves : DataFrame
        From `predict_prevalence`.
    topics : int, str or list, optional
        At most 12; by default the four whose fitted share varies most.
    """
    if not isinstance(curves, pd.DataFrame) or not {"value", "share"} <= set(curves) or curves.empty:
        raise ValueError("curves must be rows of the table that model.predict_prevalence(formula, over) returns.")
    topics = curves.groupby("topic")["share"].std().nlargest(4).index if topics is None else topics
    with model.read_view() as view:
        topics = [topics] if isinstance(topics, str) or not isinstance(topics, Iterable) else topics
        labels = {topic: label_topics(model)[topic] for topic in map(view.find_topic, topics)}
    if not 1 <= len(labels) <= _MAX_PANEL_COUNT:
        raise ValueError(f"topics has {len(labels)} topics; a chart shows from 1 to {_MAX_PANEL_COUNT}.")
    table, kind = curves[curves["topic"].isin(labels)], {"M": "T", "f": "Q"}.get(curves["value"].dtype.kind, "N")
    values = table["value"].dt.strftime("%Y-%m-%dT%H:%M:%S") if kind == "T" else table["value"]
    table = table.assign(label=table["topic"].map(labels), colour=table["topic"].map(get_topic_color), value=values)
    x = alt.X(f"value:{kind}", title=None, sort=None).axis(grid=False, tickCount=4, labelAngle=0)
    x = x.scale(zero=False, nice=False).axis(grid=False, tickCount=4, format="~r") if kind == "Q" else x
    color = (
        alt.Color("group:N", title=None).legend(symbolOpacity=1, orient="bottom")
        if "group" in table
        else alt.Color("colour:N", scale=None)
    )

    def draw_panels(base: alt.Chart) -> Any:
        base, y = base.encode(x, color), alt.Y("low:Q", title="fitted share", stack=None).axis(format="%", tickCount=4)
        band = (base.mark_rule(opacity=0.5) if kind == "N" else base.mark_area(opacity=0.18)).encode(y, y2="high:Q")
        line = (base.mark_circle(size=60) if kind == "N" else base.mark_line()).encode(y="share:Q")
        facet = alt.Facet("label:N", title=None, sort=list(labels.values())).header(labelFontSize=12)
        return (band + line).properties(width=280, height=150).facet(facet, columns=2).resolve_scale(y="independent")

    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    subtitle = f"95% intervals from {curves.attrs['units']}" if "units" in curves.attrs else ""
    return create_chart(
        draw_panels, rows, f"Fitted shares: {curves.attrs.get('formula', '')}".rstrip(": "), None, subtitle
    )

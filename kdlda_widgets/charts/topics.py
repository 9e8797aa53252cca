"""Charts of all topics at once."""

from typing import Any

import altair as alt
import pandas as pd

from ..model import TopicModel
from .rows import create_map_rows, create_quality_rows, label_topic_rows
from .templates import GRAY, TOPIC_COLOR, create_chart, register_template

_MEASURES = {"coherence": "higher", "exclusivity": "higher", "perplexity": "lower", "stability": "higher"}
_FRONTIER_COLOR = "#4e86c6"


def _draw_bubbles(base: alt.Chart) -> Any:
    base = base.encode(tooltip=[alt.Tooltip("label:N", title="topic"), alt.Tooltip("share:Q", format=".1%")])
    circles = base.mark_circle(opacity=0.6).encode(alt.Size("area:Q", scale=None), TOPIC_COLOR)
    labels = base.transform_filter(alt.datum.has_label)
    return (circles + labels.mark_text(color="black", fontSize=10).encode(text="topic:N")).properties(height=330)


@register_template("places")
def _draw_map(base: alt.Chart) -> Any:
    scale = alt.Scale(domain=[-1.15, 1.15], nice=False)
    return _draw_bubbles(base.encode(alt.X("x:Q", axis=None, scale=scale), alt.Y("y:Q", axis=None, scale=scale)))


@register_template("quality")
def _draw_quality(base: alt.Chart) -> Any:
    style: dict[str, Any] = {"scale": alt.Scale(zero=False, padding=20), "axis": alt.Axis(tickCount=4)}
    return _draw_bubbles(base.encode(alt.X("coherence:Q", **style), alt.Y("exclusivity:Q", **style)))


def _draw_shares(base: alt.Chart, field: str = "share") -> Any:
    x = alt.X(f"{field}:Q", title="share of tokens").axis(format="%", tickCount=5)
    return base.mark_bar(cornerRadiusEnd=2).encode(
        x, alt.Y("label:N", title=None, sort="-x").axis(labelLimit=240), TOPIC_COLOR
    )


def topic_map(model: TopicModel) -> Any:
    """Topics as bubbles, with similar topics near each other.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    """
    return create_chart(_draw_map, create_map_rows(model))


def quality_chart(model: TopicModel) -> Any:
    """Each topic's coherence against its exclusivity.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    """
    return create_chart(_draw_quality, create_quality_rows(model))


def share_chart(model: TopicModel) -> Any:
    """Each topic's share of the tokens.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    """
    return create_chart(_draw_shares, label_topic_rows(model, pd.DataFrame(index=model.shares.index)))


def word_spread(model: TopicModel, word: str) -> Any:
    """The distribution of one word's tokens over the topics.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    word : str
        A word of the vocabulary.
    """
    table = model.word_topics(word).rename("word_share").to_frame().query("word_share >= 0.005")
    return create_chart(lambda base: _draw_shares(base, "word_share"), label_topic_rows(model, table), word)


def topic_count_chart(comparison: pd.DataFrame) -> Any:
    """A panel for each measure, against the number of topics, with its range over seeds; and the frontier.

    Parameters
    ----------
    comparison : DataFrame
        The result of `compare_topic_counts`.
    """
    measures = [name for name in _MEASURES if name in comparison.columns]
    if not measures:
        raise ValueError(f"comparison has none of the columns {', '.join(_MEASURES)}; use compare_topic_counts.")
    ranges = {f"{name}_{end}": comparison[name] for name in measures for end in ("low", "high")}
    table = comparison.assign(**{name: values for name, values in ranges.items() if name not in comparison.columns})

    def draw_panels(base: alt.Chart) -> Any:
        panels = alt.concat(*(_draw_measure(base, name) for name in measures), columns=2)
        has_frontier = {"coherence", "exclusivity", "frontier"} <= set(table.columns)
        return alt.hconcat(panels, _draw_frontier(base)) if has_frontier else panels

    return create_chart(draw_panels, table.reset_index().to_dict("records"), width=None)


def _draw_measure(base: alt.Chart, name: str) -> Any:
    base = base.encode(alt.X("n_topics:O", title="topics").axis(labelAngle=0, labelOverlap=True))
    y = alt.Y(f"{name}_low:Q", title=None).scale(zero=False).axis(tickCount=4)
    spread = base.mark_area(opacity=0.25).encode(y, y2=f"{name}_high:Q")
    title = alt.Title(f"{name} ({_MEASURES[name]} is better)", fontSize=12, fontWeight="normal")
    return (spread + base.mark_line(point=True).encode(y=f"{name}:Q")).properties(width=170, height=120, title=title)


def _draw_frontier(base: alt.Chart) -> Any:
    style: dict[str, Any] = {"scale": alt.Scale(zero=False, padding=20), "axis": alt.Axis(tickCount=4)}
    base = base.encode(
        alt.X("coherence:Q", title="coherence", **style),
        alt.Y("exclusivity:Q", title="exclusivity", **style),
        color=alt.when(alt.datum.frontier).then(alt.value(_FRONTIER_COLOR)).otherwise(alt.value(GRAY)),
    )
    title = alt.Title(
        "blue: no other number is better on both", subtitle="bars: range over seeds", fontSize=12, fontWeight="normal"
    )
    return alt.layer(
        base.transform_filter(alt.datum.frontier).mark_line(strokeDash=[4, 3]).encode(color=alt.value(_FRONTIER_COLOR)),
        base.mark_rule().encode(x="coherence_low:Q", x2="coherence_high:Q"),
        base.mark_rule().encode(y="exclusivity_low:Q", y2="exclusivity_high:Q"),
        base.mark_circle(size=70, opacity=1),
        base.mark_text(align="left", dx=6, dy=-9, fontSize=12).encode(text="n_topics:N", color=alt.value("black")),
    ).properties(width=260, height=300, title=title)

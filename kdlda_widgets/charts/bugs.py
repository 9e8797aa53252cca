"""Charts of a ΔLDA model."""

from typing import Any

import altair as alt

from ..debugging import DeltaLDA
from ..debugging.findings import get_bug_name
from ..history.editable_model import delegate
from .colors import get_topic_color
from .rows import create_bug_weight_rows
from .templates import GRAY, TOPIC_COLOR, create_chart, register_template


@register_template("bug_weights")
def _draw_bug_weights(base: alt.Chart) -> Any:
    x = alt.X("start:Q", title="failing runs, by group").scale(nice=False).axis(grid=False, tickMinStep=1)
    y = alt.Y("low:Q", title="share of the run in each bug topic").axis(format="%", tickCount=4)
    tooltip: list[Any] = ["run:N", "group:N", "topic:N", alt.Tooltip("weight:Q", format=".1%")]
    return base.mark_rect().encode(x, y, TOPIC_COLOR, x2="end:Q", y2="high:Q", tooltip=tooltip).properties(height=220)


def bug_weight_chart(bugs: DeltaLDA) -> Any:
    """The share of each failing run in each bug topic.

    Parameters
    ----------
    bugs : DeltaLDA
        A fitted model.
    """
    return create_chart(_draw_bug_weights, create_bug_weight_rows(bugs), width=600)


def suspect_chart(bugs: DeltaLDA, bug: int, n: int = 10) -> Any:
    """How often a bug's suspects hold in its runs, and in passing runs.

    Parameters
    ----------
    bugs : DeltaLDA
        A fitted model.
    bug : int
        The bug's id.
    n : int
        The number of suspects.
    """
    rows = bugs.suspects(n).query("bug == @bug").melt("predicate", ["failing", "passing"], "runs", "share")

    def draw_bars(base: alt.Chart) -> Any:
        x, y = alt.X("share:Q", title="share of runs").axis(format="%"), alt.Y("predicate:N", title=None, sort=None)
        color = alt.Color("runs:N").scale(range=[get_topic_color(bug), GRAY])
        return base.mark_bar().encode(x, y, color, yOffset="runs:N").properties(height=alt.Step(10))

    return create_chart(draw_bars, rows.to_dict("records"), delegate(get_bug_name)(bugs, bug))

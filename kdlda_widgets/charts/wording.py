"""The words by which groups differ within one topic."""

from typing import Any

import altair as alt

from ..model import TopicModel
from .templates import create_chart, register_template
from .wording_rows import create_wording_rows


@register_template("wording")
def _draw_wording(base: alt.Chart) -> Any:
    tooltip = [
        "word:N",
        "group:N",
        alt.Tooltip("rate:Q", title="in this group", format=".2%"),
        alt.Tooltip("other_rate:Q", title="in the others", format=".2%"),
        alt.Tooltip("z:Q", format=".1f"),
        alt.Tooltip("p_adjusted:Q", title="adjusted p", format=".3f"),
    ]
    # The rank is the key, since a word can be typical of several groups.
    bars = base.transform_calculate(key="datum.rank + ' ' + datum.word").mark_bar(cornerRadiusEnd=2)
    return bars.encode(
        alt.X("z:Q", title="z score against the others").axis(tickCount=4, orient="top"),
        alt.Y("key:N", title=None, sort=None).axis(
            labelExpr="slice(datum.value, indexof(datum.value, ' ') + 1)", labelLimit=110
        ),
        alt.Color("group:N", title=None, sort=None).legend(orient="top", columns=1, labelLimit=160, symbolOpacity=1),
        opacity=alt.when(alt.datum.is_significant).then(alt.value(1)).otherwise(alt.value(0.45)),
        tooltip=tooltip,
    ).properties(height=alt.Step(17))


def wording_chart(model: TopicModel, topic: int | str, by: Any, n: int | None = None, *, cluster: Any = "auto") -> Any:
    """Each group's most typical words within one topic. Bars with an adjusted p-value of 0.05 or more are pale.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    topic : int or str
        The topic's id or name.
    by : column name or Series
        The groups. The 10 most distinct are drawn.
    n : int, optional
        The number of words for each group; by default 10 for two groups and 5 for more.
    cluster : "auto", column name, Series or None
        The independent units, as in `TopicModel.compare_wording`.
    """
    with model.read_view() as view:
        name, wording = view.get_name(view.find_topic(topic)), create_wording_rows(model, topic, by, n, cluster)
    column_name = getattr(by, "name", by if isinstance(by, str | int) else None)
    title = f"Wording of {name}, by {'group' if column_name is None else column_name}"
    return create_chart(_draw_wording, wording.rows, title, subtitle=wording.note)

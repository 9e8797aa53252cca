"""The tree of topics as a dendrogram."""

from typing import Any

import altair as alt
import pandas as pd

from ..model import TopicModel
from .hierarchy_rows import create_hierarchy_rows
from .rows import label_topic_rows
from .templates import GRAY, TOPIC_COLOR, create_chart

_ROW_HEIGHT = 18


def hierarchy_chart(model: TopicModel) -> Any:
    """The tree of `build_hierarchy`. The most similar topics join nearest to their labels.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    """
    with model.frozen():
        leaves, branches = create_hierarchy_rows(model)
        labels = {row["topic"]: row for row in label_topic_rows(model, pd.DataFrame(index=model.shares.index))}
    rows = [labels[topic] | {"kind": "leaf", "x": 0, "y": index} for index, topic in enumerate(leaves)]
    for branch in branches:
        edge = {"kind": "edge", "x": branch["x"], "label": branch["words"], "share": branch["share"]}
        rows += [edge | {"y": y, "x2": x, "y2": y} for x, y in branch["children"]]
        rows.append(edge | {"y": branch["children"][0][1], "x2": branch["x"], "y2": branch["children"][1][1]})

    def draw_tree(base: alt.Chart) -> Any:
        base = base.encode(
            alt.X("x:Q", axis=None).scale(domain=[1.02, 0], nice=False),
            alt.Y("y:Q", axis=None).scale(domain=[len(leaves) - 0.5, -0.5], nice=False),
            tooltip=[alt.Tooltip("label:N", title="words"), alt.Tooltip("share:Q", format=".1%")],
        )
        edges, tips = base.transform_filter(alt.datum.kind == "edge"), base.transform_filter(alt.datum.kind == "leaf")
        return alt.layer(
            edges.mark_rule(color=GRAY, strokeWidth=1.5, strokeCap="square").encode(x2="x2:Q", y2="y2:Q"),
            tips.mark_circle(size=80, opacity=1).encode(TOPIC_COLOR),
            tips.mark_text(align="left", dx=9, fontSize=12, color="black").encode(text="label:N"),
        ).properties(height=_ROW_HEIGHT * len(leaves))

    return create_chart(draw_tree, rows, width=260)

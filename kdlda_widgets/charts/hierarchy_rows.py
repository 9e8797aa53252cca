"""The geometry of the tree of topics, for its chart and for the Explorer."""

from typing import NamedTuple

from ..model import TopicModel
from .rows import Rows

_MIN_BRANCH_X = 0.15


class HierarchyRows(NamedTuple):
    """`y` is a leaf's index, and `x` runs from 0 at the leaves to 1 at the root."""

    leaves: list[int]  # topic ids, in drawing order
    branches: Rows  # by y; branch i lies between leaves i and i + 1, so that no two overlap


def create_hierarchy_rows(model: TopicModel) -> HierarchyRows:
    with model.frozen():
        tree = model.build_hierarchy()
        leaves = tree["topics"].iloc[-1] if len(tree) else model.topics
    indices = {topic: index for index, topic in enumerate(leaves)}
    points: dict[int, tuple[float, float]] = {topic: (0, index) for topic, index in indices.items()}
    # Most distances are close to each other, so the axis starts near the smallest.
    low, high, branches = tree["distance"].min(), tree["distance"].max(), []
    for branch, row in zip(tree.index, tree.to_dict("records"), strict=True):
        start, left_size = indices[row["topics"][0]], tree["size"].get(row["left"], 1)
        x = round(float(_MIN_BRANCH_X + (1 - _MIN_BRANCH_X) * (row["distance"] - low) / max(high - low, 1e-9)), 4)
        y = float(start + left_size - 0.5)
        points[branch] = x, y
        branches.append({
            "x": x,
            "y": y,
            "children": [points[row["left"]], points[row["right"]]],
            "start": start,
            "end": start + row["size"],
            "share": round(row["share"], 4),
            "words": row["words"][:200],
        })  # fmt: skip
    return HierarchyRows(leaves, sorted(branches, key=lambda row: row["y"]))

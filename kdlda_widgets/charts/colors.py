"""A topic's color follows from its id, so that it is the same in every view and export."""

_PALETTE = (
    "#4e86c6", "#ee8a2f", "#4fa35a", "#df5a5c", "#9a78c8", "#2fa9a4", "#d6a419", "#df78b4", "#a5785a", "#7c8ea3",
    "#58b4e0", "#c2603a", "#93b53d", "#b8508c", "#6a6fdb", "#3d8a78", "#a39445", "#ee8f86", "#b35fd1", "#68bd98",
)  # fmt: skip


def get_topic_color(topic: int) -> str:
    return _PALETTE[topic % len(_PALETTE)]

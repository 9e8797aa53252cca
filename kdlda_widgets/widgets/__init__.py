"""Notebook widgets. The page sends commands, and receives snapshots of the model."""

lazy from .debugger import Debugger
lazy from .explorer import Explorer
lazy from .topic_widgets import TopicTable, WordChart

__all__ = ["Debugger", "Explorer", "TopicTable", "WordChart"]

"""The registry of a topic model's edits, and the types of their parameters."""

from collections.abc import Iterable

from ...history.registry import EditRegistry

type Topic = int | str
type Sources = Topic | Iterable[Topic | None] | None

TOPIC_EDITS = EditRegistry()

"""The base class of the teaching widgets that have no live model."""

import inspect
from html import escape
from typing import Any

import traitlets

from ..corpus import Corpus
from ..widgets.commands import CommandWidget, Snapshot, read_static_file

_EXAMPLE_TEXTS = [
    "school college exam school study", "cancer cure health doctor cure", "study exam college school",
    "health doctor cancer health", "college cure school health",
]  # fmt: skip


def create_example_corpus() -> Corpus:
    return Corpus.from_tokens([text.split() for text in _EXAMPLE_TEXTS])


class Lesson(CommandWidget):
    """Publishes a new snapshot after every command."""

    _esm = read_static_file("teaching.js")
    lesson = traitlets.Unicode().tag(sync=True)
    _snapshot: Snapshot

    def __init__(self) -> None:
        super().__init__(lesson=type(self).__name__, view=self._create_snapshot())

    def _create_snapshot(self) -> Snapshot:
        return self._snapshot

    def _dispatch_command(self, widget: Any, message: Any, buffers: Any) -> None:
        super()._dispatch_command(widget, message, buffers)
        self.view = self._create_snapshot()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        text = f"{(inspect.getdoc(type(self)) or '').splitlines()[0]} Run the notebook to try it."
        return data | {"text/plain": text, "text/html": f"<p><em>{escape(text)}</em></p>"}, metadata

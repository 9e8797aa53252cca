"""Notifies a model's widgets of its changes."""

import weakref
from collections.abc import Callable
from typing import Literal

type Event = Literal["sweep", "edit", "restore"]  # "restore": an undo, redo or checkpoint has replaced the sample


class EventEmitter:
    def __init__(self) -> None:
        self._listeners: list[weakref.WeakMethod[Callable[[Event], None]]] = []

    def add_listener(self, listener: Callable[[Event], None]) -> None:
        """Call a bound method after every change, while its object lives. It runs with the model locked."""
        self._listeners = [*(reference for reference in self._listeners if reference()), weakref.WeakMethod(listener)]

    def notify_listeners(self, event: Event) -> None:
        for reference in self._listeners:
            if listener := reference():
                listener(event)

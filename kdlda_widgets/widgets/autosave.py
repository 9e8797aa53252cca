"""Decides when a displayed model's checkpoint is written to its journal."""

import time
import weakref
from typing import Any

from ..history.editable_model import EditableModel
from ..history.journal import Journal

_MIN_INTERVAL_SECONDS, _MAX_TIME_SHARE = 1.0, 0.03  # while sampling
_MAX_BLOCKING_SECONDS = 0.1  # a slower checkpoint is written after the edit is shown
_journals = weakref.WeakKeyDictionary[EditableModel[Any], Journal]()  # they outlive a model's widgets


class Autosave:
    """Call its methods with the model locked."""

    def __init__(self, model: EditableModel[Any]) -> None:
        if model not in _journals:
            _journals[model] = Journal(model.fingerprint, model.settings)
        self._model, self.journal = model, _journals[model]
        self.write_checkpoint()

    def mark_changed(self, is_edit: bool) -> None:
        self.is_pending = True
        if is_edit:
            self.due_time = 0.0
            if self._write_seconds < _MAX_BLOCKING_SECONDS:
                self.write_checkpoint()

    def write_checkpoint(self) -> None:
        self.is_pending, self.error_message, start_time, model = False, "", time.monotonic(), self._model
        try:
            if model.steps or model.undone_steps or self.journal.has_played:
                self.journal.write(model.create_checkpoint())
        except (OSError, ValueError) as error:
            self.error_message = (
                f"The journal cannot be written, so a restart would lose these edits ({error}). Use save()."
            )
        self._write_seconds = time.monotonic() - start_time
        self.due_time = start_time + max(_MIN_INTERVAL_SECONDS, self._write_seconds / _MAX_TIME_SHARE)

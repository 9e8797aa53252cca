"""The background thread of a displayed model. It runs sweeps, and schedules redraws and checkpoints between them."""

import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from .._validation import wrap_decoding_errors
from ..history.checkpoints import read_checkpoint
from ..history.editable_model import EditableModel
from ..history.events import Event
from ..history.journal import JournalEntry
from .autosave import Autosave
from .commands import logger
lazy from ..model.precompile import BackgroundCompilation

_MIN_REDRAW_SECONDS = 0.125
_SAMPLING_REDRAW_SECONDS = 0.35  # the browser draws on the cores that sample
_MAX_REDRAW_TIME_SHARE = 0.1
_IDLE_SECONDS = 0.05  # without a sweep from another thread, after which its fit has ended


class BackgroundSampler:
    """Shared by all widgets of one model. Its thread exits when it has no work."""

    _instances: ClassVar[weakref.WeakValueDictionary[int, BackgroundSampler]] = weakref.WeakValueDictionary()

    @classmethod
    def get_instance(cls, model: EditableModel[Any]) -> BackgroundSampler:
        with model.frozen():
            return cls._instances.get(id(model)) or cls._instances.setdefault(id(model), cls(model))

    def __init__(self, model: EditableModel[Any]) -> None:
        self.model, self.widgets = model, weakref.WeakSet[Any]()
        self.autosave: Autosave | None = None
        self.compilation: BackgroundCompilation | None = None
        self.is_playing, self.target_sweep = False, 0
        self.revision = 0  # counts edits, undos and redos
        self.error_message = ""
        self.replay_progress: float | None = None
        self._replay: Iterator[None] | None = None
        self._thread: threading.Thread | None = None
        self._thread_lock = threading.Lock()
        self._needs_redraw = self._has_unshown_edit = False
        self._has_slow_sweeps = True
        self._last_redraw_time = self._next_redraw_time = self._idle_time = 0.0
        model.events.add_listener(self._handle_event)

    @property
    def is_busy(self) -> bool:
        return self.is_playing or self.model.sweeps < self.target_sweep or self._replay is not None

    def schedule_sweeps(self, sweeps: int) -> None:
        self.target_sweep = max(self.target_sweep, self.model.sweeps + sweeps)
        self.request_redraw()

    def start_sampling(self, sweeps: int | None = None) -> None:
        """Sample at the user's request, for `sweeps` or until stopped."""
        if self.autosave:
            self.autosave.journal.has_played = True
        self.is_playing = sweeps is None
        self.schedule_sweeps(sweeps or 0)

    def stop_sampling(self) -> None:
        self._cancel_work()
        self.request_redraw()

    def stop_if_hidden(self) -> None:
        self.is_playing &= any(widget.is_visible for widget in list(self.widgets))

    def apply_edit(self, name: str, arguments: list[Any], preceding: Sequence[tuple[str, list[Any]]] = ()) -> Any:
        """Apply the `preceding` edits and this one as one undo step, and run its sweeps in the background.

        Return the id that it created, if any.
        """
        with self.model.frozen():
            if self._replay is not None:
                raise ValueError("Earlier edits are being restored. Wait, or press pause to cancel.")
            if preceding:
                result = self.model.apply_joined_edits([*preceding, (name, arguments)])
            else:
                result = self.model.apply_edit(name, *arguments, sweeps=0)
            self.schedule_sweeps(self.model.settling_sweeps * result.requires_resampling)
            return result.created_id

    def restore_entry(self, entry: JournalEntry) -> None:
        """Replace the model's history and state by those of `entry`. The replaced ones stay in the journal."""
        if not entry.is_restorable:
            raise ValueError("Release 0.1.0 made these edits, and this release would apply them to other topics.")
        self.stop_sampling()
        if entry.steps is None:
            with wrap_decoding_errors("The checkpoint is damaged"):
                restored = self.model.from_saved(read_checkpoint(entry.path), self.model)
            self._adopt_model(restored, entry)
        else:
            self._replay, self.replay_progress = self._replay_entry(entry), 0.0
        self.request_redraw()

    def request_redraw(self) -> None:
        """Mark the widgets as out of date, and start the thread unless it is running."""
        with self._thread_lock:
            self._needs_redraw = True
            if self._thread is None:
                self._thread = threading.Thread(target=self._run_loop, name="kdlda-sampler", daemon=True)
                self._thread.start()

    def wait_until_idle(self, timeout: float | None = None) -> None:
        with self._thread_lock:  # another thread may be between creating and starting it
            thread = self._thread
        if thread:
            thread.join(timeout)

    def _replay_entry(self, entry: JournalEntry) -> Iterator[None]:
        restored = self.model
        for restored in self.model.replay_steps(entry.steps or [], entry.sweeps, is_version_2=True):
            self.replay_progress, self._needs_redraw = restored.sweeps / max(entry.sweeps, 1), True
            yield
        self._adopt_model(restored, entry)

    def _adopt_model(self, restored: EditableModel[Any], entry: JournalEntry) -> None:
        assert self.autosave
        with self.model.frozen():
            self.autosave.write_checkpoint()
            (journal := self.autosave.journal).start_checkpoint()
            journal.has_played = entry.has_played
            self.model.adopt_state(restored)
            self.autosave.write_checkpoint()
            if not self.autosave.error_message:
                journal.discard(entry)

    def _cancel_work(self) -> None:
        self.is_playing, self.target_sweep, self._replay, self.replay_progress = False, 0, None, None

    def _handle_event(self, event: Event) -> None:
        if self.autosave:
            self.autosave.mark_changed(is_edit=event != "sweep")
        if event != "sweep":
            self.revision, self._has_unshown_edit, self.error_message = self.revision + 1, True, ""
        elif threading.current_thread() is not self._thread:
            self._idle_time = time.monotonic() + _IDLE_SECONDS
        if event == "restore":  # another sweep would leave the exact state that was requested, unless that is stale
            self.is_playing, self.target_sweep = False, self.model.sweeps + 1 if self.model.is_stale else 0
        self.request_redraw()

    def _run_loop(self) -> None:
        while True:
            try:
                self._advance_model()
                self._redraw_if_due()
                self._save_if_due()
            except Exception as error:
                logger.exception("Background sampling stopped.")
                message = f"Stopped: {error}"
                self._needs_redraw, self.error_message = (
                    self.error_message != message,
                    message,
                )  # a redraw may be the cause
                self._cancel_work()
            with self._thread_lock:
                if not (self.is_busy or self._needs_redraw or (self.autosave and self.autosave.is_pending)):
                    self._thread = None
                    return

    def _advance_model(self) -> None:
        can_redraw = time.monotonic() >= self._last_redraw_time + _MIN_REDRAW_SECONDS
        if self._has_unshown_edit and self._has_slow_sweeps and can_redraw:
            return  # an edit is shown before the next sweep, which on a large corpus takes a second
        if replay := self._replay:
            if next(replay, replay) is replay:
                self._replay, self.replay_progress, self._needs_redraw = None, None, True
            return
        with self.model.frozen():
            if self.is_busy:
                start_time = time.monotonic()
                self.model.step()
                self._has_slow_sweeps = time.monotonic() - start_time > _MIN_REDRAW_SECONDS

    def _redraw_if_due(self) -> None:
        if not self.is_busy or self._has_unshown_edit:
            self._next_redraw_time = self._last_redraw_time + _MIN_REDRAW_SECONDS
        if not self.is_busy:
            time.sleep(min(max(max(self._next_redraw_time, self._idle_time) - time.monotonic(), 0), 0.005))
        if self._needs_redraw and (start_time := time.monotonic()) >= self._next_redraw_time:
            self._needs_redraw = self._has_unshown_edit = False
            for widget in list(self.widgets):
                if widget.is_visible:
                    widget.publish_snapshot()
            interval = max(_SAMPLING_REDRAW_SECONDS, (time.monotonic() - start_time) / _MAX_REDRAW_TIME_SHARE)
            self._last_redraw_time, self._next_redraw_time = start_time, start_time + interval

    def _save_if_due(self) -> None:
        if (autosave := self.autosave) and self._is_checkpoint_due(autosave):
            with self.model.frozen():
                if self._is_checkpoint_due(autosave):  # an edit may have come while waiting for the lock
                    previous_message = autosave.error_message
                    autosave.write_checkpoint()
                    self._needs_redraw |= autosave.error_message != previous_message

    def _is_checkpoint_due(self, autosave: Autosave) -> bool:
        now = time.monotonic()
        is_idle = not (self.is_busy or self._needs_redraw) and now >= self._idle_time
        return autosave.is_pending and not self._has_unshown_edit and (is_idle or now >= autosave.due_time)

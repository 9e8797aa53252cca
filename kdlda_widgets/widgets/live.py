"""The base class of a model's widgets: snapshots, sampling controls, undo, and the offer to restore earlier work."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from .._formatting import format_count
from ..history.editable_model import EditableModel
from ..history.journal import JournalEntry
from .autosave import Autosave
from .background_sampler import BackgroundSampler
from .commands import CommandWidget, Snapshot, command

_MAX_LISTED_ENTRIES = 8


class LiveWidget(CommandWidget):
    def __init__(self, model: EditableModel[Any], journal: bool, **traits: Any) -> None:
        self._sampler = sampler = BackgroundSampler.get_instance(model)
        self._view_ids, self.is_visible = set[str](), True
        super().__init__(**traits)
        with model.frozen():
            sampler.autosave = sampler.autosave or (Autosave(model) if journal else None)
        self.publish_snapshot()
        sampler.widgets.add(self)
        sampler.schedule_sweeps(int(model.is_stale) if model.sweeps else model.default_sweeps)

    def wait(self, timeout: float | None = None) -> None:
        """Block until background sampling has stopped.

        Parameters
        ----------
        timeout : float, optional
            The maximum wait in seconds.
        """
        self._sampler.wait_until_idle(timeout)

    def publish_snapshot(self) -> None:
        sampler, model = self._sampler, self._sampler.model
        with model.frozen():
            status = {
                "revision": sampler.revision,
                "sweep": model.sweeps,
                "busy": sampler.is_busy,
                "notice": sampler.error_message or (sampler.autosave.error_message if sampler.autosave else ""),
                "restoring": sampler.replay_progress,
                "compiling": sampler.compilation and sampler.compilation.progress,
                "goal": 0 if sampler.is_playing else sampler.target_sweep,
                "undo": next((step.label[:200] for step in reversed(model.steps)), None),
                "redo": next((step.label[:200] for step in model.undone_steps), None),
            }
            self.view = status | self._describe_earlier_work() | self._create_snapshot()

    def close(self) -> None:
        """Close the widget. Continuous sampling stops when the model has no visible widget left."""
        if hasattr(self, "_sampler"):
            self.is_visible = False
            self._sampler.widgets.discard(self)
            self._sampler.stop_if_hidden()
        super().close()

    def _get_revision(self) -> int:
        return self._sampler.revision

    def _create_snapshot(self) -> Snapshot:
        raise NotImplementedError

    def _create_static_table(self) -> pd.DataFrame:
        """What a notebook without a kernel shows of a fitted model."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        with (model := self._sampler.model).frozen():
            if not model.sweeps and self._sampler.is_busy:
                model.step()
            table = self._create_static_table() if model.sweeps else pd.DataFrame()
            caption = f"<p>{escape(repr(model))}. Run the notebook to explore it.</p>"
        return data | {"text/plain": table.to_string(), "text/html": caption + table.to_html()}, metadata

    def _list_entries(self) -> list[JournalEntry]:
        autosave, model = self._sampler.autosave, self._sampler.model
        return autosave.journal.list_entries(model.steps, model.sweeps) if autosave else []

    def _describe_earlier_work(self) -> Snapshot:
        autosave, model = self._sampler.autosave, self._sampler.model
        topic_count = model.settings.get("n_topics")
        entries = [
            {
                "key": entry.key,
                "model": f"this model of {format_count(topic_count, 'topic')}" if topic_count else "these runs",
                "notebook": Path(entry.notebook).name if entry.notebook and entry.has_notebook_file else None,
                "edits": len(entry.calls),
                "sweeps": format_count(entry.sweeps, model.code_names.sweeps.removesuffix("s")),
                "labels": entry.labels[-3 if entry.is_restorable else -30 :],
                "written": entry.timestamp,
                "restorable": entry.is_restorable,
                "dismissed": entry.is_dismissed,
            }
            for entry in self._list_entries()[:_MAX_LISTED_ENTRIES]
        ]
        offers = (
            entry for entry in entries if autosave and not autosave.journal.is_answered and not entry["dismissed"]
        )
        return {"offer": next(offers, None), "earlier": entries}

    def _attach_view(self, view: str) -> None:
        self._view_ids.add(view)
        self.is_visible = True
        self._sampler.request_redraw()

    def _detach_view(self, view: str) -> None:
        self._view_ids.discard(view)
        self.is_visible = bool(self._view_ids)
        self._sampler.stop_if_hidden()

    @command("control")
    def _run_control_action(self, action: str) -> None:
        sampler, model = self._sampler, self._sampler.model
        actions: dict[str, Callable[[], object]] = {"play": sampler.start_sampling, "pause": sampler.stop_sampling}
        actions |= {"step": lambda: sampler.start_sampling(1), "undo": model.undo, "redo": model.redo}
        if action not in actions:
            raise ValueError(f"action must be one of {', '.join(actions)}, not {action!r}.")
        actions[action]()

    @command("code")
    def _generate_code(self) -> str:
        return self._sampler.model.to_python()

    @command("answer_offer")
    def _answer_offer(self, key: str, restore: bool) -> None:
        with (sampler := self._sampler).model.frozen():
            entry = next((entry for entry in self._list_entries() if entry.key == key), None)
            if sampler.autosave and entry:
                try:
                    sampler.restore_entry(entry) if restore else sampler.autosave.journal.set_dismissed(entry, True)
                    sampler.autosave.journal.is_answered = True
                except (OSError, ValueError) as error:
                    sampler.error_message = str(error)
        sampler.request_redraw()

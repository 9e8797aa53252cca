"""Keeps a checkpoint of a model on disk, and finds the earlier work of the same model and notebook."""

import contextlib
import json
import os
import re
import sys
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from .._validation import wrap_decoding_errors
from ..serialization.arrays import PackedAssignments, compute_digest
from ..serialization.inherited_state import InheritedState
from ..serialization.migrations import decode_journal
from ..serialization.schema import Record, SavedModel
from .checkpoints import MANIFEST_NAME, CheckpointWriter, delete_checkpoint, read_manifest, write_manifest
from .undo import Step

_EXPIRY_SECONDS = 90 * 24 * 3600
_ENTRY_NAME = re.compile(r"[0-9a-f]{32}(\.json|\.dismissed)?")
_REPLAYABLE_VERSION = 2  # the sampler still gives what it gave when this version was current; a test checks that


@dataclass
class JournalEntry:
    """Earlier work: a checkpoint directory, or a file of edits in format version 1 or 2."""

    path: Path
    timestamp: float
    settings: str  # a digest
    calls: list[str]  # a digest of each applied edit
    call_sweeps: list[int]
    labels: list[str]
    sweeps: int
    is_dismissed: bool = False
    has_played: bool = False  # whether it has sweeps that no cell of the notebook repeats
    notebook: str | None = None
    has_notebook_file: bool = False
    steps: list[Step] | None = None  # to replay, if there is no checkpoint
    is_restorable: bool = True

    @property
    def key(self) -> str:
        return self.path.stem

    def includes(self, other: JournalEntry) -> bool:
        """Whether this work has every edit of `other`, and any sweeps that `other` ran by Play."""
        if self.calls[: len(other.calls)] != other.calls or (other.is_restorable and not self.is_restorable):
            return False
        sweeps = [*self.call_sweeps, self.sweeps]
        return not other.has_played or (
            sweeps[: len(other.calls)] == other.call_sweeps and sweeps[len(other.calls)] >= other.sweeps
        )


def get_journal_directory() -> Path:
    return Path(os.environ.get("KDLDA_JOURNAL_DIR") or platformdirs.user_state_path("kdlda_widgets") / "journal")


def get_notebook_path() -> str:
    """The running notebook as VS Code, Jupyter Server or marimo names it; otherwise the working directory."""
    variables = vars(sys.modules["__main__"])
    path = variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")
    return str(path or ("marimo" in sys.modules and variables.get("__file__")) or Path.cwd())


class Journal:
    """Each model has a checkpoint of its own, so that re-running a cell never overwrites earlier work."""

    def __init__(self, fingerprint: str, settings: Record) -> None:
        self._directory, self._notebook = get_journal_directory() / fingerprint, get_notebook_path()
        self._settings = _digest_settings(settings)
        self._call_cache: dict[int, tuple[Step, str]] = {}
        self.has_played = False
        self.is_answered = False  # whether the user has restored or dismissed an offer
        _delete_expired_entries(self._directory.parent)
        self.start_checkpoint()

    def start_checkpoint(self) -> None:
        """Keep the current checkpoint as earlier work, and write to a new one from now on."""
        self._writer = CheckpointWriter(self._directory / uuid.uuid4().hex)
        entries = filter(None, map(_read_entry, _list_entry_paths(self._directory)))
        self._entries = sorted(
            (entry for entry in entries if entry.settings == self._settings and self._is_same_notebook(entry)),
            key=lambda entry: -entry.timestamp,
        )

    def list_entries(self, steps: list[Step], sweeps: int) -> list[JournalEntry]:
        """Earlier work that neither the model with these `steps` nor another entry includes, newest first."""
        if not self._entries:
            return []
        current = self._create_entry(steps, sweeps)
        listed = [current]
        for entry in sorted(self._entries, key=lambda entry: (-len(entry.calls), -entry.sweeps)):
            is_same_model = not sweeps or _list_initial_calls(entry) == _list_initial_calls(current)
            if is_same_model and not any(other.includes(entry) for other in listed):
                listed.append(entry)
        return sorted(listed[1:], key=lambda entry: -entry.timestamp)

    def write(self, model: SavedModel) -> None:
        entry = self._create_entry(model.steps[: model.cursor], model.states[model.cursor]["sweeps"])  # type: ignore[index]
        self._writer.write(model, {name: getattr(entry, name) for name in _MANIFEST_FIELDS})
        for other in list(self._entries):  # a re-run notebook repeats its own edits
            if other.steps is None and (other.calls, other.call_sweeps, other.sweeps) == (
                entry.calls,
                entry.call_sweeps,
                entry.sweeps,
            ):
                self.has_played |= other.has_played
                self.discard(other)

    def set_dismissed(self, entry: JournalEntry, is_dismissed: bool) -> None:
        entry.is_dismissed = is_dismissed
        with contextlib.suppress(FileNotFoundError):
            if entry.steps is not None:
                entry.path = entry.path.replace(entry.path.with_suffix(".dismissed" if is_dismissed else ".json"))
            elif manifest := read_manifest(entry.path):
                write_manifest(entry.path, manifest | {"is_dismissed": is_dismissed})

    def discard(self, entry: JournalEntry) -> None:
        """Remove an entry whose work the current checkpoint now holds."""
        self._entries = [other for other in self._entries if other.key != entry.key]
        if entry.steps is None:
            delete_checkpoint(entry.path)
        else:
            self.set_dismissed(entry, True)

    def _create_entry(self, steps: list[Step], sweeps: int) -> JournalEntry:
        self._call_cache = {id(step): self._call_cache.get(id(step)) or (step, _digest_call(step)) for step in steps}
        return JournalEntry(
            self._writer.directory, time.time(), self._settings, [self._call_cache[id(step)][1] for step in steps],
            [step.sweep for step in steps], [step.label[:200] for step in steps[-3:]], sweeps, False, self.has_played,
            self._notebook, Path(self._notebook).is_file(),
        )  # fmt: skip

    def _is_same_notebook(self, entry: JournalEntry) -> bool:
        if entry.notebook is None or entry.notebook == self._notebook:
            return True
        path = Path(entry.notebook)
        return entry.has_notebook_file and path.parent == Path(self._notebook).parent and not path.exists()  # renamed


_MANIFEST_FIELDS = (
    "timestamp", "settings", "calls", "call_sweeps", "labels", "sweeps", "is_dismissed", "has_played", "notebook",
    "has_notebook_file",
)  # fmt: skip


def _list_initial_calls(entry: JournalEntry) -> list[str]:
    """Knowledge given before the first sweep defines a model, as its settings do."""
    return [call for call, sweep in zip(entry.calls, entry.call_sweeps, strict=True) if not sweep]


def _digest_settings(settings: Record) -> str:
    values = {name: value for name, value in settings.items() if value is not None}
    if isinstance(start := values.get("start"), PackedAssignments):
        values["start"] = compute_digest(start.__array__().tobytes())
    elif isinstance(start, InheritedState):
        values["start"] = start.digest
    return compute_digest(json.dumps(values, sort_keys=True).encode())


def _digest_call(step: Step) -> str:
    return compute_digest(ascii([step.method, step.arguments, step.options]).encode())[:12]


def _list_entry_paths(directory: Path) -> Iterable[Path]:
    with contextlib.suppress(OSError):
        return [path for path in directory.iterdir() if _ENTRY_NAME.fullmatch(path.name)]
    return []


def _read_entry(path: Path) -> JournalEntry | None:
    """None for anything that is not an intact journal."""
    with contextlib.suppress(ValueError), wrap_decoding_errors(path.name):
        if path.is_dir():
            manifest: Any = read_manifest(path)
            return JournalEntry(path, **{name: manifest[name] for name in _MANIFEST_FIELDS})
        content = json.loads(path.read_bytes())
        settings, records = decode_journal(content)
        steps = [Step(**record) for record in records]
        return JournalEntry(
            path, path.stat().st_mtime, _digest_settings(settings), [*map(_digest_call, steps)],
            [step.sweep for step in steps], [step.label[:200] for step in steps], content["sweeps"],
            path.suffix == ".dismissed", steps=steps, is_restorable=content["version"] == _REPLAYABLE_VERSION,
        )  # fmt: skip
    return None


def _delete_expired_entries(root: Path) -> None:
    for path in [path for directory in root.glob("[0-9a-f]" * 24) for path in _list_entry_paths(directory)]:
        with contextlib.suppress(OSError):
            modified = (path / MANIFEST_NAME if path.is_dir() else path).stat().st_mtime
            if time.time() - modified > _EXPIRY_SECONDS and _read_entry(path):
                delete_checkpoint(path) if path.is_dir() else path.unlink()

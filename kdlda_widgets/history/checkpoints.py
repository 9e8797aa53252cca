"""Checkpoints on disk: a directory for each, with a manifest and the members of a saved model except its data."""

import contextlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..io.atomic import list_partial_files, open_atomic
from ..serialization.arrays import CompressedArray, compute_digest
from ..serialization.codecs import Reader, Writer
from ..serialization.schema import FORMAT_VERSION, Record, SavedModel, decode_model, encode_model

MANIFEST_NAME = "checkpoint.json"
MAX_UNDO_BYTES = 128 * 2**20
_FORMAT_NAME = "kdlda-checkpoint"
_MEMBER_NAME = re.compile(r"[0-9a-f]{32}\.(?:zst|arrow|json)")


def read_manifest(directory: Path) -> Any:
    """The manifest, or None if `directory` is not a checkpoint that this release can read."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((directory / MANIFEST_NAME).read_bytes())
        if manifest["format"] == _FORMAT_NAME and manifest["version"] == FORMAT_VERSION:
            return manifest
    return None


def write_manifest(directory: Path, manifest: Record) -> None:
    with open_atomic(directory / MANIFEST_NAME, lambda _: True) as file:  # the directory is a checkpoint's alone
        file.write(json.dumps({**manifest, "format": _FORMAT_NAME, "version": FORMAT_VERSION}).encode())


def read_checkpoint(directory: Path) -> SavedModel:
    reader = Reader(lambda name: (directory / Path(name).name).read_bytes())
    return decode_model(reader.read_member(read_manifest(directory)["model"]), reader)


def delete_checkpoint(directory: Path) -> None:
    """Delete a checkpoint's own files, and then its directory if that is empty."""
    with contextlib.suppress(OSError):
        (directory / MANIFEST_NAME).unlink()
        members = [path for path in directory.iterdir() if _MEMBER_NAME.fullmatch(path.name)]
        for path in members + list_partial_files(directory):
            path.unlink()
        directory.rmdir()


class CheckpointWriter:
    """Rewrites one checkpoint. Members are named by their content, so only new ones are written."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._writer, self._member_names = Writer(self._write_member), set[str]()

    def write(self, model: SavedModel, manifest: Record) -> None:
        if not (self.directory / MANIFEST_NAME).exists():  # new, or restored and then deleted by another kernel
            self._writer, self._member_names = Writer(self._write_member), set()
        self.directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # edits quote words of private texts
        self.directory.mkdir(exist_ok=True)
        try:
            self._writer.start_checkpoint()
            content = encode_model(model._replace(data=None, states=_limit_states(model)), self._writer)
            self._write_member(model_name := f"{compute_digest(content)}.json", lambda: content)
            write_manifest(self.directory, {**manifest, "model": model_name})
        except BaseException:
            self._writer = Writer(self._write_member)  # its cache may name members that were not written
            raise
        used_names = {model_name, *re.findall(r'"file":"([^"]+)"', content.decode())}
        for name in self._member_names - used_names:
            (self.directory / name).unlink(missing_ok=True)
        self._member_names &= used_names

    def _write_member(self, name: str, read: Callable[[], bytes]) -> None:
        if name not in self._member_names:
            (self.directory / name).write_bytes(read())
            self._member_names.add(name)


def _limit_states(model: SavedModel) -> list[Record | None]:
    """The current state, and as many around it as fit in `MAX_UNDO_BYTES`."""
    states: list[Record | None] = [None] * len(model.states)
    byte_count = 0
    for index in sorted(range(len(states)), key=lambda index: abs(index - model.cursor)):
        state = model.states[index] or {}
        byte_count += sum(value.byte_count for value in state.values() if isinstance(value, CompressedArray))
        if byte_count > MAX_UNDO_BYTES and abs(index - model.cursor) > 1:
            break
        states[index] = model.states[index]
    return states

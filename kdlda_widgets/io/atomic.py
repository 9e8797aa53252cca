"""Atomic writes that replace only this package's earlier output."""

import os
import shutil
import time
import uuid
import zipfile
from collections.abc import Callable, Iterator
from compression import zlib
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

type OutputTest = Callable[[Path], object]  # true for a file that the caller's writer made

_PARTIAL_PREFIX = ".kdlda-"
_PARTIAL_EXPIRY_SECONDS = 24 * 3600  # an older partial file can only be that of a killed process


def check_replaceable(path: str | os.PathLike[str], is_earlier_output: OutputTest) -> Path:
    """Return the resolved `path`; raise ValueError if it has content that fails `is_earlier_output`."""
    target = Path(path).expanduser().resolve()
    if not target.exists():
        return target
    with suppress(ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        if target.is_file() and (not target.stat().st_size or is_earlier_output(target)):
            return target
    raise ValueError(
        f"{target} exists, and is not an earlier output of this kind or has been edited since. "
        "Nothing was written: choose another path, or delete it first."
    )


@contextmanager
def open_atomic(path: str | os.PathLike[str], is_earlier_output: OutputTest) -> Iterator[BinaryIO]:
    """Open a temporary file that is renamed to `path` once it is complete and on disk."""
    target = check_replaceable(path, is_earlier_output)
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The directory {target.parent} does not exist.")
    with suppress(OSError):
        for abandoned in list_partial_files(target.parent):
            if time.time() - abandoned.stat().st_mtime > _PARTIAL_EXPIRY_SECONDS:
                abandoned.unlink()
    partial = target.with_name(f"{_PARTIAL_PREFIX}{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def list_partial_files(directory: Path) -> list[Path]:
    return list(directory.glob(f"{_PARTIAL_PREFIX}{'[0-9a-f]' * 32}.partial"))


def read_prefix(path: Path, size: int = 2**20) -> bytes:
    with path.open("rb") as file:
        return file.read(size)

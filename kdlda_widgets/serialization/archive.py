"""The saved file: a zip of JSON, compressed arrays and Arrow files. docs/files.md describes it."""

import json
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from .._validation import wrap_decoding_errors
from .._version import __version__
from ..io.atomic import read_prefix
from .codecs import Reader, Writer
from .migrations import migrate_model
from .schema import FORMAT_VERSION, SavedModel, decode_model, encode_model

_FORMAT_NAME = "kdlda"


def write_archive(model: SavedModel, file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w") as archive:

        def write_member(name: str, read: Callable[[], bytes]) -> None:
            if name not in archive.NameToInfo:
                archive.writestr(name, read())

        header = {"format": _FORMAT_NAME, "version": FORMAT_VERSION, "release": __version__}
        archive.writestr("header.json", json.dumps(header))
        archive.writestr("model.json", encode_model(model, Writer(write_member)), zipfile.ZIP_ZSTANDARD, 3)


def read_archive[Model](file: BinaryIO, create_model: Callable[[SavedModel], Model], name: str) -> Model:
    """Read any released format version. `name` is the file's name in error messages."""
    with (
        wrap_decoding_errors(f"{name} is damaged, or is not a saved kdlda_widgets model"),
        zipfile.ZipFile(file) as archive,
    ):
        header = json.loads(archive.read("header.json"))
        if header["format"] != _FORMAT_NAME:
            raise ValueError(f"its format is {header['format']!r}")
        if header["version"] == FORMAT_VERSION:
            return create_model(decode_model(archive.read("model.json"), Reader(archive.read)))
        if header["version"] < FORMAT_VERSION:
            return create_model(migrate_model(header, archive.read))
        release = f"a newer kdlda_widgets ({header['release']}, format version {header['version']})"
    raise ValueError(
        f"{name} was saved by {release}; this one reads up to version {FORMAT_VERSION}. Upgrade to open it."
    )


def is_saved_model(path: Path) -> bool:
    """Every version starts with its uncompressed header."""
    return read_prefix(path, 100)[30:].startswith(f'header.json{{"format": "{_FORMAT_NAME}"'.encode())

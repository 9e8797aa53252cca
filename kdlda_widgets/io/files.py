"""The bytes or text of a file, compressed or not, and read errors that name the file."""

import csv
import io
import json
import os
import zipfile
from collections.abc import Callable, Iterator
from compression import bz2, gzip, lzma, zlib, zstd
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

lazy import chardet

type FilePath = str | os.PathLike[str]

MAX_BYTES = 4 * 2**30
_SAMPLE_LINE_COUNT = 2000
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "mac-roman", "cp850",
    "cp874", "cp932", "cp949", "gb18030", "big5",
)  # fmt: skip
_PARSER_ERRORS = (
    ValueError, OSError, EOFError, RecursionError, csv.Error, lzma.LZMAError, zlib.error, zstd.ZstdError,
    zipfile.BadZipFile,
)  # fmt: skip


def _open_zip_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if len(names) != 1:
        raise ValueError(f"it holds {len(names)} files, not one; unpack it")
    return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
    ".zip": _open_zip_member,
}


@contextmanager
def wrap_read_errors(path: FilePath) -> Iterator[None]:
    """Re-raise a parser's error as a ValueError that names the file."""
    try:
        yield
    except FileNotFoundError, PermissionError:
        raise
    except _PARSER_ERRORS as error:
        raise ValueError(f"Cannot read {Path(path).name}: {str(error).strip().rstrip('.')}.") from error


def get_uncompressed_name(path: Path) -> Path:
    """The lower-case name of the file inside any compression."""
    if path.suffix.lower() == ".zip":
        with _open_zip_member(path) as member:
            return Path(member.name.lower())
    return Path((path.stem if path.suffix.lower() in _OPENERS else path.name).lower())


def read_bytes(path: Path) -> bytes:
    with _OPENERS.get(path.suffix.lower(), lambda path: path.open("rb"))(path) as file:
        content, size = io.BytesIO(), path.stat().st_size
        while size <= MAX_BYTES and (chunk := file.read(2**24)):
            size = max(size, content.tell() + content.write(chunk))
        if size > MAX_BYTES:
            raise ValueError(f"it holds more than {MAX_BYTES // 2**30} GB, which is the limit")
        return content.getvalue()


def read_text(path: Path, encoding: str | None = None) -> str:
    """Decode a file, with "\\n" as its line ending. Without `encoding`, it must be Unicode or Windows-1252."""
    content = read_bytes(path)
    # ASCII lines carry no evidence, and would outweigh the few lines that do.
    lines = (line for line in io.BytesIO(content) if not line.isascii() or b"\0" in line)
    sample = b"" if encoding else b"".join(islice(lines, _SAMPLE_LINE_COUNT))
    codec = encoding or chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"] or "utf-8"
    try:
        text = content.decode(codec)
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"it is not {codec} text ({error}); name its encoding with encoding=") from None
    if not encoding and not codec.startswith("utf") and text != content.decode("cp1252", "replace"):
        raise ValueError(
            f"it is neither Unicode nor Western Windows text. If {sample.decode(codec, 'replace')[:60].strip()!r} "
            f"is right, pass encoding={codec!r}; otherwise name the right encoding, or save the file as UTF-8"
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse_json_lines(text: str) -> Iterator[Any]:
    for line_number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield json.loads(line)
        except json.JSONDecodeError as error:
            raise ValueError(f"line {line_number} is not JSON ({error.msg})") from None

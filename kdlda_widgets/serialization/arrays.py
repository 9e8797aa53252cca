"""Compressed arrays, and a store that moves them to a temporary file once they are large."""

import hashlib
import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable
from compression import zstd
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np

from ..inference.arrays import Array

MAX_MEMORY_BYTES = 32 * 2**20
_MAX_COMPRESSION_RATIO = 2**15  # Zstandard takes at least four bytes for a block of 128 KB


def compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def compress_array(array: Array) -> bytes:
    compressor = zstd.ZstdCompressor(1)
    return compressor.compress(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, compressor.FLUSH_FRAME)


def decompress_array(
    data: bytes, dtype: str, shape: tuple[int, ...], create_decompressor: Callable[[], Any] = zstd.ZstdDecompressor
) -> Array:
    item_type = np.dtype(dtype)
    if item_type.kind not in "biufcmM":
        raise ValueError(f"Arrays of dtype {dtype} are not stored.")
    if not 0 <= (size := math.prod(shape) * item_type.itemsize) <= len(data) * _MAX_COMPRESSION_RATIO:
        raise ValueError(f"An array of shape {shape} cannot fit in {len(data):,} compressed bytes.")
    content = create_decompressor().decompress(data, size + 1)
    return np.frombuffer(content, item_type).reshape(shape).astype(item_type.newbyteorder("="))


class CompressedArray(NamedTuple):
    """An array whose bytes are read only when they are needed."""

    dtype: str
    shape: tuple[int, ...]
    digest: str
    byte_count: int
    read: Callable[[], bytes]

    @classmethod
    def from_array(cls, array: Array) -> CompressedArray:
        data = compress_array(array)
        return cls(array.dtype.str, array.shape, compute_digest(data), len(data), lambda: data)

    def decompress(self) -> Array:
        return decompress_array(self.read(), self.dtype, self.shape)


@dataclass(frozen=True)
class PackedAssignments:
    """The `start` setting: small, comparable, and a variable in generated code."""

    data: bytes
    size: int

    @classmethod
    def from_array(cls, array: Array) -> PackedAssignments:
        return cls(compress_array(array.astype("<i2")), array.size)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return decompress_array(self.data, "<i2", (self.size,))


class ArrayStore:
    def __init__(self) -> None:
        self._size = 0
        self._open_file()

    def add(self, array: CompressedArray) -> CompressedArray:
        """Copy the bytes of `array` into the store, and return an array that reads them from there."""
        offset, data = self._size, array.read()
        self._seek(offset).write(data)
        self._size += len(data)
        return array._replace(read=partial(self._read, offset, len(data)))

    def _read(self, offset: int, byte_count: int) -> bytes:
        return self._seek(offset).read(byte_count)

    def _open_file(self) -> None:
        self._file: IO[bytes] = tempfile.SpooledTemporaryFile(MAX_MEMORY_BYTES)  # noqa: SIM115
        self._process_id = os.getpid()
        weakref.finalize(self, self._file.close)

    def _seek(self, offset: int) -> IO[bytes]:
        if self._process_id != os.getpid():  # a forked child must not write into its parent's file
            inherited = self._file
            inherited.seek(0)
            self._open_file()
            shutil.copyfileobj(inherited, self._file)
        self._file.seek(offset)
        return self._file

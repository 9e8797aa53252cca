"""Appends records to a recording in progress. `io.run_records` reads them."""

import mmap
import os
from json import dumps
from typing import Any

CONTEXT_LENGTH = 12
NO_CONTEXT = "-" * CONTEXT_LENGTH
_BUFFER_BYTES = 2**19  # 40,000 predicate keys
_APPEND_FLAGS = os.O_RDWR | os.O_APPEND | getattr(os, "O_BINARY", 0)


class Journal:
    """Writes each record with one system call in append mode, so that processes can share the file at `path`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.error: OSError | None = None
        self._system_calls = os.open, os.write, os.close  # tests may mock these

    def append(self, **record: Any) -> None:
        """Write `record`. An OSError is stored in `error`, because raising it would fail the running test."""
        open_file, write, close = self._system_calls
        try:
            descriptor = open_file(self.path, _APPEND_FLAGS)  # not kept open: the program may close any descriptor
            try:
                write(descriptor, dumps(record).encode() + b"\n")
            finally:
                close(descriptor)
        except OSError as error:
            self.error = error


class LiveBuffer:
    """A memory-mapped line of the journal, "#context key key;", that survives a crash and that subprocesses can read."""

    def __init__(self, path: str, offset: int | None = None) -> None:
        """Map the line at `offset`, or append a new one."""
        descriptor = os.open(path, _APPEND_FLAGS)
        try:
            if offset is None:
                os.write(descriptor, f"#{NO_CONTEXT};".encode().ljust(_BUFFER_BYTES - 1) + b"\n")
                offset = os.lseek(descriptor, 0, os.SEEK_CUR) - _BUFFER_BYTES
            self.offset, padding = offset, offset % mmap.ALLOCATIONGRANULARITY
            self._memory = mmap.mmap(descriptor, padding + _BUFFER_BYTES, offset=offset - padding)
        finally:
            os.close(descriptor)
        self._context_slice = slice(padding + 1, padding + 1 + CONTEXT_LENGTH)
        self._position, self._limit = self._context_slice.stop, padding + _BUFFER_BYTES - 32
        if self._memory[padding] != ord("#"):
            raise ValueError(f"{path} has no live buffer at offset {offset}.")

    def read_context(self) -> str:
        return self._memory[self._context_slice].decode()

    def reset(self, context: str) -> None:
        self._position = self._context_slice.stop
        self._memory[self._context_slice.start : self._position + 1] = f"{context};".encode()

    def add_key(self, key: str) -> None:
        if (start := self._position) < self._limit:
            self._position = start + len(key) + 1
            self._memory[start : start + len(key) + 2] = f" {key};".encode()

    def close(self) -> None:
        self._memory.close()

"""Read the source files that a log refers to, from one directory tree only."""

import glob
import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from compression import zlib
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..io.files import FilePath
from .details import SourceDigest

_MAX_FILE_BYTES = 5_000_000


class SourceFile(NamedTuple):
    lines: list[str]  # as they are now
    line_map: Mapping[int, int]  # the current number of each recorded line that is unchanged
    is_edited: bool  # since the recording


def map_line_numbers(recorded: Sequence[int], current: Sequence[int]) -> dict[int, int]:
    """Map the 1-based numbers of unchanged lines, given each line's checksum in both versions of a file.

    A repeated line such as `return None` can match its copy in another function. It is therefore mapped only if it
    follows a unique line, and no edit between them leaves its identity in doubt.
    """
    recorded_counts, current_counts, line_map = Counter(recorded), Counter(current), {}
    unique = {checksum for checksum in recorded if recorded_counts[checksum] == current_counts[checksum] == 1}
    unique.discard(zlib.crc32(b""))
    is_anchored, recorded_end, current_end = True, 0, 0
    for recorded_start, current_start, size in SequenceMatcher(None, recorded, current).get_matching_blocks()[:-1]:
        removed, inserted = recorded[recorded_end:recorded_start], current[current_end:current_start]
        is_edited_in_place = len(removed) == len(inserted) == 1
        is_anchored &= is_edited_in_place or not (removed or recorded[recorded_start] in inserted)
        is_anchored &= unique.isdisjoint([*removed, *inserted])  # else the gap holds a line that has moved
        for offset, checksum in enumerate(recorded[recorded_start : recorded_start + size], 1):
            is_anchored |= checksum in unique
            if is_anchored:
                line_map[recorded_start + offset] = current_start + offset
        recorded_end, current_end = recorded_start + size, current_start + size
    return line_map


class SourceRoot:
    """Resolves logged paths, which may come from another machine, to files under the directory `root`."""

    def __init__(self, root: FilePath) -> None:
        self._root = Path(root).expanduser().resolve()
        if not self._root.is_dir():
            raise ValueError(f"The source root {root} is not a directory.")
        self._find_file_cached = lru_cache(256)(self._find_file)

    def read_file(self, logged_path: str, digest: SourceDigest | None = None) -> SourceFile:
        """Read the file that best matches `logged_path`. Without a `digest`, it is taken to be unchanged."""
        try:
            path = self._find_file_cached(logged_path).resolve()
            if not path.is_relative_to(self._root) or path.stat().st_size > _MAX_FILE_BYTES:
                raise ValueError(f"{logged_path} links outside the source root, or exceeds {_MAX_FILE_BYTES:,} bytes.")
            content = path.read_bytes()
        except OSError as error:
            raise ValueError(f"Cannot read {logged_path} in the source root: {error.strerror}.") from error
        lines = content.splitlines()
        is_edited = digest is not None and digest.sha256 != hashlib.sha256(content).hexdigest()
        if digest is None or not is_edited:
            line_map = {number: number for number in range(1, len(lines) + 1)}
        else:
            checksums = [zlib.crc32(line.strip()) for line in lines]
            line_map = map_line_numbers(digest.line_checksums, checksums)
            if not self._score_match(path, logged_path)[1] and 2 * len(line_map) < len(digest.line_checksums):
                raise ValueError(
                    f"The source root has no file named {logged_path}."
                )  # only one with the same base name
        return SourceFile([line.decode("utf-8-sig", "replace") for line in lines], line_map, is_edited)

    def _score_match(self, path: Path, logged_path: str) -> tuple[int, bool]:
        """Return the number of trailing parts that both paths share, and whether these are all of `path` in the root."""
        parts = path.relative_to(self._root).parts
        pairs = zip(reversed(parts), reversed(PureWindowsPath(logged_path).parts), strict=False)
        suffix_length = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
        return suffix_length, suffix_length == len(parts)

    def _find_file(self, logged_path: str) -> Path:
        """Return the file with the longest path suffix in common with `logged_path`. Raise ValueError on a tie."""
        logged = PureWindowsPath(logged_path)  # accepts both path separators
        if not logged.anchor and ".." not in logged.parts and (path := self._root.joinpath(*logged.parts)).is_file():
            return path  # saves searching a tree that may hold a virtual environment
        candidates = filter(Path.is_file, self._root.rglob(glob.escape(logged.name))) if logged.name else ()
        matches = sorted((self._score_match(path, logged_path), path) for path in candidates)
        if not matches or (len(matches) > 1 and matches[-1][0] == matches[-2][0]):
            raise ValueError(f"The source root has {'several files' if matches else 'no file'} named {logged_path}.")
        return matches[-1][1]

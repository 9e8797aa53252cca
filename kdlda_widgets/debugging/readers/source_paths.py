"""Classify and compare the paths of source files, which may come from another machine."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

_TEST_FILE_PATTERN = re.compile(
    r"^(src/)?test/|(^|/)(tests|__tests__)/|(^|/)(test_[^/]*|conftest\.py|tests\.py)$|(_test|\.test|\.spec)\.\w+$"
)
_LIBRARY_PATTERN = re.compile(r"/(site-packages|dist-packages|node_modules)/.|/(python3\.\d+|Lib)/$")
_ABSOLUTE_PATTERN = re.compile(r"(\w:)?/")


def find_test_files(files: Collection[str]) -> set[str]:
    """Return those of `files` that are named like tests or are in a directory of tests; none if that is all of them."""
    paths = {file: file.replace("\\", "/") for file in files}
    # The directories above the project, such as /ci/tests/checkout, are no evidence.
    directories = [f"/{posixpath.dirname(path)}" for path in paths.values() if _ABSOLUTE_PATTERN.match(path)]
    root = posixpath.commonpath(directories or ["/"]).strip("/") + "/"
    test_files = {
        file for file, path in paths.items() if _TEST_FILE_PATTERN.search(path.lstrip("/").removeprefix(root))
    }
    return test_files if len(test_files) < len(paths) else set()


class FileMatcher:
    """Translates the paths in a traceback to their spelling among `files`."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files_by_name = defaultdict(list)
        for file in files:
            self._files_by_name[_normalize_path(file).rpartition("/")[2]].append(file)

    def find_file(self, logged_path: str) -> str:
        """Return the file that equals `logged_path` up to leading directories, or `logged_path` unless there is one."""
        path = _normalize_path(logged_path)
        candidates = {_normalize_path(file): file for file in self._files_by_name.get(path.rpartition("/")[2], [])}
        if suffix := max(filter(path.endswith, candidates), key=len, default=None):
            prefix = path.removesuffix(suffix) + "/"
            is_other_file = _LIBRARY_PATTERN.search(prefix) or prefix in ("/test/", "/tests/")
            return logged_path if is_other_file else candidates[suffix]
        matches = [file for candidate, file in candidates.items() if candidate.endswith(path)]
        return matches[0] if len(matches) == 1 else logged_path


def _normalize_path(path: str) -> str:
    """Return `path` with forward slashes, one of them leading, and without "." and ".." components."""
    return "".join(f"/{part}" for part in re.split(r"[/\\]", path) if part not in ("", ".", ".."))

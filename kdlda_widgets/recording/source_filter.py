"""Decides which files are the program, as opposed to its tests and dependencies, and names them."""

import os
import re
from fnmatch import fnmatch
from pathlib import Path

_TEST_FILE = re.compile(r"(conftest|tests|test_.*|.*_test)\.py")
_TEST_DIRECTORY = re.compile(r"(.*_|unit)?(tests?|testing|specs?)|tests?_.*")
_STANDARD_LIBRARY = Path(os.__file__).resolve().parent


class SourceFilter:
    """Accepts the Python files under `sources` that are not test code and match no glob in `omit`."""

    def __init__(self, root: str, sources: list[str], omit: list[str]) -> None:
        self.arguments = [root, sources, omit]
        self.test_files: set[Path] = set()  # collected modules, whatever their names
        self._root, self._sources, self._omit = Path(root), [Path(source) for source in sources], omit
        self._test_directories: dict[Path, bool] = {}

    def format_name(self, file_name: str) -> str:
        """Return `file_name` relative to the root if it is inside, and otherwise absolute."""
        if file_name.startswith("<"):
            return file_name
        path = Path(file_name).resolve()
        return (path.relative_to(self._root) if path.is_relative_to(self._root) else path).as_posix()

    def is_source(self, file_name: str) -> bool:
        if not file_name.endswith(".py"):  # a template, or code compiled from a string
            return False
        path = Path(file_name).resolve()
        return any(self._is_selected(path, source) for source in self._sources) and not any(
            fnmatch(name, pattern) for pattern in self._omit for name in (self.format_name(file_name), str(path))
        )

    def _is_selected(self, path: Path, source: Path) -> bool:
        if path == source:
            return True
        if not path.is_relative_to(source) or path in self.test_files or _TEST_FILE.fullmatch(path.name):
            return False
        return not any(map(self._is_excluded_directory, path.parents[: len(path.parts) - len(source.parts) - 1]))

    def _is_excluded_directory(self, directory: Path) -> bool:
        if directory.name in ("tests", "site-packages", "dist-packages") or directory == _STANDARD_LIBRARY:
            return True
        # A package such as numpy.testing or django.test is source unless it has test files.
        if directory not in self._test_directories:
            self._test_directories[directory] = bool(_TEST_DIRECTORY.fullmatch(directory.name)) and any(
                path in self.test_files or _TEST_FILE.fullmatch(path.name)
                for path in directory.rglob("*.py")
                if "tests" not in path.relative_to(directory).parts
            )
        return self._test_directories[directory]

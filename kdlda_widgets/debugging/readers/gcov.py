"""The reports of `gcov --json-format`: a directory with one report, or one subdirectory of reports, per run."""

import json
import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...io.files import parse_json_lines, read_text, wrap_read_errors
from .coverage_log import CoverageLog
from .reports import CoverageLogBuilder, FileCoverage, list_files

_REPORT_SUFFIX_PATTERN = re.compile(r"(\.gcov)?\.json(\.gz)?$", re.IGNORECASE)


def matches_path(path: Path) -> bool:
    return path.is_dir() and any(_REPORT_SUFFIX_PATTERN.search(file.name) for file in list_files(path))


def read_log(path: Path) -> CoverageLog:
    """Read each line ("file:12") and branch ("file:12:b0") that is executed in some run."""
    if not path.is_dir():
        raise ValueError(f"{path.name} is a file. Pass a directory with one gcov report per run.")
    builder, sources = CoverageLogBuilder(), _SourceIndex()
    for run_id, report_paths in _find_reports(path).items():
        builder.add_coverage(run_id)
        for report_path in report_paths:
            with wrap_read_errors(report_path):
                for directory, entry in _read_entries(report_path):
                    functions = {int(line["line_number"]): line.get("function_name") for line in entry["lines"]}
                    file = sources.add_file(run_id, directory, entry["file"], frozenset(functions))
                    builder.add_coverage(run_id, [FileCoverage(file, _parse_counts(entry), functions.get)])
    return builder.build_log(sources.choose_names(), keeps_tests=True)


class _SourceIndex:
    """Tells apart source files that have the same path relative to different compilation directories."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}  # as first reported, by absolute path
        self._line_hashes: dict[str, set[int]] = defaultdict(set)  # of the executable lines, by reported name
        self._paths_by_name: dict[str, str] = {}  # in the current run
        self._shared_names: set[str] = set()  # names that two files have in one run
        self._run_id = ""

    def add_file(self, run_id: str, directory: str, name: str, lines: frozenset[int]) -> str:
        """Return the absolute path of the file `name`. All files of a run must be added consecutively."""
        path = posixpath.normpath(posixpath.join(directory, name))
        name = self._names.setdefault(path, name)
        self._line_hashes[name].add(hash(lines))
        if run_id != self._run_id:
            self._run_id, self._paths_by_name = run_id, {}
        if self._paths_by_name.setdefault(name, path) != path:
            self._shared_names.add(name)
        return path

    def choose_names(self) -> dict[str, str]:
        """Return the reported name of each absolute path, or the path itself if the name is ambiguous.

        Files with the same name and executable lines that never occur in one run are builds of one file.
        """
        path_counts = Counter(self._names.values())
        ambiguous_names = self._shared_names | {name for name, hashes in self._line_hashes.items() if len(hashes) > 1}
        return {
            path: path if path_counts[name] > 1 and name in ambiguous_names else name
            for path, name in self._names.items()
        }


def _find_reports(directory: Path) -> dict[str, list[Path]]:
    """Return the report paths by run id, which is the name of the report or of its top-level subdirectory."""
    reports = defaultdict(list)
    paths = list_files(directory)
    for path in [path for path in paths if _REPORT_SUFFIX_PATTERN.search(path.name)] or paths:
        reports[_REPORT_SUFFIX_PATTERN.sub("", path.relative_to(directory).parts[0])].append(path)
    return reports


def _read_entries(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the compilation directory and the entry of each source file in a report file, which may be blank."""
    text = read_text(path)
    # With --stdout, gcov writes one report per line.
    is_json_lines = re.search(r"}\s*\n\s*{\"", text) or not text.strip()
    for report in parse_json_lines(text) if is_json_lines else [json.loads(text)]:
        if not isinstance(report, dict) or "gcc_version" not in report:
            raise ValueError("it is not a report of gcov --json-format")
        for entry in report["files"]:
            yield report.get("current_working_directory") or "", entry


def _parse_counts(entry: Any) -> Iterator[tuple[int, str, float]]:
    for line in entry["lines"]:
        line_number = int(line["line_number"])
        yield line_number, "", _validate_count(line["count"])
        for index, branch in enumerate(line.get("branches", [])):
            yield line_number, f":b{index}", _validate_count(branch["count"])


def _validate_count(count: Any) -> float:
    if not isinstance(count, int | float) or not math.isfinite(count):
        raise ValueError(f"it has the count {count!r}; expected a number")
    return count

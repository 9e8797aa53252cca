"""What the readers of per-run coverage reports share: finding the files, and accumulating their counts."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import scipy

from ..._formatting import format_count, format_list
from ...io.files import wrap_read_errors
from ..details import RunDetails
from .coverage_log import CoverageLog, SourceLocation, tabulate_locations
from .source_paths import find_test_files
from .xml_files import is_xml_file, parse_xml, read_root_element

_SUFFIX_PATTERN = re.compile(r"(\.(lcov|cobertura|jacoco))?\.(info|lcov|dat|txt|xml)(\.(gz|bz2|xz|zst))?$", re.I)
# The tools' default names, which identify no run.
_DEFAULT_NAME_PATTERN = re.compile(
    r"(/(lcov|cov|coverage|cobertura|cobertura-coverage|jacoco|jacocoTestReport|reports?|target|site|build|jacoco/test))+$"
)


class FileCoverage(NamedTuple):
    """One run's coverage of one source file."""

    file: str
    counts: Iterable[tuple[int, str, float]]  # line, suffix of the predicate's name ("" or such as ":b0"), count
    get_function: Callable[[int], str | None] = lambda line: None


class CoverageLogBuilder:
    """Accumulates coverage in 12 bytes per nonzero count. Predicates that are never true get no column."""

    def __init__(self) -> None:
        self._columns: dict[str, dict[tuple[int, str], int]] = defaultdict(dict)  # by file, then line and suffix
        self._predicates: list[tuple[str, int, str, str | None]] = []  # file, line, suffix, function
        self._runs: dict[str, tuple[array[int], array[float]]] = {}  # columns and counts

    def add_coverage(self, run_id: str, files: Iterable[FileCoverage] = ()) -> None:
        """Add to the counts of `run_id`, which becomes a run even if `files` is empty."""
        run_columns, run_counts = self._runs.setdefault(run_id, (array("i"), array("d")))
        for file, counts, get_function in files:
            columns = self._columns[file]
            for line, suffix, count in counts:
                if count > 0:
                    if (column := columns.get((line, suffix))) is None:
                        column = columns[line, suffix] = len(self._predicates)
                        self._predicates.append((file, line, suffix, get_function(line)))
                    run_columns.append(column)
                    run_counts.append(count)

    def build_log(self, file_names: Mapping[str, str] = frozendict(), *, keeps_tests: bool = False) -> CoverageLog:
        """Return the log. Files are renamed by `file_names`, and those that get the same name are merged."""
        if not self._predicates:
            raise ValueError("The coverage reports contain no executed line.")
        files = {file_names.get(file, file) for file, columns in self._columns.items() if columns}
        test_files = set() if keeps_tests else find_test_files(files)
        locations: dict[str, SourceLocation] = {}
        indices: dict[str, int] = {}
        merge_matrix = scipy.sparse.dok_array((len(self._predicates),) * 2)
        for column, (logged_file, line, suffix, function) in enumerate(self._predicates):
            if (file := file_names.get(logged_file, logged_file)) not in test_files:
                locations.setdefault(name := f"{file}:{line}{suffix}", (file, line, function))
                merge_matrix[column, indices.setdefault(name, len(indices))] = 1
        columns, values = map(np.concatenate, zip(*self._runs.values(), strict=True))
        row_starts = np.cumsum([0, *(len(run_columns) for run_columns, _ in self._runs.values())])
        counts = scipy.sparse.csr_array((values, columns, row_starts), (len(self._runs), len(self._predicates)))
        note = f"{format_count(len(test_files), 'test file')} left out: {format_list(sorted(test_files))}"
        return CoverageLog(
            counts @ merge_matrix.tocsr()[:, : len(indices)],
            list(self._runs),
            tabulate_locations(locations),
            None,
            RunDetails(notes=(note,) if test_files else ()),
        )


def list_files(directory: Path) -> list[Path]:
    """Return the sorted files under `directory`, except hidden ones and those in hidden directories."""
    paths: list[Path] = []
    for parent, subdirectories, names in directory.walk():
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        paths += [parent / name for name in names if not name.startswith(".")]
    return sorted(filter(Path.is_file, paths))


def get_run_id(path: Path, directory: Path) -> str:
    """Return the report's relative path without its suffix, and without a default name such as "/lcov.info"."""
    return _DEFAULT_NAME_PATTERN.sub("", _SUFFIX_PATTERN.sub("", path.relative_to(directory).as_posix()))


def find_function(functions: Iterable[tuple[int, float, str]], line: int) -> str | None:
    """Return the name of the last function to start that contains `line`, from (first line, last line, name)."""
    return max(((start, name) for start, end, name in functions if start <= line <= end), default=(0, None))[1]


def has_xml_report(path: Path, is_report: Callable[[Element], bool]) -> bool:
    """Return whether `path` is, or contains, an XML file whose root satisfies `is_report`."""
    roots = map(read_root_element, filter(is_xml_file, list_files(path) if path.is_dir() else [path]))
    return any(root is not None and is_report(root) for root in roots)


def read_xml_reports(
    directory: Path,
    format_name: str,
    is_report: Callable[[Element], bool],
    parse_report: Callable[[Element], Iterable[FileCoverage]],
) -> CoverageLog:
    """Read one run from each XML file under `directory` whose root satisfies `is_report`, or that is blank."""
    if not directory.is_dir():
        raise ValueError(f"{directory.name} is one {format_name} report. Pass a directory with one report per test.")
    builder, paths = CoverageLogBuilder(), list_files(directory)
    for path in list(filter(is_xml_file, paths)) or paths:
        if (root := parse_xml(path)) is None or is_report(root):
            with wrap_read_errors(path):
                try:
                    builder.add_coverage(get_run_id(path, directory), () if root is None else parse_report(root))
                except KeyError as error:
                    raise ValueError(f"an element lacks the attribute {error}") from None
    return builder.build_log()

"""The list of log formats, and `read_runs`, which selects among them."""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from ...io.files import FilePath, get_uncompressed_name, wrap_read_errors
from ...io.tables import read_table
from ..outcomes import is_outcome_label
from ..runs import Runs, create_runs
from . import cobertura, coverage_database, gcov, gzoltar, jacoco, junit, lcov, pytest_recording
from .coverage_log import CoverageLog
from .reports import has_xml_report, list_files
from .table_log import apply_outcome_table, parse_table_log
from .tables import EXPECTED_HEADERS


class LogFormat(NamedTuple):
    matches_path: Callable[[Path], bool]
    read_log: Callable[[Path], CoverageLog]


def _find_recordings(path: Path) -> list[Path]:
    paths = [file for file in list_files(path) if ".runs" in file.name.lower()] if path.is_dir() else [path]
    return [file for file in paths if get_uncompressed_name(file).suffix == ".runs"]


def _read_recordings(*paths: Path) -> CoverageLog:
    return pytest_recording.read_logs(
        [file for path in paths for file in (_find_recordings(path) if path.is_dir() else [path])]
    )


# Detected in this order. A file that matches none is read as a table.
LOG_FORMATS = {
    "gzoltar": LogFormat(gzoltar.matches_path, gzoltar.read_log),
    "runs": LogFormat(lambda path: bool(_find_recordings(path)), _read_recordings),
    "coverage": LogFormat(coverage_database.matches_path, coverage_database.read_log),
    "lcov": LogFormat(lcov.matches_path, lcov.read_log),
    "cobertura": LogFormat(cobertura.matches_path, cobertura.read_log),
    "jacoco": LogFormat(jacoco.matches_path, jacoco.read_log),
    "gcov": LogFormat(gcov.matches_path, gcov.read_log),
}
FORMAT_NAMES = (*LOG_FORMATS, "table")


def read_runs(
    path: FilePath | Iterable[FilePath],
    outcomes: Any = None,
    predicates: Any = None,
    *,
    format: str | None = None,
    outcome: Hashable | None = None,
    failing: Any = None,
    encoding: str | None = None,
    header_rows: int | None = None,
) -> Runs:
    """Read the coverage and the outcomes of a program's runs.

    Parameters
    ----------
    path : path or list of paths
        A long or wide table (see `Runs.from_frame`); a ".runs" file, or a list or directory of them to merge;
        coverage.py's data file with a context per test; a directory with one LCOV, Cobertura, JaCoCo or gcov report
        per run; an LCOV file with a TN: section per run; or a GZoltar directory or matrix file.
    outcomes : path, list of paths, DataFrame, Series, mapping or list, optional
        JUnit XML (files or directories), which also gives the tracebacks, or the outcomes by run id or in run order.
        By default, those in `path`; if it has none, all runs are "unknown".
    predicates : path or DataFrame, optional
        The columns predicate, file, line and function. Used only if `path` is a table.
    format : {"runs", "coverage", "lcov", "cobertura", "jacoco", "gcov", "gzoltar", "table"}, optional
        The format of `path`. By default it is detected.
    outcome : column name, optional
        The column of outcomes, if it cannot be detected from its header.
    failing : value or list of values, optional
        The outcomes that mean failure. Needed if they are ambiguous, such as 0 and 1 under the header "result".
    encoding : str, optional
        The encoding of the table files. Needed for text that is neither Unicode nor Western Windows.
    header_rows : int, optional
        The number of header rows in each table file, of which the first names the columns. By default it is detected.

    Returns
    -------
    Runs
        The runs. A warning reports runs without an outcome or without coverage, and outcomes without a run.
    """

    def read_if_path(source: Any) -> Any:
        is_path = isinstance(source, str | os.PathLike)
        return read_table(source, EXPECTED_HEADERS, encoding, header_rows=header_rows).frame if is_path else source

    if format is not None and format not in FORMAT_NAMES:
        raise ValueError(f"format must be one of {', '.join(FORMAT_NAMES)}, not {format!r}.")
    if not (paths := _convert_paths(list(path) if isinstance(path, Iterator) else path)):
        raise ValueError("path must be a path or a non-empty list of paths. For a DataFrame, use Runs.from_frame.")
    for log_path in paths:
        log_path.stat()  # raises FileNotFoundError
    outcome_paths = [] if _is_outcome_list(outcomes) else _convert_paths(outcomes)
    is_junit = bool(outcome_paths) and all(map(junit.matches_path, outcome_paths))
    results = junit.read_results(outcome_paths) if is_junit else None
    outcomes = None if is_junit else read_if_path(outcomes)
    if (log := _read_log(paths, format)) is None:
        log = parse_table_log(read_if_path(paths[0]), outcomes, read_if_path(predicates), outcome)
    elif outcomes is not None:
        log = apply_outcome_table(log, outcomes, outcome)
    return create_runs(log if results is None else junit.apply_results(log, results), failing)


def _is_outcome_list(outcomes: Any) -> bool:
    """Return whether `outcomes` lists words such as "pass", which must not be looked up as directories."""
    return isinstance(outcomes, list | tuple) and all(map(is_outcome_label, outcomes))


def _convert_paths(source: Any) -> list[Path]:
    """Return a path, or a list or tuple of paths, as a list. Return [] for any other value."""
    items = list(source) if isinstance(source, list | tuple) else [source]
    return (
        [Path(item).expanduser() for item in items]
        if all(isinstance(item, str | os.PathLike) for item in items)
        else []
    )


def _read_log(paths: list[Path], format: str | None) -> CoverageLog | None:
    """Read `paths` in `format`, or else in the detected format. Return None for a table."""
    path = paths[0]
    formats = {format or _detect_format(path) for path in paths}
    if len(paths) > 1 and formats != {"runs"}:
        raise ValueError(
            "Only .runs files can be passed as a list. Pass per-test reports as their directory, "
            "and merge coverage.py's data files with `coverage combine`."
        )
    if (format := formats.pop()) == "table":
        return None
    try:
        return _read_recordings(*paths) if len(paths) > 1 else LOG_FORMATS[format].read_log(path)
    except (LookupError, TypeError, AttributeError, ArithmeticError, UnicodeError) as error:
        raise ValueError(f"Cannot read {path.name}: a part of the log is missing or malformed ({error!r}).") from error


def _detect_format(path: Path) -> str:
    with wrap_read_errors(path) if path.suffix.lower() == ".zip" else nullcontext():
        if name := next((name for name, log_format in LOG_FORMATS.items() if log_format.matches_path(path)), None):
            return name
    if has_xml_report(path, junit.is_report):
        raise ValueError(f"{path} has JUnit XML, but no coverage. Pass it as outcomes=, and the coverage as path.")
    if path.is_dir():
        raise ValueError(
            f"{path} contains no .runs file, GZoltar matrix, or LCOV, Cobertura, JaCoCo or gcov JSON report. "
            "For a table or coverage.py's data file, pass the file's path; for other file names, pass format=."
        )
    return "table"

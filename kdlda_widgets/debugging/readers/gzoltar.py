"""GZoltar's coverage of Java tests: the files `matrix`, `spectra` and optionally `tests`."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
import scipy

from ...io.files import read_text, wrap_read_errors
from ..details import RunDetails
from .coverage_log import CoverageLog, SourceLocation, tabulate_locations
from .tracebacks import parse_failure, resolve_frame_files

_COMPONENT_PATTERN = re.compile(r"(?P<class_name>[^#]+)#(?:(?P<method>.*):)?(?P<line>\d+)(?:[;,].*)?")
_RESULT_PATTERN = re.compile(r'"?[,;\t] *"?(PASS|FAIL)"?(?:[,;\t](?: *"[^"]*"|[^,;\t]*)(?:[,;\t]|$)|$)', re.IGNORECASE)


def matches_path(path: Path) -> bool:
    return bool(_find_matrix(path)) if path.is_dir() else path.name.lower() in ("matrix", "matrix.txt")


def read_log(path: Path) -> CoverageLog:
    """Read a matrix file, or a directory that has one at its top level or in sfl/txt."""
    if not (matrix_path := _find_matrix(path) if path.is_dir() else path):
        raise ValueError(f"{path} contains no GZoltar matrix file.")
    return _read_matrix(matrix_path)


def _find_matrix(directory: Path) -> Path | None:
    directories = filter(Path.is_dir, (directory, directory / "sfl" / "txt"))
    return next(filter(None, (_find_file(directory, "matrix") for directory in directories)), None)


def _read_matrix(path: Path) -> CoverageLog:
    """Read the matrix at `path`, with predicate names and run ids from the other files in its directory."""
    if not (spectra_path := _find_file(path.parent, "spectra")):
        raise ValueError(f"{path.name} needs GZoltar's spectra file in the same directory.")
    names = [name for name in _read_lines(spectra_path) if name.lower() not in ("name", "component")]
    names, rows, outcomes = list(_number_duplicates(names, "{};{}")), [], []
    for line_number, line in enumerate(_read_lines(path), 1):
        digits, outcome = "".join(line[:-1].split()), line[-1]
        if outcome not in "+-" or len(digits) != len(names) or digits.strip("01"):
            expected = f"{len(names):,} zeros and ones, as in {spectra_path.name}, then + or -"
            raise ValueError(f"Line {line_number} of {path.name} should be {expected}.")
        rows.append(scipy.sparse.csr_array(np.frombuffer(digits.encode(), np.uint8)[None] == ord("1")))
        outcomes.append(outcome)
    if not rows:
        raise ValueError(f"{path.name} is empty.")
    predicates = tabulate_locations({name: _parse_location(name) for name in names})
    ids, failures = [f"t{index + 1}" for index in range(len(rows))], {}
    if tests_path := _find_file(path.parent, "tests"):
        tests = _read_tests(tests_path)
        ids = list(_number_duplicates([name for name, _, _ in tests], "{} ({})"))
        if len(ids) != len(rows):
            raise ValueError(
                f"{tests_path.name} lists {len(ids):,} tests as name,outcome, but {path.name} has {len(rows):,}."
            )
        for run_id, outcome, (_, has_failed, trace_lines) in zip(ids, outcomes, tests, strict=True):
            if has_failed != (outcome == "-"):
                raise ValueError(f"{tests_path.name} and {path.name} differ in the outcome of {run_id}, or in order.")
            if has_failed and (trace := "\n ".join(trace_lines).strip('" \n')):
                failures[run_id] = parse_failure(trace)
    details = RunDetails(resolve_frame_files(failures, predicates["file"].dropna().unique()))
    return CoverageLog(scipy.sparse.vstack(rows), ids, predicates, pd.Series(outcomes, ids), details)


def _read_tests(path: Path) -> list[tuple[str, bool, list[str]]]:
    """Return each test's name, whether it failed, and the lines of its stack trace. GZoltar quotes no field."""
    tests: list[tuple[str, bool, list[str]]] = []
    for line in _read_lines(path):
        if matches := list(_RESULT_PATTERN.finditer(line)):
            # The parameters in a name such as "T#test[1,PASS,2,x]" may look like the fields after it.
            is_complete = (line.count("[", 0, match.start()) <= line.count("]", 0, match.start()) for match in matches)
            match = next(compress(matches, is_complete), matches[0])
            name = line[: match.start()]
            name = name[1:].replace('""', '"') if name.startswith('"') else name.strip()
            tests.append((name, match[1].upper() == "FAIL", [line[match.end() :]]))
        elif tests:
            tests[-1][2].append(line)
    return tests


def _find_file(directory: Path, stem: str) -> Path | None:
    """Return the first file in `directory` whose lowercase name is `stem`, with or without suffixes."""
    paths = (path for path in sorted(directory.iterdir()) if path.name.lower().split(".")[0] == stem)
    return next(filter(Path.is_file, paths), None)


def _read_lines(path: Path) -> list[str]:
    """Return the stripped, non-blank lines of a file."""
    with wrap_read_errors(path):
        return [line.strip() for line in read_text(path).split("\n") if line.strip()]


def _number_duplicates(names: list[str], template: str) -> Iterator[str]:
    """Yield `names`, with each repetition replaced by `template.format(name, occurrence_number)`."""
    occurrences: Counter[str] = Counter()
    for name in names:
        occurrences[name] += 1
        yield name if occurrences[name] == 1 else template.format(name, occurrences[name])


def _parse_location(name: str) -> SourceLocation:
    """Parse a component name: "org.app.Class$Inner#12" in old spectra, "org.app$Class$Inner#method(int):12" in new."""
    if not (match := _COMPONENT_PATTERN.fullmatch(name)):
        return None, None, None
    method, (prefix, _, suffix) = match["method"], match["class_name"].partition("$")
    outer_class = f"{prefix}.{suffix.partition('$')[0]}".lstrip(".") if method is not None and suffix else prefix
    return outer_class.replace(".", "/") + ".java", int(match["line"]), method and method.partition("(")[0]

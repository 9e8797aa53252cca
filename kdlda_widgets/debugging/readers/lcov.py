"""LCOV tracefiles: a directory with one file per run, or a file with a TN: section per run."""

import math
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...io.files import read_text, wrap_read_errors
from .coverage_log import CoverageLog
from .reports import CoverageLogBuilder, FileCoverage, find_function, get_run_id, list_files

_NAME_PATTERN = re.compile(r"(\.info|\.lcov|^lcov|^coverage\.dat)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_FUNCTION_PATTERN = re.compile(r"(\d+),(?:(\d+),)?(.*)")
_UNUSED_KEY_PATTERN = re.compile(r"[A-Z]+|#.*|")


def matches_path(path: Path) -> bool:
    return any(_NAME_PATTERN.search(file.name) for file in (list_files(path) if path.is_dir() else [path]))


def read_log(path: Path) -> CoverageLog:
    builder, paths = CoverageLogBuilder(), list_files(path) if path.is_dir() else [path]
    for report_path in [file for file in paths if _NAME_PATTERN.search(file.name)] or paths:
        with wrap_read_errors(report_path):
            text = read_text(report_path)
            has_sections = len({name.strip() for name in re.findall(r"^[ \t]*TN:(.*)", text, re.MULTILINE)} - {""}) > 1
            if has_sections:
                for test_name, coverage in _parse_records(text):
                    if test_name:  # an unnamed section is the baseline of `lcov --initial`
                        builder.add_coverage(test_name, [coverage])
            elif path.is_dir():
                builder.add_coverage(get_run_id(report_path, path), (coverage for _, coverage in _parse_records(text)))
            else:
                raise ValueError("it has no TN: section per test. Pass a directory with one tracefile per test")
    return builder.build_log()


def _parse_records(text: str) -> Iterator[tuple[str, FileCoverage]]:
    """Yield the test name and the coverage of each record from SF: to end_of_record."""
    test_name, file, start, end = "", "", 0, math.inf
    counts: list[tuple[int, str, float]] = []
    functions: list[tuple[int, float, str]] = []
    for line_number, match in enumerate(re.finditer(r"^.*", text, re.MULTILINE), 1):
        key, _, value = match[0].strip().partition(":")
        try:
            if key == "DA" and file:
                line, count = value.split(",")[:2]  # a checksum may follow
                counts.append((int(line), "", float(count)))
            elif key == "BRDA" and file:
                line, block, *branch, count = value.split(",")
                label = ",".join(branch) if block == "0" else f"{block}.{','.join(branch)}"
                counts.append((int(line), _format_branch(label), 0 if count == "-" else float(count)))
            elif key == "FN" and (function := _FUNCTION_PATTERN.fullmatch(value)):
                functions.append((int(function[1]), float(function[2] or math.inf), function[3]))
            elif key == "FNL":  # since LCOV 2.2: the lines of a function, whose name follows in FNA
                start, *ends = map(int, value.split(",")[1:])
                end = min(ends, default=math.inf)
            elif key == "FNA":
                functions.append((start, end, value.split(",", 2)[2]))
            elif key == "TN":
                test_name = value.strip()
            elif key in ("SF", "KF") and not file:
                file, counts, functions = value.strip(), [], []
            elif key == "end_of_record":
                if file:
                    yield test_name, FileCoverage(file, counts, partial(find_function, functions))
                file = ""
            elif key in ("DA", "BRDA", "SF") or not _UNUSED_KEY_PATTERN.fullmatch(key):
                raise ValueError
        except ValueError, IndexError:
            raise ValueError(f"line {line_number}, {match[0][:60]!r}, is not valid LCOV at that position") from None
    if file:
        raise ValueError(f"it is truncated: the record of {file} has no end_of_record")


def _format_branch(label: str) -> str:
    """Return a predicate suffix: "->12" for coverage.py's "jump to line 12", otherwise such as ":b0"."""
    target = label.removeprefix("jump to line ")
    return f"->{target}" if target != label else f":b{label}" if label[:1].isdigit() else f":{label}"

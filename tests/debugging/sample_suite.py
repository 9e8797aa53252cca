"""A small suite with two faults, tracebacks and source digests, and one failure without coverage."""

import hashlib
import warnings
import zlib
from dataclasses import replace

import pandas as pd

import kdlda_widgets as kd
from kdlda_widgets.debugging.details import Failure, Frame, RunDetails, SourceDigest

SOURCE = """\
def add(left, right):
    if left < 0:
        left = -left
        right = -right
        carry = 0
        left += carry
    return left + right


def divide(left, right):
    if not right:
        return left / right
    return left // right
"""
# By test function: the number of tests, the lines that they execute, and their exception.
TESTS = {
    "test_add": (20, [2, 7], None),
    "test_add_negative": (12, [2, 3, 4, 5, 6, 7], "AssertionError"),
    "test_divide": (20, [11, 13], None),
    "test_divide_zero": (8, [11, 12], "ZeroDivisionError"),
    "test_import": (1, [], "ImportError"),
}


def create_digest(text):
    content = text.encode()
    checksums = tuple(zlib.crc32(line.strip()) for line in content.splitlines())
    return SourceDigest(hashlib.sha256(content).hexdigest(), checksums)


def create_sample_runs(suffix=""):
    """`suffix` is appended to each message and, without surrogates, to each test id."""
    counts, outcomes, failures = {}, {}, {}
    for name, (test_count, lines, exception) in TESTS.items():
        for index in range(test_count):
            run = f"tests/test_calc.py::{name}[{index}]{suffix.encode(errors='replace').decode()}"
            counts[run], outcomes[run] = {f"calc.py:{line}": 1 for line in lines}, "fail" if exception else "pass"
            if exception:
                frames = [Frame("tests/test_calc.py", 5, name), *(Frame("calc.py", line, "f") for line in lines[-1:])]
                failures[run] = Failure(exception, f"case {index}{suffix}\nsecond line", tuple(frames))
    with warnings.catch_warnings(action="ignore"):  # of the run without coverage
        runs = kd.Runs.from_frame(pd.DataFrame(list(counts.values()), list(counts)).fillna(0), outcomes)
    return replace(runs, details=RunDetails(failures, {"calc.py": create_digest(SOURCE)}, "pytest"))

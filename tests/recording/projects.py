"""Writes small projects and runs pytest on them in a subprocess."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from kdlda_widgets.debugging.readers.pytest_recording import read_log

# Function `name` has one line, so a test's coverage can be compared as a set of function names.
LIBRARY = "".join(f"def {name}(*_):\n    return 1\n" for name in ["first", "second", "third", "fourth"])


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(dedent(content).lstrip("\n"))


def run_pytest(directory, *options, autoload=False):
    """Run pytest with the plugin. Without `autoload`, other plugins need `-p`, which makes it start faster."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2]), "PYTHONDONTWRITEBYTECODE": "1"}
    if not autoload:
        environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        options = ("-p", "kdlda_widgets.recording", *options)
    command = [sys.executable, "-m", "pytest", *options]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True, check=False)


def record_project(directory, tests, *options, files=None, status=0):
    """Record `tests` as test_a.py, next to lib.py and `files`; check the exit `status` unless it is None."""
    write_files(directory, {"lib.py": LIBRARY, "test_a.py": tests, **(files or {})})
    result = run_pytest(directory, "--record-runs", "tests.runs", *options)
    assert status in (None, result.returncode), result.stdout + result.stderr
    return read_log(directory / "tests.runs")


def get_coverage(log, column="function"):
    """Return the set of `column` values that each test executed, by the last part of the test's id."""
    values = log.predicates.reset_index()[column]
    rows = zip(log.run_ids, log.counts.toarray(), strict=True)
    return {test.rpartition("::")[2]: set(values[row > 0].dropna()) for test, row in rows}

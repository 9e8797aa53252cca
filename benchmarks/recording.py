"""The time of a recorded test suite, against plain pytest and pytest-cov with per-test contexts.

The suites are those of DATA/mutants/*.json, without faults. Times include the interpreter's startup.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .mutants import download_source

REPEAT_COUNT = 5


def time_suite(specification, directory, repeat_count=REPEAT_COUNT):
    """Return the minimum wall and CPU seconds of each configuration, over interleaved runs after one warmup."""
    source = specification["source"]
    configurations = {
        "plain": [],
        "recorded": ["--record-runs", "tests.runs", "--record-source", source],
        "pytest-cov": [
            f"--cov={source}",
            "--cov-context=test",
            "--cov-branch",
            "--cov-report=",
            "--cov-config=empty.ini",
        ],
    }
    (directory / "empty.ini").write_text("[run]\ncore = ctrace\n")  # the default core, sysmon, has no contexts
    command = [sys.executable, "-m", "pytest", "-q", "-o", "addopts=", *specification["pytest_arguments"]]
    command += ["-p", "kdlda_widgets.recording", "-p", "pytest_cov.plugin"]
    paths = os.pathsep.join(map(str, [directory, directory / "src", Path(__file__).parents[1]]))
    environment = os.environ | {"PYTHONPATH": paths, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    timings = {(name, clock): [] for clock in ["wall", "CPU"] for name in configurations}
    for _ in range(repeat_count + 1):
        for name, options in configurations.items():
            wall_start, cpu_start = time.perf_counter(), sum(os.times()[2:4])
            result = subprocess.run(
                [*command, *options], cwd=directory, env=environment, capture_output=True, check=False
            )
            if result.returncode not in (0, 1):
                raise RuntimeError(f"pytest exited with status {result.returncode}: {result.stdout + result.stderr}")
            timings[name, "wall"].append(time.perf_counter() - wall_start)
            timings[name, "CPU"].append(sum(os.times()[2:4]) - cpu_start)
    return {f"{name}, {clock} s": min(seconds[1:]) for (name, clock), seconds in timings.items()}


def generate_tables(datasets):
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        for path in sorted((datasets.directory / "mutants").glob("*.json")):
            specification = json.loads(path.read_text())
            directory = download_source(specification, Path(temporary))
            rows.append({"suite": path.stem, **time_suite(specification, directory)})
    yield "time of a recorded suite", rows

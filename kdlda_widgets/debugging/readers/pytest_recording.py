"""The ".runs" files of the `kdlda_widgets.recording` plugin."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from ...io.files import FilePath, get_uncompressed_name, read_bytes, wrap_read_errors
from ...io.run_records import Recording, parse_recording
from ..details import RunDetails
from .coverage_log import CoverageLog, SourceLocation, create_count_matrix, tabulate_locations

_OUTCOME_PRECEDENCE = {"skipped": 0, "failed": 2}  # any other outcome has 1


def read_log(path: Path) -> CoverageLog | None:
    """Read a recording, compressed or not, or a directory of ".runs" files. Return None for any other `path`."""
    if path.is_dir():
        shards = sorted(filter(Path.is_file, path.rglob("*.runs")))
        return read_logs(shards) if shards else None
    return read_logs([path]) if get_uncompressed_name(path).suffix == ".runs" else None


def read_logs(paths: Iterable[FilePath]) -> CoverageLog:
    """Merge the shards at `paths`. For a test in several, failed overrides passed, which overrides skipped."""
    locations: dict[str, SourceLocation] = {}
    columns: dict[str, int] = {}
    runs: dict[str, dict[str, Any]] = {}
    sources: dict[str, Any] = {}
    notes: list[str] = []
    shard_paths = [Path(path).expanduser() for path in paths]
    if not shard_paths:
        raise ValueError("paths is empty; expected at least one .runs file.")
    for path in shard_paths:
        with wrap_read_errors(path):
            recording = _read_recording(path)
            for file, (sha256, checksums) in recording.sources.items():
                if sources.setdefault(file, (sha256, tuple(checksums)))[0] != sha256:
                    raise ValueError(f"it was recorded with another version of {file} than the shards before it")
            shard_columns = [columns.setdefault(name, len(columns)) for name, *_ in recording.predicates]
            locations |= {name: (file, line, function) for name, file, line, function in recording.predicates}
            for run in recording.runs:
                run["true"] = [shard_columns[index] for index in run["true"]]
                runs[run["run"]] = max(runs.get(run["run"], run), run, key=_get_precedence)
        notes += [f"{path.name}: {note}" if len(shard_paths) > 1 else note for note in recording.notes]
    counts = create_count_matrix((dict.fromkeys(run["true"], 1) for run in runs.values()), len(columns))
    failures = {test: run["failure"] for test, run in runs.items() if "failure" in run}
    outcomes = pd.Series([run["outcome"] for run in runs.values()], list(runs))
    details = RunDetails.from_tuples(failures, sources, "pytest", tuple(notes))
    return CoverageLog(counts, list(runs), tabulate_locations(locations), outcomes, details)


def _read_recording(path: Path) -> Recording:
    recording = parse_recording(read_bytes(path))
    if not recording.runs:
        raise ValueError("it contains no tests")
    if not recording.predicates:
        raise ValueError("no test executed a recorded source file; check --record-source")
    if recording.is_stale:
        recording.notes.insert(0, "The recording is stale: a later pytest run recorded nothing and did not replace it.")
        warnings.warn(f"{path.name}: {recording.notes[0]}", skip_file_prefixes=(str(Path(__file__).parents[2]),))
    return recording


def _get_precedence(run: dict[str, Any]) -> int:
    return _OUTCOME_PRECEDENCE.get(run["outcome"], 1)

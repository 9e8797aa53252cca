"""Collect a model's findings, the recorded failures and the source lines in a `Report`."""

import os
import shlex
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..._validation import validate_integer
from .. import findings
from ..details import RunDetails
from ..outcomes import CRASHED, SUCCESSFUL
from ..sources import SourceFile, SourceRoot
from ..state import NO_BUG
from ..ties import rank_lines
from ..view import DeltaLDAView
from .labels import get_first_line
from .model import BugGroup, ExceptionCount, Excerpt, Report, RunGroup, SourceLine, SuspectBlock, SuspectLine

_CONTEXT_LINE_COUNT, _MAX_EXCERPTED_LINE_COUNT, _MAX_LINE_LENGTH = 2, 12, 300


def create_report(view: DeltaLDAView, root: SourceRoot | None = None, block_count: int = 3) -> Report:
    """Report `block_count` blocks of suspects for each bug. The model must be fitted if any run failed."""
    state, details, ids = view.state, view.runs.details, view.runs.ids.map(str)
    block_count, sources = validate_integer(block_count, "n", 1), _SourceReader(root, details)
    groups, failing_rows, bugs = state.compute_groups(), state.find_rows(CRASHED), []
    for summary in findings.summarize_bugs(view).reset_index().to_dict("records") if state.bugs else ():
        if not summary["runs"]:
            continue
        lines = rank_lines(view)
        lines = lines[(lines["bug"] == summary["bug"]) & (lines["block"] < block_count)]
        nearest_passing_run = summary["nearest_passing_run"]
        bugs.append(
            BugGroup(
                **vars(_create_group(list(ids[groups == summary["bug"]]), str(summary["typical_run"]), details)),
                **{name: summary[name] for name in ("bug", "name", "confidence", "signature")},
                nearest_passing_run=None if nearest_passing_run is None else str(nearest_passing_run),
                suspects=[_create_block(block, sources) for _, block in lines.groupby("block")],
            )
        )
    unexplained = list(ids[failing_rows[groups[failing_rows] == NO_BUG]])
    return Report(
        failing_rows.size,
        state.find_rows(SUCCESSFUL).size,
        [*list_notes(view), *sources.notes],
        sorted(bugs, key=lambda bug: -len(bug.runs)),
        _create_group(unexplained, next(iter(unexplained), None), details),
    )


def list_notes(view: DeltaLDAView) -> list[str]:
    """Return the warnings about the model and its log."""
    return list(filter(None, [findings.get_note(view), *view.runs.describe_mismatches(), *view.runs.details.notes]))


def count_exceptions(run_ids: Sequence[str], typical_run: str | None, details: RunDetails) -> list[ExceptionCount]:
    """Count the failures of `run_ids` by exception type. The example of each is `typical_run`, or else the first run."""
    runs_by_exception = defaultdict(list)
    for run in sorted(run_ids, key=lambda run: run != typical_run):
        if run in details.failures:
            runs_by_exception[details.failures[run].exception].append(run)
    counts = []
    for runs in sorted(runs_by_exception.values(), key=len, reverse=True):
        failure = details.failures[runs[0]]
        messages = {get_first_line(details.failures[run].message) for run in runs}
        example = failure.message, runs[0], list(failure.frames)
        counts.append(ExceptionCount(failure.exception, *example, len(runs), len(messages)))
    return counts


def create_rerun_command(run_id: str, runner: str) -> str | None:
    """Return the POSIX shell command that runs one test, or None if `runner` is not known to accept its id."""
    if runner != "pytest":
        return None
    argument = f"./{run_id}" if run_id.startswith(("-", "@")) else run_id  # else an option, or a file of arguments
    if argument.isprintable():
        return f"pytest {shlex.quote(argument)}"
    try:
        encoded = os.fsencode(argument)
    except UnicodeEncodeError:  # no command line can hold it
        return None
    escaped = (chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\{byte:03o}" for byte in encoded)
    return f"pytest $'{''.join(escaped)}'"


class _SourceReader:
    """Reads each file once, and collects notes on those that are edited or unreadable."""

    def __init__(self, root: SourceRoot | None, details: RunDetails) -> None:
        self._root, self._details, self._files = root, details, dict[str, SourceFile | None]()
        self._errors: list[str] = []
        self._edit_notes: list[str] = []

    @property
    def notes(self) -> list[str]:
        return [*self._edit_notes, *(f"Some source lines are not shown. {error}" for error in self._errors[:1])]

    def read_file(self, file: str | None) -> SourceFile | None:
        if self._root is None or file is None:
            return None
        if file not in self._files:
            self._files[file] = None
            try:
                self._files[file] = source = self._root.read_file(file, self._details.sources.get(file))
            except ValueError as error:
                self._errors.append(str(error))
            else:
                if source.is_edited:
                    self._edit_notes.append(
                        f"{file} has been edited since the recording. Suspects have its current line numbers."
                    )
        return self._files[file]


def _create_group(run_ids: list[str], typical_run: str | None, details: RunDetails) -> RunGroup:
    command = None if typical_run is None else create_rerun_command(typical_run, details.runner)
    return RunGroup(run_ids, count_exceptions(run_ids, typical_run, details), typical_run, command)


def _create_block(block: pd.DataFrame, sources: _SourceReader) -> SuspectBlock:
    rows = block.astype(object).where(block.notna(), None).to_dict("records")
    lines = [_create_line(row, sources) for row in rows]
    numbers_by_file = defaultdict(set)
    for line in lines:
        if line.file and line.current_line:
            numbers_by_file[line.file].add(line.current_line)
    excerpts: list[Excerpt] = []
    for file, numbers in numbers_by_file.items():
        source = sources.read_file(file)
        assert source
        centres = [line.current_line for line in lines[:_MAX_EXCERPTED_LINE_COUNT] if line.file == file]
        offsets = range(-_CONTEXT_LINE_COUNT, _CONTEXT_LINE_COUNT + 1)
        shown = {centre + offset for centre in centres if centre for offset in offsets}
        for number in sorted(number for number in shown if 1 <= number <= len(source.lines)):
            if number == 1 or number - 1 not in shown:
                excerpts.append(Excerpt(file, []))
            excerpts[-1].lines.append(
                SourceLine(number, source.lines[number - 1][:_MAX_LINE_LENGTH], number in numbers)
            )
    return SuspectBlock(rows[0]["rank"], rows[0]["score"], lines, excerpts)


def _create_line(row: dict[Any, Any], sources: _SourceReader) -> SuspectLine:
    file, function = (None if row[name] is None else str(row[name]) for name in ("file", "function"))
    line = None if row["line"] is None else int(row["line"])
    source = sources.read_file(file) if line else None
    current_line = source.line_map.get(line) if source and line else None
    has_changed = source is not None and current_line is None
    statistics = int(row["at_least"]), row["failing"], row["passing"]
    return SuspectLine(str(row["predicate"]), file, line, current_line, has_changed, function, *statistics)

"""A ΔLDA model as JSON of bounded size, for the page."""

import fnmatch
import json
from typing import Any

import numpy as np
import pandas as pd

from ..charts.colors import get_topic_color
from ..debugging import findings
from ..debugging.outcomes import CRASHED
from ..debugging.report.builder import count_exceptions, create_rerun_command
from ..debugging.report.labels import MAX_EXCEPTION_COUNT, escape_controls, format_exception, format_frame
from ..debugging.sources import SourceRoot
from ..debugging.state import NO_BUG
from ..debugging.ties import rank_lines
from ..debugging.view import DeltaLDAView
from ..inference.arrays import Array
from .commands import Snapshot

_BLOCK_COUNT, _MAX_BLOCK_LINE_COUNT, _MAX_SUSPECT_COUNT, _CONTEXT_LINE_COUNT = 5, 20, 40, 4
_MAX_FRAME_COUNT, _MAX_MESSAGE_LENGTH = 100, 5_000


def convert_to_records(table: pd.DataFrame) -> Any:
    """Rows as JSON values, with null for missing values, and long strings truncated."""
    truncated = table.map(lambda value: value[:300] if isinstance(value, str) else value)
    return json.loads(truncated.to_json(orient="records", double_precision=4, default_handler=str))


def query_runs(
    view: DeltaLDAView, text: str = "", outcome: str = "", bug: int | None = None, sort: str = "", falling: bool = False
) -> pd.DataFrame:
    """The run table, filtered and sorted. Its index is the runs' positions. NO_BUG as `bug` selects the unexplained."""
    state, runs, outcomes = view.state, view.runs, findings.get_outcomes(view).to_numpy()
    table = pd.DataFrame({"run": runs.ids.map(str), "outcome": outcomes, "held": state.assigned_bugs != NO_BUG})
    table["events"], table["bug"] = runs.counts.sum(axis=1), pd.Series(state.compute_groups()).replace(NO_BUG, np.nan)
    table["confidence"] = findings.compute_confidence(view).reindex(runs.ids).to_numpy() if state.sweeps else np.nan
    table["usage"] = pd.Series(state.main_usage if state.sweeps else np.nan, table.index).mask(outcomes == "set aside")
    if text := text.strip():
        pattern, ids = text.casefold().replace("[", "[[]"), table["run"].str.casefold()
        table = table[ids.isin(fnmatch.filter(ids, f"*{pattern}*"))]
    if outcome:
        table = table[table["outcome"] == outcome]
    if bug == NO_BUG:
        table = table[(table["outcome"] == CRASHED) & table["bug"].isna()]
    elif bug is not None:
        table = table[table["bug"] == bug]
    if sort:
        return table.sort_values(
            sort, ascending=not falling, kind="stable", key=_pad_numbers if sort == "run" else None
        )
    return table.sort_values("outcome", kind="stable", key=lambda tags: tags != "crashed")


def _pad_numbers(ids: pd.Series) -> pd.Series:
    return ids.str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True)  # so that t2 precedes t10


def create_bug_cards(view: DeltaLDAView) -> list[Snapshot]:
    """A card for each bug that has runs. An empty bug stays in the model, and its card returns with its runs."""
    lines, groups = rank_lines(view), view.state.compute_groups()
    lines = lines[lines["block"] < _BLOCK_COUNT].groupby(["bug", "block"]).head(_MAX_BLOCK_LINE_COUNT)
    lines = lines.groupby("bug").head(_MAX_SUSPECT_COUNT)
    columns = view.runs.predicates.index.get_indexer(pd.Index(lines["predicate"]))
    lines = lines.assign(column=columns, attached=np.isin(columns, list(view.state.attached)))
    summary = findings.summarize_bugs(view)
    return [
        card
        | {"id": bug, "colour": get_topic_color(bug), "suspects": convert_to_records(lines[lines["bug"] == bug])}
        | {"exceptions": _list_exceptions(view, np.flatnonzero(groups == bug), str(summary["typical_run"][bug]))}
        for bug, card in zip(view.state.bugs, convert_to_records(summary), strict=True)
        if card["runs"]
    ]


def create_unexplained_card(view: DeltaLDAView) -> Snapshot | None:
    """The failing runs that are in no bug, if there are any. Until inference has run, they may only be pending."""
    rows = np.intersect1d(view.state.find_rows(CRASHED), np.flatnonzero(view.state.compute_groups() == NO_BUG))
    card = {"runs": rows.size, "pending": view.state.is_stale, "exceptions": _list_exceptions(view, rows, None)}
    return card if rows.size else None


def _list_exceptions(view: DeltaLDAView, rows: Array, typical_run: str | None) -> list[Snapshot]:
    rows_by_id = dict(zip(view.runs.ids[rows].map(str), rows.tolist(), strict=True))
    return [
        {
            "label": escape_controls(format_exception(exception))[:300],
            "count": exception.count,
            "row": rows_by_id[exception.run],
        }
        for exception in count_exceptions(list(rows_by_id), typical_run, view.runs.details)[:MAX_EXCEPTION_COUNT]
    ]


def create_traceback(view: DeltaLDAView, row: int) -> Snapshot | None:
    """The recorded failure of the run at `row`, if it has one."""
    run, details = str(view.runs.ids[row]), view.runs.details
    if (failure := details.failures.get(run)) is None:
        return None
    message = ": ".join(filter(None, [failure.exception, failure.message]))[:_MAX_MESSAGE_LENGTH]
    return {
        "run": run[:300],
        "message": "\n".join(map(escape_controls, message.expandtabs(4).splitlines())),
        "frames": [escape_controls(format_frame(frame))[:300] for frame in failure.frames[-_MAX_FRAME_COUNT:]],
        "command": create_rerun_command(run, details.runner) if len(run) <= _MAX_MESSAGE_LENGTH else None,
    }


def list_judgements(view: DeltaLDAView) -> list[Snapshot]:
    """The predicates that the user has attached or dismissed."""
    state, names = view.state, view.runs.predicates.index
    labels = {column: f"{names[column]} → {findings.get_bug_name(view, bug)}" for column, bug in state.attached.items()}
    labels |= {column: f"{names[column]} dismissed" for column in state.dismissed}
    return [{"column": column, "label": label[:300]} for column, label in list(labels.items())[-200:]]


def create_source_excerpt(view: DeltaLDAView, root: SourceRoot | None, column: int) -> Snapshot:
    """The lines around a predicate, each with the bug that scores it highest."""
    file, line = view.runs.predicates.iloc[column][["file", "line"]]
    if pd.isna(file) or pd.isna(line):
        raise ValueError("The log does not say where this predicate is.")
    if root is None:
        raise ValueError('To see the source here, name its directory: kd.Debugger(bugs, source_root="src").')
    source, suspects = root.read_file(file, view.runs.details.sources.get(file)), rank_lines(view)
    best = suspects[suspects["file"] == file].sort_values("score").groupby("line").last()
    shades = {
        source.line_map.get(number): {"bug": int(best["bug"][number]), "score": float(best["score"][number])}
        for number in best.index
    }
    current_line, note = source.line_map.get(line := int(line)), ""
    if current_line is None:
        note = f"Line {line} has changed since the recording, so it is not marked."
    elif current_line != line:
        note = f"The file has been edited since the recording: line {line} is now line {current_line}."
    centre = source.line_map.get(max((number for number in source.line_map if number <= line), default=0), 1)
    lines = [
        {"number": number, "text": text[:300]} | shades.get(number, {})
        for number, text in enumerate(source.lines, 1)
        if abs(number - centre) <= _CONTEXT_LINE_COUNT
    ]
    return {"file": file[:300], "line": current_line, "note": note, "lines": lines}

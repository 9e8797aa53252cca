"""A report for a bug tracker or a CI job summary. All text from the log is inside code spans and fenced blocks."""

import re
from collections.abc import Iterable

from ..._formatting import format_count
from . import labels
from .model import BugGroup, Report, RunGroup

_MAX_LISTED_RUN_COUNT = 20


def render_markdown(report: Report) -> str:
    lines = [f"# {labels.format_title(report)}", "", labels.format_baseline(report)]
    for note in report.notes:
        lines += ["", f"Note: {_format_code_span(note)}"]
    for bug in report.bugs:
        name = f": {_format_code_span(bug.name)}" if bug.name else ""
        lines += ["", f"## Bug {bug.bug}{name} ({format_count(len(bug.runs), 'run')})", ""]
        lines += [*_format_exceptions(bug), *_format_findings(bug), *_format_runs(bug)]
    if (group := report.unexplained).runs:
        lines += ["", f"## Unexplained ({format_count(len(group.runs), 'run')})", "", labels.UNEXPLAINED_HINT]
        lines += [*[""] * bool(group.exceptions), *_format_exceptions(group), *_format_runs(group)]
    return "\n".join(lines) + "\n"


def _format_exceptions(group: RunGroup) -> list[str]:
    lines = [
        f"- {exception.count:,} × {_format_code_span(labels.format_exception(exception))}"
        + "".join(f" at {_format_code_span(labels.format_frame(frame))}" for frame in exception.frames[-1:])
        for exception in group.exceptions[: labels.MAX_EXCEPTION_COUNT]
    ]
    omitted_count = len(group.exceptions) - len(lines)
    return lines + [f"- and {format_count(omitted_count, 'more exception type')}"] * bool(omitted_count)


def _format_findings(bug: BugGroup) -> list[str]:
    facts = {
        "Its runs have": bug.signature,
        "Typical run": bug.typical_run,
        "Passing run most like it": bug.nearest_passing_run,
    }
    lines = [f"- {label}: {_format_code_span(value)}" for label, value in facts.items() if value]
    lines += [f"- Mean confidence of the grouping: {bug.confidence:.0%}", ""]
    lines += ["| rank | suspect | tied lines | score | in its runs | in passing runs |", "|--:|---|--:|--:|--:|--:|"]
    for block in bug.suspects:
        locations = "; ".join(map(_format_code_span, labels.list_locations(block))).replace("|", "\\|")
        shares = [labels.format_share(block, column) for column in ("failing", "passing")]
        lines.append(f"| {block.rank} | {locations} | {len(block.lines)} | {block.score:.2f} | {' | '.join(shares)} |")
    for excerpt in bug.suspects[0].excerpts if bug.suspects else ():
        source = [
            f"{'>' if line.is_suspect else ' '} {line.number:>5} | {line.text.expandtabs(4)}" for line in excerpt.lines
        ]
        lines += _format_code_block([excerpt.file, *source], "text")
    return lines


def _format_runs(group: RunGroup) -> list[str]:
    omitted_count = len(group.runs) - _MAX_LISTED_RUN_COUNT
    runs = ", ".join(map(_format_code_span, group.runs[:_MAX_LISTED_RUN_COUNT]))
    lines = ["", f"Runs: {runs}{f' and {omitted_count:,} more' if omitted_count > 0 else ''}"]
    return lines + (_format_code_block([group.rerun_command], "sh") if group.rerun_command else [])


def _create_fence(text: str, min_length: int) -> str:
    return "`" * max([min_length, *(len(backticks) + 1 for backticks in re.findall("`+", text))])


def _format_code_span(text: str) -> str:
    """Return `text` as a one-line code span, so that markup, links and mentions in it are not interpreted."""
    fence = _create_fence(text := labels.escape_controls(text) or " ", 1)
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def _format_code_block(lines: Iterable[str], language: str) -> list[str]:
    fence = _create_fence(text := "\n".join(map(labels.escape_controls, lines)), 3)
    return ["", fence + language, text, fence]

"""A report for a terminal."""

import textwrap

from ..._formatting import format_count
from . import labels
from .model import BugGroup, Excerpt, Report, RunGroup

_MAX_LISTED_RUN_COUNT, _MIN_WIDTH = 10, 40
_BOLD, _DIM, _RED, _YELLOW, _CYAN = "1", "2", "31", "33", "36"  # ANSI SGR parameters


def render_text(report: Report, width: int = 100, color: bool = False) -> str:
    """Wrap prose and cut source lines at `width`. Test ids, locations and commands stay whole, so they can be copied."""
    writer = _TextWriter(max(width, _MIN_WIDTH), color)
    writer.add_line(labels.format_title(report), style=_BOLD)
    writer.add_paragraph(labels.format_baseline(report))
    for note in report.notes:
        writer.add_paragraph(f"Note: {note}", style=_YELLOW)
    for bug in report.bugs:
        title = f"Bug {bug.bug}{f' ({bug.name})' if bug.name else ''}"
        writer.add_heading(f"{title}: {format_count(len(bug.runs), 'run')}, confidence {bug.confidence:.0%}")
        writer.add_exceptions(bug)
        writer.add_suspects(bug)
        writer.add_runs(bug)
    if report.unexplained.runs:
        writer.add_heading(f"Unexplained: {format_count(len(report.unexplained.runs), 'run')}")
        writer.add_paragraph(labels.UNEXPLAINED_HINT, 2)
        writer.add_exceptions(report.unexplained)
        writer.add_runs(report.unexplained)
    return "\n".join(writer.lines) + "\n"


class _TextWriter:
    def __init__(self, width: int, color: bool) -> None:
        self.lines, self._width, self._color = list[str](), width, color

    def add_line(self, text: str = "", indent: int = 0, style: str = "") -> None:
        text = labels.escape_controls(text)
        self.lines.append(" " * indent + (f"\x1b[{style}m{text}\x1b[0m" if style and self._color else text))

    def add_paragraph(self, text: str, indent: int = 0, style: str = "") -> None:
        text, width = labels.escape_controls(text), self._width - indent
        for line in textwrap.wrap(text, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False):
            self.add_line(line, indent, style)

    def add_heading(self, text: str) -> None:
        self.add_line()
        self.add_line(f"-- {text} ".ljust(self._width, "-"), style=_BOLD)

    def add_exceptions(self, group: RunGroup) -> None:
        for exception in group.exceptions[: labels.MAX_EXCEPTION_COUNT]:
            self.add_paragraph(f"{exception.count:,} x {labels.format_exception(exception)}", 2, _RED)
            if exception.frames:
                self.add_line(f"at {labels.format_frame(exception.frames[-1])}", 6, _DIM)
        if omitted := group.exceptions[labels.MAX_EXCEPTION_COUNT :]:
            self.add_line(f"and {format_count(len(omitted), 'more exception type')}", 2)

    def add_suspects(self, bug: BugGroup) -> None:
        for index, block in enumerate(bug.suspects):
            if not index and bug.exceptions:
                self.add_line()
            size = labels.format_block_size(block)
            self.add_paragraph(f"Suspect {block.rank}: {size and f'{size}; '}{labels.format_evidence(block)}", 2)
            for location in labels.list_locations(block):
                self.add_line(location, 4, _CYAN)
            for excerpt in block.excerpts if not index else ():
                self._add_excerpt(excerpt, has_title=len(block.excerpts) > 1)

    def add_runs(self, group: RunGroup) -> None:
        self.add_line()
        self.add_line("Runs:", 2)
        for run in group.runs[:_MAX_LISTED_RUN_COUNT]:
            self.add_line(run, 4)
        if (omitted_count := len(group.runs) - _MAX_LISTED_RUN_COUNT) > 0:
            self.add_line(f"and {omitted_count:,} more", 4, _DIM)
        self.add_line("Re-run one:" if group.rerun_command else "Typical run:", 2)
        self.add_line(group.rerun_command or group.typical_run or "", 4, _BOLD)

    def _add_excerpt(self, excerpt: Excerpt, has_title: bool) -> None:
        if has_title:
            self.add_line(f"... {excerpt.file}", 6, _DIM)
        for line in excerpt.lines:
            text = labels.escape_controls(
                f"{'>' if line.is_suspect else ' '} {line.number:>5} | {line.text.expandtabs(4)}"
            )
            text = text if len(text) <= self._width - 4 else text[: self._width - 7] + "..."
            self.add_line(text.rstrip(), 4, _BOLD if line.is_suspect else _DIM)

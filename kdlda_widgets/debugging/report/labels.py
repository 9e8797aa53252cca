"""The wording that the text, Markdown and HTML formats share. Results are plain text, which each format escapes."""

from collections import defaultdict
from itertools import groupby

from ..._formatting import format_count, format_list
from ..details import Frame
from .model import ExceptionCount, Report, SuspectBlock, SuspectLine

UNEXPLAINED_HINT = "These runs failed, but match no bug's signature or have no coverage."
MAX_EXCEPTION_COUNT = 3
_MAX_MESSAGE_LENGTH, _MAX_LOCATION_COUNT, _MAX_RANGE_COUNT = 200, 5, 8


def escape_controls(text: str) -> str:
    """Replace control, bidirectional and other unprintable characters, including line breaks, by Python's escapes."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def format_title(report: Report) -> str:
    if not report.failing_count:
        return "No failing runs"
    title = f"{format_count(report.failing_count, 'failing run')}, {format_count(len(report.bugs), 'suspected bug')}"
    return title + (f", {len(report.unexplained.runs):,} unexplained" if report.unexplained.runs else "")


def format_baseline(report: Report) -> str:
    passing_runs = format_count(report.passing_count, "passing run")
    return f"Compared with {passing_runs}." if report.failing_count else f"{passing_runs}."


def get_first_line(message: str) -> str:
    return next(iter(message.strip().splitlines()), "")


def format_exception(exception: ExceptionCount) -> str:
    """Return the type and the first line of the message."""
    message = get_first_line(exception.message)
    message = message if len(message) <= _MAX_MESSAGE_LENGTH else message[:_MAX_MESSAGE_LENGTH] + "..."
    suffix = f" (1 of {exception.message_count:,} messages)" if exception.message_count > 1 else ""
    return (": ".join(filter(None, [exception.exception, message])) or "no message") + suffix


def format_frame(frame: Frame) -> str:
    return f"{frame.file}:{frame.line}" + (f" in {frame.function}" if frame.function else "")


def format_block_size(block: SuspectBlock) -> str:
    return f"{len(block.lines):,} tied lines" if len(block.lines) > 1 else ""


def format_share(block: SuspectBlock, column: str) -> str:
    """Return the `failing` or `passing` fraction of the block's lines, as a range if they differ."""
    shares = sorted(getattr(line, column) for line in block.lines)
    labels = ("<1%" if 0 < share <= 0.005 else f"{share:.0%}" for share in (shares[0], shares[-1]))
    return " to ".join(dict.fromkeys(labels))


def format_evidence(block: SuspectBlock) -> str:
    shares = f"{format_share(block, 'failing')} of these runs, {format_share(block, 'passing')} of passing runs"
    return f"score {block.score:.2f}; {shares}"


def list_locations(block: SuspectBlock) -> list[str]:
    """Return labels such as "a.py:3-5, 9 in parse": one for each function, or for each predicate without a location."""
    lines_by_function = defaultdict(list)
    for line in block.lines:
        has_location = line.file is not None and line.line is not None
        lines_by_function[line.file if has_location else line.predicate, _format_qualifiers(line)].append(line)
    labels = []
    for (name, qualifiers), lines in list(lines_by_function.items())[:_MAX_LOCATION_COUNT]:
        numbers = sorted({line.current_line or line.line or 0 for line in lines if line.file is not None} - {0})
        labels.append(f"{name}{':' if numbers else ''}{_format_ranges(numbers)}{qualifiers}")
    omitted_count = sum(map(len, list(lines_by_function.values())[_MAX_LOCATION_COUNT:]))
    return labels + [f"and {format_count(omitted_count, 'more line')}"] * bool(omitted_count)


def _format_qualifiers(line: SuspectLine) -> str:
    function = f" in {line.function}" if line.function else ""
    threshold = f", at least {line.at_least:,} times" if line.at_least > 1 else ""
    return function + threshold + " (changed since the recording)" * line.has_changed


def _format_ranges(numbers: list[int]) -> str:
    ranges = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return format_list([f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in ranges], limit=_MAX_RANGE_COUNT)

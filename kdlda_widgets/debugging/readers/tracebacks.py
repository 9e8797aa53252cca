"""Parse the text of a Python, pytest, Java or JavaScript traceback."""

import re
from collections.abc import Iterable, Mapping

from ..details import Failure, Frame
from ..outcomes import COLOR_PATTERN
from .source_paths import FileMatcher

_MAX_MESSAGE_LENGTH, _MAX_LINE_LENGTH, _MAX_FRAME_COUNT = 2000, 1000, 200
_PYTHON_CHAIN_PATTERN = re.compile(r"^(?:The above exception was|During handling of the above exception).*:$", re.M)
_PYTHON_FRAME_PATTERN = re.compile(r'[ |]*File "(.+)", line (\d+), in (.+)')
_PYTEST_FRAME_PATTERN = re.compile(r"(?!E )([^\s>].*\.\w+):(\d+):(?: in (\S+)| (\w+))?")
_DEFINITION_PATTERN = re.compile(r"[> ] +(?:async )?def (\w+)")
_JAVA_FRAME_PATTERN = re.compile(r"\sat (?:[^\s(]*/)?([\w.$]+)\.([^.(\n]{1,300})\(([^():\n]{0,300})(?::(\d+))?\)")
_JAVASCRIPT_FRAME_PATTERN = re.compile(r"\s+at (?:async )?(?:([^(]+) \()?(?:file://)?(.+):(\d+):\d+\)?(?: \{)?")
_HEADLINE_PATTERN = re.compile(r"(?:[\w<>]+[.$])*([A-Z]\w*|\w*error)(?: \[\w+\])?(?::\s+|:?$)(.*)", re.DOTALL)
_RUNNER_FILE_PATTERN = re.compile(
    r"(^|[/\\])(_pytest|pluggy|node_modules[/\\]@?(jest|expect|vitest|mocha)[\w-]*)[/\\]|[/\\]unittest[/\\]case\.py|^node:"
    r"|^(org/(junit|testng|opentest4j|gradle|apache/maven)|junit|com/gzoltar|(java/lang|jdk/internal|sun)/reflect)/"
)


def parse_failure(traceback: str, exception: str = "", message: str = "") -> Failure:
    """Parse the exception that ended a test, without its causes and without the frames of the test runner.

    `exception` and `message` are used where `traceback` does not state them.
    """
    text = COLOR_PATTERN.sub("", traceback).replace("\r\n", "\n")
    lines = [line[:_MAX_LINE_LENGTH].rstrip() for line in _PYTHON_CHAIN_PATTERN.split(text)[-1].split("\n")]
    headline, frames = (
        _parse_pytest(lines) or _parse_python(lines) or _parse_java(text) or _parse_javascript(lines) or ("", [])
    )
    headline = headline.strip() or COLOR_PATTERN.sub("", message).strip() or text.strip()
    exception = re.split(r"[.$]", exception.strip(" ."))[-1]
    if (match := _HEADLINE_PATTERN.fullmatch(headline[:_MAX_MESSAGE_LENGTH])) and (
        frames or exception in ("", match[1])
    ):
        exception, headline = match[1], match[2]
    elif headline.startswith("assert "):
        exception = "AssertionError"
    frames = [frame for frame in frames if not _RUNNER_FILE_PATTERN.search(frame.file)]
    if len(frames) > _MAX_FRAME_COUNT:  # a stack overflow
        frames = frames[: _MAX_FRAME_COUNT // 2] + frames[-_MAX_FRAME_COUNT // 2 :]
    return Failure(exception, headline[:_MAX_MESSAGE_LENGTH], tuple(frames))


def resolve_frame_files(failures: Mapping[str, Failure], files: Iterable[str]) -> dict[str, Failure]:
    """Return `failures` with the file of each frame spelled as in `files`, if it is one of them."""
    matcher = FileMatcher(files)
    logged_files = {frame.file for failure in failures.values() for frame in failure.frames}
    names = {file: matcher.find_file(file) for file in logged_files}
    return {
        run: failure._replace(frames=tuple(frame._replace(file=names[frame.file]) for frame in failure.frames))
        for run, failure in failures.items()
    }


def _parse_pytest(lines: list[str]) -> tuple[str, list[Frame]] | None:
    """Parse pytest's long and short styles, in which the exception's lines start with "E"."""
    if not (error_lines := [line[1:].strip() for line in lines if line.startswith("E  ")]):
        return None
    frames, function = [], ""
    for line in lines:
        if match := _PYTEST_FRAME_PATTERN.fullmatch(line):
            frames.append(Frame(match[1], int(match[2]), match[3] or function))
            function = ""
        elif not function and (match := _DEFINITION_PATTERN.match(line)):
            function = match[1]
    if error_lines[0].startswith('File "'):  # a SyntaxError quotes the source first
        error_lines = error_lines[-1:]
    return "\n".join(error_lines), frames


def _parse_python(lines: list[str]) -> tuple[str, list[Frame]] | None:
    """Parse the interpreter's style. Of an exception group, only the group's own traceback is read."""
    frames: list[Frame] = []
    for index, line in enumerate(lines):
        if match := _PYTHON_FRAME_PATTERN.fullmatch(line):
            frames.append(Frame(match[1], int(match[2]), match[3]))
        elif frames and line.startswith("  | ") and line[4:5].strip():
            return line[4:], frames
        elif frames and line[:1].strip():
            return "\n".join(lines[index:]), frames
    return ("", frames) if frames else None


def _parse_java(text: str) -> tuple[str, list[Frame]] | None:
    """Parse a JVM stack trace, which GZoltar writes on one line."""
    if not (first_frame := _JAVA_FRAME_PATTERN.search(text)):
        return None
    stack, frames = re.split(r"\s(?:Caused by|Suppressed): ", text[first_frame.start() :], maxsplit=1)[0], []
    for class_name, method, file_name, line in _JAVA_FRAME_PATTERN.findall(stack):
        if line:
            frames.append(Frame("/".join([*class_name.split(".")[:-1], file_name]), int(line), method))
    return text[: first_frame.start()], frames[::-1]


def _parse_javascript(lines: list[str]) -> tuple[str, list[Frame]] | None:
    """Parse a V8 stack trace."""
    matches = {index: match for index, line in enumerate(lines) if (match := _JAVASCRIPT_FRAME_PATTERN.fullmatch(line))}
    frames = [Frame(match[2], int(match[3]), match[1] or "") for match in reversed(matches.values())]
    return ("\n".join(lines[: min(matches)]), frames) if matches else None

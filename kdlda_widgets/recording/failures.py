"""Converts a test's exception into the type name, message and frames that a recording stores."""

import doctest
from collections.abc import Callable
from pathlib import Path
from traceback import walk_tb
from typing import Any

import pytest

from .bytecode import get_function_name

MAX_MESSAGE_LENGTH = 2000
MAX_FRAME_COUNT = 100
_RUNNER_PATHS = ("/_pytest/", "/pluggy/", "/pytest_timeout.py", "/unittest/case.py", "/doctest.py", "<doctest ")
_OWN_DIRECTORY = Path(__file__).parent.as_posix()


def describe_failure(
    item: pytest.Item, error: BaseException | None, report: pytest.TestReport, format_name: Callable[[str], str]
) -> list[Any]:
    """Return the exception's type name, its message, and (file, line, function) for each frame, outermost first."""
    if error is None:  # a strict xfail that passed, or a failure that a plugin reports
        return ["", _truncate_message(report.longreprtext), []]
    error = error.failures[0] if type(error).__name__ == "MultipleDoctestFailures" else error  # type: ignore[attr-defined]
    frames, message = [], None
    if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
        line = (error.test.lineno or 0) + error.example.lineno + 1
        frames.append((str(item.path), line, error.test.name.rpartition(".")[2]))
        if isinstance(error, doctest.DocTestFailure):
            message = (
                f"{error.example.source.strip()}\nExpected: {error.example.want.strip()}\nGot: {error.got.strip()}"
            )
        else:
            error = error.exc_info[1]
    frames += _list_frames(error)
    if len(frames) > MAX_FRAME_COUNT:
        del frames[MAX_FRAME_COUNT // 2 : -MAX_FRAME_COUNT // 2]
    message = _truncate_message(message or _format_message(error))
    return [type(error).__name__, message, [(format_name(file), line, function) for file, line, function in frames]]


def _list_frames(error: BaseException | None) -> list[tuple[str, int, str]]:
    """Return the frames of `error`, then those of its cause, so that the last is where the first exception arose."""
    frames: list[tuple[str, int, str]] = []
    visited = set()
    while error is not None and id(error) not in visited:
        visited.add(id(error))
        for frame, line in walk_tb(error.__traceback__):
            code = frame.f_code
            entry = code.co_filename, line or code.co_firstlineno, get_function_name(code) or code.co_name
            path = code.co_filename.replace("\\", "/")
            if frames[-1:] != [entry] and not any(part in path for part in (*_RUNNER_PATHS, _OWN_DIRECTORY)):
                frames.append(entry)
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ if error.__suppress_context__ else error.__context__
    return frames


def _format_message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "<str() of the exception failed>"


def _truncate_message(message: str) -> str:
    message = message if len(message) <= MAX_MESSAGE_LENGTH else message[: MAX_MESSAGE_LENGTH - 1] + "…"
    return message.encode(errors="backslashreplace").decode()  # a lone surrogate cannot be printed or saved

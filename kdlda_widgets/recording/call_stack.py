"""Tells whether the program was called for the test, or only to describe a failure."""

import linecache
from itertools import islice
from pathlib import Path
from types import CodeType, FrameType
lazy import ast

_OTHER, _REPORTER, _RUNNER, _MIXED, _ASSERTING = range(5)
_REPORTER_PATHS = (
    "/_pytest/assertion/",
    "/_pytest/_io/",
    "/_pytest/_code/",
    "/_pytest/reports.py",
    "/unittest/util.py",
    "/hypothesis/vendor/pretty.py",
)
_RUNNER_PATHS = ("/_pytest/python.py", "/_pytest/fixtures.py", "/_pytest/runner.py", "/_pytest/unittest.py")
_MIXED_PATHS = ("/unittest/case.py", "/unittest/mock.py", "/_pytest/assertion/rewrite.py")
_FAILURES_MODULE = Path(__file__).with_name("failures.py").as_posix()

type _Span = tuple[tuple[int, int], tuple[int, int]]  # the line and column of the start and of the end


class StackInspector:
    def __init__(self) -> None:
        self._kinds: dict[str, int] = {}  # by file name
        self._message_spans: dict[str, list[_Span]] = {}
        self._call_sites: dict[tuple[int, int], tuple[bool, CodeType]] = {}  # the reference keeps the id unique

    def is_reporting(self, frame: FrameType) -> bool:
        """Return whether a caller of `frame` is formatting an assertion message, a traceback or a report."""
        kinds = self._kinds
        while caller := frame.f_back:
            code = caller.f_code
            kind = kinds.get(code.co_filename)
            if kind is None:
                kind = kinds[code.co_filename] = _classify_file(caller)
            if kind:
                if kind == _RUNNER:
                    return False
                if kind == _ASSERTING:
                    if self._is_in_assert_message(code, caller.f_lasti):
                        return True
                elif kind == _REPORTER or _is_formatting(code, frame.f_code):
                    return True
            frame = caller
        return False

    def _is_in_assert_message(self, code: CodeType, offset: int) -> bool:
        """Return whether `offset` is in the `message` of `assert condition, message`, which only a failure evaluates."""
        if (cached := self._call_sites.get((id(code), offset))) is None:
            line, _, column, _ = next(islice(code.co_positions(), offset // 2, None))
            if code.co_filename not in self._message_spans:
                self._message_spans[code.co_filename] = _find_message_spans(code.co_filename)
            position = line or 0, column or 0
            is_inside = any(start <= position < end for start, end in self._message_spans[code.co_filename])
            cached = self._call_sites[id(code), offset] = is_inside, code
        return cached[0]


def _classify_file(frame: FrameType) -> int:
    path = frame.f_code.co_filename.replace("\\", "/")
    if path.endswith(_MIXED_PATHS):
        return _MIXED
    if path == _FAILURES_MODULE or any(part in path for part in _REPORTER_PATHS):
        return _REPORTER
    if path.endswith(_RUNNER_PATHS):
        return _RUNNER
    is_rewritten = "@pytest_ar" in frame.f_globals
    return _ASSERTING if is_rewritten or "/tests/" in path else _OTHER


def _is_formatting(caller: CodeType, callee: CodeType) -> bool:
    if caller.co_filename.endswith("rewrite.py"):
        return caller.co_name != "exec_module"
    return caller.co_name == "_format_call_signature" or callee.co_filename.endswith("pprint.py")


def _find_message_spans(file_name: str) -> list[_Span]:
    try:
        statements: list[ast.AST] = [ast.parse("".join(linecache.getlines(file_name)))]
    except SyntaxError, ValueError, SyntaxWarning:
        return []
    spans = []
    for node in statements:  # visits no expressions, which are most of the nodes
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            statements += getattr(node, field, ())
        if isinstance(node, ast.Assert) and (message := node.msg):
            spans.append(((message.lineno, message.col_offset), (message.end_lineno or 0, message.end_col_offset or 0)))
    return spans

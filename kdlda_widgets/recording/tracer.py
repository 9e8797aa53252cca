"""Line and branch coverage per context, through `sys.monitoring`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b, sha256
from io import FileIO
from types import CodeType, ModuleType
from zlib import crc32

from .bytecode import find_inline_entry, get_function_name, name_branches
from .call_stack import StackInspector
from .journal import NO_CONTEXT, Journal, LiveBuffer
from .source_filter import SourceFilter

_monitoring, _events = sys.monitoring, sys.monitoring.events
_COVERAGE_EVENTS = _events.LINE | _events.BRANCH_LEFT | _events.BRANCH_RIGHT
_TOOL_IDS = (4, 3, 5, 2)  # those without a conventional owner first
_OWN_DIRECTORY = __file__.removesuffix("tracer.py")


class _CodeState:
    def __init__(self, code: CodeType, file: str) -> None:
        self.code, self.file = code, file
        # CPython 3.15 sends the first LINE event of a one-line function only while its PY_START event is enabled.
        self.inline_entry = find_inline_entry(code)
        self.keys: dict[int | tuple[int, bool], str] = {}  # by line, or by branch offset and direction
        self.branch_names: dict[tuple[int, bool], tuple[int, str]] | None = None


class Tracer:
    """Records the first execution of each line and branch in each context, in all threads.

    An event is disabled once it has fired. A context switch enables it again by resetting the local events of the code
    objects concerned; `restart_events` would also restart those of other tools, such as coverage.py.
    """

    def __init__(self, source_filter: SourceFilter, journal: Journal, buffer: LiveBuffer) -> None:
        self.context = NO_CONTEXT
        self._filter, self._journal, self._buffer = source_filter, journal, buffer
        self._is_reporting = StackInspector().is_reporting
        self._is_child = False
        self._local_events = _COVERAGE_EVENTS
        self._files: dict[str, str | None] = {}  # recorded name by co_filename; None unless it is source
        self._states: dict[int, _CodeState] = {}  # by id, because equal code objects can be in different files
        self._disabled: set[_CodeState] = set()
        self._keys: set[str] = set()
        self._tool_id = next((tool_id for tool_id in _TOOL_IDS if _monitoring.get_tool(tool_id) is None), -1)

    def start(self) -> None:
        """Start monitoring. Raise ValueError if no tool id is free."""
        _monitoring.use_tool_id(self._tool_id, "kdlda")
        callbacks: dict[int, Callable[..., object]] = {
            _events.PY_START: self._on_entry,
            _events.PY_RESUME: self._on_entry,
            _events.LINE: self._on_line,
            _events.BRANCH_LEFT: self._on_branch_left,
            _events.BRANCH_RIGHT: self._on_branch_right,
        }
        for event, callback in callbacks.items():
            _monitoring.register_callback(self._tool_id, event, callback)
        _monitoring.set_events(self._tool_id, _events.PY_START | _events.PY_RESUME)

    def register_loaded_modules(self) -> None:
        """Classify and hash the imported files now, before a test can edit them or mock the file system."""
        for module in list(sys.modules.values()):
            if issubclass(type(module), ModuleType):  # attribute access would load a lazy module
                file_name = object.__getattribute__(module, "__dict__").get("__file__")
                if isinstance(file_name, str):
                    self._files[file_name] = self._register_file(file_name)

    def stop(self) -> None:
        self.switch_context(NO_CONTEXT)
        _monitoring.free_tool_id(self._tool_id)

    def switch_context(self, context: str) -> None:
        """Write the current context's coverage, and attribute subsequent coverage to `context`."""
        previous_context, keys = self.context, self._keys
        self.context, self._keys = context, set()
        if not self._is_child:
            if keys:
                self._journal.append(context=previous_context, true=list(keys))
            self._buffer.reset(context)
        while self._disabled and context != NO_CONTEXT:
            self._enable_events(self._disabled.pop())

    def follow_parent(self) -> None:
        """Switch to subprocess mode: write each event at once, under the context that is current in the parent."""
        self._is_child = True
        # A worker can outlive a test, so every call of a source function must check the context.
        self._local_events |= _events.PY_START | _events.PY_RESUME
        if self._states:  # forked, with entry events already disabled
            _monitoring.set_events(self._tool_id, 0)
            for state in self._states.values():
                self._enable_events(state)
            _monitoring.set_events(self._tool_id, _events.PY_START | _events.PY_RESUME)

    def _enable_events(self, state: _CodeState) -> None:
        _monitoring.set_local_events(self._tool_id, state.code, 0)
        _monitoring.set_local_events(self._tool_id, state.code, self._local_events)

    def _on_entry(self, code: CodeType, offset: int) -> object:
        try:
            if (state := self._states.get(id(code))) is None:
                if code.co_filename not in self._files:
                    with suppress(Exception):  # a mocked file system can raise anything
                        self._files[code.co_filename] = self._register_file(code.co_filename)
                if (file := self._files[code.co_filename]) is None:
                    return _monitoring.DISABLE
                state = self._states[id(code)] = _CodeState(code, file)
                self._enable_events(state)
            if not self._is_child:
                return None if offset == state.inline_entry else _monitoring.DISABLE
            if (context := self._buffer.read_context()) not in (self.context, NO_CONTEXT):
                self.switch_context(context)
        except RecursionError, LookupError, ValueError:  # the event stays enabled, so the next call retries
            pass
        return None

    def _register_file(self, file_name: str) -> str | None:
        """Write the digest of a source file and return its recorded name. Return None for any other file."""
        if file_name.startswith(_OWN_DIRECTORY) or not self._filter.is_source(file_name):
            return None
        name = self._filter.format_name(file_name)
        with suppress(OSError), FileIO(file_name) as file:  # it may have been deleted
            content = file.readall()
            checksums = [crc32(line.strip()) for line in content.splitlines()]
            self._journal.append(source=name, digest=[sha256(content).hexdigest(), checksums])
        return name

    def _on_line(self, code: CodeType, line: int) -> object:
        return self._record_event(code, line)

    def _on_branch_left(self, code: CodeType, offset: int, destination: int) -> object:
        return self._record_event(code, (offset, False))

    def _on_branch_right(self, code: CodeType, offset: int, destination: int) -> object:
        return self._record_event(code, (offset, True))

    def _record_event(self, code: CodeType, event: int | tuple[int, bool]) -> object:
        try:
            state = self._states[id(code)]
            if self.context != NO_CONTEXT:
                if self._is_reporting(sys._getframe(2)):
                    return None  # stays enabled: the test may yet execute it
                if (key := state.keys.get(event)) is None:
                    key = state.keys[event] = self._define_predicate(state, event)
                if key and key not in self._keys:
                    self._keys.add(key)
                    if self._is_child:
                        self._journal.append(context=self.context, true=[key])
                    else:
                        self._buffer.add_key(key)
            self._disabled.add(state)
        except RecursionError, LookupError, ValueError:  # not Exception: a signal handler's must reach the program
            return None
        return _monitoring.DISABLE

    def _define_predicate(self, state: _CodeState, event: int | tuple[int, bool]) -> str:
        """Write the predicate's definition and return its key, which is the same in all processes, or "" for no line."""
        if isinstance(event, int):
            line, suffix = event, ""
        else:
            state.branch_names = state.branch_names or name_branches(state.code)
            line, suffix = state.branch_names.get(event, (0, ""))
        if not line:
            return ""
        name = f"{state.file}:{line}{suffix}"
        key = blake2b(name.encode(errors="backslashreplace"), digest_size=6).hexdigest()
        self._journal.append(define=key, predicate=[name, state.file, line, get_function_name(state.code)])
        return key

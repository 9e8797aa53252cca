"""The hooks of a process that runs tests: they switch the tracer's context and write each test's result."""

import os
from collections import defaultdict
from collections.abc import Generator
from contextlib import ExitStack
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import pytest

from .journal import CONTEXT_LENGTH, NO_CONTEXT, Journal, LiveBuffer
from .source_filter import SourceFilter
from .subprocesses import follow_subprocesses
from .tracer import Tracer
lazy from .failures import describe_failure


class RunRecorder:
    """Appends the tests of this process to the journal. A test attempt and a shared fixture instance are contexts."""

    def __init__(self, journal: Journal, source_filter: SourceFilter) -> None:
        self._journal, self._filter = journal, source_filter
        self._format_name = cache(source_filter.format_name)
        self._cleanup = ExitStack()
        self._tracer: Tracer
        self._item_indices: dict[pytest.Item, int] = {}
        self._context_numbers = count(int.from_bytes(os.urandom(CONTEXT_LENGTH // 2)) // 2)
        self._test_context = NO_CONTEXT
        self._result: dict[str, Any] = {}
        self._included: set[str] = set()
        # The contexts of each fixture's current instance and of the fixtures that it uses.
        self._fixture_contexts: defaultdict[object, set[str]] = defaultdict(set)
        self._suspended_contexts: dict[object, str] = {}  # by the fixture that is being torn down

    def _start_tracer(self, items: list[pytest.Item]) -> None:
        self._item_indices = {item: index for index, item in enumerate(items)}
        paths = {item.path for item in items if isinstance(item, pytest.Function)}
        self._filter.test_files.update(map(Path.resolve, paths))
        buffer = LiveBuffer(self._journal.path)
        self._cleanup.callback(buffer.close)
        self._tracer = Tracer(self._filter, self._journal, buffer)
        self._cleanup.enter_context(follow_subprocesses(self._tracer, self._filter, self._journal.path, buffer.offset))
        self._tracer.register_loaded_modules()
        self._tracer.start()
        self._cleanup.callback(self._tracer.stop)

    def _create_context(self) -> str:
        return f"{next(self._context_numbers):0{CONTEXT_LENGTH}x}"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        finally:
            if self._test_context != NO_CONTEXT:  # KeyboardInterrupt or pytest.exit
                self._result = self._result if "failure" in self._result else {"outcome": "skipped"}
                self._finish_test()
            self._cleanup.close()
            self._suspended_contexts.clear()
            self._item_indices = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, Any]:
        """Start an attempt. A plugin that reruns a test calls this hook again."""
        if not self._item_indices:
            self._start_tracer(item.session.items)
        self._test_context, self._result, self._included = self._create_context(), {"outcome": "passed"}, set()
        self._journal.append(context=self._test_context, start=item.nodeid, index=self._item_indices.get(item, 0))
        return (yield from self._trace_phase(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, Any]:
        return (yield from self._trace_phase(item))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, Any, Any]:
        return (yield from self._trace_phase(item))

    def _trace_phase(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self._tracer.switch_context(self._test_context)
        try:
            return (yield)
        finally:
            self._tracer.switch_context(NO_CONTEXT)
            # No public attribute has the definitions, or the fixtures requested with `getfixturevalue`.
            fixtures = getattr(getattr(item, "_request", None), "_fixture_defs", {}).values()
            self._include_contexts(set().union(*(self._fixture_contexts.get(fixture, ()) for fixture in fixtures)))

    def _include_contexts(self, contexts: set[str]) -> None:
        if contexts - self._included:
            self._included |= contexts
            self._journal.append(context=self._test_context, include=list(contexts))

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any], request: Any) -> Generator[None, Any, Any]:
        """Give a shared fixture a context of its own, for its setup and its teardown."""
        if self._test_context == NO_CONTEXT:
            return (yield)
        overridden = request._fixture_defs.get(fixturedef.argname)
        contexts = self._fixture_contexts[fixturedef] = set(self._fixture_contexts.get(overridden, ()))
        if request.scope == "function":
            return (yield)
        outer_context, context = self._tracer.context, self._create_context()
        contexts.add(context)
        self._include_contexts(contexts)  # now, in case the setup crashes
        self._tracer.switch_context(context)
        earlier_fixtures = set(request._fixture_defs.values())
        try:
            return (yield)
        finally:
            self._tracer.switch_context(outer_context)
            for requested in set(request._fixture_defs.values()) - earlier_fixtures:  # through `getfixturevalue`
                contexts |= self._fixture_contexts.get(requested, set())
            fixturedef.addfinalizer(lambda: self._start_teardown(fixturedef, context))  # the last added runs first

    def _start_teardown(self, fixture: object, context: str) -> None:
        if self._test_context != NO_CONTEXT:
            self._suspended_contexts[fixture] = self._tracer.context
            self._tracer.switch_context(context)

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        if context := self._suspended_contexts.pop(fixturedef, None):
            self._tracer.switch_context(context)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        """Keep the first failure among the phases and subtests; otherwise the outcome of the last setup or call."""
        report = yield
        if self._test_context == NO_CONTEXT:
            return report
        if "failure" not in self._result:
            if report.failed:
                error = call.excinfo.value if call.excinfo else None
                failure = describe_failure(item, error, report, self._format_name)
                self._result = {"outcome": "failed", "failure": failure}
            elif call.when != "teardown":
                self._result = {"outcome": "skipped" if report.skipped else "passed"}
        if call.when == "teardown":
            self._finish_test()
        return report

    def _finish_test(self) -> None:
        self._journal.append(context=self._test_context, result=self._result)
        self._test_context = NO_CONTEXT

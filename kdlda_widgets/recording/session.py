"""Option validation, and the hooks of the controlling process: they create, complete and report the recording."""

import warnings
from argparse import Namespace
from collections.abc import Generator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp
from traceback import walk_stack
from typing import Any

import pytest

from ..io.atomic import check_replaceable, open_atomic, read_prefix
from ..io.run_records import HEADER, encode_record, parse_recording
from .journal import Journal
from .recorder import RunRecorder
from .source_filter import SourceFilter

_STALE_RECORD = encode_record({"stale": True})
_WORKER_INPUT_KEY = "kdlda_recording"
_OPTIONS_WITHOUT_TESTS = ("collectonly", "help", "version", "markers", "showfixtures", "show_fixtures_per_test",
                          "setuponly", "setupplan", "cacheshow")  # fmt: skip


def invalidate_earlier_recording(options: Namespace) -> None:
    """Mark the file of --record-runs as stale. It is replaced when the first test starts."""
    if _will_run_tests(options) and not _is_xdist_worker():
        _mark_stale(Path(options.record_runs).expanduser())


def register_plugins(config: pytest.Config) -> None:
    if not _will_run_tests(config.option):
        return
    if settings := getattr(config, "workerinput", {}).get(_WORKER_INPUT_KEY):
        path, filter_arguments = settings
        config.pluginmanager.register(RunRecorder(Journal(path), SourceFilter(*filter_arguments)))
        return
    root = config.invocation_params.dir.resolve()
    sources = [str(path) for name in config.option.record_source or ["."] for path in _resolve_source(name, config)]
    source_filter = SourceFilter(str(root), sources, config.option.record_omit or [])
    journal = Journal(str(_prepare_output_path(config)))
    config.pluginmanager.register(RecordingSession(config, journal, source_filter))
    config.pluginmanager.register(RunRecorder(journal, source_filter))  # idle in xdist's controller


def _is_xdist_worker() -> bool:
    """PYTEST_XDIST_WORKER would not do: a pytest run that a worker's test starts inherits it."""
    return any(frame.f_globals.get("__name__") == "__channelexec__" for frame, _ in walk_stack(None))


def _will_run_tests(options: Namespace) -> bool:
    return not any(getattr(options, name, None) for name in _OPTIONS_WITHOUT_TESTS)


def _resolve_source(name: str, config: pytest.Config) -> list[Path]:
    """Return the paths of `name`, a path or a module name, without importing it."""
    if (path := config.invocation_params.dir / Path(name).expanduser()).exists():
        return [path.resolve()]
    package, *submodules = name.split(".")
    if all(map(str.isidentifier, [package, *submodules])):
        # Collection may add these directories to sys.path.
        directories = [str(config.rootpath), str(config.rootpath / "src")]
        with suppress(ValueError):
            if spec := find_spec(package) or PathFinder.find_spec(package, directories):
                locations = spec.submodule_search_locations or [spec.origin or name]
                paths = [Path(location, *submodules) for location in locations]
                if found := [
                    path.resolve() for base in paths for path in (base, base.with_suffix(".py")) if path.exists()
                ]:
                    return found
    raise pytest.UsageError(f"--record-source {name!r} is neither an existing path nor an importable module")


def _prepare_output_path(config: pytest.Config) -> Path:
    """Return the path of the recording, with its directory created and any earlier recording marked as stale."""
    if not (file_name := config.option.record_runs):
        directory = config.cache.mkdir("kdlda") if hasattr(config, "cache") else Path(mkdtemp(prefix="kdlda-"))
        file_name = str(directory / "tests.runs")
    if not file_name.endswith(".runs"):
        raise pytest.UsageError(f"--record-runs takes a file name that ends in .runs, not {file_name!r}")
    try:
        path = check_replaceable(config.invocation_params.dir / Path(file_name).expanduser(), _is_recording)
        path.parent.mkdir(parents=True, exist_ok=True)
    except (ValueError, OSError) as error:
        raise pytest.UsageError(f"--record-runs: {error}") from None
    _mark_stale(path)
    return path


def _is_recording(path: Path) -> bool:
    return read_prefix(path, 64).startswith(b'{"format": "kdlda-runs"')


def _mark_stale(path: Path) -> None:
    with suppress(OSError):
        if path.is_file() and _is_recording(path) and not (content := path.read_bytes()).endswith(_STALE_RECORD):
            with path.open("r+b") as file:
                file.seek(content.rfind(b"\n") + 1)  # overwrites an incomplete last record
                file.write(_STALE_RECORD)
                file.truncate()


class RecordingSession:
    """Replaces the earlier recording with a journal when the first test starts, and compacts it at the end."""

    def __init__(self, config: pytest.Config, journal: Journal, source_filter: SourceFilter) -> None:
        self._config, self._journal, self._filter = config, journal, source_filter
        self._path = Path(journal.path)
        self._is_started = self._is_written = False
        self._earlier_content = b""
        self._notes: list[str] = []
        self._summary = ""

    def _start_journal(self) -> None:
        if not self._is_started:
            try:
                self._earlier_content = self._path.read_bytes() if self._path.exists() else b""
                self._write_content(encode_record(dict(HEADER)))
            except (OSError, ValueError) as error:
                raise pytest.UsageError(f"--record-runs cannot write {self._path}: {error}") from None
            self._is_started = True
            for note in self._notes:
                self._journal.append(note=note)

    def _write_content(self, content: bytes) -> None:
        with open_atomic(self._path, _is_recording) as file:
            file.write(content)

    def _add_note(self, note: str) -> None:
        if note not in self._notes:  # each xdist worker reports a collection error
            self._notes.append(note)
            if self._is_started:
                self._journal.append(note=note)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[_WORKER_INPUT_KEY] = [self._journal.path, self._filter.arguments]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        if ids:
            self._start_journal()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self) -> Generator[None, Any, Any]:
        self._start_journal()
        return (yield)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            last_line = report.longreprtext.strip().rpartition("\n")[2].removeprefix("E ").strip()
            self._add_note(f"{report.nodeid} could not be collected, so its tests are missing: {last_line[:200]}")

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        if not self._is_started:
            self._summary = self._describe_empty_run("No test ran", has_earlier=self._path.exists())
            return
        if session.shouldfail or exitstatus in (pytest.ExitCode.INTERRUPTED, pytest.ExitCode.INTERNAL_ERROR):
            self._add_note("The recording is incomplete: pytest stopped before it had run every test.")
        if self._journal.error:
            self._add_note(f"The recording is incomplete: a write failed with {self._journal.error}.")
        try:
            self._compact_journal()
        except (OSError, ValueError) as error:
            self._summary = f"Cannot complete the recording {self._path}: {error}"

    def _compact_journal(self) -> None:
        recording = parse_recording(self._path.read_bytes() + encode_record({"complete": True}))
        if recording.predicates:
            self._write_content(recording.serialize())
            self._is_written = True
            self._summary = f"Recorded {len(recording.runs):,} test(s) in {self._filter.format_name(str(self._path))}"
            return
        self._write_content(self._earlier_content or recording.serialize())
        reason = f"No test executed a source file in {', '.join(self._filter.arguments[1])} (see --record-source)"
        self._summary = self._describe_empty_run(reason, has_earlier=bool(self._earlier_content))

    def _describe_empty_run(self, reason: str, has_earlier: bool) -> str:
        return (
            f"{reason}, so nothing was recorded." + f" The earlier {self._path.name} is marked as stale." * has_earlier
        )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, Any, Any]:
        """Write after the short test summary, which can be hundreds of lines long."""
        result = yield
        has_failures = terminalreporter.stats.get("failed") or terminalreporter.stats.get("error")
        if self._config.option.triage and self._is_written and has_failures:
            terminalreporter.write_sep("=", "triage")
            terminalreporter.write_line(self._create_report())
        terminalreporter.write_line(self._summary, yellow=not self._is_written)
        return result

    def _create_report(self) -> str:
        writer = self._config.get_terminal_writer()
        try:
            with warnings.catch_warnings(action="ignore"):  # the project's filters may turn warnings into errors
                from ..cli import create_terminal_report

                return create_terminal_report(self._path, writer.fullwidth, writer.hasmarkup).rstrip("\n")
        except Exception as error:  # must not change pytest's exit status
            return f"Cannot create the triage report: {type(error).__name__}: {error}"

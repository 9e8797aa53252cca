"""coverage.py's data file, with one measurement context per test."""

import re
import sqlite3
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

lazy import coverage

from .coverage_log import CoverageLog
from .reports import CoverageLogBuilder, FileCoverage

_PHASE_PATTERN = re.compile(r"\|(setup|run|teardown)$")  # pytest-cov's suffixes
_MIN_RUNS_FOR_SHARED_LINE = 10  # fewer tests may well share no line
_CORE_HINT = (
    "coverage.py's sysmon core, the default since Python 3.14, credits each line only to the first test that "
    "executes it. Run the tests again with the environment variable COVERAGE_CORE=ctrace."
)


def matches_path(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def read_log(path: Path) -> CoverageLog:
    """Read which lines ("file:12") and branches ("file:12->15") each test executed. The file is opened read-only."""
    try:
        with closing(coverage.CoverageData(path, read_only=True)) as data:
            data.read()
            with data.keep_db_open():
                return _read_data(data, path)
    except (coverage.CoverageException, sqlite3.Error) as error:
        raise ValueError(f"Cannot read {path.name} as coverage.py's data file: {error}") from error


def _read_data(data: coverage.CoverageData, path: Path) -> CoverageLog:
    contexts = data.measured_contexts()
    if not (run_ids := _parse_contexts(contexts)):
        raise ValueError(
            f"{path.name} has no context per test. Run pytest with COVERAGE_CORE=ctrace and --cov-context=test, "
            "or set dynamic_context = test_function in coverage.py's [run] section."
        )
    if is_pytest := any(map(_PHASE_PATTERN.search, contexts)):
        _check_core(data, path, len(set(run_ids.values())))
    builder, root = CoverageLogBuilder(), path.resolve().parent
    for run_id in sorted(set(run_ids.values())):
        builder.add_coverage(run_id)
    for file in sorted(data.measured_files()):
        name = Path(file).relative_to(root).as_posix() if Path(file).is_relative_to(root) else file
        predicates = defaultdict(set)  # by run id; a set, because a test has up to three contexts
        for context, line, suffix in _read_predicates(data, file):
            if context in run_ids:
                predicates[run_ids[context]].add((line, suffix, 1))
        for run_id in sorted(predicates):
            builder.add_coverage(run_id, [FileCoverage(name, sorted(predicates[run_id]))])
    log = builder.build_log()
    return log._replace(details=log.details._replace(runner="pytest" if is_pytest else ""))


def _check_core(data: coverage.CoverageData, path: Path, run_count: int) -> None:
    """Raise ValueError if `data` is from the sysmon core, or warn if it may be. The file does not name its core."""
    files = data.measured_files()
    if data.has_arcs():
        # That core records a line as an arc to itself, and unlike the others it records no entry to a code object.
        arcs = {arc for file in files for arc in data.arcs(file) or []}
        if any(start == end for start, end in arcs) and all(start >= 0 for start, _ in arcs):
            raise ValueError(f"{path.name} is incomplete: {_CORE_HINT}")
    elif not any(len(contexts) > 1 for file in files for contexts in data.contexts_by_lineno(file).values()):
        message = f"No two tests in {path.name} share a line, so it is probably incomplete: {_CORE_HINT}"
        if run_count >= _MIN_RUNS_FOR_SHARED_LINE:
            raise ValueError(message)
        warnings.warn(message, skip_file_prefixes=(str(Path(__file__).parents[1]),))


def _parse_contexts(contexts: set[str]) -> dict[str, str]:
    """Return the run id of each context that belongs to a test."""
    # With a static context "ci", a test's context is "ci|test", and that of imports is "ci".
    static_contexts = {context.partition("|")[0] for context in contexts if "|" in context} & contexts
    run_ids = {}
    for context in contexts - static_contexts - {""}:
        prefix, _, dynamic_context = context.partition("|")
        run_ids[context] = _PHASE_PATTERN.sub("", dynamic_context if prefix in static_contexts else context)
    return run_ids if len(set(run_ids.values())) > 1 or any(map(_PHASE_PATTERN.search, contexts)) else {}


def _read_predicates(data: coverage.CoverageData, file: str) -> Iterator[tuple[str, int, str]]:
    """Yield the context, line and suffix of each executed line, and of each arc from a line with several targets."""
    data.set_query_contexts(None)
    contexts_by_line = data.contexts_by_lineno(file)
    yield from ((context, line, "") for line, contexts in contexts_by_line.items() for context in contexts)
    target_counts = Counter(start for start, end in data.arcs(file) or [] if start > 0 and start != end)
    branch_lines = {line for line, target_count in target_counts.items() if target_count > 1}
    for context in {context for line in branch_lines for context in contexts_by_line[line]}:
        data.set_query_context(context)
        for start, end in data.arcs(file) or []:
            if start in branch_lines and start != end:
                yield context, start, f"->{end if end > 0 else 'exit'}"

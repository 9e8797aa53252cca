"""JUnit XML, as a source of outcomes and tracebacks for the runs of a coverage log."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

import pandas as pd
import scipy

from ..._formatting import format_count, format_list
from ..details import Failure
from ..outcomes import CRASHED, SET_ASIDE, SUCCESSFUL
from .coverage_log import CoverageLog
from .id_matching import match_test_ids
from .reports import list_files
from .tracebacks import parse_failure, resolve_frame_files
from .xml_files import is_xml_file, parse_xml, read_root_element

_RERUN_TAGS = {"flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun"}
_FIXTURE_ERROR_PATTERN = re.compile(r'failed on (?:setup|teardown) with "(.*)"', re.DOTALL)


class CaseResult(NamedTuple):
    outcome: str
    failure: Failure | None = None
    is_flaky: bool = False


def matches_path(path: Path) -> bool:
    """Return whether `path` should be JUnit XML, as opposed to a table."""
    return path.is_dir() or path.suffix.lower() == ".xml" or is_xml_file(path)


def is_report(root: Element | None) -> bool:
    return root is not None and root.tag in ("testsuite", "testsuites")


def read_results(paths: Iterable[Path]) -> dict[str, CaseResult]:
    """Return the result of each test, by "classname::name", from reports and directories of reports."""
    results = defaultdict(list)
    for path in paths:
        files = [file for file in list_files(path) if is_xml_file(file)] if path.is_dir() else [path]
        if not (reports := [file for file in files if is_report(read_root_element(file))]):
            raise ValueError(f"outcomes={str(path)!r} has no JUnit XML report, whose root element is <testsuite(s)>.")
        for root in map(parse_xml, reports):
            for case in () if root is None else root.iter("testcase"):
                class_name, name = case.get("classname", "").strip(), case.get("name", "").strip()
                # jest-junit repeats the name as the class name.
                results[name if class_name in ("", name) else f"{class_name}::{name}"].append(_parse_case(case))
    if not results:
        raise ValueError("The JUnit XML in outcomes contains no <testcase>.")
    return {test_id: _combine_results(entries) for test_id, entries in results.items()}


def apply_results(log: CoverageLog, results: dict[str, CaseResult]) -> CoverageLog:
    """Return `log` with the outcomes and failures of `results`.

    A failed test that matches no run becomes a run without coverage, so that no failure is lost.
    """
    run_ids = [str(run_id) for run_id in log.run_ids]
    if not (matches := match_test_ids(run_ids, results)):
        raise ValueError(
            f"No test in the JUnit XML matches exactly one run: the tests are {format_list(list(results), limit=3)}, "
            f"and the runs are {format_list(run_ids, limit=3)}. Name each run after its test's class and name."
        )
    matched_tests = {test_id for test_ids in matches.values() for test_id in test_ids}
    by_run = {run_id: _combine_results([results[test_id] for test_id in ids]) for run_id, ids in matches.items()}
    known_ids = set(run_ids)
    # An unmatched test takes the prefix of the runs in its class, so that it too is a valid pytest node id.
    prefixes = {
        class_name: run_id.removesuffix(name)
        for run_id, (test_id, *_) in matches.items()
        for class_name, _, name in [test_id.partition("::")]
        if name and run_id.endswith(name)
    }
    unmatched = {
        _spell_as_run(test_id, prefixes, known_ids): result
        for test_id, result in results.items()
        if test_id not in matched_tests and test_id not in known_ids and result.outcome != SET_ASIDE
    }
    added_ids = [test_id for test_id, result in unmatched.items() if result.outcome == CRASHED]
    by_run |= unmatched
    failures = {run_id: result.failure for run_id, result in by_run.items() if result.failure}
    failures = resolve_frame_files(failures, map(str, log.predicates["file"].dropna().unique()))
    notes = [
        f"{format_count(len(ids), noun)} {description}: {format_list(ids)}"
        for ids, noun, description in (
            ([run for run, result in by_run.items() if result.is_flaky], "test", "passed only on a rerun"),
            ([run for run, ids in matches.items() if len(ids) > 1], "run", "of several cases, failed if any failed"),
        )
        if ids
    ]
    details = log.details._replace(failures={**failures, **log.details.failures}, notes=(*log.details.notes, *notes))
    counts = scipy.sparse.vstack([log.counts, scipy.sparse.csr_array((len(added_ids), log.counts.shape[1]))])
    outcomes = pd.Series({run_id: result.outcome for run_id, result in by_run.items()})
    return CoverageLog(counts, [*log.run_ids, *added_ids], log.predicates, outcomes, details)


def _spell_as_run(test_id: str, prefixes: dict[str, str], known_ids: set[str]) -> str:
    """Return `test_id` with the run prefix of its class, unless it has none or the result is in `known_ids`."""
    class_name, _, name = test_id.partition("::")
    run_id = prefixes[class_name] + name if name and prefixes.get(class_name) else test_id
    return test_id if run_id in known_ids else run_id


def _parse_case(case: Element) -> CaseResult:
    if (element := next((child for child in case if child.tag in ("failure", "error")), None)) is not None:
        message = _FIXTURE_ERROR_PATTERN.sub(r"\1", element.get("message", ""))
        traceback = element.findtext("stackTrace") or element.text or ""
        return CaseResult(CRASHED, parse_failure(traceback, element.get("type", ""), message))
    if case.find("skipped") is not None or case.get("status") in ("disabled", "notrun", "skipped"):
        return CaseResult(SET_ASIDE)
    return CaseResult(SUCCESSFUL, is_flaky=any(child.tag in _RERUN_TAGS for child in case))


def _combine_results(results: list[CaseResult]) -> CaseResult:
    """Return the first failure, or else a success, or else a skip."""
    return min(results, key=lambda result: (CRASHED, SUCCESSFUL, SET_ASIDE).index(result.outcome))

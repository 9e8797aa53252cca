"""The matching of test ids and file paths, and the parsing of tracebacks."""

import pytest

import kdlda_widgets as kd
from kdlda_widgets.debugging.details import Failure, Frame
from kdlda_widgets.debugging.readers.id_matching import match_test_ids
from kdlda_widgets.debugging.readers.source_paths import FileMatcher, find_test_files
from kdlda_widgets.debugging.readers.tracebacks import parse_failure

from ..samples import write_files


@pytest.mark.parametrize(
    "expected",
    [
        {"tests/test_a.py::C::test_b[1.5]": "tests.test_a.C::test_b[1.5]"},
        {"app/tests/test_a.py::test_b": "tests.test_a::test_b"},
        {"tests_test_a.py__test_b_1_": "tests.test_a::test_b[1]"},
        {"org.T#add": "org.T::add()", "sub(org.T)": "org.T::sub", "org.T$In#add[1]": "org.T$In::add(int)[1]"},
        {"t[1]": "m::t[1]", "t[-1]": "m::t[-1]", "T[1]": "m::T[1]"},
        {"a/m.py::t": "a.m::t", "m.py::t": "m::t"},
    ],
)
def test_ids_match_across_spellings(expected):
    assert match_test_ids(expected, expected.values()) == {run: [test] for run, test in expected.items()}


@pytest.mark.parametrize(
    ("run_ids", "test_ids"),
    [(["t"], ["a::t", "b::t"]), (["a/m.py::t", "b/m.py::t"], ["m::t"]), (["zero"], ["m::not_zero"]), (["a/m.py::t"], ["b.m::t"]), (["t[1]"], ["m::t[2]"])],
)  # fmt: skip
def test_ambiguous_or_different_ids_do_not_match(run_ids, test_ids):
    assert match_test_ids(run_ids, test_ids) == {}


@pytest.mark.parametrize(
    ("path", "expected"),
    [("C:\\ci\\app\\a\\util.py", "a/util.py"), ("/ci/util.py", "util.py"), ("org/B.java", "src/org/B.java"),
     ("/env/site-packages/other/util.py", None), ("/env/site-packages/a/util.py", "a/util.py"), ("tests/util.py", None)],
)  # fmt: skip
def test_frame_file_is_spelled_as_in_predicates(path, expected):
    assert FileMatcher(["util.py", "a/util.py", "src/org/B.java"]).find_file(path) == (expected or path)


def test_directories_above_project_do_not_mark_test_files():
    files = ["/ci/tests/app/a.py", "/ci/tests/app/tests/helpers.py", "/ci/tests/app/web/test/client.py"]
    assert find_test_files(files) == {files[1]}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("", "", "assert 1 == 2"), Failure("AssertionError", "assert 1 == 2")),
        (("", "java.io.IOException", "Disk: full"), Failure("IOException", "Disk: full")),
        (("#x1B[1ma.py#x1B[0m:3: in f\nE   app.Error: x",), Failure("Error", "x", (Frame("a.py", 3, "f"),))),
        (('  File "a.py", line 3, in f\n    g()\nKeyError',), Failure("KeyError", "", (Frame("a.py", 3, "f"),))),
        (("worker crashed",), Failure("", "worker crashed")),
    ],
)
def test_parse_failure(arguments, expected):
    assert parse_failure(*arguments) == expected


def test_junit_supplies_outcomes_of_table_and_keeps_collection_error(tmp_path):
    cases = (
        '<testcase classname="m" name="a"/><testcase classname="m" name="a"><error message="failed on teardown with &quot;OSError: x&quot;"/></testcase>'
        '<testcase classname="m" name="b"><skipped/></testcase><testcase classname="" name="broken"><error message="collection failure"/></testcase>'
    )
    paths = write_files(
        tmp_path, {"c.csv": "run,predicate\na,p\nb,p\nc,p\n", "j.xml": f"<testsuite>{cases}</testsuite>"}
    )
    with pytest.warns(UserWarning, match="without an outcome, kept as unknown: c; 1 run without coverage: broken"):
        runs = kd.read_runs(*paths)
    assert runs.outcomes.to_dict() == {"a": "crashed", "b": "set aside", "c": "unknown", "broken": "crashed"}
    assert runs.details.failures["a"] == Failure("OSError", "x")

"""The readers of coverage reports, on the real tools' output in reports/ and on small synthetic files."""

import gzip
import json
import shutil
from pathlib import Path

import coverage
import pytest

import kdlda_widgets as kd
from kdlda_widgets.debugging.details import Failure, Frame

from ..samples import write_files
from .test_readers import convert_to_dict

REPORTS = Path(__file__).with_name("reports")
PREFIX = "tests/test_cart.py::"


def extract_database(name, directory):
    (path,) = write_files(
        directory, {".coverage": gzip.decompress((REPORTS / f"python/{name}.coverage.gz").read_bytes())}
    )
    return path


def get_predicates(runs, run_id):
    return set(convert_to_dict(runs)[run_id][1])


def format_tracefile(counts, file="a.c"):
    return f"SF:{file}\n" + "".join(f"DA:{line},{count}\n" for line, count in counts.items()) + "end_of_record\n"


def format_gcov_report(directory, file, counts):
    lines = [{"line_number": line, "count": count} for line, count in counts.items()]
    return json.dumps(
        {"gcc_version": "12", "current_working_directory": directory, "files": [{"file": file, "lines": lines}]}
    )


@pytest.mark.parametrize("report", ["junit.xml", "junit-short.xml", "junit-native.xml"])
def test_pytest_cov_database_joins_junit_in_each_traceback_style(tmp_path, report):
    runs = kd.read_runs(extract_database("arcs", tmp_path), REPORTS / "python" / report)
    outcomes = {run.removeprefix(PREFIX): outcome for run, outcome in runs.outcomes.items()}
    assert outcomes == {
        "test_share[a.b|2]": "successful", "test_share[0]": "crashed", "TestCart::test_negative": "crashed",
        "test_setup_error": "crashed", "test_flaky": "successful",
    }  # fmt: skip
    failures = runs.details.failures
    exception, message, frames = failures[PREFIX + "test_share[0]"]
    assert (exception, message, len(frames)) == ("ZeroDivisionError", "division by zero", 2)
    assert (frames[0][1:], frames[1]) == ((18, "test_share"), Frame("shop/cart.py", 4, "compute_share"))
    exception, message, frames = failures[PREFIX + "test_setup_error"]
    assert (exception, message, [frame[1:] for frame in frames]) == (
        "KeyError",
        "'free'",
        [(14, "price"), (11, "parse_price")],
    )
    exception, message, frames = failures[PREFIX + "TestCart::test_negative"]
    assert (exception, message.split("\n")[0], frames[-1].line) == ("AssertionError", "assert 0 == -1", 22)
    assert runs.details.runner == "pytest"


@pytest.mark.parametrize(("name", "branches"), [("lines", set()), ("arcs", {"shop/cart.py:2->3"})])
def test_database_merges_phases_omits_test_files_and_is_not_modified(tmp_path, name, branches):
    path = extract_database(name, tmp_path)
    content, modification_time = path.read_bytes(), path.stat().st_mtime_ns
    runs = kd.read_runs(path)
    lines = {f"shop/cart.py:{line}" for line in (2, 3, 15, 19)}
    assert get_predicates(runs, PREFIX + "TestCart::test_negative") == lines | branches
    assert "1 test file left out: tests/test_cart.py" in repr(runs)
    assert (path.read_bytes(), path.stat().st_mtime_ns, list(tmp_path.iterdir())) == (
        content,
        modification_time,
        [path],
    )


def test_test_function_context_fails_if_any_parameterized_case_fails(tmp_path):
    with pytest.warns(
        UserWarning, match="without coverage: test_cart.test_setup_error"
    ):  # the test function never started
        runs = kd.read_runs(extract_database("functions", tmp_path), REPORTS / "python/junit.xml")
    assert runs.outcomes["test_cart.test_share"] == "crashed"
    assert runs.outcomes["test_cart.test_flaky"] == "successful"
    assert "1 run of several cases" in repr(runs)


def write_database(path, lines_by_context, file):
    data = coverage.CoverageData(path)
    for context, lines in lines_by_context.items():
        data.set_context(context)
        data.add_lines({file: lines})
    data.close()
    return path


def test_database_strips_static_context_and_own_directory(tmp_path):
    contexts = {"ci": [1], "ci|t.py::a|run": [2], "ci|t.py::a|teardown": [2], "ci|t.py::b|setup": [3]}
    runs = kd.read_runs(write_database(tmp_path / "data", contexts, str(tmp_path.resolve() / "src/a.py")))
    assert convert_to_dict(runs) == {
        "t.py::a": ("unknown", {"src/a.py:2": 1}),
        "t.py::b": ("unknown", {"src/a.py:3": 1}),
    }


@pytest.mark.parametrize("context", ["", "ci"])
def test_database_without_test_contexts_is_rejected(tmp_path, context):
    with pytest.raises(ValueError, match="--cov-context=test"):
        kd.read_runs(write_database(tmp_path / ".coverage", {context: [1]}, "a.py"))


def test_database_of_sysmon_core_is_detected(tmp_path):
    with pytest.raises(ValueError, match="COVERAGE_CORE=ctrace"):
        kd.read_runs(extract_database("sysmon-arcs", tmp_path))
    with pytest.warns(UserWarning, match="COVERAGE_CORE=ctrace|without coverage") as caught:
        kd.read_runs(extract_database("sysmon-lines", tmp_path))
    assert "COVERAGE_CORE=ctrace" in str(caught[0].message)
    with pytest.raises(ValueError, match="COVERAGE_CORE=ctrace"):
        kd.read_runs(write_database(tmp_path / "data", {f"t{line}|run": [line] for line in range(1, 11)}, "a.py"))


@pytest.mark.parametrize("corrupt", [lambda data: data[:5000], lambda data: data.replace(b"|run", b"|ru\xff")])
def test_corrupt_database_is_rejected(tmp_path, corrupt):
    path = extract_database("arcs", tmp_path)
    path.write_bytes(corrupt(path.read_bytes()))
    with pytest.raises(ValueError, match="data file"):
        kd.read_runs(path)


@pytest.mark.parametrize(("directory", "branches"), [("lcov", {"shop/cart.py:2->3"}), ("cobertura", set())])
def test_reports_of_coverage_py(directory, branches):
    with pytest.warns(UserWarning, match=r"1 outcome without a run.*a\.b.*1 run without coverage.*test_share\[0\]"):
        runs = kd.read_runs(REPORTS / "python" / directory, REPORTS / "python/junit.xml")
    assert (
        get_predicates(runs, "test_negative")
        == {f"shop/cart.py:{line}" for line in (1, 2, 3, 7, 14, 15, 18, 19)} | branches
    )
    assert list(runs.outcomes) == ["successful", "crashed", "crashed", "crashed"]


@pytest.mark.parametrize("name", ["gcov", "lcov", "all.info", "cobertura"])
def test_reports_of_one_c_program_agree(name):
    runs = kd.read_runs(REPORTS / "c" / name, {"long": "fail", "short": "pass"})
    expected = {"1": 1, "2": 1, "3": 5, "4": 4, "5": 1, "6": 1}
    expected |= {} if name == "cobertura" else {"3:b0": 4, "3:b1": 1, "5:b0": 1}
    outcome, counts = convert_to_dict(runs)["long"]
    assert (outcome, {key.partition("sum.c:")[2]: count for key, count in counts.items()}) == ("crashed", expected)
    assert set(runs.predicates["function"]) == {"main"}


def test_jacoco_joins_surefire():
    # JaCoCo records nothing for the instructions before an exception, up to the previous probe.
    with pytest.warns(UserWarning, match="without coverage.*testZero"):
        runs = kd.read_runs(REPORTS / "java/jacoco", REPORTS / "java/surefire")
    assert convert_to_dict(runs)["shop.CartTest.testNegative"] == (
        "crashed",
        {"shop/Cart.java:4": 1, "shop/Cart.java:5": 1},
    )
    assert runs.predicates.loc["shop/Cart.java:10", "function"] == "parsePrice"
    frames = Frame("shop/CartTest.java", 8, "testPrice"), Frame("shop/Cart.java", 12, "parsePrice")
    assert runs.details.failures["shop.CartTest.testPrice"] == Failure("IllegalStateException", "no price", frames)
    assert runs.outcomes["shop.CartTest.testFlaky"] == "successful"
    assert "1 test passed only on a rerun: shop.CartTest.testFlaky" in repr(runs)


def test_jest_tracefiles_join_jest_junit():
    runs = kd.read_runs(REPORTS / "jest/lcov", [REPORTS / "jest/junit.xml"])
    assert runs.outcomes.to_dict() == {"cart_accepts_null": "crashed", "cart_counts_items": "successful", "cart_counts_zero": "crashed"}  # fmt: skip
    exception, _, frames = runs.details.failures["cart_accepts_null"]
    assert (exception, [frame[:2] for frame in frames]) == ("TypeError", [("/project/cart.test.js", 4), ("cart.js", 3)])


def test_junit_that_matches_no_run_is_rejected():
    with pytest.raises(ValueError, match=r"No test in the JUnit XML matches.*CartTest.*long, short"):
        kd.read_runs(REPORTS / "c/lcov", REPORTS / "java/surefire")


@pytest.mark.parametrize(
    ("path", "outcomes", "message"),
    [
        ("python/junit.xml", None, "Pass it as outcomes="),
        ("java/surefire", None, "Pass it as outcomes="),
        ("c/lcov/long.info", None, "one tracefile per test"),
        ("c/cobertura/long.xml", None, "one report per test"),
        ("c/lcov", "c/cobertura", "no JUnit XML"),
    ],
)
def test_misplaced_report_is_rejected(path, outcomes, message):
    with pytest.raises(ValueError, match=message):
        kd.read_runs(REPORTS / path, outcomes and REPORTS / outcomes)


def test_format_overrides_detection(tmp_path):
    for name in ("lcov", "cobertura"):
        shutil.copytree(REPORTS / "c" / name, tmp_path / "both", dirs_exist_ok=True)
    assert len(kd.read_runs(tmp_path / "both").predicates) > len(
        kd.read_runs(tmp_path / "both", format="cobertura").predicates
    )
    (path,) = write_files(tmp_path, {"counts.info": "run,predicate,count\na,p,1\n"})
    assert convert_to_dict(kd.read_runs(path, format="table")) == {"a": ("unknown", {"p": 1})}
    write_files(tmp_path, {"traces/a.txt": format_tracefile({1: 2})})
    assert convert_to_dict(kd.read_runs(tmp_path / "traces", format="lcov")) == {"a": ("unknown", {"a.c:1": 2})}
    with pytest.raises(ValueError, match="format must be one of"):
        kd.read_runs(path, format="clover")
    with pytest.raises(ValueError, match=r"Only \.runs files"):
        kd.read_runs((REPORTS / "c/lcov").glob("*.info"))


def test_recordings_are_merged_from_list_or_directory(tmp_path):
    header = {"format": "kdlda-runs", "version": 1, "predicates": [["a.py:1", "a.py", 1, "f"]]}
    records = {name: [header, {"run": name, "outcome": "passed", "true": [0]}] for name in "ab"}
    paths = write_files(
        tmp_path, {f"{name}/tests.runs": "\n".join(map(json.dumps, lines)) + "\n" for name, lines in records.items()}
    )
    for source in (paths, tmp_path, tmp_path.rglob("*.runs")):
        assert convert_to_dict(kd.read_runs(source)) == dict.fromkeys("ab", ("successful", {"a.py:1": 1}))


def test_nested_reports_are_separate_runs(tmp_path):
    names = ["Case/a.info", "Case/b.info", "c/coverage/lcov.info", "Case/._a.info"]
    write_files(tmp_path, dict.fromkeys(names, format_tracefile({1: 1})))
    assert list(kd.read_runs(tmp_path).ids) == ["Case/a", "Case/b", "c"]


@pytest.mark.parametrize(
    ("text", "message"), [("SF:a.c\nDA:1,1\n", "truncated"), ("SF:a.c\nDA:1,x\n", "line 2"), ("DA:1,1\n", "line 1")]
)
def test_malformed_tracefile_is_rejected(tmp_path, text, message):
    write_files(tmp_path, {"a.info": text})
    with pytest.raises(ValueError, match=f"a.info.*{message}"):
        kd.read_runs(tmp_path)


def test_lcov_2_function_and_branch_records(tmp_path):
    write_files(
        tmp_path,
        {
            "a.info": "SF:a.c\nFNL:0,1,3\nFNA:0,1,f\nDA:2,1,checksum\nDA:5,1\nBRDA:2,e1,0,1\nBRDA:2,0,1,-\nend_of_record\n"
        },
    )
    assert kd.read_runs(tmp_path).predicates["function"].fillna("").to_dict() == {
        "a.c:2": "f",
        "a.c:5": "",
        "a.c:2:e1.0": "f",
    }


@pytest.mark.parametrize("declaration", ['<!ENTITY name "text">', '<!ENTITY name SYSTEM "local.txt">'])
def test_xml_entities_are_rejected(tmp_path, declaration):
    write_files(tmp_path, {"local.txt": "text", "a.xml": f"<!DOCTYPE report [{declaration}]><report>&name;</report>"})
    with pytest.raises(ValueError, match="entities are not supported"):
        kd.read_runs(tmp_path)


def test_external_dtd_is_not_loaded(tmp_path, monkeypatch):
    shutil.copy(REPORTS / "java/jacoco/shop.CartTest.testShare.xml", tmp_path)
    write_files(tmp_path, {"report.dtd": "<not a DTD"})
    monkeypatch.chdir(tmp_path)
    assert len(kd.read_runs(tmp_path)) == 1


@pytest.mark.parametrize(
    "files",
    [
        {
            "ok.json": format_gcov_report("/src", "p.c", {3: 1}),
            "aborted.json": format_gcov_report("/src", "p.c", {3: 0}),
        },
        {"ok.json": format_gcov_report("/src", "p.c", {3: 1}), "aborted.json": ""},
        {"ok.info": format_tracefile({3: 1}), "aborted.info": ""},
        {"ok.xml": (REPORTS / "c/cobertura/long.xml").read_bytes(), "aborted.xml": ""},
    ],
)
def test_run_without_coverage_is_reported(tmp_path, files):
    write_files(tmp_path, files)
    with pytest.warns(UserWarning, match="1 run without coverage: aborted") as caught:
        runs = kd.read_runs(tmp_path, {"ok": "pass", "aborted": "crash"})
    assert caught[0].filename == __file__
    assert "1 run without coverage: aborted" in repr(runs)


@pytest.mark.parametrize(
    ("second_path", "second_report", "expected"),
    [
        ("x/b.json", ("/src/b", "util.c", {1: 1}), ["/src/a/util.c:1", "/src/b/util.c:1"]),
        ("y/b.json", ("/src/b", "util.c", {1: 1, 2: 0}), ["/src/a/util.c:1", "/src/b/util.c:1"]),
        ("y/b.json", ("/other_build", "util.c", {1: 1}), ["util.c:1"]),
        ("x/b.json", ("/src/b", "../a/util.c", {1: 1}), ["util.c:1"]),
    ],
)
def test_gcov_identifies_files_by_compilation_directory(tmp_path, second_path, second_report, expected):
    write_files(
        tmp_path,
        {"x/a.json": format_gcov_report("/src/a", "util.c", {1: 1}), second_path: format_gcov_report(*second_report)},
    )
    runs = kd.read_runs(tmp_path)
    assert (list(runs.predicates.index), runs.counts.sum()) == (expected, 2)


@pytest.mark.parametrize("count", [float("nan"), None, "1"])
def test_invalid_gcov_count_error_names_report(tmp_path, count):
    write_files(tmp_path, {"a.json": format_gcov_report("/src", "p.c", {1: 1, 2: count})})
    with pytest.raises(ValueError, match=r"a\.json: it has the count"):
        kd.read_runs(tmp_path)


def test_gzoltar_reads_parameterized_names_and_stack_traces(tmp_path):
    trace = "java.lang.IllegalStateException: a,FAIL,1, at org.a.B$C.m(B.java:3) at T.t(T.java:9) at org.junit.X.run(X.java:1)"
    tests = f"name,outcome,runtime,stacktrace\nT#t[95,pass],PASS,1.2E+03,\nT#t[20,FAIL,3,x],FAIL,2,{trace}\n"
    write_files(tmp_path, {"matrix.txt": "1 +\n1 -\n", "spectra.csv": "name\norg.a$B#m(int):3\n", "tests.csv": tests})
    runs = kd.read_runs(tmp_path)
    assert list(runs.ids) == ["T#t[95,pass]", "T#t[20,FAIL,3,x]"]
    frames = Frame("T.java", 9, "t"), Frame("org/a/B.java", 3, "m")
    assert runs.details.failures == {runs.ids[1]: Failure("IllegalStateException", "a,FAIL,1,", frames)}
    write_files(tmp_path, {"matrix.txt": "1 -\n1 +\n"})
    with pytest.raises(ValueError, match="differ in the outcome"):
        kd.read_runs(tmp_path)

"""Crashes, empty runs and unusual files must neither lose nor spoil a recording."""

import pytest

from kdlda_widgets.debugging.readers.pytest_recording import read_log

from .projects import LIBRARY, get_coverage, record_project, run_pytest, write_files

ONE_TEST = "import lib\ndef test_one(): lib.first()\n"
CRASHING_TESTS = """
    import faulthandler, lib, os, pytest, signal, time
    @pytest.fixture(scope="module")
    def value(): return lib.third()
    def test_before(): lib.first()
    def test_crash(value): lib.second(); {}
    def test_after(): lib.fourth()
"""


@pytest.mark.parametrize(
    "statement", ["faulthandler._sigsegv()", "os._exit(0)", "os.kill(os.getpid(), signal.SIGKILL)"]
)
def test_crash_keeps_earlier_tests_and_partial_coverage(tmp_path, statement):
    log = record_project(tmp_path, CRASHING_TESTS.format(statement), status=None)
    assert log.outcomes.tolist() == ["passed", "failed"]
    assert get_coverage(log) == {"test_before": {"first"}, "test_crash": {"second", "third"}}
    assert log.details.failures["test_a.py::test_crash"].exception == "ProcessCrash"
    assert "incomplete" in log.details.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize(("method", "exception"), [("thread", "ProcessCrash"), ("signal", "Failed")])
def test_timeout_marks_running_test_as_failed(tmp_path, method, exception):
    tests = CRASHING_TESTS.format("time.sleep(600)").replace(
        "def test_crash", "@pytest.mark.timeout(2)\n    def test_crash"
    )
    log = record_project(tmp_path, tests, "-p", "pytest_timeout", f"--timeout-method={method}", status=1)
    assert log.details.failures["test_a.py::test_crash"].exception == exception
    assert get_coverage(log)["test_crash"] == {"second", "third"}


@pytest.mark.slow
def test_xdist_worker_crash_loses_nothing(tmp_path):
    log = record_project(tmp_path, CRASHING_TESTS.format("os.abort()"), "-p", "xdist.plugin", "-n2", status=1)
    assert log.outcomes.tolist() == ["passed", "failed", "passed"]
    assert list(get_coverage(log).values()) == [{"first"}, {"second", "third"}, {"fourth"}]
    assert log.details.notes == ()


def test_interrupted_test_is_not_a_failure(tmp_path):
    log = record_project(tmp_path, CRASHING_TESTS.format("raise KeyboardInterrupt"), status=2)
    assert log.outcomes.tolist() == ["passed", "skipped"]
    assert "incomplete" in log.details.notes[0]


@pytest.mark.parametrize(
    ("options", "files"),
    [
        (["-k", "misspelled"], {}),
        (["-k", "misspelled", "-p", "xdist.plugin", "-n1"], {}),
        (["--record-source", "misspelled"], {}),
        (["--record-source", "unused"], {"unused/module.py": ""}),
        ([], {"test_b.py": "import missing"}),
        ([], {"test_b.py": "import os; os._exit(1)"}),
        ([], {"conftest.py": "import missing"}),
    ],
    ids=["deselected", "xdist", "missing_source", "unused_source", "collection_error", "collection_crash", "conftest"],
)
def test_empty_run_keeps_earlier_recording_and_marks_it_stale(tmp_path, options, files):
    record_project(tmp_path, ONE_TEST)
    with pytest.warns(UserWarning, match="stale"):
        log = record_project(tmp_path, ONE_TEST, *options, files=files, status=None)
    assert get_coverage(log) == {"test_one": {"first"}}
    assert "stale" in log.details.notes[0]


def test_collect_only_leaves_recording_current_and_next_run_replaces_it(tmp_path):
    record_project(tmp_path, ONE_TEST)
    assert record_project(tmp_path, ONE_TEST, "--collect-only").details.notes == ()
    assert get_coverage(record_project(tmp_path, ONE_TEST.replace("first", "second"))) == {"test_one": {"second"}}


def test_collection_error_is_noted(tmp_path):
    files = {"test_b.py": "import missing"}
    log = record_project(tmp_path, ONE_TEST, "--continue-on-collection-errors", files=files, status=1)
    assert log.outcomes.tolist() == ["passed"]
    assert log.details.notes == (
        "test_b.py could not be collected, so its tests are missing: ModuleNotFoundError: No module named 'missing'",
    )


def test_templates_and_deleted_files_are_tolerated(tmp_path):
    tests = """
        import jinja2, lib, os, deleted
        def test_page(): jinja2.Environment(loader=jinja2.FileSystemLoader(".")).get_template("page.html").render(x=lib.first())
        def test_delete(): os.remove("deleted.py"); deleted.second()
        def test_missing(): exec(compile("def third():\\n    pass\\nthird()", "generated.py", "exec"), {})
    """
    log = record_project(tmp_path, tests, files={"page.html": "{% if x %}{{ x }}{% endif %}", "deleted.py": LIBRARY})
    assert list(get_coverage(log, "file").values()) == [{"lib.py"}, {"deleted.py"}, {"generated.py"}]
    assert set(log.details.sources) == {"lib.py", "deleted.py"}


def test_last_attempt_of_rerun_test_is_recorded(tmp_path):
    tests = """
        import lib
        attempts = [lib.second, lib.first]
        def test_flaky(): attempts.pop()(); assert not attempts
        def test_broken(): assert not lib.third()
    """
    log = record_project(tmp_path, tests, "-p", "pytest_rerunfailures", "--reruns", "1", status=1)
    assert log.outcomes.tolist() == ["passed", "failed"]
    assert get_coverage(log) == {"test_flaky": {"second"}, "test_broken": {"third"}}
    assert list(log.details.failures) == ["test_a.py::test_broken"]
    assert log.details.notes == ("Passed only on a rerun (1): test_a.py::test_flaky.",)


def test_missing_output_directory_is_created(tmp_path):
    write_files(tmp_path, {"lib.py": LIBRARY, "test_a.py": ONE_TEST})
    assert run_pytest(tmp_path, "--record-runs", "output/logs/tests.runs").returncode == 0
    assert read_log(tmp_path / "output/logs/tests.runs").run_ids == ["test_a.py::test_one"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--record-runs", "tests.json"], "ends in .runs"),
        (["--record-runs", "lib.py/tests.runs"], "--record-runs:"),
        (["--record-runs", "tests.runs", "--record-source", "scr"], "'scr' is neither"),
    ],
)
def test_invalid_option_is_rejected_before_tests_run(tmp_path, options, message):
    write_files(tmp_path, {"lib.py": LIBRARY, "test_a.py": ONE_TEST})
    result = run_pytest(tmp_path, *options)
    assert result.returncode == pytest.ExitCode.USAGE_ERROR
    assert message in result.stderr

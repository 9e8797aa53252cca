"""Registration, other plugins, and the --triage option."""

import re
import shutil
from pathlib import Path

import coverage
import pytest

import kdlda_widgets as kd
from kdlda_widgets.debugging.readers.pytest_recording import read_log

from ..subprocesses import run_python
from .projects import LIBRARY, get_coverage, record_project, run_pytest, write_files

TESTS = "import lib\ndef test_a(): lib.first()\ndef test_b(): lib.first(lib.second())\n"
EXPECTED_COVERAGE = {"test_a": {"first"}, "test_b": {"first", "second"}}
FAILING_TEST = "def test_c(): assert not lib.third()\n"


def test_unused_plugin_imports_only_itself():
    code = (
        "import sys, pytest; config = pytest.PytestPluginManager(); before = set(sys.modules);"
        "config.import_plugin('kdlda_widgets.recording'); print(*sorted(set(sys.modules) - before))"
    )
    assert run_python(code) == "kdlda_widgets kdlda_widgets._version kdlda_widgets.recording"


def test_recording_imports_no_numerical_library(tmp_path):
    tests = "import lib, sys\ndef test(): lib.first(); assert not {'numba', 'pandas', 'numpy'} & set(sys.modules)"
    assert record_project(tmp_path, tests).outcomes.tolist() == ["passed"]


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["-p", "kdlda_widgets.recording"]])
def test_entry_point_makes_plugin_option_optional(tmp_path, options):
    write_files(tmp_path, {"lib.py": LIBRARY, "test_a.py": TESTS})
    result = run_pytest(tmp_path, *options, "--record-runs", "tests.runs", autoload=True)
    assert result.stdout.count("Recorded 2 test") == 1, result.stdout + result.stderr
    assert get_coverage(read_log(tmp_path / "tests.runs")) == EXPECTED_COVERAGE


@pytest.mark.parametrize("source", ["package", "package.core", "src/package/core.py"])
def test_source_can_be_module_name_or_file(tmp_path, source):
    files = {"src/package/__init__.py": "", "src/package/core.py": LIBRARY}
    tests = "import lib, package.core\ndef test(): package.core.first(lib.second())"
    log = record_project(tmp_path, tests, "-o", "pythonpath=src", "--record-source", source, files=files)
    assert get_coverage(log, "predicate") == {"test": {"src/package/core.py:2"}}


@pytest.mark.slow
@pytest.mark.parametrize(("core", "options"), [("sysmon", []), ("ctrace", ["--cov-context=test", "-n2"])])
def test_pytest_cov_and_recording_are_both_complete(tmp_path, monkeypatch, core, options):
    monkeypatch.setenv("COVERAGE_CORE", core)
    plugins = ["-p", "pytest_cov.plugin", "-p", "xdist.plugin"]
    log = record_project(tmp_path, TESTS, *plugins, "--cov=.", "--cov-branch", *options)
    assert get_coverage(log) == EXPECTED_COVERAGE
    data = coverage.CoverageData(tmp_path / ".coverage")
    data.read()
    assert set(data.lines(str(tmp_path / "lib.py"))) == {1, 2, 3, 4, 5, 7}


def test_triage_prints_no_report_after_passing_run(tmp_path):
    write_files(tmp_path, {"lib.py": LIBRARY, "test_a.py": TESTS})
    output = run_pytest(tmp_path, "--triage").stdout
    assert "= triage =" not in output
    assert "Recorded 2 test(s) in .pytest_cache/d/kdlda/tests.runs" in output
    assert get_coverage(read_log(tmp_path / ".pytest_cache/d/kdlda/tests.runs")) == EXPECTED_COVERAGE


@pytest.mark.slow
def test_triage_ignores_project_warning_filters(tmp_path):
    tests = TESTS + FAILING_TEST + "def test_without_coverage(): assert False\n"
    write_files(tmp_path, {"lib.py": LIBRARY, "test_a.py": tests})
    _, report = run_pytest(tmp_path, "--triage", "-Werror").stdout.split("= triage =")
    assert "lib.py" in report and "Cannot create" not in report


def test_triage_error_keeps_exit_status(tmp_path):
    conftest = "import sys\nsys.modules['kdlda_widgets.cli'] = None\n"
    write_files(tmp_path, {"lib.py": LIBRARY, "test_a.py": TESTS + FAILING_TEST, "conftest.py": conftest})
    result = run_pytest(tmp_path, "--triage")
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    assert "Cannot create the triage report" in result.stdout


@pytest.mark.slow
def test_triage_under_xdist_prints_faulty_lines_and_recording_opens_in_debugger(tmp_path):
    project = shutil.copytree(Path(__file__).parents[2] / "notebooks/parcels", tmp_path / "parcels")
    result = run_pytest(
        project, "-p", "xdist.plugin", "-n2", "--tb=no", "--triage", "--record-runs", "tests.runs", "-Werror"
    )
    assert result.returncode == pytest.ExitCode.TESTS_FAILED
    _, report = result.stdout.split("= triage =")
    bugs = kd.DeltaLDA(kd.read_runs(project / "tests.runs")).fit()
    assert bugs.n_bugs == 3
    top_suspects = re.findall(r"Suspect 1:.*\n +postage.py:[\d, -]*?(\d+) in ", report)  # the last tied line
    assert sorted(map(int, top_suspects)) == [18, 35, 43]
    kd.Debugger(bugs).close()

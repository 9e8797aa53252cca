import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from kdlda_widgets.cli import create_terminal_report, main

from .debugging.synthetic_logs import generate_log
from .subprocesses import run_python

COMMAND = [sys.executable, "-m", "kdlda_widgets", "triage"]


@pytest.fixture(autouse=True)
def write_logs(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.chdir(tmp_path)
    counts, outcomes, _ = generate_log("ab", run_count=300)
    counts = counts.rename_axis("run")
    counts.assign(outcome=outcomes).to_csv("red.csv")
    counts.assign(outcome="pass").to_csv("green.csv")
    counts.to_csv("counts.csv")
    outcomes.rename_axis("run").rename("outcome").to_csv("outcomes.csv")
    Path("app.c").write_text("".join(f"step({line});\n" for line in range(1, 31)))


def read_json_report(capsys, *arguments):
    assert main(["triage", *arguments, "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_text_report_marks_faulty_lines(capsys):
    assert main(["triage", "red.csv"]) == 0
    text = capsys.readouterr().out
    assert ">     3 | step(3);" in text and ">    11 | step(11);" in text and "\x1b" not in text
    assert max(map(len, create_terminal_report("red.csv", 50, False).splitlines())) == 50
    assert "\x1b[1m" in create_terminal_report("red.csv", 80, True)


def test_json_groups_add_up_to_failing_runs(capsys):
    report, outcomes = read_json_report(capsys, "red.csv"), generate_log("ab", run_count=300)[1]
    runs = [run for group in [*report["bugs"], report["unexplained"]] for run in group["runs"]]
    assert sorted(runs) == sorted(outcomes.index[outcomes == "fail"])
    assert report == read_json_report(capsys, "counts.csv", "--outcomes", "outcomes.csv")
    assert len(read_json_report(capsys, "red.csv", "--bugs", "1")["bugs"]) == 1


@pytest.mark.filterwarnings("error")
def test_reader_warning_becomes_one_note():
    with Path("red.csv").open("a") as file:
        file.write("extra" + ",1" * 30 + ",\n")
    assert create_terminal_report("red.csv").count("1 run without an outcome") == 1


def test_exit_code_option_distinguishes_green_from_red(capsys):
    assert main(["triage", "green.csv", "--exit-code"]) == 0
    assert capsys.readouterr().out == "No failing runs\n300 passing runs.\n"
    assert main(["triage", "red.csv", "--exit-code"]) == 1


def test_output_suffix_selects_format(capsys):
    assert main(["triage", "red.csv", "-o", "report.html"]) == 0
    assert Path("report.html").read_text("utf-8").startswith("<!doctype html>")
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.runs", "missing.runs does not exist"),
        ("counts.csv", "--outcomes"),
        ("red.csv --source-root missing", "not a directory"),
        ("red.csv --bugs 99", "--bugs"),
        ("red.csv -o red.csv", "not an earlier output"),
        ("red.csv -o missing/report.md", "does not exist"),
        ("red.csv --input-format missing", "format"),
        ("app.c", ""),
    ],
)
def test_error_is_one_line(capsys, arguments, message):
    assert main(["triage", *arguments.split()]) == 2
    output, error = capsys.readouterr()
    assert not output and error.startswith("kdlda: error: ") and error.count("\n") == 1 and message in error


@pytest.mark.slow
def test_shards_of_pytest_run_are_merged_and_rerun_command_fails(capsys):
    Path("calc.py").write_text("def halve(value):\n    if value > 9:\n        return value / 0\n    return value / 2\n")
    Path("test_calc.py").write_text(
        "import pytest, calc\n@pytest.mark.parametrize('value', range(20), ids=lambda value: f\"it's ${value}\")\n"
        "def test_low(value): calc.halve(value % 10)\n"
        "@pytest.mark.parametrize('value', range(10, 16), ids=lambda value: f\"it's ${value}\")\n"
        "def test_high(value): calc.halve(value)\n"
    )
    for shard in ("low", "high"):
        options = ["-p", "kdlda_widgets.recording", "-k", shard, "--record-runs", f"{shard}.runs"]
        subprocess.run([sys.executable, "-m", "pytest", *options], capture_output=True, check=False)
    report = read_json_report(capsys, "low.runs", "high.runs")
    [bug] = report["bugs"]
    assert (report["passing_count"], len(bug["runs"]), bug["exceptions"][0]["exception"]) == (
        20,
        6,
        "ZeroDivisionError",
    )
    assert 3 in [line["current_line"] for line in bug["suspects"][0]["lines"]]
    command = f"{shlex.quote(sys.executable)} -m {bug['rerun_command']}"
    assert "= 1 failed in" in subprocess.run(command, shell=True, capture_output=True, text=True, check=False).stdout


def test_closed_pipe_is_silent():
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = subprocess.run([*COMMAND, "green.csv"], stdout=write_end, stderr=subprocess.PIPE, check=False)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (141, b"")


def test_command_line_imports_neither_numba_nor_pandas():
    assert run_python("import sys, kdlda_widgets.cli; print({'numba', 'pandas'} & set(sys.modules))") == "set()"

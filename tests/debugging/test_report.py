import json
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from unittest.mock import Mock

import pandas as pd
import pytest

from kdlda_widgets import DeltaLDA
from kdlda_widgets.debugging import solver
from kdlda_widgets.debugging.report import builder
from kdlda_widgets.debugging.report.builder import create_rerun_command
from kdlda_widgets.debugging.report.output import render_document, write_document
from kdlda_widgets.debugging.report.text import render_text
from kdlda_widgets.debugging.sources import SourceRoot
from kdlda_widgets.debugging.ties import group_tied_lines
from kdlda_widgets.debugging.triage import triage_runs

from .sample_suite import SOURCE, create_sample_runs

FORMATS = ["text", "markdown", "json", "html"]
MARKUP = "\x1b[2J\r\n# <img src=x> ``` | \u202e\udc80 @all"


def create_report(directory, source=SOURCE, suffix=""):
    (directory / "calc.py").write_text(source, "utf-8")
    return triage_runs(create_sample_runs(suffix), SourceRoot(directory))


def list_marked_lines(block):
    return {line.number: line.text.strip() for excerpt in block.excerpts for line in excerpt.lines if line.is_suspect}


def test_group_tied_lines_collapses_predicates_and_keeps_bugs_apart():
    rows = [
        (0, "a:1->2", 0.9, "a", 1), (0, "a:1", 0.9, "a", 1), (0, "a:2", 0.9, "a", 2), (0, "a:2->3", 0.7, "a", 2),
        (0, "x", 0.5, None, None), (0, "y", 0.5, None, None), (1, "a:1", 0.5, "a", 1),
    ]  # fmt: skip
    suspects = pd.DataFrame(rows, columns=["bug", "predicate", "score", "file", "line"])
    assert group_tied_lines(suspects)[["predicate", "block", "block_size", "rank"]].to_numpy().tolist() == [
        ["a:1->2", 0, 2, 1], ["a:2", 0, 2, 1], ["x", 1, 2, 3], ["y", 1, 2, 3], ["a:1", 0, 1, 1],
    ]  # fmt: skip
    assert list(group_tied_lines(suspects, ["a:1->2"])["block"]) == [0, 1, 2, 2, 0]
    assert group_tied_lines(suspects[:0]).empty


def test_report_has_groups_exceptions_blocks_and_unexplained_runs(tmp_path):
    report = create_report(tmp_path)
    groups = [*report.bugs, report.unexplained]
    assert [(len(group.runs), group.exceptions[0].exception) for group in groups] == [
        (12, "AssertionError"), (8, "ZeroDivisionError"), (1, "ImportError"),
    ]  # fmt: skip
    assert [list(list_marked_lines(bug.suspects[0])) for bug in report.bugs] == [[3, 4, 5, 6], [12]]


@pytest.mark.parametrize("output_format", ["text", "markdown", "html"])
def test_each_format_shows_all_findings(tmp_path, output_format):
    document = render_document(create_report(tmp_path), output_format)
    for expected in (
        "calc.py:3-6",
        "left = -left",
        "ZeroDivisionError: case",
        "Unexplained",
        "test_import[0]",
        "pytest ",
    ):
        assert expected in document


def test_report_follows_moved_lines_and_does_not_mark_changed_ones(tmp_path):
    report = create_report(tmp_path, "import math\n\n" + SOURCE.replace("left / right", "math.inf"))
    assert list_marked_lines(report.bugs[0].suspects[0])[5] == "left = -left"
    assert not report.bugs[1].suspects[0].excerpts
    text = render_text(report)
    assert "calc.py:5-8" in text and "calc.py:12 (changed since the recording)" in text and "has been edited" in text


def test_missing_source_is_a_note(tmp_path):
    report = triage_runs(create_sample_runs(), SourceRoot(tmp_path))
    assert "no file named calc.py" in report.notes[-1]
    assert "calc.py:3-6" in render_text(report)


def test_control_characters_and_markup_stay_text(tmp_path):
    report = create_report(tmp_path, SOURCE.replace("if left < 0:", "if '\x1b[2J</pre><img src=x>```':"), MARKUP)
    documents = {output_format: render_document(report, output_format) for output_format in FORMATS}
    for document in documents.values():
        assert document.replace("\n", "").isprintable()
    assert json.loads(documents["json"])["unexplained"]["exceptions"][0]["message"].count(MARKUP) == 1
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(documents["html"])
    assert "mark" in tags and "img" not in tags
    prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", documents["markdown"], flags=re.DOTALL)
    assert "<img" not in prose and "@all" not in prose and "## Unexplained" in prose
    assert re.sub(r"\x1b\[\d+m", "", render_text(report, color=True)) == render_text(report)


@pytest.mark.parametrize("run_id", ["t.py::test[a  b]", "t.py::test['$HOME' `x` \\ *]", "t.py::test[\x1b1\n'é]"])
def test_shell_passes_test_id_unchanged(run_id):
    script = 'pytest() { printf "%s|" "$@"; }; ' + create_rerun_command(run_id, "pytest")
    assert subprocess.check_output([shutil.which("bash"), "-c", script]).decode() == f"{run_id}|"


def test_rerun_command_needs_known_runner_and_is_never_an_option():
    assert create_rerun_command("t1", "") is None
    assert create_rerun_command("-x.py::test", "pytest") == "pytest ./-x.py::test"


@pytest.mark.parametrize("output_format", FORMATS)
def test_only_unedited_report_is_replaced(tmp_path, output_format):
    document, path = render_document(create_report(tmp_path), output_format), tmp_path / "report"
    write_document(document, path)
    write_document(document, path)
    for edited in (document + "mine", document.replace("calc.py", "mine", 1)):
        path.write_text(edited, "utf-8")
        with pytest.raises(ValueError, match="edited since"):
            write_document(document, path)


def test_markdown_report_without_checksum_is_replaced(tmp_path):
    (path := tmp_path / "bugs.md").write_text("# 1 failing run, 1 suspected bug\n\nCompared with 2 passing runs.\n")
    write_document("new", path)
    assert path.read_text() == "new"


@pytest.mark.parametrize("max_count", [1, 50])
def test_triage_samples_topics_only_for_counts_and_matches_full_fit(tmp_path, monkeypatch, max_count):
    runs = create_sample_runs()
    runs = replace(runs, counts=runs.counts.sign() * max_count)
    with DeltaLDA(runs).fit().read_view() as view:
        expected = builder.create_report(view, SourceRoot(tmp_path))
    monkeypatch.setattr(solver, "estimate_topics", estimate_topics := Mock(wraps=solver.estimate_topics))
    assert triage_runs(runs, SourceRoot(tmp_path)) == expected
    assert estimate_topics.called == (max_count > 1)

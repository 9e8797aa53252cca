import pytest

import kdlda_widgets as kd

from ..debugging.sample_suite import SOURCE, create_sample_runs
from ..debugging.synthetic_logs import generate_runs
from .commands import send_command, send_edit


@pytest.fixture
def debugger(tmp_path):
    (tmp_path / "calc.py").write_text(SOURCE)
    return kd.Debugger(kd.DeltaLDA(create_sample_runs()).fit(), tmp_path, journal=False)


def list_runs(debugger, **query):
    return send_command(debugger, "runs", query=query, page=0)["result"]


def test_undo_and_redo_to_stale_state_run_inference():
    bugs = kd.DeltaLDA(generate_runs()[0]).fit()
    run = bugs.groups.index[0]
    bugs.tag(run, "successful").tag(run, "crashed", rounds=0).tag("t1", None, rounds=0).undo()
    assert run in bugs.groups.index and not bugs.is_stale
    assert not bugs.redo().is_stale
    exec(bugs.undo().to_python(), namespace := {"runs": bugs.runs})
    assert namespace["bugs"].groups.equals(bugs.groups)


def test_debugger_runs_inference_for_stale_and_unfitted_states():
    bugs = kd.DeltaLDA(create_sample_runs())
    debugger = kd.Debugger(bugs.tag(bugs.runs.ids[0], None).fit().dismiss("calc.py:2", rounds=0), journal=False)
    debugger.wait()
    assert not bugs.is_stale
    with bugs.frozen():
        bugs.undo().undo()
    debugger.wait()
    assert len(debugger.view["bugs"]) == 2


def test_cards_add_up_and_show_exceptions(debugger):
    cards = [*debugger.view["bugs"], debugger.view["unexplained"]]
    assert [(card["runs"], card["exceptions"][0]["label"].split(":")[0]) for card in cards] == [
        (12, "AssertionError"), (8, "ZeroDivisionError"), (1, "ImportError"),
    ]  # fmt: skip
    [run] = list_runs(debugger, bug=-1)["runs"]
    traceback = send_command(debugger, "traceback", row=run["row"])["result"]
    assert traceback["frames"] == ["tests/test_calc.py:5 in test_import"]
    assert send_command(debugger, "traceback", row=0)["result"] is None


@pytest.mark.parametrize(("text", "count"), [("test_add*", 32), ("test_*_zero", 8), ("*ADD[1]", 1), ("add[1*]", 11)])
def test_filter_matches_anywhere_in_id(debugger, text, count):
    assert list_runs(debugger, text=text)["total"] == count


def test_bug_that_loses_all_runs_to_another_is_merged(debugger):
    debugger.bugs.rename(1, "division")
    send_edit(debugger, "assign", {"rows": [], "span": [0, 7], "query": {"bug": 1}}, 0)
    assert [(card["name"], card["runs"]) for card in debugger.view["bugs"]] == [("division", 20)]
    assert debugger.bugs.bugs == [0]


def test_bug_without_failing_runs_has_no_card(debugger):
    bugs = debugger.bugs
    bugs.assign(bugs.groups.index[0], 0).tag(bugs.groups.index[bugs.groups == 1], None)
    debugger.wait()
    assert [card["runs"] for card in debugger.view["bugs"]] == [12]
    assert "Bug 1" not in bugs.to_markdown()


def test_source_pane_follows_edits(debugger, tmp_path):
    def read_source(predicate):
        return send_command(debugger, "source", column=debugger.bugs.runs.predicates.index.get_loc(predicate))["result"]

    (tmp_path / "calc.py").write_text("import math\n\n" + SOURCE.replace("left / right", "math.inf"))
    moved, changed = read_source("calc.py:3"), read_source("calc.py:12")
    assert moved["line"] == 5 and "now line 5" in moved["note"]
    assert [line["number"] for line in moved["lines"] if "bug" in line] == [4, 5, 6, 7, 8, 9]
    assert changed["line"] is None and "has changed" in changed["note"]
    assert [line["number"] for line in changed["lines"] if line.get("bug") == 1] == [13]

"""The Debugger's gestures in JupyterLab."""

import pytest
from playwright.sync_api import expect

from .jupyter import drag_element, wait_until_settled

SETUP_CELL = """
import pathlib, kdlda_widgets as kd
from tests.debugging.synthetic_logs import *
counts, outcomes, truth = generate_log()
pathlib.Path("src").mkdir(exist_ok=True)
pathlib.Path("src/app.c").write_text("".join(f"if (a < b) step({line});\\n" for line in range(1, 31)))
"""
WIDGET_CELL = "bugs = kd.DeltaLDA(runs)\nkd.Debugger(bugs, 'src', journal=False)"


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open_notebook([SETUP_CELL, WIDGET_CELL], viewport={"width": 1400, "height": 1300}) as notebook:
        notebook.run_cell(0)
        yield notebook


def show_debugger(notebook, has_outcomes):
    notebook.run_python(f"runs = kd.Runs.from_frame(counts, outcomes if {has_outcomes} else None)")
    notebook.run_cell(1)


def get_last_edit(notebook):
    wait_until_settled(notebook, "bugs")
    return notebook.evaluate_python("[bugs.steps[-1].method, *bugs.steps[-1].arguments]")


def test_each_gesture_calls_its_edit_method(notebook):
    page = notebook.page
    show_debugger(notebook, has_outcomes=True)
    cards, runs, suspects = page.locator("[data-bug]"), page.locator(".kd-run"), page.locator("[data-predicate]")
    expect(cards).to_have_count(3)
    expect(page.locator(".kd-source [aria-current=true]")).to_contain_text("if (a < b) step(3);")
    first, second, third = (runs.nth(index).inner_text() for index in range(3))

    drag_element(runs.nth(0), cards.nth(2))
    assert get_last_edit(notebook) == ["assign", [first], 2]
    expect(page.locator(f"[data-run={first}]")).to_contain_text("held")
    drag_element(runs.nth(2), cards.nth(0))  # so that bug 0 keeps a run, and its card
    assert get_last_edit(notebook) == ["assign", [third], 0]
    drag_element(runs.nth(1), page.locator("[data-drop=new]"))
    assert get_last_edit(notebook) == ["create", [second]]
    drag_element(cards.nth(3), cards.nth(0))
    assert get_last_edit(notebook) == ["merge", 0, 3]
    drag_element(suspects.first, cards.nth(1))
    assert get_last_edit(notebook) == ["attach", ["app.c:3:b0"], 1]
    notebook.find_button("Retract app.c:3:b0 → bug 1").click()
    assert get_last_edit(notebook) == ["reinstate", ["app.c:3:b0"]]
    suspects.first.focus()
    for key in ("Enter", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    assert get_last_edit(notebook) == ["dismiss", ["app.c:3:b0"]]
    notebook.find_button("Undo").click()
    notebook.find_button("Split").click()
    assert get_last_edit(notebook) == ["split", 0]
    page.get_by_label("Bug name").fill("<b>off by one")
    page.keyboard.press("Enter")
    expect(cards.first).to_contain_text("<b>off by one")

    runs.nth(0).click()
    runs.nth(2).click(modifiers=["Shift"])
    notebook.find_button("Successful").click()
    assert get_last_edit(notebook) == ["tag", [first, second, third], "successful"]
    page.get_by_role("tab", name="Bug weights").click()
    expect(page.locator(".kd-chart .mark-rect path").first).to_be_attached()
    notebook.find_button("Copy report").click()
    assert "## Bug 0: `<b>off by one`" in page.get_by_role("textbox", name="Copy report").input_value()


def test_untagged_runs_show_usage_topics_and_filtered_runs_can_be_tagged(notebook):
    page = notebook.page
    show_debugger(notebook, has_outcomes=False)
    expect(page.locator(".kd-note")).to_contain_text("Tag the runs that failed")
    expect(page.locator(".kd-usage p")).to_have_count(12)
    page.get_by_label("Filter runs").fill("t1")
    notebook.find_button("Select all 111").click()
    notebook.find_button("Crashed").click()
    assert len(get_last_edit(notebook)[1]) == 111
    expect(page.locator("[data-bug]")).to_contain_text("111 runs")
    notebook.find_button("Next page").click()
    expect(page.locator(".kd-pager")).to_contain_text("16–30")
    notebook.find_button("Events").click()
    expect(page.locator(".kd-run").first).to_have_text(
        notebook.evaluate_python("counts.sum(axis=1).filter(like='t1').idxmin()")
    )


def show_sample_suite(notebook):
    notebook.run_python(
        "from tests.debugging.sample_suite import *\npathlib.Path('src/calc.py').write_text(SOURCE)\n"
        "runs = create_sample_runs()"
    )
    notebook.run_cell(1)
    wait_until_settled(notebook, "bugs")


def test_click_toggles_one_run_of_a_range(notebook):
    show_sample_suite(notebook)
    page, runs = notebook.page, notebook.page.locator(".kd-run")
    page.get_by_label("Filter runs").fill("test_add*")
    notebook.find_button("Select all 32").click()
    runs.nth(1).click()
    expect(page.locator(".kd-selection")).to_contain_text("31 runs")
    runs.nth(1).click()
    expect(page.locator(".kd-selection")).to_contain_text("32 runs")
    notebook.find_button("Clear the selection").click()
    runs.nth(0).click()
    runs.nth(2).click(modifiers=["Shift"])
    runs.nth(1).click()
    runs.nth(5).click()
    expected = [runs.nth(index).inner_text() for index in (0, 2, 5)]
    expect(page.locator(".kd-run[aria-pressed=true]")).to_have_text(expected)
    notebook.find_button("Set aside").click()
    assert get_last_edit(notebook) == ["tag", expected, None]


def test_emptied_bug_loses_its_card_and_filter(notebook):
    show_sample_suite(notebook)
    page, bug_filter = notebook.page, notebook.page.get_by_role("combobox", name="Bug", exact=True)
    bug_filter.select_option("1")
    notebook.find_button("Select all 8").click()
    drag_element(page.locator(".kd-run").first, page.locator("[data-bug='0']"))
    expect(page.locator("[data-bug]")).to_have_count(1)
    expect(notebook.find_button("Select all 61")).to_be_visible()
    notebook.find_button("Undo").click()
    expect(page.locator("[data-bug]")).to_have_count(2)
    expect(bug_filter).to_have_value("")


def test_undo_after_quick_edits_groups_every_run(notebook):
    show_sample_suite(notebook)
    notebook.run_python(
        "run = bugs.groups.index[0]\n"
        "bugs.tag(run, 'successful').tag(run, 'crashed', rounds=0).dismiss('calc.py:2', rounds=0)"
    )
    expect(notebook.page.locator("[data-unexplained]")).to_contain_text("not grouped yet")
    notebook.find_button("Undo").click()
    expect(notebook.page.locator(".kd-bug-card")).to_contain_text(["12 runs", "8 runs", "1 run"])


def test_exceptions_tied_lines_and_unexplained_runs_are_shown(notebook):
    show_sample_suite(notebook)
    page, traceback = notebook.page, notebook.page.locator(".kd-traceback")
    expect(page.locator(".kd-bug-card")).to_contain_text(["AssertionError", "ZeroDivisionError", "ImportError"])
    block = page.get_by_role("group", name="4 tied lines")
    block.get_by_role("button", name="Show all").click()
    expect(block.locator("[data-predicate]")).to_have_count(4)
    page.locator(".kd-run").nth(3).click()
    expect(traceback).to_contain_text("AssertionError: case 3")
    page.locator("[data-unexplained]").click()
    expect(page.locator(".kd-run")).to_have_text(["tests/test_calc.py::test_import[0]"])
    page.locator(".kd-exception").click()
    expect(traceback).to_contain_text("at tests/test_calc.py:5 in test_import")

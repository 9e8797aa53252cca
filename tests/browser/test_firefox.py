"""Drag, undo and restore in JupyterLab in Firefox."""

import pytest

from .firefox import ARROW_DOWN, BACKSPACE, CONTROL, ENTER, launch_firefox
from .jupyter import PANEL, Notebook, start_jupyter_lab, wait_until_settled, write_notebook
from .test_explorer import SETUP_CELL, WIDGET_CELL, get_edit_calls


@pytest.fixture(scope="module")
def module_notebook(tmp_path_factory):
    with launch_firefox() as page, start_jupyter_lab(None, tmp_path_factory.mktemp("firefox")) as lab:
        cells = [SETUP_CELL, WIDGET_CELL, WIDGET_CELL.replace("journal=False", "journal=True")]
        write_notebook(path := lab.directory / "firefox.ipynb", cells)
        page.goto(f"{lab.url}/lab/tree/{path.name}?token={lab.token}")
        notebook = Notebook(page, [], path)
        notebook.run_cell(0)
        yield notebook


def show_explorer(notebook, has_journal=False):
    notebook.execute_command("notebook:clear-all-cell-outputs")
    notebook.run_cell(2 if has_journal else 1)
    wait_until_settled(notebook)
    return notebook.page


def select_word(topic, word):
    return f"[data-topic='{topic}'] [data-word='{word}']"


def test_words_and_topics_are_dragged_and_undone(module_notebook):
    page = show_explorer(notebook := module_notebook)
    page.drag_element(select_word(0, "a00"), "[data-topic='1']")
    assert get_edit_calls(notebook) == ["move(['a00'], to=1, source=0)"]
    page.drag_element("[data-topic='3'] .kd-topic-handle", "[data-topic='2']")
    assert get_edit_calls(notebook)[1:] == ["merge(2, 3)"]
    page.press_keys(CONTROL + "z")
    assert len(get_edit_calls(notebook)) == 1
    page.click(".kd [aria-label=Undo]")
    page.wait_for_selector(select_word(0, "a00"))
    page.click(".kd [aria-label=Redo]")
    page.wait_for_selector(select_word(1, "a00"))


def test_keyboard_and_double_click_make_one_edit_each(module_notebook):
    page = show_explorer(notebook := module_notebook)
    page.evaluate_on(select_word(0, "a00"), "element => element.focus()")
    page.press_keys(ENTER, ARROW_DOWN, ENTER)
    assert get_edit_calls(notebook) == ["move(['a00'], to=1, source=0)"]
    page.click(select_word(2, "c00"))
    page.press_keys(BACKSPACE)
    wait_until_settled(notebook)
    page.click(".kd [aria-label='Delete topic']", click_count=2)
    assert get_edit_calls(notebook)[1:] == ["remove_words(['c00'])", "delete(0)"]
    page.wait_for_function("!document.querySelector('.kd-edit-error')")


def test_work_is_restored_after_kernel_restart_and_keeps_focus(module_notebook):
    page = show_explorer(notebook := module_notebook, has_journal=True)
    page.drag_element(select_word(0, "a00"), "[data-topic='1']")
    calls, assignments = get_edit_calls(notebook), notebook.evaluate_python("model.assignments")
    page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    notebook.wait_for_kernel()
    notebook.run_cell(0)
    show_explorer(notebook, has_journal=True)
    page.evaluate_on(".kd-banner .kd-primary", "element => element.focus()")
    page.press_keys(ENTER)
    assert get_edit_calls(notebook) == calls == ["move(['a00'], to=1, source=0)"]
    assert notebook.evaluate_python("model.assignments") == assignments
    page.press_keys(CONTROL + "z")
    assert get_edit_calls(notebook) == []

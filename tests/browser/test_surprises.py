"""Swipes, repeated input, refusals and focus: each gesture makes the one edit that was meant, or none."""

# ruff: noqa: F811

import pytest
from playwright.sync_api import expect

from .jupyter import PANEL, drag_by_touch, drag_element, get_centre, wait_until_settled
from .test_explorer import SETUP_CELL, find_row, find_word, get_edit_calls, module_notebook, notebook  # noqa: F401


def run_and_settle(notebook, code):
    notebook.run_python(code)
    wait_until_settled(notebook)


def list_methods(notebook):
    return [call.partition("(")[0] for call in get_edit_calls(notebook)]


def press_keys(locator, *keys):
    locator.focus()
    for key in keys:
        locator.page.keyboard.press(key)


def find_handle(notebook, topic):
    return find_row(notebook, topic).locator(".kd-topic-handle")


def test_swipe_scrolls_topics_without_editing(notebook):
    notebook.run_python("for word in corpus.vocabulary[:40]: model.create(word, sweeps=0)")
    wait_until_settled(notebook)
    calls, topic_list = get_edit_calls(notebook), notebook.page.locator(".kd-topic-table [data-drag-scroll]")
    for source in (find_handle(notebook, 5), find_row(notebook, 5).locator(".kd-word").first):
        notebook.page.wait_for_timeout(600)  # a fling of the previous swipe ends
        topic_list.evaluate("list => list.scrollTop = 0")
        source.scroll_into_view_if_needed()
        drag_by_touch(source, get_centre(find_row(notebook, 1)), hold=False)
        notebook.page.wait_for_function("list => list.scrollTop > 0", arg=topic_list.element_handle())
        assert get_edit_calls(notebook) == calls


def test_analysis_by_touch(notebook):
    page = notebook.page
    for word in ("a00", "a01"):
        find_word(notebook, 0, word).tap()
    drag_by_touch(find_word(notebook, 0, "a01"), get_centre(notebook.find_button("New topic")))
    wait_until_settled(notebook)
    drag_by_touch(find_handle(notebook, 2), get_centre(find_row(notebook, 1)))
    wait_until_settled(notebook)
    notebook.find_button("Split").tap()
    notebook.find_button("Split the topic").tap()
    wait_until_settled(notebook)
    page.get_by_role("tab", name="Documents").tap()
    drag_by_touch(page.locator(".kd-document-handle").first, get_centre(find_row(notebook, 4)))
    wait_until_settled(notebook)
    find_word(notebook, 3, "d00").tap()
    notebook.find_button("Remove").tap()
    assert list_methods(notebook) == ["create", "merge", "split", "assign_documents", "remove_words"]
    notebook.find_button("Undo").tap()
    assert len(list_methods(notebook)) == 4


def test_runs_are_dragged_by_long_press_only(lab):
    cell = "import kdlda_widgets as kd\nfrom tests.debugging.synthetic_logs import generate_runs\n"
    with lab.open_notebook([cell + "bugs = kd.DeltaLDA(generate_runs()[0])\nkd.Debugger(bugs)"]) as notebook:
        wait_until_settled(notebook.run_all(), "bugs")
        run, card = notebook.page.locator(".kd-run").first, notebook.page.locator("[data-bug]").last
        for hold in (False, True):
            notebook.page.wait_for_timeout(600)  # a fling of the swipe ends
            card.scroll_into_view_if_needed()
            drag_by_touch(run, get_centre(card), hold)
            wait_until_settled(notebook, "bugs")
            assert notebook.evaluate_python("[step.method for step in bugs.steps]") == ["assign"] * hold


def test_refusal_keeps_selection_and_retry_is_one_undo_step(notebook):
    page, refusal = notebook.page, notebook.page.locator(".kd-edit-error")
    run_and_settle(notebook, "model.add(kd.MustLink('a00', 'a01'))")
    viewport = page.viewport_size
    page.set_viewport_size({"width": 1366, "height": 500})
    for word in ("a00", "a01"):
        find_word(notebook, 0, word).click()
    notebook.find_button("Keep apart").click()
    expect(refusal).to_be_focused()
    expect(refusal).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".kd-word[aria-pressed=true]")).to_have_count(2)
    page.keyboard.press("Tab")
    expect(notebook.find_button("Retract “a00 = a01” and try again")).to_be_focused()
    page.keyboard.press("Enter")
    assert list_methods(notebook) == ["add", "retract", "add"]
    expect(page.locator(".kd-word[aria-pressed=true]")).to_have_count(0)
    page.keyboard.press("Control+z")
    assert list_methods(notebook) == ["add"]
    page.set_viewport_size(viewport)


def click_twice_slowly(notebook, button):
    """A double click whose second click comes after the page has shown the first one's result."""
    button.hover()
    for click_count in (1, 2):
        notebook.page.mouse.down(click_count=click_count)
        notebook.page.mouse.up(click_count=click_count)
        wait_until_settled(notebook)


def test_double_click_makes_one_edit(notebook):
    run_and_settle(notebook, "model.remove_words(['a00', 'a01', 'a02'])")
    click_twice_slowly(notebook, notebook.find_button("Retract removed a01"))
    assert get_edit_calls(notebook)[1:] == ["restore_words(['a01'])"]
    click_twice_slowly(notebook, notebook.find_button("Delete topic"))
    assert list_methods(notebook)[2:] == ["delete"]
    expect(notebook.page.locator(".kd-edit-error")).to_have_count(0)


def test_double_click_applies_one_suggestion_or_rule(notebook):
    page = notebook.page
    run_and_settle(notebook, "model.merge(0, 1).merge(2, 3)")
    page.get_by_role("tab", name="Checks").click()
    click_twice_slowly(notebook, page.locator(".kd-suggestion button").first)
    assert len(get_edit_calls(notebook)) == 3
    notebook.find_button("Write a rule").click()
    page.get_by_role("textbox", name="Rule").fill("W(i, 'e00') => Z(i, 4)")
    expect(notebook.find_button("Add the rule")).to_be_enabled()
    notebook.find_button("Add the rule").dblclick()
    assert list_methods(notebook)[3:] == ["add"]


@pytest.mark.parametrize("key", ["Delete", "Backspace"])
def test_held_key_removes_one_word(notebook, key):
    find_word(notebook, 0, "a00").focus()
    for _ in range(3):
        notebook.page.keyboard.down(key)
        wait_until_settled(notebook)
    notebook.page.keyboard.up(key)
    assert get_edit_calls(notebook) == ["remove_words(['a00'])"]


def test_merge_of_words_kept_apart_asks_first(notebook):
    page, question = notebook.page, notebook.page.locator(".kd-edit-error")
    run_and_settle(notebook, "model.add(kd.CannotLink('a00', 'b00'))")
    drag_element(find_handle(notebook, 1), find_row(notebook, 0))
    expect(question).to_contain_text("a00 ≠ b00")
    notebook.find_button("Cancel").click()
    find_handle(notebook, 0).click()
    notebook.find_button("Merge").click()
    page.locator(".kd").get_by_role("menuitem").first.click()
    assert list_methods(notebook) == ["add"]
    notebook.find_button("Merge anyway").click()
    assert get_edit_calls(notebook)[1:] == ["merge(0, 1)"]


def test_selection_follows_merge_and_delete(notebook):
    find_word(notebook, 1, "b00").click()
    find_word(notebook, 3, "d00").click()
    drag_element(find_handle(notebook, 1), find_row(notebook, 0))
    expect(find_word(notebook, 0, "b00")).to_have_attribute("aria-pressed", "true")
    run_and_settle(notebook, "model.delete(3)")
    notebook.find_button("New topic").click()
    assert get_edit_calls(notebook)[2].startswith("create(['b00', 'd00'], source=")


def test_undo_of_name_keeps_played_sweeps(notebook):
    notebook.page.get_by_label("Topic name").fill("first")
    notebook.page.keyboard.press("Enter")
    wait_until_settled(notebook)
    run_and_settle(notebook, "sweeps = model.fit(500).sweeps")
    notebook.find_button("Undo").click()
    wait_until_settled(notebook)
    assert notebook.evaluate_python("[model.sweeps - sweeps, model.names]") == [0, {}]


def test_analysis_by_keyboard_keeps_focus_for_undo(notebook):
    keyboard, methods = notebook.page.keyboard, []

    def check_undo_and_redo(method):
        assert list_methods(notebook) == [*methods, method]
        keyboard.press("Control+z")
        assert list_methods(notebook) == methods
        keyboard.press("Control+Shift+z")
        methods.append(method)
        assert list_methods(notebook) == methods

    press_keys(find_word(notebook, 0, "a00"), "Space")
    press_keys(notebook.find_button("Move to"), "Enter", "ArrowDown", "ArrowDown", "Enter")
    check_undo_and_redo("move")
    press_keys(find_word(notebook, 2, "c00"), "Space", "ArrowRight", "Space")
    press_keys(notebook.find_button("Keep together"), "Enter")
    check_undo_and_redo("add")
    press_keys(notebook.find_button("Retract a00 → topic 1"), "Enter")
    check_undo_and_redo("retract")
    press_keys(find_handle(notebook, 4), "Enter", "ArrowDown", "Enter")
    check_undo_and_redo("merge")
    press_keys(notebook.find_button("Split"), "Enter")
    press_keys(notebook.find_button("Split the topic"), "Enter")
    check_undo_and_redo("split")
    press_keys(notebook.find_button("Delete topic"), "Enter")
    check_undo_and_redo("delete")


def test_restore_by_keyboard_keeps_focus(lab):
    cell = SETUP_CELL + "model = kd.TopicModel(corpus, 6).add(anchors).fit(60).retract(anchors)\nkd.Explorer(model)"
    with lab.open_notebook([cell]) as notebook:
        wait_until_settled(notebook.run_all())
        drag_element(find_word(notebook, 0, "a00"), find_row(notebook, 1))
        assert list_methods(notebook) == ["move"]
        assignments = notebook.evaluate_python("model.assignments")
        notebook.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        notebook.wait_for_kernel()
        press_keys(notebook.run_all().find_button("Restore"), "Enter")
        assert list_methods(notebook) == ["move"]
        assert notebook.evaluate_python("model.assignments") == assignments
        notebook.page.keyboard.press("Control+z")
        assert list_methods(notebook) == []

"""The Explorer's gestures in JupyterLab. The tests share one kernel; each starts from an identical fitted model."""

import json
import re

import pytest
from playwright.sync_api import expect

from .jupyter import PANEL, drag_by_touch, drag_element, get_centre, wait_until_settled

SETUP_CELL = """
import kdlda_widgets as kd
from tests.planted import *
corpus = generate_corpus()
anchors = [kd.TopicInSet([topic], words=[f"{theme}00", f"{theme}01"]) for topic, theme in enumerate("abcdef")]
"""
WIDGET_CELL = """
model = kd.TopicModel(corpus, 6).add(anchors).fit(60).retract(anchors)
explorer = kd.Explorer(model, journal=False)
explorer
"""


@pytest.fixture(scope="module")
def module_notebook(lab):
    with lab.open_notebook([SETUP_CELL, WIDGET_CELL]) as notebook:
        notebook.run_cell(0)
        yield notebook


@pytest.fixture
def notebook(module_notebook):
    module_notebook.run_cell(1)
    wait_until_settled(module_notebook)
    module_notebook.page.wait_for_selector(".kd-chart svg")
    return module_notebook


def find_row(notebook, topic):
    return notebook.page.locator(f"[data-topic='{topic}']")


def find_word(notebook, topic, word):
    return find_row(notebook, topic).locator(f"[data-word='{word}']")


def get_edit_calls(notebook):
    """The generated code of the edits after the setup, without `sweeps` arguments and comments."""
    wait_until_settled(notebook)
    lines = notebook.evaluate_python("model.to_python()").splitlines()[6:]
    return [re.sub(r", sweeps=\d+", "", line.removeprefix("model.").split("  #")[0]) for line in lines]


def test_drag_moves_word_to_target_topic(notebook):
    drag_element(find_word(notebook, 0, "a00"), find_row(notebook, 1))
    expect(find_word(notebook, 1, "a00")).to_be_visible()
    assert get_edit_calls(notebook) == ["move(['a00'], to=1, source=0)"]
    assert notebook.evaluate_python("[find_dominant_topic(model, 'a00'), model.sweeps]") == [1, 260]
    expect(find_word(notebook, 1, "a00")).to_have_attribute("data-mark", "placed")
    expect(find_word(notebook, 0, "a00")).to_have_count(0)
    expect(find_row(notebook, 0).locator("[data-mark=entered]")).to_have_count(1)
    expect(notebook.page.locator(".kd-knowledge-item")).to_have_text(re.compile("a00 → topic 1100%"))
    expect(notebook.page.locator(".kd-effect .kd-negative")).to_have_count(2)
    notebook.find_button("Undo").click()
    expect(find_word(notebook, 0, "a00")).to_be_visible()
    notebook.find_button("Redo").click()
    notebook.find_button("Retract a00 → topic 1").click()
    assert get_edit_calls(notebook)[1:] == ["retract(model.knowledge[0])"]


def test_drop_zones_create_topic_and_remove_word(notebook):
    find_word(notebook, 0, "a01").click()
    find_word(notebook, 2, "c01").click()
    drag_element(find_word(notebook, 0, "a01"), notebook.find_button("New topic"))
    expect(find_word(notebook, 6, "c01")).to_be_visible()
    wait_until_settled(notebook)
    drag_element(find_word(notebook, 3, "d00"), notebook.find_button("Remove"))
    assert get_edit_calls(notebook) == ["create(['a01', 'c01'], source=[0, 2])", "remove_words(['d00'])"]


def test_touch_drags_and_selects_word(notebook):
    drag_by_touch(find_word(notebook, 0, "a02"), get_centre(find_row(notebook, 4)))
    assert get_edit_calls(notebook) == ["move(['a02'], to=4, source=0)"]
    find_word(notebook, 1, "b00").tap()
    expect(find_word(notebook, 1, "b00")).to_have_attribute("aria-pressed", "true")


def test_keyboard_moves_words_without_triggering_notebook_shortcuts(notebook):
    cells, keyboard = notebook.get_cells(), notebook.page.keyboard
    find_word(notebook, 0, "a00").focus()
    for key in ["a", "d", "d", "m", "x", "Space", "ArrowRight", "Space", "Enter", "ArrowDown", "ArrowDown", "Enter"]:
        keyboard.press(key)
    assert get_edit_calls(notebook) == ["move(['a00', 'a01'], to=2, source=0)"]
    for key in ["a", "d", "d", "Control+z"]:  # the focused word has been removed from its row
        keyboard.press(key)
    assert get_edit_calls(notebook) == []
    assert notebook.get_cells() == cells


def test_drag_is_cancelled_by_escape_but_not_by_shift_or_rerender(notebook):
    keyboard = notebook.page.keyboard
    drag_element(find_word(notebook, 0, "a00"), find_row(notebook, 1), before_drop=lambda: keyboard.press("Escape"))
    assert get_edit_calls(notebook) == []
    expect(notebook.page.locator(".kd-drag-preview")).to_have_count(0)
    notebook.page.evaluate(f"{PANEL}.content.activeCellIndex = 0")
    keyboard.down("Shift")
    drag_element(
        find_word(notebook, 0, "a00"),
        find_row(notebook, 1),
        before_drop=lambda: (notebook.run_python("model.move('a00', to=5)"), wait_until_settled(notebook)),
    )
    keyboard.up("Shift")
    assert get_edit_calls(notebook) == ["move(['a00'], to=5)", "move(['a00'], to=1, source=0)"]
    expect(notebook.page.locator(".jp-mod-multiSelected")).to_have_count(0)


def test_conflicting_link_is_rejected_with_retract_option(notebook):
    def link_words(button_name):
        find_word(notebook, 0, "a00").click()
        find_word(notebook, 0, "a01").click()
        notebook.find_button(button_name).click()
        wait_until_settled(notebook)

    link_words("Keep together")
    link_words("Keep apart")
    expect(notebook.page.locator(".kd-edit-error")).to_contain_text("both together and apart")
    notebook.find_button("Retract “a00 = a01” and try again").click()
    expect(notebook.page.locator(".kd-knowledge-item")).to_contain_text("a00 ≠ a01")
    find_word(notebook, 3, "d00").click()
    notebook.find_button("Isolate").click()
    assert get_edit_calls(notebook) == [
        "add(kd.MustLink('a00', 'a01'))", "retract(model.knowledge[0])", "add(kd.CannotLink('a00', 'a01'))", "isolate(['d00'])",
    ]  # fmt: skip


def test_topic_and_document_controls_call_their_edit_methods(notebook):
    page = notebook.page
    drag_element(find_row(notebook, 1).locator(".kd-topic-handle"), find_row(notebook, 0))
    expect(find_row(notebook, 1)).to_have_count(0)
    wait_until_settled(notebook)
    notebook.find_button("Split").click()
    unassigned_word, second_bin = page.locator("[data-drop=bin2] .kd-word").first, page.locator("[data-drop=bin1]")
    dragged_word = unassigned_word.inner_text()
    drag_element(unassigned_word, second_bin)
    notebook.find_button("Split the topic").click()
    expect(find_row(notebook, 6)).to_have_attribute("aria-current", "true")
    page.get_by_label("Topic name").fill("</script><b>税")
    page.keyboard.press("Enter")
    expect(find_row(notebook, 6).locator(".kd-topic-name")).to_have_text("</script><b>税")
    page.get_by_role("tab", name="Documents").click()
    wait_until_settled(notebook)
    notebook.find_button("Remove document").first.click()
    notebook.find_button("Lock").click()
    find_row(notebook, 5).locator(".kd-topic-handle").click()
    notebook.find_button("Delete topic").click()
    merge, split, rename, remove, *rest = get_edit_calls(notebook)
    assert (merge, rename, rest) == ("merge(0, 1)", "rename(6, '</script><b>税')", ["lock(6)", "delete(5)"])
    assert re.fullmatch(
        rf"split\(0, \['a.*\], \['b.*'{dragged_word}'\]\)|split\(0, \['b.*\], \['a.*'{dragged_word}'\]\)", split
    )
    assert remove.startswith("remove_documents([")


def test_generated_code_reproduces_edits_made_while_sampling(notebook):
    notebook.find_button("Play").click()
    drag_element(find_word(notebook, 0, "a00"), find_row(notebook, 1))
    drag_element(find_word(notebook, 2, "c00"), find_row(notebook, 3))
    assert notebook.evaluate_python("6 * 7") == 42  # the kernel is not blocked
    notebook.find_button("Pause").click()
    wait_until_settled(notebook)
    paused_sweep = notebook.evaluate_python("model.sweeps")
    notebook.find_button("Step").click()
    assert len(get_edit_calls(notebook)) == 2
    notebook.find_button("Copy as code").click()
    code = notebook.page.get_by_role("textbox", name="Copy as code").input_value()
    replay = f"names = {{'corpus': corpus}}\nexec({code!r}, names)"
    assert notebook.run_python(replay, "[(names['model'].assignments == model.assignments).all(), model.sweeps]") == [
        True,
        paused_sweep + 1,
    ]


def test_word_chart_search_and_sort_match_model(notebook):
    page = notebook.page
    find_row(notebook, 2).locator(".kd-topic-handle").click()
    expect(page.locator(".kd-chart .role-axis-label text").filter(has_text="c00")).to_be_visible()
    page.get_by_role("slider").fill("1")
    page.get_by_label("Find a word").fill("E29")
    drag_element(page.locator("[data-match=e29]"), find_row(notebook, 5))
    assert get_edit_calls(notebook) == ["move(['e29'], to=5)"]
    assert notebook.evaluate_python("[explorer.topic, explorer.distinctiveness]") == [2, 1]
    expect(find_word(notebook, 5, "e29")).to_be_visible()  # despite its low rank
    page.get_by_label("Find a word").fill("e2x")
    expect(page.locator(".kd-popup")).to_contain_text("Did you mean")
    page.keyboard.press("Escape")
    notebook.find_button("Sort by size").click()
    order = page.locator("[data-topic]").evaluate_all("rows => rows.map(row => Number(row.dataset.topic))")
    assert order == notebook.evaluate_python("list(model.shares.sort_values(ascending=False).index)")


def test_rule_editor_completes_checks_and_adds_rule_on_tagged_documents(notebook):
    page, keyboard = notebook.page, notebook.page.keyboard
    page.get_by_role("tab", name="Documents").click()
    page.get_by_label("Label", exact=True).fill("mine")
    notebook.find_button("Tag document").first.click()
    page.get_by_role("button", name="Tag all").click()
    expect(page.locator(".kd-knowledge-item")).to_have_count(2)
    notebook.find_button("Write a rule").click()
    field, check = page.get_by_role("textbox", name="Rule"), page.locator(".kd-rule-check")
    field.fill("W(i, 'b0x') => Z(i, 0)")
    expect(check.locator("mark")).to_have_text("'b0x'")
    expect(check).to_contain_text("Did you mean")
    field.fill("")
    for prefix, completion in [
        ("D(i, d) & Has", "HasLabel("),
        ("d, m", "'mine'"),
        (") & W(i, a0", "'a00'"),
        (") => Z(i, c00", "2"),
    ]:
        keyboard.type(prefix)
        expect(page.locator(".kd [role=option]").first).to_contain_text(completion)
        keyboard.press("Tab")
    keyboard.type(")")
    expect(check).to_contain_text(re.compile(r"\d+ cases, 0\.\d% satisfied now"))
    page.get_by_role("slider", name="weight").fill("0")
    notebook.find_button("Add the rule").click()
    assert (
        get_edit_calls(notebook)[2]
        == """add(kd.Rule("D(i, d) & HasLabel(d, 'mine') & W(i, 'a00') => Z(i, 2)", weight=0.1))"""
    )
    page.locator(".kd-knowledge-item [aria-expanded]").click()
    expect(page.locator(".kd-violations [data-marked=true]").first).to_have_text("a00")
    field.fill("Z(i, t) => Z(i + 1, t)")
    expect(check).to_contain_text("switch the model to MAP")
    keyboard.press("Enter")
    expect(page.locator(".kd-trace")).to_contain_text("MAP")


def test_chart_tabs_show_prevalence_select_topic_and_apply_suggestion(notebook):
    page = notebook.page
    page.get_by_role("tab", name="Prevalence").click()
    page.get_by_label("This topic, by").select_option(label="theme")
    expect(page.locator(".kd-chart .mark-symbol path")).to_have_count(6)
    page.get_by_label("This topic, by").select_option(label="year")
    expect(page.locator(".kd-chart .mark-area path")).to_have_count(1)
    page.get_by_role("tab", name="Map").click()
    page.locator(".kd-chart .mark-text text").filter(has_text="4").click(force=True)
    expect(find_row(notebook, 4)).to_have_attribute("aria-current", "true")
    notebook.run_python("model.merge(0, 1, sweeps=0).retract(model.knowledge, sweeps=1)")
    page.get_by_role("tab", name="Checks").click()
    page.locator(".kd-suggestion button").click()
    assert get_edit_calls(notebook)[-1].startswith("split(0, ")


def test_polling_delivers_snapshot_when_thread_messages_are_dropped(notebook):
    notebook.run_python(
        "import threading\nsend = explorer._send\n"
        "explorer._send = lambda *a, **k: threading.current_thread().name == 'kdlda-sampler' or send(*a, **k)"
    )
    drag_element(find_word(notebook, 0, "a00"), find_row(notebook, 1))
    expect(notebook.page.locator(".kd-frame")).to_have_attribute("data-sweep", "260")


def test_snapshot_rate_is_at_most_ten_per_second(notebook):
    notebook.run_python("import time\ntimes = []\nexplorer.observe(lambda _: times.append(time.monotonic()), 'view')")
    notebook.run_python("model.fit(3000, progress=False)")
    times = notebook.evaluate_python("times")
    assert len(times) > 2
    assert all(later - earlier >= 1 for earlier, later in zip(times, times[10:], strict=False))


@pytest.mark.parametrize("font", ["", "monospace"], ids=["default font", "wide font"])
def test_narrow_layout_does_not_overflow(notebook, font):
    root = notebook.page.locator(".kd")
    root.evaluate("(root, fontFamily) => Object.assign(root.style, {width: '500px', fontFamily})", font)
    drag_element(find_word(notebook, 0, "a00"), find_row(notebook, 1))
    wait_until_settled(notebook)
    find_overflowing_elements = """root => [...root.querySelectorAll('*')]
        .filter(element => element.getBoundingClientRect().right > root.getBoundingClientRect().right + 1)
        .map(element => element.outerHTML.slice(0, 200))"""
    assert root.evaluate(find_overflowing_elements) == []


def test_dark_theme_has_light_text_on_dark_background(notebook):
    with notebook.use_dark_theme():
        text_red, background_red = notebook.page.locator(".kd-frame").evaluate(
            "frame => ['color', 'backgroundColor'].map(name => getComputedStyle(frame)[name].match(/\\d+/)[0])"
        )
    assert int(text_red) > 200 > 60 > int(background_red)


def test_saved_notebook_contains_static_table(notebook):
    notebook.execute_command("docmanager:save")
    output = json.loads(notebook.path.read_text())["cells"][1]["outputs"][0]
    assert "a00 a01" in "".join(output["data"]["text/html"])

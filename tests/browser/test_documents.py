"""The Explorer's gestures on documents in JupyterLab. Each test starts from an identical fitted model."""

import re
from itertools import pairwise

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .jupyter import drag_element, get_centre, wait_until_settled

SETUP_CELL = """
import kdlda_widgets as kd
from tests.widgets.test_documents import create_model, get_main_topics
"""
WIDGET_CELL = """
model = create_model()
initial_topics = get_main_topics(model)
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
    return module_notebook


def open_tab(notebook, name):
    notebook.page.get_by_role("tab", name=name).click()


def open_document_map(notebook):
    open_tab(notebook, "Map")
    notebook.find_button("Documents").click()
    (svg := notebook.page.locator(".kd-map-area > svg")).wait_for(timeout=60_000)
    return svg


def submit_text(notebook, label, text):
    notebook.page.get_by_label(label, exact=True).fill(text)
    notebook.page.keyboard.press("Enter")


def get_rows(cards):
    cards.first.wait_for()
    return cards.evaluate_all("cards => cards.map(card => Number(card.dataset.document))")


def get_examples(notebook):
    """The number of undo steps, and the example rows by topic."""
    wait_until_settled(notebook)
    step_count, pairs = notebook.evaluate_python(
        "[len(model.steps), [(item.topic, item.documents.array) for item in kd.knowledge.Examples.select(model.knowledge)]]"
    )
    return step_count, dict(pairs)


def test_pointer_drags_selection_to_topic_and_releases_example(notebook):
    page, cards = notebook.page, notebook.page.locator("[data-document]")
    open_tab(notebook, "Documents")
    rows = get_rows(cards)
    cards.nth(0).locator(".kd-document-handle").click()
    cards.nth(1).locator("p").click()
    drag_element(cards.nth(1).locator("p"), page.locator("[data-topic='2']"))
    assert get_examples(notebook) == (1, {2: sorted(rows[:2])})
    page.locator("[data-topic='2'] .kd-topic-handle").click()
    page.get_by_role("button", name=re.compile("Assign all")).wait_for()
    query = notebook.evaluate_python(f"model.corpus.texts[{rows[0]}]")
    submit_text(notebook, "Search by meaning", query)
    expect(page.locator(".kd-document-count")).to_contain_text("50 documents closest to")
    assert get_rows(cards) == notebook.evaluate_python(f"model.search_documents({query!r})['position'].tolist()")
    page.locator(f"[data-document='{rows[0]}']").get_by_label("Release example").click()
    assert get_examples(notebook) == (2, {2: [rows[1]]})


def test_keyboard_drag_creates_topic_and_lists_changed_documents(notebook):
    page, cards = notebook.page, notebook.page.locator("[data-document]")
    open_tab(notebook, "Documents")
    row = get_rows(cards)[0]
    cards.first.locator(".kd-document-handle").focus()
    for key in ["Space", "Enter", "ArrowUp", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    assert get_examples(notebook) == (1, {4: [row]})
    changed = set(notebook.evaluate_python("(get_main_topics(model) != initial_topics).nonzero()[0]")) - {row}
    page.get_by_role("button", name=re.compile(f"^{len(changed)} other documents? changed topic")).click()
    expect(page.locator(".kd-document-count")).to_have_text(re.compile(f"^{len(changed)} documents? changed topic"))
    assert set(get_rows(cards)) <= changed
    page.keyboard.press("Control+z")
    assert get_examples(notebook) == (0, {})
    expect(page.locator(".kd-change-summary")).to_be_empty()


def test_bulk_actions_state_count_and_label_survives_redraws(notebook):
    page = notebook.page
    open_tab(notebook, "Documents")
    notebook.find_button(f"Tag all {notebook.evaluate_python('(initial_topics == 0).sum()')}").wait_for()
    notebook.find_button("Play").click()
    page.get_by_label("Label", exact=True).press_sequentially("<i>rates</i>", delay=60)
    notebook.find_button("Pause").click()
    page.locator("[data-topic='1'] .kd-topic-handle").click()
    submit_text(notebook, "Documents with the word", "RATE")
    expected = sorted(notebook.evaluate_python("model.top_documents(word='rate', n=1000)['position'].tolist()"))
    expect(page.locator(".kd-document-count")).to_have_text(f"{len(expected)} documents with “RATE”")
    notebook.find_button(f"Tag all {len(expected)}").click()
    expect(page.locator(".kd-tag")).to_have_text(["<i>rates</i>"] * 10)
    assert notebook.evaluate_python("model.knowledge[0].documents.array") == expected
    notebook.find_button(f"Assign all {len(expected)}").click()
    page.get_by_role("menuitem", name="New topic").click()
    assert get_examples(notebook) == (2, {4: expected})


def test_long_document_is_read_in_full(notebook):
    open_tab(notebook, "Documents")
    submit_text(notebook, "Documents with the word", "invoice")
    expect(notebook.page.locator("[data-document]")).to_have_count(1)
    notebook.find_button("Read in full").click()
    notebook.find_button("Read more").click()
    expect(notebook.page.locator(".kd-full-text")).to_have_text(re.compile("^<b>Invoice</b>.*THE END$"))
    notebook.find_button("Show less").click()
    expect(notebook.page.locator(".kd-full-text")).to_have_count(0)


def test_review_keys_answer_skip_and_create_topic(notebook):
    page, cells, rows = notebook.page, notebook.get_cells(), []

    def wait_for_next_document():
        seen = "".join(f":not([data-document='{row}'])" for row in rows)
        rows.extend(get_rows(page.locator(f".kd-review[data-ready=true] [data-document]{seen}")))

    open_tab(notebook, "Review")
    wait_for_next_document()
    assert rows == notebook.evaluate_python("model.suggest_documents(1)")
    topic = int(page.locator("[data-choice]").nth(1).get_attribute("data-choice"))
    for key in "2sn":
        page.keyboard.press(key)
        wait_for_next_document()
    notebook.find_button("Other topic").click()
    page.get_by_role("menuitem", name=re.compile("^4 ")).click()
    assert get_examples(notebook) == (3, {topic: [rows[0]], 4: sorted(rows[2:])})
    expect(page.locator(".kd-change-summary")).to_contain_text("changed topic")
    assert notebook.get_cells() == cells


def test_description_is_set_shown_and_used_for_new_topic(notebook):
    page, field = notebook.page, notebook.page.get_by_label("Topic description")
    submit_text(notebook, "Topic description", "zzzz")
    expect(page.locator(".kd-edit-error")).to_contain_text("No document has any word")
    expect(field).to_have_value("zzzz")
    submit_text(notebook, "Topic description", "a lost card")
    wait_until_settled(notebook)
    field.fill("the exchange rate")
    notebook.find_button("Create a topic from it").click()
    expect(page.locator("[data-topic='4']")).to_have_attribute("aria-current", "true")
    expect(field).to_have_value("the exchange rate")
    page.locator("[data-topic='0'] .kd-topic-handle").click()
    expect(field).to_have_value("a lost card")
    submit_text(notebook, "Topic description", "")
    wait_until_settled(notebook)
    assert notebook.evaluate_python("[len(model.steps), [(item.topic, item.text) for item in model.knowledge]]") == [
        3,
        [[4, "the exchange rate"]],
    ]


def test_map_shows_text_on_hover_and_drags_lasso_selection(notebook):
    page, mouse = notebook.page, notebook.page.mouse
    (svg := open_document_map(notebook)).scroll_into_view_if_needed()
    expect(page.locator(".kd-document-map")).to_contain_text("All 241 documents")
    points, box = (
        notebook.evaluate_python("model.document_map()[['position', 'x', 'y']].to_numpy()"),
        svg.bounding_box(),
    )

    def move_pointer(x, y):
        mouse.move(box["x"] + (x + 1.05) / 2.1 * box["width"], box["y"] + (y + 1.05) / 2.1 * box["height"])

    move_pointer(*points[1][1:])
    expect(page.locator(".kd [role=tooltip] p")).to_contain_text(re.compile("card|post|courier|lost|arrive", re.I))
    xs = sorted(x for _, x, _ in points)
    left, right = max(pairwise(xs[20:-20]), key=lambda pair: pair[1] - pair[0])
    boundary = (left + right) / 2
    move_pointer(-1.03, -1.03)
    mouse.down()
    for corner in [(boundary, -1.03), (boundary, 1.03), (-1.03, 1.03)]:
        move_pointer(*corner)
    mouse.up()
    expected = sorted(int(row) for row, x, _ in points if x < boundary)
    notebook.find_button(f"{len(expected)} documents").wait_for()
    move_pointer((boundary - 1) / 2, 0)
    mouse.down()
    mouse.move(*get_centre(notebook.find_button("New topic")), steps=4)
    mouse.up()
    assert get_examples(notebook) == (1, {4: expected})
    expect(svg.locator("polygon")).to_have_count(0)


def test_panels_pass_axe_and_do_not_overflow_in_both_themes(notebook):
    page = notebook.page
    notebook.run_python("model.assign_documents(range(0, 240, 4), 0).tag(range(241), 'w' * 200).rename(0, 'w' * 200)")
    page.locator(".kd").evaluate("root => root.style.width = '800px'")  # the panel has its minimum width

    def check_panels():
        for tab, selector in [("Documents", ".kd-example"), ("Review", "[data-ready=true]"), ("Map", ".kd-map-area")]:
            open_document_map(notebook) if tab == "Map" else open_tab(notebook, tab)
            page.locator(selector).first.wait_for()
            if tab == "Documents":
                page.locator(".kd-document-handle[aria-pressed=false]").first.click()
            assert page.locator(".kd-panel-body").evaluate("body => body.scrollWidth <= body.clientWidth")
            violations = Axe().run(page, ".kd-panel").response["violations"]
            assert [
                (item["id"], item["nodes"][0]["html"], item["nodes"][0]["failureSummary"]) for item in violations
            ] == []

    check_panels()
    with notebook.use_dark_theme():
        check_panels()

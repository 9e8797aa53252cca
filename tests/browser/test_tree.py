"""The tree of topics in the Explorer's Map tab, in JupyterLab."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .jupyter import wait_until_settled

VIEWPORT = {"width": 1366, "height": 660}
SETUP_CELL = """
import kdlda_widgets as kd
from tests.planted import generate_corpus
corpus = generate_corpus(themes="abcdefghijklmnopqrst")
"""
WIDGET_CELL = """
model = kd.TopicModel(corpus, topic_count).fit(30)
kd.Explorer(model, journal=False)
"""


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open_notebook([SETUP_CELL, WIDGET_CELL], viewport=VIEWPORT) as notebook:
        notebook.run_cell(0)
        yield notebook


def open_tree(notebook, topic_count):
    notebook.run_python(f"topic_count = {topic_count}")
    notebook.run_cell(1)
    wait_until_settled(notebook)
    notebook.page.get_by_role("tab", name="Map").click()
    notebook.find_button("Tree").click()
    wait_for_tree(notebook, topic_count)
    return notebook.page


def wait_for_tree(notebook, topic_count):
    wait_until_settled(notebook)
    expect(notebook.page.locator(".kd-tree[data-ready=true] .kd-leaf")).to_have_count(topic_count)


def get_highlighted_topics(page):
    expect(page.locator(".kd-leaf.kd-active").first).to_be_attached()
    return {int(text.split()[0]) for text in page.locator(".kd-leaf.kd-active").all_inner_texts()}


def list_edits(notebook):
    return notebook.evaluate_python("[[step.method, sorted(step.arguments)] for step in model.steps]")


def test_double_click_merges_highlighted_branch_in_one_undo_step(notebook):
    page = open_tree(notebook, 20)
    branch = page.locator(".kd-branch:not([aria-label^='Merge 2 '], [aria-label^='Merge 20 '])").first
    branch.hover()
    topics = get_highlighted_topics(page)
    assert sorted(topics) in notebook.evaluate_python("model.build_hierarchy()['topics'].map(sorted).tolist()")
    branch.dblclick(delay=80)
    wait_for_tree(notebook, 21 - len(topics))
    assert list_edits(notebook) == [["merge", sorted(topics)]]
    page.keyboard.press("Control+z")
    wait_for_tree(notebook, 20)


def test_keyboard_merges_once_among_300_topics(notebook):
    page = open_tree(notebook, 300)
    page.locator(".kd-branch[tabindex='0']").focus()
    page.keyboard.press("End")
    expect(page.locator(".kd-branch").last).to_be_focused()
    expect(page.locator(".kd-branch").last).to_be_in_viewport()
    child_topics = get_highlighted_topics(page)
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".kd-leaf.kd-active")).not_to_have_count(len(child_topics))
    topics = get_highlighted_topics(page)
    assert child_topics < topics
    page.keyboard.press("Enter")
    wait_for_tree(notebook, 301 - len(topics))
    page.keyboard.press("Enter")
    wait_until_settled(notebook)
    assert list_edits(notebook) == [["merge", sorted(topics)]]
    page.keyboard.press("ArrowDown")
    expect(page.locator(".kd-branch:focus")).to_have_count(1)


def test_branch_with_locked_topic_is_disabled(notebook):
    page = open_tree(notebook, 20)
    notebook.run_python("model.lock(3)")
    branch = page.get_by_role("button", name="first unlock 3").first
    branch.click(force=True)
    expect(page.locator(".kd-tree-status")).to_contain_text("first unlock 3")
    wait_for_tree(notebook, 20)
    assert list_edits(notebook) == [["lock", [3]]]


def test_tree_is_accessible_and_fits_a_phone(notebook):
    page = open_tree(notebook, 20)
    assert Axe().run(page, ".kd-tree").response["violations"] == []
    page.set_viewport_size({"width": 420, "height": 800})
    try:
        expect(page.locator(".kd-panel")).to_have_css("border-left-width", "0px")
        assert page.locator(".kd-panel-body").evaluate("body => body.scrollWidth <= body.clientWidth")
        assert page.locator(".kd-leaf").first.bounding_box()["width"] > 100
    finally:
        page.set_viewport_size(VIEWPORT)

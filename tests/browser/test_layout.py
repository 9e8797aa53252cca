"""The Explorer's geometry in JupyterLab, in a laptop window with the file browser open and in a narrow window."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .jupyter import wait_until_settled

LAPTOP_VIEWPORT, NARROW_VIEWPORT = {"width": 1366, "height": 660}, {"width": 420, "height": 660}
TOPIC_NAME = "military and naval affairs"
SETUP_CELL = """
import pandas as pd
import kdlda_widgets as kd
texts = [" ".join(f"{'abcdef'[row % 6]}{(row + step * 7) % 40:02}" for step in range(30)) for row in range(240)]
parties = ["The Democratic-Republican Party", "The National Union Party of 1864"]
frame = pd.DataFrame({"text": texts, "party": [parties[row // 6 % 2] for row in range(240)]})
frame.loc[::6, "text"] += " administration" * 9
corpus = kd.Corpus.from_tokens(frame["text"].str.split(), frame[["party"]])
"""
WIDGET_CELL = f"""
model = kd.TopicModel(corpus, 16).fit(20)
model.rename(0, {TOPIC_NAME!r})
model.add(kd.MustLink("a00", "a01"), sweeps=1)
kd.Explorer(model, journal=False)
"""
LIST_CLIPPED_TEXTS = """chart => [...chart.querySelectorAll("text")].filter((text) => {
  const [inner, outer] = [text.getBoundingClientRect(), chart.getBoundingClientRect()];
  return inner.width && (inner.left < outer.left - 1 || inner.right > outer.right + 1);
}).map((text) => text.textContent)"""


@pytest.fixture(scope="module")
def module_notebook(lab):
    with lab.open_notebook([SETUP_CELL, WIDGET_CELL], viewport=LAPTOP_VIEWPORT) as notebook:
        notebook.run_cell(0)
        yield notebook


@pytest.fixture
def notebook(module_notebook, request):
    page, viewport = module_notebook.page, getattr(request, "param", LAPTOP_VIEWPORT)
    page.set_viewport_size(viewport)
    page.evaluate(f"window.jupyterapp.shell.{'expandLeft' if viewport is LAPTOP_VIEWPORT else 'collapseLeft'}()")
    module_notebook.run_cell(1)
    wait_until_settled(module_notebook)
    expect(page.locator(".kd-effect")).to_contain_text("a00")
    return module_notebook


parametrize_viewports = pytest.mark.parametrize(
    "notebook", [LAPTOP_VIEWPORT, NARROW_VIEWPORT], ids=["laptop", "narrow"], indirect=True
)


@parametrize_viewports
def test_toolbar_table_last_edit_and_refusal_are_visible_together(notebook):
    page = notebook.page
    notebook.run_python("model.create(['a00', 'a01'], sweeps=1)")
    wait_until_settled(notebook)
    for word in ["a00", "a01"]:
        page.locator(f"[data-topic='16'] [data-word={word}]").click()
    notebook.find_button("Keep apart").click()
    expect(page.locator(".kd-edit-error")).to_be_visible()
    page.locator(".kd").evaluate("root => root.scrollIntoView({ block: 'center' })")
    for selector in [".kd-toolbar", ".kd-topic-table > ul", ".kd-effect", ".kd-edit-error"]:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    assert page.locator(".kd-frame").evaluate("frame => frame.scrollWidth <= frame.clientWidth")


@parametrize_viewports
def test_row_shows_whole_name_and_touch_targets_are_large(notebook):
    name = notebook.page.locator(".kd-topic-name", has_text=TOPIC_NAME)
    assert name.evaluate("name => name.scrollHeight <= name.clientHeight + 1 && name.scrollWidth <= name.clientWidth")
    words = notebook.page.locator("[data-topic='0'] [data-word]")
    expect(words.nth(8)).to_be_attached()
    assert words.first.bounding_box()["height"] >= 30
    assert min(notebook.find_button("Undo").bounding_box()[side] for side in ("width", "height")) >= 36


def test_new_topic_scrolls_into_view_with_legible_words(notebook):
    notebook.run_python("model.create([f'b{index:02}' for index in range(9)], sweeps=1)")
    row = notebook.page.locator("[data-topic='16']")
    expect(row.locator("[data-mark=placed]")).to_have_count(9)
    notebook.page.locator(".kd").evaluate("root => root.scrollIntoView({ block: 'center' })")
    expect(row).to_be_in_viewport(ratio=0.9)
    assert row.locator("[data-word]").evaluate_all("words => words.every(word => word.scrollWidth <= word.clientWidth)")
    notebook.run_python("model.create([f'c{index:02}' for index in range(40)], sweeps=1)")
    row = notebook.page.locator("[data-topic='17']")
    hidden_count = int(row.locator(".kd-overflow-count").inner_text())
    assert hidden_count + row.locator("[data-mark=placed]").count() == 40


def test_escape_closes_code_dialog_then_full_window(notebook):
    page = notebook.page
    notebook.find_button("Full window").click()
    expect(page.locator("body > .kd")).to_be_visible()
    assert page.locator(".kd").bounding_box() == {"x": 0, "y": 0, **LAPTOP_VIEWPORT}
    page.keyboard.type("ddb")
    notebook.find_button("Copy as code").click()
    expect(page.locator(".kd-copy-dialog textarea")).to_be_focused()
    page.keyboard.press("Escape")
    expect(notebook.find_button("Copy as code")).to_be_focused()
    expect(page.locator(".kd-copy-dialog")).to_have_count(0)
    expect(page.locator("body > .kd")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".jp-OutputArea .kd")).to_be_visible()
    expect(notebook.find_button("Full window")).to_be_focused()
    expect(page.locator("#main[inert]")).to_have_count(0)
    assert len(notebook.get_cells()) == 2


def test_knowledge_is_grouped_bounded_and_searchable_beyond_snapshot(notebook):
    page = notebook.page
    notebook.run_python(
        "model.add([kd.TopicInSet([row % 2], documents=[row], strength=0.5) for row in range(210)], sweeps=1)"
    )
    page.get_by_role("button", name="Knowledge 211").click()
    expect(page.locator(".kd-knowledge-groups h3")).to_have_count(2)
    expect(page.locator(".kd-knowledge-groups h3").first).to_contain_text(TOPIC_NAME)
    assert (
        page.locator(".kd").bounding_box()["height"] <= page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    )
    page.get_by_label("Search the knowledge").fill("A01")
    expect(page.locator(".kd-knowledge-item")).to_have_count(1)
    notebook.find_button("Retract a00 = a01").click()
    expect(page.get_by_role("button", name="Knowledge 210")).to_be_visible()


def test_typical_document_is_shown_on_demand_without_axe_violations(notebook):
    page = notebook.page
    notebook.find_button("Most typical document").click()
    row = notebook.evaluate_python("model.top_documents(0, 1).index[0]")
    expect(page.locator(".kd-typical-document .kd-passage")).to_have_attribute("data-document", str(row))
    page.get_by_role("button", name="Knowledge 1").click()
    assert Axe().run(page, ".kd").response["violations"] == []


@parametrize_viewports
def test_charts_do_not_clip_text(notebook):
    page = notebook.page
    topic = notebook.evaluate_python("model.word_topics('administration').idxmax()")
    page.locator(f"[data-topic='{topic}'] .kd-topic-handle").click()
    page.get_by_role("tab", name="Words").click()
    chart = page.locator(".kd-chart")
    expect(chart.locator("text", has_text="administration")).to_be_attached()
    assert chart.evaluate(LIST_CLIPPED_TEXTS) == []
    page.get_by_role("tab", name="Prevalence").click()
    for view, axis_title in {"Effects": "difference", "Wording": "z score"}.items():
        notebook.find_button(view).click()
        expect(chart.locator("text", has_text=axis_title)).to_be_attached()
        assert chart.evaluate(LIST_CLIPPED_TEXTS) == []

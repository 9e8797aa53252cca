"""The Explorer's Codes tab in JupyterLab. Each test starts from an identical fitted model."""

import tomllib

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ..widgets.test_codes import CODEBOOK_CSV
from .jupyter import get_centre, wait_until_settled

SETUP_CELL = """
import kdlda_widgets as kd
from tests.widgets.test_codes import CODE_NAMES, create_coded_model
"""
WIDGET_CELL = """
model = create_coded_model(has_new_theme=True)
initial_step_count = len(model.steps)
kd.Explorer(model, journal=False)
"""
VIEW_SELECTORS = {
    "Counts": "[data-code]",
    "Codebook": ".kd-keywords li",
    "Audit": ".kd-audit[data-ready=true]",
    "Show results": ".kd-codes .kd-chart svg",
    "New themes": ".kd-proposal",
}


@pytest.fixture(scope="module")
def module_notebook(lab):
    with lab.open_notebook([SETUP_CELL, WIDGET_CELL], viewport={"width": 1366, "height": 660}) as notebook:
        notebook.run_cell(0)
        yield notebook


@pytest.fixture
def notebook(module_notebook):
    module_notebook.run_cell(1)
    wait_until_settled(module_notebook)
    module_notebook.page.get_by_role("tab", name="Codes").click()
    return module_notebook


def open_view(notebook, name):
    notebook.find_button(name).click()
    notebook.page.locator(VIEW_SELECTORS[name]).first.wait_for()


def get_new_edits(notebook):
    wait_until_settled(notebook)
    return notebook.evaluate_python("[step.method for step in model.steps[initial_step_count:]]")


def import_file(notebook, name, content):
    with notebook.page.expect_file_chooser() as chooser:
        notebook.find_button("Import…").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def wait_for_question(notebook, audited_count):
    """Return the row of the document that is asked about after `audited_count` answers."""
    expect(notebook.page.locator(".kd-audit-progress strong")).to_have_text(str(audited_count))
    return notebook.page.locator(".kd-audit[data-ready=true] [data-document]").get_attribute("data-document")


def test_count_lists_documents_of_code(notebook):
    count = notebook.evaluate_python("int((model.predict_codes()['code'] == 'cards').sum())")
    notebook.find_button("cards").press("Enter")
    expect(notebook.page.locator(".kd-document-count")).to_have_text(f"{count} documents coded “cards”")
    notebook.page.get_by_role("tab", name="Codes").click()
    notebook.find_button("uncoded").click()
    expect(notebook.page.locator(".kd-document-count")).to_contain_text("without a code")


def test_codebook_is_imported_edited_and_exported(notebook):
    page, outcome = notebook.page, notebook.page.locator(".kd-transfer-outcome")
    open_view(notebook, "Codebook")
    for name, content, message in [("a.toml", b"[", "a.toml"), ("a.csv", b"a" * 5_000_001, "larger than 5 MB")]:
        import_file(notebook, name, content)
        expect(outcome.locator(".kd-negative")).to_contain_text(message)
    import_file(notebook, "codes.csv", CODEBOOK_CSV)
    expect(outcome).to_contain_text("zeppelin")
    assert get_new_edits(notebook) == ["apply_codebook"]

    keywords = page.locator(".kd-keywords[data-ready=true] li > :first-child")
    expect(keywords).to_have_text(["rate", "currenc*", "euro"])
    page.get_by_label("New keywords").fill("exchange rate, <b>yen</b>,")
    page.keyboard.press("Enter")
    expect(keywords).to_have_count(5)
    notebook.find_button("Remove the keyword rate").dblclick(delay=150)
    expect(keywords).to_have_text(expected_keywords := ["currenc*", "euro", "exchange rate", "<b>yen</b>"])

    expect(page.get_by_label("include example texts")).not_to_be_checked()
    with page.expect_download() as download:
        notebook.find_button("Export").click()
    assert download.value.suggested_filename == "codebook.toml"
    assert tomllib.loads(download.value.path().read_text())["codes"]["Rates"]["keywords"] == expected_keywords


def test_audit_takes_one_answer_for_each_gesture(notebook):
    page = notebook.page
    open_view(notebook, "Audit")
    wait_for_question(notebook, 0)
    page.keyboard.press("Enter")  # an empty filter chooses nothing
    page.keyboard.type("REF\n")
    second_row = wait_for_question(notebook, 1)
    assert page.locator(".kd-audit .kd-passage p span").count() == 0

    notebook.find_button("cards").click()
    wait_for_question(notebook, 2)
    page.mouse.move(*get_centre(notebook.find_button("cards")))
    page.mouse.down(click_count=2)  # the second half of a slow double click
    page.mouse.up(click_count=2)
    notebook.find_button("No code applies").focus()
    page.keyboard.down("Enter")
    wait_for_question(notebook, 3)
    page.keyboard.down("Enter")  # a repeat
    page.keyboard.up("Enter")
    assert get_new_edits(notebook) == ["record_audit"] * 3

    notebook.find_button("Undo answer").click()
    wait_for_question(notebook, 2)
    page.get_by_label("Filter the codes").press("Control+z")
    assert wait_for_question(notebook, 1) == second_row
    assert notebook.evaluate_python(
        "[model.names[item.answers[0]] for item in kd.knowledge.Audit.select(model.knowledge)]"
    ) == ["refunds"]


def test_double_click_accepts_one_theme(notebook):
    open_view(notebook, "New themes")
    name = notebook.page.locator(".kd-proposal h3").first.inner_text()
    notebook.find_button("Accept").first.dblclick()
    expect(notebook.page.locator(".kd-themes")).to_contain_text(f"Added the topic “{name}”")
    assert get_new_edits(notebook) == ["create"]


def test_views_pass_axe_and_do_not_overflow_in_both_themes(notebook, tmp_path):
    page = notebook.page
    notebook.run_python(
        "model.record_audit({row: row % 4 if row % 7 else -1 for row in model.draw_audit(60)['position']})\n"
        "model.rename(3, 'w' * 60)"
    )

    def check_views(theme, width):
        page.locator(".kd").evaluate("(root, width) => root.style.width = width", width)
        for name in VIEW_SELECTORS:
            open_view(notebook, name)
            page.locator(".kd-panel").screenshot(path=tmp_path / f"{theme} {name}.png")
            assert page.locator(".kd-panel-body").evaluate("body => body.scrollWidth <= body.clientWidth"), name
            violations = Axe().run(page, ".kd-panel").response["violations"]
            assert [
                (item["id"], item["nodes"][0]["html"], item["nodes"][0]["failureSummary"]) for item in violations
            ] == []

    check_views("light", "100%")
    with notebook.use_dark_theme():
        check_views("dark", "320px")

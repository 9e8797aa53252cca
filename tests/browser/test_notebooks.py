"""Every notebook runs in JupyterLab, and its widgets render, respond, and pass axe-core in both themes."""

import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from .jupyter import drag_element

NOTEBOOK_DIRECTORY = Path(__file__).parents[2] / "notebooks"
IS_UNCLIPPED_SCRIPT = """svg => {
  const [content, frame] = [svg.getBBox(), svg.viewBox.baseVal];
  return content.x >= 0 && content.y >= 0
    && content.x + content.width <= frame.width && content.y + content.height <= frame.height;
}"""


def find_serious_violations(page):
    violations = Axe().run(page, ".kd").response["violations"]
    return [
        (violation["id"], violation["nodes"][0]["html"][:200], violation["nodes"][0]["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


def check_quick_start(notebook):
    page = notebook.page
    expect(page.locator("[data-topic='20'] [data-word=navy]")).to_be_visible()
    for tab in ("Documents", "Prevalence", "Map", "Checks"):
        page.get_by_role("tab", name=tab).click()
        page.wait_for_selector(
            f"[role=tabpanel][aria-label={tab}] :is(.kd-passage, .mark-symbol path)", state="attached"
        )
        assert not find_serious_violations(page)
    notebook.find_button("Write a rule").click()
    page.get_by_label("Find a word").fill("tax")
    page.wait_for_selector("[data-match=tax]")


def check_how_lda_works(notebook):
    notebook.find_button("Roll a topic z from θ").click()
    notebook.page.get_by_role("button", name="roll a word w").click()
    expect(notebook.page.get_by_text("All 1 words written")).to_be_visible()
    notebook.find_button("Write twenty").click()
    notebook.find_button("Draw a topic for “school”").click()
    expect(notebook.page.get_by_text("← drawn")).to_be_visible()


def check_topic_in_set(notebook):
    stepper = notebook.page.locator("[data-lesson]")
    drag_element(stepper.locator("[data-token='1']"), stepper.locator("[data-drop='1']"))
    expect(stepper.locator("tbody tr").nth(2).locator("td").nth(1)).to_have_text("0.1")
    stepper.get_by_role("slider", name="strength").fill("0.6")
    expect(stepper.locator("tbody tr").nth(2).locator("td").nth(1)).to_have_text("0.4")


def check_dirichlet_forest(notebook):
    notebook.find_button("+5 school (0)").click()
    expect(notebook.find_button("+5 school (5)")).to_be_visible()
    notebook.page.get_by_label("Words to link").fill("C E")
    notebook.find_button("Cannot-link").click()
    expect(notebook.page.locator("[data-lesson=ForestViewer] .kd-figure")).to_have_count(1)
    figure = notebook.page.locator("[data-lesson=ForestViewer] .kd-figure")
    expect(figure).to_contain_text("η = ")
    assert figure.locator("svg").evaluate(IS_UNCLIPPED_SCRIPT)


def check_debugging(notebook):
    suspects = notebook.page.locator("[data-bug] .kd-code").all_inner_texts()
    assert sorted(suspect.split("->")[0] for suspect in suspects) == ["postage.py:18", "postage.py:35", "postage.py:43"]
    notebook.find_button("Sample").click()
    expect(notebook.page.get_by_text("sweep 1001")).to_be_visible(timeout=60_000)
    notebook.find_button("Start again").click()
    expect(notebook.page.get_by_text("sweep 1.")).to_be_visible()
    notebook.wait_for_commands()
    expect(notebook.page.get_by_text("sweep 1.")).to_be_visible()
    expect(notebook.find_button("Sample")).to_be_visible()


def check_rules(notebook):
    for _ in range(7):
        notebook.find_button("Next step").click()
    expect(notebook.page.locator(".kd-steps p").last).to_contain_text("1 − (z")


def check_user_data(notebook):
    assert "health care" in (notebook.path.parent / "speeches results/report.html").read_text()


def check_short_texts(notebook):
    expect(notebook.page.locator("[data-topic='8'] [data-word=insurance]")).to_be_visible()
    expect(notebook.page.locator("[data-topic='12'] [data-word=energy]")).to_be_visible()


def check_codebooks(notebook):
    expect(notebook.page.locator("[data-topic='1'] [data-word=health]")).to_be_visible()


def check_codebook_on_new_data(notebook):
    expect(notebook.page.locator("[data-word=iraq]").first).to_be_visible()


def check_findings(notebook):
    expect(notebook.page.locator("[data-word=treaty]").first).to_be_visible()


CHECKS = [
    check_quick_start,
    check_how_lda_works,
    check_topic_in_set,
    check_dirichlet_forest,
    check_debugging,
    check_rules,
    check_user_data,
    check_short_texts,
    check_codebooks,
    check_codebook_on_new_data,
    check_findings,
]


@pytest.mark.parametrize(
    ("path", "check_widgets"),
    [
        pytest.param(path, check, id=path.stem)
        for path, check in zip(sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb")), CHECKS, strict=True)
    ],
)
def test_notebook_runs_and_widgets_are_accessible(lab, path, check_widgets):
    shutil.copytree(NOTEBOOK_DIRECTORY, lab.directory, dirs_exist_ok=True)
    with lab.open_notebook(name=path.name) as notebook:
        notebook.run_all().page.wait_for_selector(".kd-frame")
        check_widgets(notebook)
        assert not find_serious_violations(notebook.page)
        with notebook.use_dark_theme():
            assert not find_serious_violations(notebook.page)

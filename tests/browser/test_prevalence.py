"""The Prevalence tab in JupyterLab, and the report on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import kdlda_widgets as kd

from ..widgets.test_prevalence import create_survey_model
from .jupyter import wait_until_settled

WIDGET_CELL = """
import kdlda_widgets as kd
from tests.widgets.test_prevalence import create_survey_model
model = create_survey_model()
explorer = kd.Explorer(model, journal=False)
explorer
"""
COUNT_OVERFLOWING_ELEMENTS = """(root) => {
  const { left, right } = root.getBoundingClientRect();
  const boxes = [...root.querySelectorAll("text, select, button, td")].map((element) => element.getBoundingClientRect());
  return boxes.filter((box) => box.width && (box.left < left - 1 || box.right > right + 1)).length;
}"""


@pytest.fixture(scope="module")
def module_notebook(lab):
    with lab.open_notebook([WIDGET_CELL, "explorer"], viewport={"width": 1366, "height": 660}) as notebook:
        yield notebook


@pytest.fixture
def notebook(module_notebook):
    module_notebook.execute_command("notebook:clear-all-cell-outputs")
    module_notebook.run_cell(0)
    wait_until_settled(module_notebook)
    module_notebook.page.get_by_role("tab", name="Prevalence").click()
    return module_notebook


def select_option(notebook, label, option):
    notebook.page.locator(".kd").get_by_label(label, exact=True).select_option(label=option)


def test_tab_opens_on_dates_and_keeps_choices(notebook):
    page, points = notebook.page, notebook.page.locator(".kd-chart .role-mark.mark-symbol path")
    expect(page.get_by_role("figure", name="Prevalence by day")).to_contain_text("Jan 2022")
    select_option(notebook, "Period", "year")
    select_option(notebook, "and by", "office")
    expect(points).to_have_count(9)
    page.get_by_role("tab", name="Words").click()
    notebook.run_python("explorer.topic = 2")
    page.get_by_role("tab", name="Prevalence").click()
    expect(points).to_have_count(9)
    notebook.execute_command("notebook:clear-all-cell-outputs")
    notebook.run_cell(1)
    page.get_by_role("tab", name="Prevalence").click()
    expect(points).to_have_count(9)


def test_views_name_their_unit_and_fit_the_panel(notebook):
    page, tab = notebook.page, notebook.page.locator(".kd-prevalence")
    select_option(notebook, "This topic, by", "office")
    expect(tab).to_contain_text("40 clusters by author")
    notebook.find_button("Options").click()
    select_option(notebook, "Independent unit", "each row")
    expect(tab).to_contain_text("400 independent documents")
    for view, name in {"Shares": "Prevalence", "Wording": "Wording", "Effects": "Effects"}.items():
        notebook.find_button(view).click()
        expect(page.get_by_role("figure", name=f"{name} by office").locator(".role-mark path").first).to_be_attached()
        assert tab.evaluate(COUNT_OVERFLOWING_ELEMENTS) == 0
    select_option(notebook, "Control for", "day")
    select_option(notebook, "Comparison", "Treasury against Department of Health and Human Services")
    expect(notebook.find_button("Stop controlling for day")).to_be_visible()
    expect(tab.locator("[aria-busy=false]")).to_be_visible()
    results = Axe().run(page, ".kd-prevalence")
    assert not results.violations_count, results.generate_report()


def test_effects_wait_for_sampling_to_stop(notebook):
    notebook.find_button("Effects").click()
    notebook.find_button("Play").click()
    expect(notebook.page.locator(".kd-prevalence")).to_contain_text("Waiting for sampling to stop")
    notebook.find_button("Pause").click()
    expect(notebook.page.locator(".kd-prevalence")).to_contain_text("One more year of day")


def test_report_fits_a_phone(browser, tmp_path):
    model = create_survey_model().rename(0, "A long name for the topic of prices, fees and refunds")
    kd.export.to_html(model, tmp_path / "a.html", by=["office", "day"], effects=model.estimate_effects("office"))
    with browser.new_page(viewport={"width": 375, "height": 700}) as page:
        page.set_content((tmp_path / "a.html").read_text())
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert page.locator("body").evaluate(COUNT_OVERFLOWING_ELEMENTS) == 0
        scales = page.locator("svg").evaluate_all("all => all.map(svg => svg.clientWidth / svg.getAttribute('width'))")
        assert min(scales) > 0.7

"""The rule editor, used without the manual."""

import pytest
from playwright.sync_api import expect

from .jupyter import wait_until_settled
from .test_notebooks import find_serious_violations

WIDGET_CELL = """
import kdlda_widgets as kd
from tests.planted import generate_corpus
model = kd.TopicModel(generate_corpus(), 6, seed=1).fit(80)
kd.Explorer(model, journal=False)
"""
GET_COLORS_SCRIPT = "button => (({ color, opacity }) => [color, opacity])(getComputedStyle(button))"


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open_notebook([WIDGET_CELL], viewport={"width": 1366, "height": 660}) as notebook:
        notebook.run_all().find_button("Write a rule").click()
        yield notebook


def test_disabled_button_is_visible_and_placeholder_is_valid(notebook):
    field, button = notebook.page.get_by_role("textbox", name="Rule"), notebook.find_button("Add the rule")
    field.fill("")
    expect(button).to_have_attribute("aria-disabled", "true")
    color, opacity = button.evaluate(GET_COLORS_SCRIPT)
    assert color != "rgb(255, 255, 255)" and opacity == "1"
    expect(notebook.page.locator(".kd-rule-check")).to_contain_text("belongs in")
    field.fill(field.get_attribute("placeholder"))
    expect(button).to_have_attribute("aria-disabled", "false")
    assert not find_serious_violations(notebook.page)


def test_template_is_read_back_added_and_listed_in_english(notebook):
    page = notebook.page
    templates = page.get_by_label("Examples of rules")
    sentence = templates.locator("option", has_text="whose year").inner_text()
    templates.select_option(label=sentence)
    expect(page.locator(".kd-rule-check strong")).to_have_text(sentence)
    notebook.find_button("Add the rule").click()
    expect(page.locator(".kd-knowledge-item").first).to_contain_text(sentence[1:-1])
    wait_until_settled(notebook)
    page.get_by_role("textbox", name="Rule").fill("D(i, d) & year(d) > 3000 => Z(i, 0)")
    expect(page.locator(".kd-rule-check")).to_contain_text("matches nothing")

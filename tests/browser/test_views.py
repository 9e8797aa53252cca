"""Several views of one model, across a page reload and a kernel restart."""

import pytest
from playwright.sync_api import expect

from .jupyter import PANEL, drag_element, wait_until_settled
from .test_explorer import SETUP_CELL, find_row, find_word

WIDGET_CELLS = [
    "model = kd.TopicModel(corpus, 6).add(anchors)\nexplorer = kd.Explorer(model)\nexplorer",
    "explorer",
    "import ipywidgets\ntable, chart = kd.TopicTable(model), kd.WordChart(model)\n"
    "ipywidgets.link((table, 'topic'), (chart, 'topic'))\nipywidgets.HBox([table, chart])",
]


@pytest.fixture
def notebook(lab):
    with lab.open_notebook([SETUP_CELL, *WIDGET_CELLS], viewport={"width": 1400, "height": 2400}) as notebook:
        yield notebook.run_all()


def test_views_share_edits_that_survive_reload_and_kernel_restart(notebook):
    page = notebook.page
    wait_until_settled(notebook)
    find_row(notebook, 4).last.locator(".kd-topic-handle").click()
    expect(page.locator(".kd-chart-title")).to_have_text("topic 4")
    drag_element(find_word(notebook, 0, "a02").first, find_row(notebook, 1).first)
    expect(find_word(notebook, 1, "a02")).to_have_count(3)
    page.evaluate(f"{PANEL}.content.widgets[2].model.clearExecution()")
    wait_until_settled(notebook)
    expected = notebook.evaluate_python("[len(model.steps), model.assignments]")
    assert expected[0] == 2

    notebook.save_and_reload()
    expect(find_word(notebook, 1, "a02")).to_have_count(2)

    page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
    notebook.wait_for_kernel()
    notebook.run_all()
    notebook.find_button("Restore").first.click()
    expect(find_word(notebook, 1, "a02")).to_have_count(3)
    wait_until_settled(notebook)
    assert notebook.evaluate_python("[len(model.steps), model.assignments]") == expected

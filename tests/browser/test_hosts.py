"""The Explorer and the Debugger in hosts other than JupyterLab."""

import secrets
from textwrap import indent

import pytest
from playwright.sync_api import expect

from .jupyter import (
    STARTUP_TIMEOUT_SECONDS,
    Notebook,
    drag_element,
    find_free_port,
    get_server_options,
    open_page,
    start_server,
    write_notebook,
)

SETUP_CELL = """import kdlda_widgets as kd
from tests.planted import generate_corpus
from tests.debugging.synthetic_logs import generate_runs
model = kd.TopicModel(generate_corpus(), 6).add(kd.TopicInSet([0], words=["a00", "a01"])).fit(60)
bugs = kd.DeltaLDA(generate_runs()[0])"""
WIDGET_CELLS = ["kd.Explorer(model)", "kd.Debugger(bugs)"]


def prepare_host(host, directory, port):
    """Write the host's document to `directory`; return the server's command and the page's URL path."""
    if host == "marimo":
        cells = [SETUP_CELL + "\nimport marimo as mo", *(f"mo.ui.anywidget({cell})" for cell in WIDGET_CELLS)]
        functions = "".join(f"@app.cell\ndef _():\n{indent(cell, '    ')}\n    return\n\n" for cell in cells)
        (directory / "app.py").write_text(f"import marimo\napp = marimo.App(width='full')\n\n{functions}")
        return ["marimo", "run", "app.py", "--headless", "--host=127.0.0.1", f"--port={port}"], ""
    write_notebook(directory / "widgets.ipynb", [SETUP_CELL, *WIDGET_CELLS])
    if host == "voila":
        return ["voila", "widgets.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", f"--port={port}"], ""
    token = secrets.token_hex(16)
    return ["notebook", *get_server_options(port, token)], f"notebooks/widgets.ipynb?token={token}"


@pytest.mark.parametrize("host", ["notebook", "voila", "marimo"])
def test_drag_moves_word_and_merges_bugs(browser, tmp_path, host):
    port, timeout = find_free_port(), STARTUP_TIMEOUT_SECONDS * 1000
    command, url_path = prepare_host(host, tmp_path, port)
    page, errors = open_page(browser)
    with start_server(command, port, tmp_path), page.context:
        page.set_viewport_size({"width": 1400, "height": 2200})
        page.goto(f"http://127.0.0.1:{port}/{url_path}", timeout=timeout)
        if host == "notebook":
            Notebook(page, errors, tmp_path / "widgets.ipynb").run_all()
        expect(page.locator(".kd-chart .mark-rect path").first).to_be_attached(timeout=timeout)
        expect(page.locator("[data-bug]")).to_have_count(3)
        drag_element(page.locator("[data-topic='0'] [data-word=a02]"), page.locator("[data-topic='1']"))
        expect(page.locator("[data-topic='1'] [data-word=a02]")).to_have_attribute("data-mark", "placed")
        expect(page.locator(".kd-frame").first).to_have_attribute("data-sweep", "160")
        drag_element(page.locator("[data-bug='2']"), page.locator("[data-bug='1']"))
        expect(page.locator("[data-bug]")).to_have_count(2)

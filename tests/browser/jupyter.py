"""Drive a local JupyterLab from a Chromium whose requests to other hosts are blocked."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlparse

import nbformat
from playwright.sync_api import sync_playwright

CHROMIUM_EXECUTABLES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LAB_SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}
DEFAULT_VIEWPORT = {"width": 1400, "height": 1100}
STARTUP_TIMEOUT_SECONDS = 120

PANEL = "window.jupyterapp.shell.currentWidget"
# Keeps in `kernel.pendingCommIds` the ids of the widget messages that the kernel has not finished handling.
TRACK_COMM_MESSAGES = """(kernel) => {
  if (!kernel.pendingCommIds) {
    kernel.anyMessage.connect((_, { direction, msg: { header } }) =>
      direction === "send" && header.msg_type === "comm_msg" && kernel.pendingCommIds.add(header.msg_id));
    kernel.iopubMessage.connect((_, { content, parent_header }) =>
      content.execution_state === "idle" && kernel.pendingCommIds.delete(parent_header.msg_id));
  }
  kernel.pendingCommIds = new Set();
}"""


@contextmanager
def launch_chromium():
    # If `executable` is None, Playwright uses the browser that it installed.
    executable = next(filter(None, map(shutil.which, CHROMIUM_EXECUTABLES)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_port_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def create_environment(directory):
    """Environment variables that keep all of Jupyter's state, and the journal, under `directory`."""
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"]
    directories = {name: name.lower() for name in names}
    directories |= {"JUPYTERLAB_SETTINGS_DIR": "settings", "KDLDA_JOURNAL_DIR": "journal"}
    variables = {name: str(directory / subdirectory) for name, subdirectory in directories.items()}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return os.environ | variables | {"PATH": path, "PYTHONPATH": str(Path(__file__).parents[2])}


def get_server_options(port, token):
    """The command-line options that JupyterLab and Jupyter Notebook share."""
    address = ["--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"]
    return [*address, "--no-browser", "--allow-root", f"--IdentityProvider.token={token}", "--expose-app-in-browser"]


@contextmanager
def start_server(command, port, directory):
    """Run `python -m command` in `directory`, wait until it listens on `port`, and terminate it on exit."""
    log_path = directory / "server.log"
    with log_path.open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", *command], env=create_environment(directory), stdout=log, stderr=log, cwd=directory
        )
    try:
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while not is_port_open(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not listen on port {port}:\n{log_path.read_text()}")
            time.sleep(0.05)
        yield
    finally:
        process.terminate()
        process.wait(30)


def open_page(browser):
    """Return a page, and a list that collects its requests to other hosts and the widgets' uncaught errors."""
    context = browser.new_context(viewport=DEFAULT_VIEWPORT, has_touch=True)
    page, errors = context.new_page(), []

    def block_request(route):
        errors.append(route.request.url)
        route.abort()

    context.route(lambda url: urlparse(url).hostname not in ("127.0.0.1", None), block_request)
    page.on("pageerror", lambda error: "blob:" in (error.stack or "") and errors.append(error.stack))
    return page, errors


def write_notebook(path, sources):
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)


@contextmanager
def start_jupyter_lab(browser, directory, reuse_page=False):
    """With `reuse_page`, a notebook opens in the page of the last closed one, which saves loading JupyterLab."""
    for plugin, values in LAB_SETTINGS.items():
        path = directory / "settings" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    port, token = find_free_port(), secrets.token_hex(16)
    command = [
        "jupyterlab", *get_server_options(port, token), "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    with start_server(command, port, directory):
        yield JupyterLab(browser, directory, f"http://127.0.0.1:{port}", token, reuse_page)


class JupyterLab:
    def __init__(self, browser, directory, url, token, reuse_page):
        self.browser, self.directory, self.url, self.token = browser, directory, url, token
        self.page_pool = [] if reuse_page else None

    def open_notebook(self, sources=None, name=None, viewport=DEFAULT_VIEWPORT):
        """Open a new notebook with the code cells `sources`, or the existing file `name`. Clears the journal."""
        if name is None:
            name = f"{uuid.uuid4().hex[:8]}.ipynb"
            write_notebook(self.directory / name, sources)
        shutil.rmtree(self.directory / "journal", ignore_errors=True)
        is_reused = bool(self.page_pool)
        page, errors = self.page_pool.pop() if is_reused else open_page(self.browser)
        page.set_viewport_size(viewport)
        if is_reused:
            page.evaluate("path => void window.jupyterapp.commands.execute('docmanager:open', { path })", name)
        else:
            page.goto(f"{self.url}/lab/workspaces/{uuid.uuid4().hex}/tree/{name}?token={self.token}")
        return Notebook(page, errors, self.directory / name, self.page_pool)


class Notebook:
    """The notebook that is open in `page`. As a context manager, it closes on exit."""

    def __init__(self, page, errors, path, page_pool=None):
        self.page, self.errors, self.path, self.page_pool = page, errors, path, page_pool
        self.wait_for_kernel()
        page.evaluate("window.jupyterapp.shell.collapseLeft?.()")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(
            f"{kernel}?.status === 'idle' && {kernel}.connectionStatus === 'connected'",
            timeout=STARTUP_TIMEOUT_SECONDS * 1000,
        )
        self.page.evaluate(f"({TRACK_COMM_MESSAGES})({kernel})")

    def wait_for_commands(self):
        """Wait until the kernel has handled every widget message; on a subshell, `run_python` could overtake them."""
        self.page.wait_for_function(f"{PANEL}.sessionContext.session.kernel.pendingCommIds.size === 0")

    def execute_command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def run_all(self):
        self.execute_command("notebook:run-all-cells")
        stderr = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts()
        assert not stderr, stderr
        return self

    def run_cell(self, index):
        self.page.evaluate(f"{PANEL}.content.deselectAll(); {PANEL}.content.activeCellIndex = {index}")
        self.execute_command("notebook:run-cell")

    def run_python(self, code="", expression="None"):
        """Run `code` in the kernel, and return the value of `expression` by way of JSON."""
        encoded = f"__import__('json').dumps({expression}, default=lambda value: value.tolist()).encode().hex()"
        reply = self.page.evaluate(
            f"""async ([code, result]) => (await {PANEL}.sessionContext.session.kernel.requestExecute(
                {{code, user_expressions: {{result}}, store_history: false, stop_on_error: false}}).done).content""",
            [code or "pass", encoded],
        )
        result = reply["user_expressions"]["result"] if reply["status"] == "ok" else reply
        assert result["status"] == "ok", f"{result.get('ename')}: {result.get('evalue')}"
        return json.loads(bytes.fromhex(result["data"]["text/plain"].strip("'")))

    def evaluate_python(self, expression):
        return self.run_python(expression=expression)

    def get_cells(self):
        return self.page.evaluate(f"{PANEL}.model.toJSON().cells.map(cell => [cell.cell_type, cell.source])")

    def find_button(self, name):
        return self.page.locator(".kd").get_by_role("button", name=name, exact=True)

    def set_theme(self, name):
        self.execute_command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {name}']", state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    @contextmanager
    def use_dark_theme(self):
        self.set_theme("Dark")
        try:
            yield
        finally:
            self.set_theme("Light")

    def save_and_reload(self):
        self.execute_command("docmanager:save")
        self.page.reload()
        self.wait_for_kernel()

    def close(self):
        self.page.evaluate(f"{PANEL}.sessionContext.shutdown()")
        if self.page_pool is None or self.errors:
            self.page.context.close()
        else:
            self.page.evaluate(f"{PANEL}.dispose()")
            self.page_pool.append((self.page, self.errors))
        assert not self.errors, self.errors


def get_centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag_element(source, target, before_drop=lambda: None):
    """Drag `source` onto `target` with real mouse events."""
    mouse = source.page.mouse
    target.scroll_into_view_if_needed()
    source.hover()
    mouse.down()
    mouse.move(*get_centre(target), steps=4)
    before_drop()
    mouse.up()


def drag_by_touch(source, end, hold=True):
    """Touch `source`, with `hold` until its drag starts, and move to the point `end`."""
    page, (x, y) = source.page, get_centre(source)
    session = page.context.new_cdp_session(page)
    session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    if hold:
        page.wait_for_selector(".kd-drag-preview")
    for share in (0.25, 0.5, 0.75, 1):
        point = {"x": x + share * (end[0] - x), "y": y + share * (end[1] - y)}
        session.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    session.detach()


def wait_until_settled(notebook, model_name="model"):
    """Wait until the kernel has handled the page's commands and stopped sampling, and a view shows the result."""
    notebook.wait_for_commands()
    sweep, revision = notebook.run_python(
        "from kdlda_widgets.widgets.background_sampler import BackgroundSampler\n"
        f"sampler = BackgroundSampler.get_instance({model_name})\nsampler.wait_until_idle(60)",
        f"[{model_name}.sweeps, sampler.revision]",
    )
    notebook.page.wait_for_selector(f".kd-frame[data-busy=false][data-sweep='{sweep}'][data-revision='{revision}']")

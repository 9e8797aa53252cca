"""Generate the API page, store the notebooks' outputs, and record the manual's images: make docs"""

import io
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
from docs.generate_api import write_page  # noqa: E402
from tests.browser.jupyter import get_centre, launch_chromium, start_jupyter_lab, wait_until_settled  # noqa: E402

EXPLORER_CODE = """
import kdlda_widgets as kd
model = kd.TopicModel(kd.demo_corpus(), 16).fit(progress=False)
for word, name in {"navy": "military", "treaty": "diplomacy", "tax": "economy", "lands": "land"}.items():
    model.rename(model.word_topics(word).idxmax(), name)
kd.Explorer(model, "military", journal=False)
"""
SHOW_POINTER_SCRIPT = """() => {
  const dot = document.body.appendChild(document.createElement("div"));
  dot.style.cssText = "position: fixed; z-index: 999999; width: 16px; height: 16px; margin: -8px; border-radius: 50%;"
    + "background: #0008; outline: 2px solid #fff; pointer-events: none; left: -20px";
  addEventListener("pointermove", (event) => Object.assign(dot.style, { left: `${event.x}px`, top: `${event.y}px` }), true);
}"""


def store_outputs(path):
    """Execute the notebook at `path`, and store only the static form of each widget, which renders without a kernel."""
    notebook = nbformat.read(path, 4)
    NotebookClient(
        notebook, resources={"metadata": {"path": path.parent}}, store_widget_state=False, record_timing=False
    ).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [
                output
                for output in cell.outputs
                if output.get("name") != "stderr" and output.output_type != "display_data"
            ]
            for output in cell.outputs:
                output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)


def record_drag(notebook):
    page, frames = notebook.page, []
    page.wait_for_selector(".kd-chart .mark-rect path")
    page.evaluate(SHOW_POINTER_SCRIPT)

    def capture_frame(duration_ms):
        screenshot = page.screenshot(clip=page.locator(".kd").bounding_box())
        frames.append((Image.open(io.BytesIO(screenshot)).convert("RGB"), duration_ms))

    start_x, start_y = get_centre(page.locator("[aria-current=true] [data-word=navy]"))
    end_x, end_y = get_centre(page.locator("[data-drop=new]"))
    page.mouse.move(start_x, start_y)
    capture_frame(1200)
    page.mouse.down()
    for step in range(1, 9):
        page.mouse.move(start_x + (end_x - start_x) * step / 8, start_y + (end_y - start_y) * step / 8)
        capture_frame(90 if step < 8 else 500)
    page.mouse.up()
    for _ in range(3):
        capture_frame(300)
    wait_until_settled(notebook)
    page.wait_for_timeout(300)
    capture_frame(4000)
    images, durations = zip(*frames, strict=True)
    images = [
        pad_image(image, images[-1].size).quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=300) for image in images
    ]
    images[0].save(ROOT / "docs/drag.gif", save_all=True, append_images=images[1:], duration=list(durations), loop=0)


def capture_documents_tab(notebook):
    page = notebook.page
    notebook.set_theme("Dark")
    page.get_by_role("tab", name="Documents").click()
    page.mouse.move(0, 0)
    page.wait_for_selector(".kd-passage")
    page.locator(".kd").screenshot(path=ROOT / "docs/explorer.png")


def pad_image(image, size):
    canvas = Image.new("RGB", size, "white")
    canvas.paste(image)
    return canvas


def record_images(directory):
    with launch_chromium() as browser, start_jupyter_lab(browser, directory) as lab:
        notebook = lab.open_notebook([EXPLORER_CODE], viewport={"width": 1280, "height": 1100})
        # The page emulates a touch screen, whose controls are larger. Only a change of `enabled` overrides that.
        session = notebook.page.context.new_cdp_session(notebook.page)
        for enabled in (True, False):
            session.send("Emulation.setTouchEmulationEnabled", {"enabled": enabled})
        record_drag(notebook.run_all())
        capture_documents_tab(notebook)


def refresh_docs():
    write_page()
    with tempfile.TemporaryDirectory() as directory:
        os.environ["KDLDA_JOURNAL_DIR"] = directory
        for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
            store_outputs(path)
        record_images(Path(directory))


if __name__ == "__main__":
    refresh_docs()

"""Latencies in a notebook, measured inside the page in milliseconds."""

import numpy as np

from tests.browser.jupyter import drag_element

START_TIMER_SCRIPT = """() => {
  const root = [...document.querySelectorAll(".kd")].at(-1), controller = new AbortController(), latencies = {};
  const readState = () => ({ ...root.querySelector(".kd-frame").dataset, text: root.textContent });
  const has = (selector) => root.querySelector(selector), before = readState(), conditions = { CONDITIONS };
  let startTime;
  for (const type of ["pointerup", "keydown", "input"])
    addEventListener(type, () => (startTime = performance.now()), { capture: true, signal: controller.signal });
  window.latencies = (async () => {
    while (Object.keys(conditions).some((name) => !(name in latencies))) {
      await new Promise(requestAnimationFrame);
      for (const [name, isMet] of Object.entries(conditions))
        if (startTime && isMet(readState())) latencies[name] ??= performance.now() - startTime;
    }
    controller.abort();
    return latencies;
  })();
}"""
TIME_RENDER_SCRIPT = """async (selector) => {
  const startTime = performance.now(), oldFrame = document.querySelector(".kd-frame");
  window.jupyterapp.shell.currentWidget.content.activeCellIndex = 1;
  window.jupyterapp.commands.execute("notebook:run-cell");
  do await new Promise(requestAnimationFrame);
  while (oldFrame?.isConnected || !document.querySelector(`.kd-frame ${selector}`));
  return performance.now() - startTime;
}"""
IS_SETTLED = "now.revision !== before.revision && now.busy === 'false'"


def measure_latencies(page, action, conditions):
    """Return the time from the last input event of `action` until each condition is true.

    `conditions` maps names to JavaScript expressions, which can use the states `before` and `now`, and `has(selector)`.
    """
    functions = ", ".join(f"{name!r}: (now) => {condition}" for name, condition in conditions.items())
    page.evaluate(START_TIMER_SCRIPT.replace("CONDITIONS", functions))
    action()
    return page.evaluate("window.latencies")


def measure_word_drag(page, source, target):
    word = page.locator(f"[data-topic='{source}'] [data-word]").nth(1)
    selector = f"[data-topic='{target}'] [data-word={word.inner_text()!r}]:is([data-mark=pending], [data-mark=placed])"
    conditions = {
        "a dragged word shows": f"has(`{selector}`)",
        "the model has moved it": "now.revision !== before.revision",
        "the first resampled table": "now.sweep !== before.sweep",
        "the move settles": IS_SETTLED,
    }
    return measure_latencies(page, lambda: drag_element(word, page.locator(f"[data-topic='{target}']")), conditions)


def open_widget(lab, setup_code, widget_code, selector):
    """Return a new notebook, and the first and later times from running `widget_code` until `selector` matches."""
    notebook = lab.open_notebook([setup_code, widget_code], viewport={"width": 1400, "height": 1400})
    notebook.run_cell(0)
    first_time, *later_times = (notebook.page.evaluate(TIME_RENDER_SCRIPT, selector) for _ in range(4))
    return notebook, {"drawn, the first time": first_time, "drawn again": np.median(later_times)}


def compute_medians(trials):
    return {name: np.median([trial[name] for trial in trials]) for name in trials[0]}


def create_rows(columns):
    names = next(iter(columns.values()))
    return [{"until": name} | {title: round(column[name]) for title, column in columns.items()} for name in names]

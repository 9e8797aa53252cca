"""The latency of each gesture in JupyterLab."""

import tempfile
from pathlib import Path

from kdlda_widgets.model.precompile import ensure_compiled
from tests.browser.jupyter import drag_element, launch_chromium, start_jupyter_lab, wait_until_settled

from .page_timing import IS_SETTLED, compute_medians, create_rows, measure_latencies, measure_word_drag, open_widget

CORPUS_NAMES = ["tweets", "speeches", "news", "news, every word"]
PROGRAMS = ["tcas", "replace"]
TRIAL_COUNT = 3
TAB_SELECTORS = {
    "Documents": ".kd-passage",
    "Prevalence": ".mark-symbol path",
    "Map": ".mark-symbol path",
    "Checks": ".mark-symbol path",
    "Words": ".mark-rect path",
}
LESSONS = {  # name: (button to click, text to wait for; "" waits for any change)
    "GenerativeStory": ("Write twenty", ""),
    "GibbsStepper": ("Sweep all tokens", ""),
    "Simplex": ("+5 school (0)", ""),
    "ForestViewer": ("Retract A = B", ""),
    "RuleViewer": ("Next step", ""),
    "PixelTopics": ("Sample", "sweep 1001"),
}
SETUP_CODE = """
import pathlib
import kdlda_widgets as kd
from benchmarks.data import THREAD_COUNT, Datasets, list_tokens
datasets = Datasets(pathlib.Path({!r}))
"""


def click_button(notebook, name):
    notebook.find_button(name).first.click()


def submit_text(page, label, text):
    page.get_by_role("textbox", name=label, exact=True).fill(text)
    page.keyboard.press("Enter")


def measure_edits(notebook, model_name, edits):
    """Each edit is undone, so that the next starts from the same model."""
    page, latencies = notebook.page, {}
    for name, action in edits.items():
        wait_until_settled(notebook, model_name)
        latencies |= measure_latencies(page, action, {f"{name} settles": IS_SETTLED})
        latencies |= measure_latencies(page, lambda: click_button(notebook, "Undo"), {"Undo shows": IS_SETTLED})
    latencies |= measure_latencies(page, lambda: click_button(notebook, "Redo"), {"Redo shows": IS_SETTLED})
    retract_button = page.locator("[aria-label^=Retract]").first
    return latencies | measure_latencies(page, retract_button.click, {"× settles": IS_SETTLED})


def run_explorer_trial(notebook, topic):
    page = notebook.page
    word, other_word = (page.locator(f"[data-topic='{row}'] [data-word]").first for row in (topic, topic + 5))
    handle, other_handle = (page.locator(f"[data-topic='{row}'] .kd-topic-handle") for row in (topic, topic + 5))
    handle.click()
    wait_until_settled(notebook)
    latencies = measure_word_drag(page, topic, topic + 10)
    click_button(notebook, "Undo")
    wait_until_settled(notebook)
    for tab, selector in TAB_SELECTORS.items():
        conditions = {f"{tab} opens": f"has('[aria-label={tab}] {selector}')"}
        latencies |= measure_latencies(page, page.get_by_role("tab", name=tab).click, conditions)
    search_box, rule = page.get_by_label("Find a word"), f"W(i, {word.inner_text()!r}) => Z(i, {topic + 10})"
    conditions = {"a search answers": "has('[data-match]')"}
    latencies |= measure_latencies(page, lambda: search_box.fill(word.inner_text()), conditions)
    search_box.press("Escape")
    conditions = {"the code shows": "has('.kd-copy-dialog')"}
    latencies |= measure_latencies(page, lambda: click_button(notebook, "Copy as code"), conditions)
    click_button(notebook, "Close")
    edits = {
        "a new topic": lambda: drag_element(word, page.locator("[data-drop=new]")),
        "a removal": lambda: drag_element(word, page.locator("[data-drop=remove]")),
        "a merge": lambda: drag_element(other_handle, handle),
        "Split": lambda: (click_button(notebook, "Split"), click_button(notebook, "Split the topic")),
        "Delete": lambda: click_button(notebook, "Delete topic"),
        "a name": lambda: submit_text(page, "Topic name", "named"),
        "Lock": lambda: click_button(notebook, "Lock"),
        "a rule": lambda: (page.get_by_role("textbox", name="Rule").fill(rule), click_button(notebook, "Add the rule")),
        "Keep together": lambda: (word.click(), other_word.click(), click_button(notebook, "Keep together")),
        "Keep apart": lambda: (word.click(), other_word.click(), click_button(notebook, "Keep apart")),
        "Isolate": lambda: (word.click(), click_button(notebook, "Isolate")),
    }
    click_button(notebook, "Write a rule")
    latencies |= measure_edits(notebook, "model", edits)
    click_button(notebook, "Write a rule")
    return latencies


def open_explorer(lab, datasets, corpus_code, topic_count, sweeps):
    fit_code = (
        f"model = kd.TopicModel({corpus_code}, {topic_count}, threads=THREAD_COUNT).fit({sweeps}, progress=False)"
    )
    setup_code = SETUP_CODE.format(str(datasets.directory)) + fit_code
    return open_widget(lab, setup_code, "kd.Explorer(model, journal=False)", ".kd-chart .mark-rect path")


def measure_explorer(lab, datasets, corpus_name):
    corpus_code = f"datasets.load_corpus({corpus_name!r}, max_token_count=2_000_000)"
    notebook, render_times = open_explorer(lab, datasets, corpus_code, 20, 100)
    with notebook:
        return render_times | compute_medians([run_explorer_trial(notebook, topic) for topic in range(TRIAL_COUNT)])


def measure_large_explorer(lab, datasets):
    corpus_code = "kd.Corpus.from_tokens(list_tokens(datasets.load_corpus('news')) * 21)"
    notebook, render_times = open_explorer(lab, datasets, corpus_code, 100, 42)
    with notebook:
        trials = [measure_word_drag(notebook.page, topic, topic + TRIAL_COUNT) for topic in range(TRIAL_COUNT)]
    return render_times | compute_medians(trials)


def measure_debugger(lab, datasets, program):
    fit_code = f"bugs = kd.DeltaLDA(kd.read_runs(*datasets.get_log_paths({program!r})), threads=THREAD_COUNT).fit()"
    setup_code = SETUP_CODE.format(str(datasets.directory)) + fit_code
    notebook, render_times = open_widget(lab, setup_code, "kd.Debugger(bugs, journal=False)", ".kd-run")
    page = notebook.page
    run, bug, suspect = (page.locator(selector).first for selector in (".kd-run", "[data-bug]", "[data-predicate]"))
    other_bug = page.locator("[data-bug]").nth(1)
    edits = {
        "a tag": lambda: (run.click(), click_button(notebook, "Successful")),
        "a dragged run": lambda: drag_element(run, other_bug),
        "a new bug": lambda: drag_element(run, page.locator("[data-drop=new]")),
        "a merge": lambda: drag_element(other_bug, bug),
        "Split": lambda: click_button(notebook, "Split"),
        "a name": lambda: submit_text(page, "Bug name", "named"),
        "a dragged suspect": lambda: drag_element(suspect, other_bug),
        "a dismissal": lambda: drag_element(suspect, page.locator("[data-drop=dismiss]")),
    }
    with notebook:
        return render_times | compute_medians([measure_edits(notebook, "bugs", edits) for _ in range(TRIAL_COUNT)])


def measure_lesson(lab, lesson, button, expected_text):
    notebook, latencies = open_widget(lab, "import kdlda_widgets as kd", f"kd.teaching.{lesson}()", "button")
    conditions = {"it answers": f"now.text !== before.text && now.text.includes({expected_text!r})"}
    with notebook:
        latencies |= measure_latencies(notebook.page, lambda: click_button(notebook, button), conditions)
    return {"lesson": lesson, "button": button} | {name: round(latency) for name, latency in latencies.items()}


def generate_tables(datasets):
    ensure_compiled()  # the startup part measures this
    with (
        tempfile.TemporaryDirectory() as directory,
        launch_chromium() as browser,
        start_jupyter_lab(browser, Path(directory)) as lab,
    ):
        yield "Explorer, ms", create_rows({name: measure_explorer(lab, datasets, name) for name in CORPUS_NAMES})
        yield "Debugger, ms", create_rows({program: measure_debugger(lab, datasets, program) for program in PROGRAMS})
        yield "lessons, ms", [measure_lesson(lab, lesson, *gesture) for lesson, gesture in LESSONS.items()]
        yield "Explorer of 51 million tokens, ms", create_rows({"ms": measure_large_explorer(lab, datasets)})

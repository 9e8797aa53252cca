"""Random gestures in two views of one Explorer, and memory use over many updates."""

import random
from collections import Counter

import numpy as np
import pytest

from .jupyter import wait_until_settled

SETUP_CELL = """
import gc, psutil
import kdlda_widgets as kd
from tests.planted import *
corpus = generate_corpus()
model = kd.TopicModel(corpus, 6).fit(60)
explorer = kd.Explorer(model)
explorer
"""
GET_CLICKABLE_POINTS = """([viewIndex, selector]) =>
  [...document.querySelectorAll(".kd-frame")[viewIndex].querySelectorAll(selector)]
    .map((element) => [element, element.getBoundingClientRect()])
    .map(([element, box]) => [element, box.x + box.width / 2, box.y + box.height / 2])
    .filter(([element, x, y]) => element.contains(document.elementFromPoint(x, y)))
    .map(([, x, y]) => [x, y])"""
GET_DISPLAYED_WORDS = """(frame) => [...frame.querySelectorAll("[data-topic]")].map((row) =>
  [Number(row.dataset.topic), [...row.querySelectorAll("[data-word]")].map((word) => word.dataset.word)])"""
WORD, HANDLE = "[data-topic] [data-word]", ".kd-topic-handle"
BUTTON = "button:is([aria-label='{0}'], [aria-label^='{0} '])"
GESTURES = {  # name: (action, selectors in order of use, sampling weight)
    "move": ("drag", [WORD, HANDLE], 8),
    "create": ("drag", [WORD, "[data-drop=new]"], 2),
    "remove": ("drag", [WORD, "[data-drop=remove]"], 1),
    "merge": ("drag", [HANDLE, HANDLE], 3),
    "link or isolate": ("click", [WORD, WORD, ".kd-selection > .kd-button"], 3),
    "retract": ("click", [BUTTON.format("Retract")], 5),
    "undo": ("click", [BUTTON.format("Undo")], 4),
    "redo": ("click", [BUTTON.format("Redo")], 2),
    "sample": ("click", [".kd-toolbar .kd-group:first-child button"], 2),
    "select tab": ("click", [HANDLE, "[role=tab]"], 2),
    "sort": ("click", [BUTTON.format("Sort")], 1),
}


@pytest.fixture(scope="module")
def notebook(lab):
    with lab.open_notebook([SETUP_CELL, "explorer"], viewport={"width": 1300, "height": 2300}) as notebook:
        yield notebook


def perform_random_gesture(page, rng):
    """Return the gesture's name, or None if an element that it needs is not clickable."""
    view_index, topic_count = rng.randrange(2), page.locator(".kd-frame").first.locator(HANDLE).count()
    weights = {name: weight for name, (*_, weight) in GESTURES.items()} | ({"merge": 0} if topic_count < 5 else {})
    (name,) = rng.choices(list(weights), list(weights.values()))
    action, selectors, _ = GESTURES[name]
    for index, selector in enumerate(selectors):
        if not (points := page.evaluate(GET_CLICKABLE_POINTS, [view_index, selector])):
            page.mouse.up()
            return None
        if action == "click":
            page.mouse.click(*rng.choice(points))
        elif index == 0:
            page.mouse.move(*rng.choice(points))
            page.mouse.down()
        else:
            page.mouse.move(*rng.choice(points), steps=2)
            page.mouse.up()
    return name


def pause_sampling(notebook):
    notebook.wait_for_commands()  # or a click on Play could be handled after the pause
    notebook.run_python("explorer._sampler.stop_sampling()")
    wait_until_settled(notebook)


def assert_views_match_model(notebook):
    expected = notebook.evaluate_python("list(model._get_view().get_top_words(3).items())")
    for frame in notebook.page.locator(".kd-frame").all():
        frame.and_(notebook.page.locator("[data-busy=false]")).wait_for()
        displayed = [[topic, words[:3]] for topic, words in frame.evaluate(GET_DISPLAYED_WORDS)]
        assert sorted(displayed) == sorted(expected)  # the views are sorted independently
        assert frame.locator("[data-mark=pending]").count() == 0


def start_heap_profiler(page):
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.startSampling", {"samplingInterval": 4096})
    return session


def count_widget_bytes(node, is_widget_code=False):
    """Sum the allocations of widget scripts only, since JupyterLab's toolbars leak with every kernel message."""
    if url := node["callFrame"]["url"]:  # built-in functions have no URL, and count towards their caller
        is_widget_code = url.startswith("blob:")
    descendant_bytes = sum(count_widget_bytes(child, is_widget_code) for child in node["children"])
    return is_widget_code * node["selfSize"] + descendant_bytes


def measure_page_megabytes(profiler):
    profiler.send("HeapProfiler.collectGarbage")
    return count_widget_bytes(profiler.send("HeapProfiler.getSamplingProfile")["profile"]["head"]) / 2**20


def test_chart_releases_replaced_rows(notebook):
    notebook.run_cell(0)
    profiler, megabytes = start_heap_profiler(notebook.page), []
    chart = notebook.page.locator(".kd-chart").first
    chart.locator("svg").wait_for()
    for _ in range(2):
        for topic in [1, 2, 3, 4, 5, 0] * 10:
            select_topic = f"explorer.topic = {topic}\nexplorer.publish_snapshot()"
            word = notebook.run_python(select_topic, "explorer.view['chart'][0]['word']")
            chart.get_by_text(word, exact=True).wait_for()
        megabytes.append(measure_page_megabytes(profiler))
    profiler.detach()
    assert 0 < megabytes[0] > megabytes[1] - 0.7


def test_random_gestures_keep_views_model_and_generated_code_consistent(notebook, pytestconfig):
    page, rng, gesture_count = notebook.run_all().page, random.Random(0), pytestconfig.getoption("gestures")
    performed, busy_count, kernel_megabytes, page_megabytes = Counter(), 0, [], []
    profiler = start_heap_profiler(page)
    for quarter in range(1, 5):
        page.wait_for_function("document.querySelectorAll('.kd-frame').length === 2")
        while performed.total() < gesture_count * quarter / 4:
            is_busy = page.locator(".kd-frame[data-busy=true]").count() > 0
            if name := perform_random_gesture(page, rng):
                performed[name] += 1
                busy_count += is_busy
        pause_sampling(notebook)
        assert_views_match_model(notebook)
        if quarter == 2:
            profiler.detach()
            notebook.save_and_reload()
            profiler = start_heap_profiler(page)
        elif quarter > 2:
            kernel_megabytes.append(notebook.run_python("gc.collect()", "psutil.Process().memory_info().rss / 2**20"))
            page_megabytes.append(measure_page_megabytes(profiler))
    profiler.detach()

    edit_count, is_replay_identical, notice = notebook.run_python(
        "assert_counts_agree(model)\nexec(model.to_python(), names := {'corpus': corpus})",
        "[len(model.steps), np.array_equal(names['model'].assignments, model.assignments), explorer.view['notice']]",
    )
    print(f"{dict(performed)}: {busy_count} while sampling, {edit_count} edits in the history")
    print(f"MB in the kernel: {np.round(kernel_megabytes, 1)}; in the page: {np.round(page_megabytes, 1)}")
    assert (is_replay_identical, notice) == (True, "")
    assert edit_count > gesture_count / 8
    assert busy_count > gesture_count / 20
    assert page_megabytes[1] > 0
    assert kernel_megabytes[1] - kernel_megabytes[0] < 25
    assert page_megabytes[1] - page_megabytes[0] < 3

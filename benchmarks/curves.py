"""Log-likelihood against training time for each tool. With MALLET on the PATH, also writes docs/fit.svg."""

import shutil
import sys
from pathlib import Path

import altair as alt
import pandas as pd

import kdlda_widgets as kd
from kdlda_widgets.charts.rendering import render_svg

from . import baselines
from .data import THREAD_COUNT, time_call

TOPIC_COUNT = 50
CHART_PATH = Path(__file__).parents[1] / "docs/fit.svg"


def measure_kdlda_curve(corpus, topic_count):
    seconds, model = time_call(kd.TopicModel, corpus, topic_count, baselines.ALPHA, threads=THREAD_COUNT)
    for sweeps in [40, *[10] * 6, *[20] * 20]:
        seconds += time_call(model.fit, sweeps)[0]
        yield seconds, model.log_likelihood()


def write_chart(points, title):
    chart = alt.Chart(points.round(3), title=title, width=520)
    chart = chart.mark_line(point={"size": 14}).encode(
        x=alt.X("seconds", scale=alt.Scale(type="log", nice=False, padding=10)),
        y=alt.Y("log_likelihood", title="log-likelihood per token", scale=alt.Scale(zero=False)),
        color=alt.Color("tool", sort=list(points["tool"].unique()), title=None),
    )
    CHART_PATH.write_text(render_svg(chart), "utf-8")


def generate_tables(datasets):
    corpus = datasets.load_corpus("speeches")
    curves = {
        "kdlda_widgets": measure_kdlda_curve,
        "tomotopy": baselines.measure_tomotopy_curve,
        "MALLET": baselines.measure_mallet_curve,
        "scikit-learn": baselines.measure_sklearn_curve,
    }
    if not shutil.which("mallet"):
        print("mallet is not on the PATH: skipping it and docs/fit.svg. conda-forge has it.", file=sys.stderr)
        del curves["MALLET"]
    points = pd.DataFrame(
        [(tool, *point) for tool, measure_curve in curves.items() for point in measure_curve(corpus, TOPIC_COUNT)],
        columns=["tool", "seconds", "log_likelihood"],
    )
    if "MALLET" in curves:
        write_chart(points, f"{corpus.n_tokens:,} tokens of speeches, {TOPIC_COUNT} topics")
    kdlda_points = points[points["tool"] == "kdlda_widgets"]
    rows = [
        {"tool": tool, "seconds": seconds, "log-likelihood": f"{value:.3f}"}
        | {"we reach it × faster": seconds / kdlda_points["seconds"][kdlda_points["log_likelihood"] >= value].min()}
        for tool, seconds, value in points.groupby("tool", sort=False).tail(1).to_numpy()[1:]
    ]
    yield "the last point of each curve", rows

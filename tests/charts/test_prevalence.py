import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import kdlda_widgets as kd
from kdlda_widgets.charts.rendering import render_svg

from ..samples import TOPIC_WORDS, fit_model, fit_two_topics, make_frame


@pytest.mark.parametrize(("group_count", "note"), [(40, "1 document without"), (150, "Shows 100 of 151 groups")])
def test_chart_includes_highest_group_and_reports_omitted_groups(group_count, note):
    frame = make_frame(1200).assign(group=[f"g{row // 4 % group_count:03}" for row in range(1200)])
    frame.loc[:1, "group"], frame.loc[:1, "answer"], frame.loc[2, "group"] = "small", " ".join(TOPIC_WORDS[0]), None
    model = fit_model(frame)
    chart = kd.charts.prevalence_chart(model, "group", model.document_topic.iloc[0].idxmax()).to_json()
    assert '"small"' in chart
    assert note in chart
    assert chart.count('"documents":') == min(group_count + 1, 100)


def list_texts(chart):
    """The lines of text in the rendered chart, in document order."""
    root = ElementTree.fromstring(render_svg(chart))
    return [line for element in root.iter("{http://www.w3.org/2000/svg}text") for line in element.itertext()]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([2021, 2022, 2023], ["2021", "2022", "2023"]),
        (pd.to_datetime(["2016-05-01", "2020-05-01", "2024-05-01"]).tolist(), ["2016", "2020", "2024"]),
    ],
)
def test_ticks_are_labels_of_groups(values, expected):
    texts = list_texts(kd.charts.prevalence_chart(fit_two_topics(time=values * 20), "time", 0))
    assert [text for text in texts if re.fullmatch(r"[0-9.,]+", text)] == expected


@pytest.mark.parametrize("use_arrow", [False, True])
def test_ordered_categories_keep_their_order(use_arrow):
    levels = ["never", "sometimes", "always"]
    column = pd.Series(pd.Categorical(levels[::-1] * 20, levels, ordered=True))
    model = fit_two_topics(usage=pd.arrays.ArrowExtensionArray(pa.array(column)) if use_arrow else column, year=2020)
    assert model.prevalence("usage", 0)["group"].tolist() == levels
    for by in ("usage", ["year", "usage"]):
        assert [text for text in list_texts(kd.charts.prevalence_chart(model, by, 0)) if text in levels] == levels


def test_long_labels_are_wrapped():
    labels = [f"Department of Health and Human Services, Office of the {name}" for name in ("Director", "Secretary")]
    model = fit_two_topics(office=labels * 30, year=2020)
    for by in ("office", ["year", "office"]):
        text = " ".join(list_texts(kd.charts.prevalence_chart(model, by)))
        assert all(label in text for label in labels)


def test_each_panel_has_labels():
    model = fit_two_topics(
        year=[2021, 2022, 2023] * 20, team=["red"] * 30 + ["blue"] * 30, site=["north", "south"] * 30
    )
    assert list_texts(kd.charts.prevalence_chart(model, ["team", "year"])).count("2022") == 2
    assert list_texts(kd.charts.prevalence_chart(model, ["site", "team"])).count("north") == 2


def test_subtitle_names_clusters_and_single_cluster_has_no_interval():
    authors = np.arange(200) // 20
    model = fit_model(make_frame().assign(author=authors, party=np.where(authors, authors % 2, 2).astype(str)))
    chart = kd.charts.prevalence_chart(model, "party", 0)
    assert "95% intervals from 10 clusters by author." in chart.title.subtitle
    assert "single cluster" in " ".join(chart.title.subtitle)
    assert [row["low"] is None for row in chart.data.values] == [False, False, True]
    assert "200 independent documents" in kd.charts.prevalence_chart(model, "party", 0, cluster=None).title.subtitle[0]

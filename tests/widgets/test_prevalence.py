import re

import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd

from ..samples import fit_model, make_frame
from .commands import send_command

COLUMN_NAMES = ["respondent", "author", "office", "day", "weight", "__import__('os')", "auto"]


def create_survey_model():
    authors, offices = np.arange(400) // 10, ["Department of Health and Human Services", "Treasury", "Labor"]
    columns = [
        range(400), authors, np.take(offices, authors % 3), pd.date_range("2022", periods=400, freq="2D").astype(str),
        1 + np.arange(400) % 7 / 2, np.arange(400) % 3 == 0, authors // 2,
    ]  # fmt: skip
    frame = make_frame(400).drop(columns="year").assign(**dict(zip(COLUMN_NAMES, columns, strict=True)))
    return fit_model(frame, phrases=["price fee"])


@pytest.fixture(scope="module")
def explorer():
    return kd.Explorer(create_survey_model(), journal=False)


def test_default_column_is_not_an_id(explorer):
    result = send_command(explorer, "grouping_columns")["result"]
    assert [column["kind"] for column in result["columns"][:5]] == ["id", "id", "category", "date", "number"]
    assert COLUMN_NAMES[result["default"]] == "day"


def test_options_reach_prevalence(explorer):
    result = send_command(explorer, "prevalence", topic=1, column=2, second=3, period="year", cluster=6, weights=4)
    expected = explorer.model.prevalence(["day", "office"], 1, weights="weight", period="year")
    assert [row["share"] for row in result["result"]["rows"]] == pytest.approx(expected["share"].tolist(), abs=1e-4)
    assert "20 clusters by auto. Weighted by weight." in result["result"]["note"]


def test_effects_show_only_the_column_of_interest(explorer):
    result = send_command(explorer, "effects", column=2, controls=[3, 5])["result"]
    assert {chart["label"].split()[0] for chart in [result, *result["alternatives"]]} == {"Labor", "Treasury"}
    assert len(result["rows"]) == 4
    assert "40 clusters by author" in result["note"]


@pytest.mark.parametrize(
    ("column", "label"), [(3, "One more year of day"), (4, "One more unit of weight"), (5, "True against False")]
)
def test_effect_is_labelled(explorer, column, label):
    assert send_command(explorer, "effects", column=column, controls=[])["result"]["label"] == label


def test_ids_are_categories_in_effects(explorer):
    result = send_command(explorer, "effects", column=1, controls=[], cluster=None)["result"]
    assert re.fullmatch(r"[0-9]+ against the lowest value", result["label"])
    assert "20 of 39 comparisons" in result["note"]


@pytest.mark.parametrize("column", ["office + day", -1, 99, None])
def test_column_must_be_an_index(explorer, column):
    assert "column must be" in send_command(explorer, "effects", column=2, controls=[column])["error"]["message"]


def test_report_explains_measures_separates_phrases_and_names_clusters(explorer, tmp_path):
    model, path = explorer.model, tmp_path / "report.html"
    effects = model.estimate_effects("office + bs(weight, df=4)")
    kd.export.to_html(model, path, by=["office", ["day", "office"]], effects=effects, weights="weight")
    page = path.read_text()
    for _, words in model.top_words(10).groupby("topic")["word"]:
        assert f"<td>{', '.join(words[:5])}, " in page
    assert all(f"<dt>{name}</dt>" in page for name in ("Share of tokens", "Coherence", "Exclusivity"))
    assert "directions have no meaning" in page
    assert "By office: 95% intervals from 40 clusters by author. Weighted by weight." in page
    assert page.count("<figure>") == 2
    with pytest.raises(ValueError, match="effects must be"):
        kd.export.to_html(model, path, effects="office")
    assert path.read_text() == page

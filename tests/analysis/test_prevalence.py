import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kdlda_widgets as kd

from ..planted import find_dominant_topic, generate_documents
from ..samples import fit_model, fit_two_topics, make_frame

DOCUMENTS, _ = generate_documents()


def test_prevalence_has_t_intervals_and_bins_dates_and_numbers(model, corpus):
    topic = find_dominant_topic(model, "a00")
    row = model.prevalence("Theme", topic).set_index("group").loc["a"]
    shares = model.document_topic[topic][corpus.metadata["theme"] == "a"]
    assert (row["low"], row["high"]) == pytest.approx(
        stats.t.interval(0.95, len(shares) - 1, shares.mean(), stats.sem(shares))
    )
    dated_corpus = kd.Corpus.from_tokens(
        DOCUMENTS, pd.DataFrame({"day": pd.date_range("2020-01-01", periods=600, tz="UTC"), "n": range(600)})
    )
    dated_model = kd.TopicModel(dated_corpus, 1).fit(1).remove_documents([0], sweeps=1)
    assert dated_model.prevalence("day")["documents"].tolist()[:2] == [30, 29]
    assert dated_model.prevalence("n")["group"].tolist() == list(range(0, 600, 20))


def test_interval_treats_passages_of_one_text_as_one_unit():
    texts = [" ".join(make_frame(80, seed)["answer"][seed % 4 :: 4]) for seed in range(6)]
    model = fit_model(pd.DataFrame({"answer": texts, "group": "a"}, index=[7] * 6), passage_length=12)
    shares = model.document_topic[0].to_numpy().reshape(6, 20).mean(axis=1)
    low, high = stats.t.interval(0.95, 5, shares.mean(), stats.sem(shares))
    assert model.prevalence("group", 0).iloc[0, 2:6].tolist() == pytest.approx([shares.mean(), max(low, 0), high, 120])


@pytest.mark.parametrize("dtype", [float, "float32", "Float64", "double[pyarrow]", object])
def test_decimal_boundaries_start_their_bin(dtype):
    table = fit_two_topics(score=pd.Series(np.arange(60) / 20).astype(dtype)).prevalence("score", 0)
    assert (table["group"].tolist(), set(table["documents"])) == ([number / 10 for number in range(30)], {2})


@pytest.mark.parametrize("dtype", ["timestamp[us][pyarrow]", "date32[pyarrow]", "period[D]", object])
def test_dates_of_any_dtype_are_grouped_by_period(dtype):
    dates = pd.Series(pd.date_range("2024-01-01", periods=60, freq="5D"))
    table = fit_two_topics(date=dates.astype(dtype)).prevalence("date", 0)
    assert table["documents"].tolist() == dates.groupby(dates.dt.month).size().tolist()

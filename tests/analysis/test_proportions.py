"""Topic proportions of new rows, under the knowledge that applies to them."""

import math

import dask.dataframe
import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd

from ..planted import find_dominant_topic, generate_documents
from ..samples import fit_model, make_frame

YEAR_RULE = kd.Rule("D(i, d) & year(d) >= 2005 => Z(i, 0)", math.inf)


def test_transform_is_deterministic_per_row_and_leaves_model_unchanged(model):
    documents, themes = generate_documents(n_documents=30, seed=5)
    before, batch = model.assignments, model.transform(pd.Series(documents, index=range(100, 130)))
    assert list(batch.index) == list(range(100, 130))
    assert np.allclose(batch.sum(axis=1), 1)
    assert (batch.idxmax(axis=1) == [find_dominant_topic(model, f"{theme}00") for theme in themes]).mean() > 0.9
    assert np.array_equal(model.transform([documents[7]]).iloc[0], batch.iloc[7])
    assert np.array_equal(model.transform([" ".join(documents[7]) + " unknown"]).iloc[0], batch.iloc[7])
    assert np.allclose(model.transform([[]]).iloc[0], model.alpha / model.alpha.sum())
    assert np.array_equal(model.assignments, before)


def test_perplexity_is_per_token_and_lower_for_correct_model(model, corpus):
    documents, _ = generate_documents(n_documents=5, seed=5)
    assert model.perplexity(documents) == pytest.approx(model.perplexity(documents * 10))
    assert model.perplexity(documents) < kd.TopicModel(corpus, 1).fit(1).perplexity(documents) / 2
    with pytest.raises(ValueError, match="two words"):
        model.perplexity([["a00"]])


def test_metadata_rule_applies_to_pandas_and_dask():
    model, frame = fit_model().add(YEAR_RULE), make_frame(40, seed=1).rename(columns={"year": "Year"})
    proportions = model.transform(frame, "answer")
    assert proportions[0][frame["Year"] >= 2005].min() > 0.9 > proportions[0][frame["Year"] < 2005].mean()
    pd.testing.assert_frame_equal(
        model.transform(dask.dataframe.from_pandas(frame, 3), "answer").compute(), proportions
    )


def test_rule_without_its_column_is_reported():
    with pytest.warns(UserWarning, match="lack the column 'year'"):
        assert fit_model().add(YEAR_RULE).transform(["price fee"]).shape == (1, 4)


def test_label_rule_applies_to_label_column():
    model = fit_model().tag([0], "urgent").add(kd.Rule.label("urgent", 2, math.inf))
    new_rows = pd.DataFrame({"answer": ["bed pillow room towel"] * 2, "label": ["urgent", "other"]})
    shares = model.transform(new_rows, "answer")[2]
    assert shares[0] > 0.8 > shares[1]


@pytest.mark.parametrize(
    "create_knowledge",
    [
        lambda topic: kd.TopicInSet(topic, "price"),
        lambda topic: kd.Rule.seed("price", topic, math.inf),
        lambda topic: kd.Rule(
            f"W(i, v) & Short(v) => Z(i, {topic})", math.inf, {"Short": lambda word: word == "price"}
        ),
    ],
)
def test_word_knowledge_overrides_context(create_knowledge):
    model = kd.TopicModel(fit_model().corpus, 4, alpha=0.1, beta=100).fit(5)  # φ alone says almost nothing
    model.add(create_knowledge(3), sweeps=0)
    assert model.transform(["price"]).iloc[0].tolist() == pytest.approx([0.1 / 1.4] * 3 + [1.1 / 1.4])


def test_knowledge_about_positions_does_not_apply():
    model, texts = fit_model(), make_frame(8, seed=1)["answer"]
    model.add(kd.TopicInSet(0, documents=[1]), kd.Rule("D(i, 2) => Z(i, 0)", math.inf), sweeps=0)
    model.add(kd.Rule("D(i, d) & Own(d) => Z(i, 0)", math.inf, {"Own": np.arange(200) == 3}), sweeps=0)
    assert model.transform(texts).idxmax(axis=1).nunique() == 4


def test_sentence_rule_applies_within_each_row():
    model = fit_model()
    first, second = (int(model.word_topics(word).idxmax()) for word in ("price", "bed"))
    texts = ["bed pillow price fee cost bill", "bed pillow. price fee cost bill"]
    proportions = model.add(kd.Rule.sentence_exclusion(first, second, math.inf), sweeps=0).transform(texts)
    smaller_shares = proportions[[first, second]].min(axis=1)
    assert smaller_shares[0] < 0.1 < 0.25 < smaller_shares[1]
    assert proportions[first].min() > 0.55
    assert np.allclose(model.transform(texts[::-1]), proportions[::-1])


def test_date_rule_applies_to_datetimes_and_reports_date_strings():
    dates = pd.to_datetime(["2019-06-01", "2021-06-01"])
    model = fit_model(make_frame().assign(day=np.tile(dates, 100)))
    topic = int(model.word_topics("bed").idxmax())
    model.add(kd.Rule(f"D(i, d) & day(d) >= '2020-01-01' => Z(i, {topic})", math.inf), sweeps=0)
    new_rows = pd.DataFrame({"answer": "price fee cost refund invoice bill", "day": dates})
    shares = model.transform(new_rows, "answer")[topic]
    assert shares[0] < 0.2 < 0.8 < shares[1]
    with pytest.raises(ValueError, match="column 'day' has dtype str"):
        model.transform(new_rows.astype({"day": str}), "answer")

import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.analysis.wording import compute_expected_counts
from kdlda_widgets.charts.wording_rows import create_wording_rows

from ..planted import find_dominant_topic, generate_documents


@pytest.fixture(scope="module")
def party_model():
    """Within theme "a", each party prefers one word, and speaker 0 alone repeats "aside"."""
    documents, speakers = generate_documents("abc")[0], np.arange(600) % 40
    for tokens, speaker in zip(documents, speakers, strict=True):
        replacements = {"a03": ["left", "right"][speaker % 2]}
        replacements |= {"a00": "aside", "a01": "aside"} if speaker == 0 else {}
        tokens[:] = [replacements.get(token, token) for token in tokens]
    metadata = pd.DataFrame({"speaker": [f"s{speaker}" for speaker in speakers], "party": ["L", "R"] * 300})
    return kd.TopicModel(kd.Corpus.from_tokens(documents, metadata), 3, seed=1).fit(80)


@pytest.fixture
def topic(party_model):
    return find_dominant_topic(party_model, "a02")


def test_planted_words_rank_first_and_one_speakers_word_is_not_significant(party_model, topic):
    table = party_model.compare_wording(topic, "party", 100)
    assert table.attrs == {"cluster": "speaker", "cluster_count": 40}
    assert table.groupby("group")["word"].first().to_dict() == {"L": "left", "R": "right"}
    assert set(table.query("p_adjusted < 0.05")["word"]) == {"left", "right"}
    assert table.set_index("word").loc["aside", "z"] < 1.2
    unclustered = party_model.compare_wording(topic, "party", 100, cluster=None)
    assert unclustered.set_index("word").loc["aside", "z"] > 2


def test_counts_and_rates_match_the_sample(party_model, topic):
    corpus = party_model.corpus
    tokens = pd.DataFrame({
        "word": np.array(corpus.vocabulary)[corpus.words],
        "group": corpus.metadata["party"].to_numpy().repeat(corpus.lengths),
    })[party_model.assignments == topic]  # fmt: skip
    row = party_model.compare_wording(topic, "party").iloc[0]
    is_word = tokens.query("group == @row.group")["word"] == row["word"]
    assert (row["count"], row["rate"]) == pytest.approx((is_word.sum(), is_word.mean()), rel=0.02)


def test_expected_counts_respect_locks_and_removals(model):
    topic = find_dominant_topic(model, "a00")
    model.remove_words("a01").remove_documents([0, 1]).lock(topic)
    with model.read_view() as view:
        totals = [compute_expected_counts(view, each)[0].sum() for each in model.topics]
        assert totals[topic] == view.topic_sizes[topic]
        assert sum(totals) == pytest.approx(view.topic_sizes.sum(), rel=0.01)


def test_placebo_groups_are_rarely_significant(party_model, topic):
    speakers, generator, p_values = party_model.corpus.metadata["speaker"], np.random.default_rng(0), []
    for _ in range(20):
        placebo = speakers.map(dict(zip(speakers.unique(), generator.permutation(40) % 2, strict=True)))
        p_values += list(party_model.compare_wording(topic, placebo.rename("placebo"), 100)["p_value"])
    assert np.mean(np.array(p_values) < 0.05) < 0.08


def test_series_with_missing_values_and_several_groups(party_model, topic):
    groups = pd.Series(["x", "y", "z", None] * 150)
    table = party_model.compare_wording(topic, groups, 2)
    assert list(table["group"]) == list("xxyyzz")
    assert list(table.groupby("group")["word"].first()) == ["left", "right", "left"]


@pytest.mark.parametrize("groups", [["same"] * 600, [None] * 600, [f"id{row}" for row in range(600)]])
def test_too_few_or_too_many_groups_are_refused(party_model, topic, groups):
    with pytest.raises(ValueError, match="2 to 100 groups"):
        party_model.compare_wording(topic, pd.Series(groups))


def test_chart_names_clusters_and_limits_groups(party_model, topic):
    svg = kd.charts.wording_chart(party_model, topic, "party")._repr_mimebundle_()["image/svg+xml"]
    assert ">left<" in svg
    assert "Clustered by speaker (40 clusters)" in svg
    _, rows, note = create_wording_rows(party_model, topic, "speaker")
    assert len({row["group"] for row in rows}) == 10
    assert "of 40 groups" in note


def test_chart_labels_bins_as_ranges(party_model, topic):
    rows = create_wording_rows(party_model, topic, pd.Series(np.arange(600) // 10, name="age")).rows
    assert rows
    assert all("\N{EN DASH}" in row["group"] for row in rows)

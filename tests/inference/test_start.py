"""The warmup, which samples extra topics and then merges them."""

import copy

import numpy as np
import pytest

import kdlda_widgets as kd
from kdlda_widgets.inference.merging import merge_topics
from kdlda_widgets.model import chain

from ..planted import assert_counts_agree, generate_corpus, generate_documents


def count_recovered_themes(model):
    return len({words[0] for words in model.summary(1)["words"]})


@pytest.mark.slow
def test_warmup_recovers_themes_that_random_initialization_merges(monkeypatch):
    corpus = generate_corpus(themes="abcdefghijklmnop", n_documents=1000, length=30)
    with_warmup = [count_recovered_themes(kd.TopicModel(corpus, 16, seed=seed).fit(60)) for seed in range(6)]
    monkeypatch.setattr(chain, "can_use_spare_topics", lambda *_: False)
    without_warmup = [count_recovered_themes(kd.TopicModel(corpus, 16, seed=seed).fit(60)) for seed in range(6)]
    assert with_warmup == [16] * 6
    assert min(without_warmup) < 16


def test_read_copy_and_undo_during_warmup_do_not_change_result(corpus):
    expected = kd.TopicModel(corpus, 6, threads=1).remove_words("a00").fit(50)
    model = kd.TopicModel(corpus, 6).remove_words("a00").fit(7)
    assert_counts_agree(model)
    assert model.shares.sum() == pytest.approx(1)
    model = copy.deepcopy(model.fit(9)).fit(9)
    model.move("b00", to=0, sweeps=30).undo().fit(25)
    assert np.array_equal(model.assignments, expected.assignments)
    assert model.topic_word.equals(expected.topic_word)


def test_edit_during_warmup_applies_to_displayed_topics(corpus):
    model = kd.TopicModel(corpus, 6).fit(15)
    top_words_before_edit = [words[0] for words in model.summary(1)["words"]]
    model.rename(0, "kept").fit(45)
    assert [words[0] for words in model.summary(1)["words"]] == top_words_before_edit
    exec(model.to_python(), namespace := {"corpus": corpus})
    assert np.array_equal(namespace["model"].assignments, model.assignments)


def test_merged_topic_keeps_column_of_larger_topic():
    counts = np.array([[90, 0, 0, 10, 0], [0, 5, 0, 0, 80], [0, 0, 70, 0, 0]])
    assert merge_topics(counts, counts, 3, 0.1, 0.01).tolist() == [0, 1, 2, 0, 1]


def test_seeded_topic_is_about_its_seeds_and_not_the_theme_beside_them():
    documents = generate_documents(n_documents=900)[0]
    for row in [row for row, words in enumerate(documents) if words.count("a00") > 4][:25]:
        documents[row] = documents[row][:30] + [f"s{index % 8:02}" for index in range(30)]
    model = kd.TopicModel(kd.Corpus.from_tokens(documents), 7).add(kd.TopicInSet([3], words=["s00"])).fit(60)
    assert {word[0] for word in model.summary(8)["words"][3].split()} == {"s"}
    assert len({words[0] for words in model.summary()["words"]}) == 7

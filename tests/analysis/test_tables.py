import json

import numpy as np
import pytest

import kdlda_widgets as kd

from ..planted import find_dominant_topic, get_top_words


def test_topic_map_keeps_coordinates_of_unedited_topics(model):
    before, a, b = model.topic_map(), find_dominant_topic(model, "a00"), find_dominant_topic(model, "b00")
    after = model.merge(a, b).topic_map()
    assert (after - before).drop([a, b]).abs().max(axis=None) < 0.02
    assert model.undo().topic_map().equals(before)


def test_coherence_is_mean_document_npmi(model, corpus):
    documents, words = [set(corpus.tokens(row)) for row in range(len(corpus))], get_top_words(model, 2, 3)

    def compute_document_share(*required_words):
        return np.mean([set(required_words) <= document for document in documents])

    pairs = [(words[0], words[1]), (words[0], words[2]), (words[1], words[2])]
    expected = np.mean(
        [
            np.log(compute_document_share(a, b) / compute_document_share(a) / compute_document_share(b))
            / -np.log(compute_document_share(a, b))
            for a, b in pairs
        ]
    )
    assert model.coherence(3)[2] == pytest.approx(expected)


def test_distinctiveness_ranks_ubiquitous_words_lower():
    documents = [["the"] * 6 + [theme] * 4 for theme in "ab" for _ in range(50)]
    model = kd.TopicModel(kd.Corpus.from_tokens(documents), 2)
    model.add(kd.TopicInSet([0], documents=range(50)), kd.TopicInSet([1], documents=range(50, 100))).fit(2)
    assert model.word_table(0).values.tolist() == [["the", 300, 600], ["a", 200, 200]]
    assert list(model.word_table(0, distinctiveness=1)["word"]) == ["a", "the"]


def test_top_documents_match_topic_or_word(model):
    documents = model.top_documents(find_dominant_topic(model, "c00"), 5)
    assert list(documents["theme"]) == ["c"] * 5
    assert all("d29" in text for text in model.top_documents(word="d29")["text"])


@pytest.mark.parametrize(
    ("documents", "n_topics", "removed"),
    [
        ([["a"]], 1, []),
        ([["a", "b"]], 9, []),
        ([["a", "b"], [], ["b", "c"]], 2, ["a", "b", "c"]),
        ([["a"] * 9] * 3, 2, []),
    ],
)
def test_degenerate_models_give_finite_results_and_charts(documents, n_topics, removed):
    model = kd.TopicModel(kd.Corpus.from_tokens(documents), n_topics).fit(40)
    if removed:
        model.remove_words(removed)
    for result in (model.topic_word, model.document_topic, model.coherence(), model.log_likelihood(), model.alpha):
        assert np.isfinite(result).all(axis=None)
    assert len(model.top_words(2)) == n_topics * min(2, len(model.corpus.vocabulary) - len(removed))
    json.dumps([kd.Explorer(model).view, kd.charts.word_chart(model, n_topics - 1).to_dict()], allow_nan=False)

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import kdlda_widgets as kd

from .planted import find_dominant_topic, generate_documents
from .samples import TEXTS, make_frame

DOCUMENTS, THEMES = generate_documents()
PLANTED_TEXTS = [" ".join(tokens) for tokens in DOCUMENTS]


class CountTransformer(kd.TopicTransformer):
    """With this tag, scikit-learn's checks pass integer counts."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


@parametrize_with_checks([CountTransformer(2, sweeps=3)])
def test_scikit_learn_contract(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # without which one check skips itself
    check(estimator)


def test_pickle_omits_training_texts_and_metadata():
    frame = make_frame().assign(secret="user@example.com")
    corpus = pickle.loads(
        pickle.dumps(kd.TopicTransformer(4, sweeps=5, text_options={"text": "answer"}).fit(frame))
    ).model_.corpus
    assert (corpus.texts, list(corpus.metadata), list(frame)) == (None, [], ["answer", "year", "secret"])


def test_joblib_round_trip_keeps_picklable_tokenizer(tmp_path):
    transformer = kd.TopicTransformer(2, sweeps=5, text_options={"tokenizer": str.split}).fit(TEXTS)
    joblib.dump(transformer, tmp_path / "a.joblib")
    assert np.array_equal(joblib.load(tmp_path / "a.joblib").transform(TEXTS), transformer.transform(TEXTS))


def test_columns_are_matched_as_scikit_learn_does():
    counts = pd.DataFrame([[6, 0], [0, 6]] * 20, columns=["price", "parcel"])
    transformer = kd.TopicTransformer(2, sweeps=20).fit(counts)
    with pytest.warns(UserWarning, match="feature names"):
        assert np.array_equal(transformer.transform(counts.to_numpy()), transformer.transform(counts))
    with pytest.raises(ValueError, match="same order"):
        transformer.transform(counts[["parcel", "price"]])
    with pytest.raises(ValueError, match="expecting 2 features"):
        kd.TopicTransformer(2, sweeps=1).fit(counts.to_numpy()).transform(np.ones((1, 3)))


def test_iterator_loses_no_document():
    assert kd.TopicTransformer(2, sweeps=5).fit_transform(iter(TEXTS)).shape == (60, 2)


def test_grid_search_selects_topic_count_in_pipeline():
    knowledge = [kd.TopicInSet([1], words=["a00"]), kd.Rule.seed("b00", 0), kd.MustLink("c00", "c01")]
    pipeline = make_pipeline(kd.TopicTransformer(knowledge=knowledge, sweeps=40), LogisticRegression())
    search = GridSearchCV(pipeline, {"topictransformer__n_topics": [2, 7]}, cv=2, error_score="raise").fit(
        PLANTED_TEXTS, THEMES
    )
    assert (search.best_params_["topictransformer__n_topics"], search.best_score_ > 0.85) == (7, True)
    assert find_dominant_topic(search.best_estimator_[0].model_, "a00") == 1
    count_pipeline = make_pipeline(CountVectorizer(), kd.TopicTransformer(sweeps=40))
    assert (
        GridSearchCV(count_pipeline, {"topictransformer__n_topics": [2, 6]}, cv=2).fit(PLANTED_TEXTS).best_index_ == 1
    )

"""The sources of embeddings: arrays, functions, objects and named models."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.corpus import encoders

TEXTS = [f"{'†‡'[row % 2]} note {'abcdefg'[row % 7] * 3}" for row in range(60)] + ["†", "‡"]


def encode_symbols(texts):
    return [[text.count("†"), text.count("‡"), 0.01] for text in texts]


def fit_model(encoder):
    corpus = kd.Corpus.from_texts(pd.Series(TEXTS)).embed_documents(encoder)
    return kd.TopicModel(corpus, 2).assign_documents([0], 0).assign_documents([1], 1).fit(12)


@pytest.mark.parametrize(
    "encoder",
    [
        encode_symbols,
        SimpleNamespace(encode=encode_symbols),
        encode_symbols(TEXTS),
        pd.DataFrame(encode_symbols(TEXTS)).iloc[::-1],
        pd.Series(encode_symbols(TEXTS)).sample(frac=1, random_state=0),
    ],
)
def test_every_source_gives_topics_to_documents_without_words(encoder):
    model = fit_model(encoder)
    assert model.corpus.empty.sum() == 2
    assert kd.export.tables(model)["documents"]["main_topic"].tolist() == [0, 1] * 31


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (np.ones((5, 3)), r"shape \(5, 3\); expected \(62,"),
        (np.ones(62), r"shape \(62,\)"),
        (np.where(np.arange(62)[:, None] == 7, np.nan, np.ones((62, 3))), "NaN or infinity in 1 rows, first in row 7"),
        (lambda texts: [[1, 2]], "The encoder's result has shape"),
        (TEXTS, "table of numbers"),
    ],
)
def test_invalid_vectors_are_rejected(encoder, message):
    with pytest.raises(ValueError, match=message):
        fit_model(encoder)


@pytest.mark.parametrize("encoder", [None, encode_symbols, np.ones((3, 2))])
def test_blank_text_has_no_topic(encoder):
    model = kd.TopicModel(kd.Corpus.from_texts(["late parcel", " ", "late refund"]).embed_documents(encoder), 2).fit(2)
    assert kd.export.tables(model)["documents"]["main_topic"].isna().tolist() == [False, True, False]
    assert 1 not in model.suggest_documents(3)


def test_long_documents_are_encoded_whole():
    texts = ["word " * 500 + "‡", "字" * 1000 + "‡"]
    vectors = encoders.encode_texts(lambda chunks: encode_symbols([chunk[:500] for chunk in chunks]), texts, False)
    assert (vectors[:, 1] > 0).all()


def test_transform_needs_the_function_again_after_loading(tmp_path):
    fit_model(encode_symbols).save(tmp_path / "model.kdlda")
    model = kd.load(tmp_path / "model.kdlda")
    with pytest.raises(ValueError, match=r"model\.corpus\.encoder"):
        model.transform(["‡"])
    assert model.transform(model.corpus.prepare(["‡"]).embed_documents([[0, 1, 0]])).idxmax(axis=1).tolist() == [1]
    model.corpus.encoder = encode_symbols
    assert model.transform(["‡", "†"]).idxmax(axis=1).tolist() == [1, 0]


def test_named_model_is_cached_and_a_saved_name_is_not_downloaded(tmp_path, monkeypatch):
    calls = []

    def load_model(name, may_download):
        calls.append(may_download)
        return SimpleNamespace(encode=lambda texts, **options: encode_symbols(texts))

    monkeypatch.setattr(encoders, "_load_model", load_model)
    monkeypatch.setenv("KDLDA_CACHE_DIR", str(tmp_path))
    first, second = fit_model("some/model"), fit_model("some/model")
    assert (calls, first.document_topic.equals(second.document_topic)) == ([True], True)
    first.save(tmp_path / "model.kdlda")
    assert kd.load(tmp_path / "model.kdlda").transform(["‡"]).idxmax(axis=1).tolist() == [1]
    assert calls == [True, False]


def test_chinese_words_that_share_characters_are_similar():
    texts = ["足球比赛", "篮球比赛", "足球冠军", "股票上涨", "股市下跌", "股票下跌"]
    corpus = kd.Corpus.from_texts(texts, tokenizer=lambda text: [text[:2], text[2:]]).embed_documents()
    assert sorted(kd.TopicModel(corpus, 2).search_documents("股价", 3)["position"]) == [3, 4, 5]

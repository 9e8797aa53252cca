"""Every entry point takes every kind of table, and pandas objects align by index."""

import json

import dask.dataframe
import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest

import kdlda_widgets as kd

from ..samples import TEXTS, fit_model, fit_two_topics, make_frame

TABLE_TYPES = {
    "pandas": lambda frame: frame,
    "polars": polars.from_pandas,
    "lazy polars": lambda frame: polars.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "dask": lambda frame: dask.dataframe.from_pandas(frame, 3),
    "mapping": lambda frame: frame.to_dict("list"),
    "records": lambda frame: iter(frame.to_dict("records")),
}
COLUMN_TYPES = {
    "polars": polars.Series,
    "arrow": pa.array,
    "dask": lambda values: dask.dataframe.from_pandas(pd.Series(values), 3),
    "mapping": lambda values: dict(enumerate(values)),
    "iterator": iter,
    "array": np.array,
}


@pytest.mark.parametrize("convert", TABLE_TYPES.values(), ids=TABLE_TYPES)
def test_tables_of_any_library_are_accepted(convert):
    frame, model = pd.DataFrame({"text": TEXTS, "year": 2000}), fit_two_topics()
    corpus = kd.Corpus.from_texts(convert(frame), "text")
    assert (corpus.texts, corpus.metadata["year"].tolist()) == (TEXTS, [2000] * 60)
    assert np.array_equal(np.asarray(model.transform(convert(frame), "text")), model.transform(TEXTS))
    assert model.perplexity(convert(frame), "text") == model.perplexity(TEXTS)
    assert kd.Corpus.from_tokens([["a"]] * 60, convert(frame)).metadata["text"].tolist() == TEXTS


@pytest.mark.parametrize("name", sorted(set(TABLE_TYPES) - {"records"}))
def test_count_tables_of_any_library_are_accepted(name):
    convert = TABLE_TYPES[name]
    assert kd.Corpus.from_counts(convert(pd.DataFrame({"tax": [2, 0], "fee": [1, 1]}))).tokens(0) == [
        "tax",
        "tax",
        "fee",
    ]
    runs = kd.Runs.from_frame(convert(pd.DataFrame({"run": ["a", "b"], "p": [1, 2], "outcome": ["fail", "pass"]})))
    assert runs.outcomes.to_dict() == {"a": "crashed", "b": "successful"}


@pytest.mark.parametrize("convert", COLUMN_TYPES.values(), ids=COLUMN_TYPES)
def test_columns_of_any_library_are_accepted(convert):
    assert kd.Corpus.from_texts(convert(TEXTS)).texts == TEXTS
    assert list(fit_two_topics().tag(convert([row == 7 for row in range(60)]), "x").labels["x"]) == [7]


SELECTORS = {
    "mask": lambda frame: frame["year"] == 2003,
    "integer mask": lambda frame: (frame["year"] == 2003).astype(int),
    "nullable mask": lambda frame: frame["year"].astype("Int64").mask(frame["year"] == 2004) == 2003,
    "index": lambda frame: frame.index[frame["year"] == 2003],
}


@pytest.mark.parametrize("select", SELECTORS.values(), ids=SELECTORS)
@pytest.mark.parametrize("passage_length", [None, 4])
def test_pandas_selectors_align_by_index(select, passage_length):
    frame = make_frame()
    model = fit_model(frame.query("year != 2000").sort_values("year"), passage_length=passage_length)
    model.remove_documents(select(frame), sweeps=0).tag(select(frame), "x")
    model.add(kd.TopicInSet(0, documents=select(frame)), sweeps=0)
    expected = np.flatnonzero(model.corpus.metadata["year"] == 2003).tolist()
    assert [list(item.documents) for item in model.knowledge] == [expected] * 3


def test_integers_are_positions_and_zeros_and_ones_a_mask():
    model = fit_model(make_frame().sort_values("year"))
    model.tag([0, 1], "list").tag(pd.Series([5, 9], index=[70, 71]), "series").tag(np.arange(200) // 199, "mask")
    assert {label: list(rows) for label, rows in model.labels.items()} == {
        "list": [0, 1],
        "series": [5, 9],
        "mask": [199],
    }


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        (np.arange(150) % 2, "150 values"),
        (pd.Series(True, range(100)), "lacks the label 100"),
        (pd.Series(True, range(300)), "index was reset"),
        (pd.Series(True, [0] * 200), "repeats the label"),
        (pd.Index([500]), "index label 500"),
    ],
)
def test_selectors_that_cannot_be_aligned_are_rejected(selector, cause):
    model = fit_model()
    with pytest.raises(ValueError, match=cause):
        model.remove_documents(selector)
    assert not model.steps


def test_predicate_series_aligns_by_index():
    frame = make_frame()
    rule = kd.Rule("D(i, d) & Old(d) => Z(i, 0)", float("inf"), {"Old": frame["year"] == 2003})
    shares = fit_model(frame.sort_values("year")).add(rule).document_topic[0]
    assert shares[frame["year"] == 2003].min() > 0.9


def test_metadata_aligns_by_index():
    frame = pd.DataFrame({"tokens": [["a"], ["b"], ["c"]], "group": ["a", "b", "c"]})
    corpus = kd.Corpus.from_tokens(frame["tokens"].iloc[::-1], frame[["group"]])
    assert [corpus.tokens(row)[0] for row in range(3)] == corpus.metadata["group"].tolist() == ["c", "b", "a"]
    counts = pd.DataFrame({"tax": [1, 2, 3]}).iloc[::-1]
    assert kd.Corpus.from_counts(counts, metadata=frame[["group"]]).metadata["group"].tolist() == ["c", "b", "a"]


@pytest.mark.parametrize("vocabulary", [{1: "fee", 0: "tax"}, {"fee": 1, "tax": 0}, pd.Series({"fee": 1, "tax": 0})])
def test_vocabulary_mapping_works_in_both_directions(vocabulary):
    assert kd.Corpus.from_counts([[1, 2]], vocabulary).vocabulary == ["tax", "fee"]


def test_run_mask_from_another_index_is_rejected():
    frame = pd.DataFrame({"run": ["a", "b", "c"], "p": [1, 2, 3], "outcome": ["fail", "pass", "pass"]})
    with pytest.raises(ValueError, match="no run"):
        kd.DeltaLDA(kd.Runs.from_frame(frame)).tag(frame.iloc[::-1]["p"] == 3, "crashed")


@pytest.mark.parametrize("kind", ["frame", "mapping", "arrays", "records", "jsonl"])
def test_lone_surrogates_are_replaced(tmp_path, kind):
    records = [{"text": "late box \ud83d", "user": "ann\udc00"}] * 2
    frame = pd.DataFrame(records, dtype=object)
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    inputs = {"frame": frame, "mapping": frame.to_dict("list"), "records": records}
    inputs["arrays"] = {name: column.to_numpy() for name, column in frame.items()}
    corpus = kd.read_corpus(path, "text") if kind == "jsonl" else kd.Corpus.from_texts(inputs[kind], "text")
    assert (corpus.texts[0], corpus.metadata["user"][0]) == ("late box \ufffd", "ann\ufffd")
    assert len(kd.TopicModel(corpus, 1).fit(1, progress=False).top_documents(0)) == 2
    assert frame["user"][0] == "ann\udc00"


def test_lone_surrogates_in_tokens_are_replaced():
    corpus = kd.Corpus.from_tokens([["a\ud800", "a\ud801"]], {"user": ["\ud800"]})
    assert (corpus.vocabulary, corpus.metadata["user"][0]) == (["a\ufffd"], "\ufffd")


@pytest.fixture(params=["original", "loaded"])
def unlabeled_model(request, tmp_path):
    """A model of four texts given as a list, before or after saving and loading."""
    model = kd.TopicModel(kd.Corpus.from_texts(TEXTS[:4]), 2).fit(2)
    model.save(tmp_path / "model.kdlda")
    return model if request.param == "original" else kd.load(tmp_path / "model.kdlda")


def test_mask_with_permuted_index_is_rejected_for_unlabeled_corpus(unlabeled_model):
    with pytest.raises(ValueError, match="cannot be aligned by its index"):
        unlabeled_model.remove_documents(pd.Series([True, False, False, False], [2, 0, 3, 1]))
    assert not unlabeled_model.steps


def test_mask_with_index_gaps_is_positional_for_unlabeled_corpus(unlabeled_model):
    unlabeled_model.remove_documents(pd.Series([False, True, False, False], [0, 2, 3, 7]))
    with unlabeled_model.read_view() as view:
        assert view.document_counts.sum(axis=1).tolist() == [6, 0, 6, 6]

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import kdlda_widgets as kd


def test_empty_texts_keep_their_rows_and_index():
    frame = pd.DataFrame({"Body ": ["cats purr", "", None, "the", "dogs bark"], "year": range(5)}, index=list("vwxyz"))
    corpus = kd.Corpus.from_texts(frame, text="body")
    assert [corpus.tokens(row) for row in range(5)] == [["cats", "purr"], [], [], [], ["dogs", "bark"]]
    assert list(corpus.empty) == [False, True, True, True, False]
    pd.testing.assert_frame_equal(corpus.metadata, frame[["year"]])
    proportions = kd.TopicModel(corpus, 2).fit(5).document_topic
    assert list(proportions.index) == list("vwxyz")
    assert np.allclose(proportions.sum(axis=1), 1)


def test_text_column_is_inferred_unless_ambiguous():
    frame = pd.DataFrame({"id": ["a1", "a2"], "answer": ["cats purr all day long", "dogs bark at night"]})
    assert kd.Corpus.from_texts(frame).texts == list(frame["answer"])
    with pytest.raises(ValueError, match="'answer', 'comment'"):
        kd.Corpus.from_texts(frame.assign(comment=frame["answer"]))
    with pytest.raises(ValueError, match="no column named 'body'"):
        kd.Corpus.from_texts(frame, text="body")


def test_find_word_id_reports_why_word_is_missing():
    corpus = kd.Corpus.from_texts(["the tax law", "tax rare law", "tax code code", "code"], min_df=2, max_df=0.5)
    assert corpus.vocabulary[corpus.find_word_id("Law")] == "law"
    for word, message in {
        "lawx": "Did you mean 'law'",
        "The": "stop word",
        "rare": "too rare",
        "tax": "too common",
    }.items():
        with pytest.raises(ValueError, match=message):
            corpus.find_word_id(word)


@given(st.lists(st.lists(st.text(max_size=3), max_size=5), max_size=5))
def test_from_tokens_preserves_tokens(documents):
    corpus = kd.Corpus.from_tokens(documents)
    assert [corpus.tokens(row) for row in range(len(corpus))] == documents


@pytest.mark.parametrize("matrix_type", [list, np.array, sparse.csr_matrix, sparse.coo_array])
def test_from_counts_accepts_dense_and_sparse_matrices(matrix_type):
    corpus = kd.Corpus.from_counts(matrix_type([[2, 0, 1], [0, 0, 0]]), {"c": 2, "b": 0, "a": 1})
    assert (corpus.vocabulary, corpus.tokens(0), corpus.tokens(1)) == (["b", "a", "c"], ["b", "b", "c"], [])


@pytest.mark.parametrize(
    ("build_corpus", "message"),
    [
        (lambda: kd.Corpus.from_counts([[0.5]], ["a"]), "whole numbers"),
        (lambda: kd.Corpus.from_counts([[-1]], ["a"]), "whole numbers"),
        (lambda: kd.Corpus.from_counts([[1, 1]], ["a"]), "vocabulary has 1"),
        (lambda: kd.Corpus.from_counts([[1, 1]], ["a", "a"]), "repeats"),
        (lambda: kd.Corpus.from_counts([[10**12]], ["a"]), "limit"),
        (lambda: kd.Corpus.from_tokens(["a text"]), "from_texts"),
        (lambda: kd.Corpus.from_tokens([[1]]), "strings"),
        (lambda: kd.Corpus.from_texts([["a"]]), "from_tokens"),
        (lambda: kd.Corpus.from_texts("one text"), "list of texts"),
        (lambda: kd.Corpus.from_texts(["a"], min_df=-1), "min_df"),
        (lambda: kd.TopicModel(kd.Corpus.from_texts(["the"])), "stop word"),
    ],
)
def test_invalid_input_raises_descriptive_error(build_corpus, message):
    with pytest.raises(ValueError, match=message):
        build_corpus()


@pytest.mark.slow
def test_demo_corpus_has_expected_metadata_and_vocabulary():
    corpus = kd.demo_corpus()
    assert list(corpus.metadata) == ["year", "president", "party"]
    assert len(corpus) > 20_000
    assert corpus.metadata["year"].min() == 1790
    assert {"war", "tax", "world", "home"} <= set(corpus.vocabulary)


def test_passages_preserve_text_and_row_labels():
    frame = pd.DataFrame(
        {"text": ["One two three four. " * 30, "", "word " * 25], "year": [1, 2, 3]}, index=list("abc")
    )
    corpus = kd.Corpus.from_texts(frame, text="text", passage_length=12)
    assert corpus.texts[0] == ("One two three four. " * 3).strip()
    assert " ".join(corpus.texts).split() == " ".join(frame["text"]).split()
    assert corpus.metadata.loc[["b", "c"]].values.tolist() == [[2, 0], [3, 0], [3, 1]]

from itertools import pairwise, product

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.analysis.segmentation import label_tokens

from ..samples import TOPIC_WORDS

NAMES = ["cost", "service", "rooms", "food"]
KEYWORDS = {"cost": ["pric*"], "service": ["staff"], "rooms": ["room"], "food": ["breakfast"]}


def make_answers(row_count=400, seed=0):
    generator = np.random.default_rng(seed)
    texts = [" ".join([*generator.choice(TOPIC_WORDS[row % 4], 4), "hotel"]) for row in range(row_count)]
    return pd.DataFrame({"answer": texts, "truth": NAMES * (row_count // 4)}, index=np.arange(row_count) + 1000)


def fit_codebook(frame, definitions=KEYWORDS, **options):
    return kd.TopicModel.from_codebook(kd.Corpus.from_texts(frame, "answer"), kd.Codebook(definitions), **options)


@pytest.fixture
def coded():
    return fit_codebook(make_answers())


@pytest.mark.parametrize(
    "definitions",
    [
        KEYWORDS,
        {name: {"examples": [" ".join(words[:2]), " ".join(words[2:4])]} for name, words in zip(NAMES, TOPIC_WORDS, strict=True)},
        {name: {"description": f"the {words[0]}"} for name, words in zip(NAMES, TOPIC_WORDS, strict=True)},
        {name: {"typical_words": words[:3]} for name, words in zip(NAMES, TOPIC_WORDS, strict=True)},
    ],
    ids=["keywords", "examples", "descriptions", "typical_words"],
)  # fmt: skip
def test_each_kind_of_definition_codes_documents_without_its_words(definitions):
    table = fit_codebook(frame := make_answers(), definitions).predict_codes()
    assert list(table.columns) == ["code", "codes", "confidence"]
    assert (table["code"] == frame["truth"]).mean() > 0.98


def test_empty_unreadable_and_off_topic_answers_are_uncoded_in_corpus_and_in_new_documents():
    noise = ["", None, "bitcoin", "n/a", "No comment.", "???", "asdf qwer", "bitcoin mining rigs hotel"]
    model = fit_codebook(pd.concat([make_answers(), pd.DataFrame({"answer": noise * 10})], ignore_index=True))
    for table in (model.predict_codes()[400:], model.predict_codes(noise)):
        assert table["code"].isna().all() and not table["codes"].map(len).any()
    assert model.predict_codes()["code"][:400].notna().all()


def test_keyword_decides_unless_evidence_against_is_strong(coded):
    texts = ["prices", "zork blah quux staff", "price soup salad wine juice coffee bread dinner menu"]
    assert coded.predict_codes(texts)["code"].tolist() == ["cost", "service", "food"]


def test_joined_answers_get_both_codes_with_main_code_first(coded):
    table = coded.predict_codes(
        ["fee refund invoice bill pillow towel", "Fee and refund. Soup and wine.", "fee refund"]
    )
    assert [set(codes) for codes in table["codes"]] == [{"cost", "rooms"}, {"cost", "food"}, {"cost"}]
    assert table["codes"].str[0].tolist() == table["code"].tolist()


def test_documents_of_extra_topics_are_uncoded_until_topic_is_named():
    model = fit_codebook(frame := make_answers(), {name: KEYWORDS[name] for name in NAMES[:3]}, extra_topics=1)
    assert (model.predict_codes()["code"].isna() == (frame["truth"] == "food")).mean() > 0.98
    assert (model.rename(3, "food").predict_codes()["code"] == frame["truth"]).mean() > 0.98


def test_examples_keep_their_code_and_removed_documents_have_none(coded):
    codes = coded.assign_documents([0], "food").remove_documents([1]).predict_codes()["code"]
    assert codes.iloc[0] == "food" and pd.isna(codes.iloc[1]) and codes.iloc[4] == "cost"


def test_document_has_same_codes_in_corpus_alone_and_by_partition(coded):
    frame, expected = make_answers(), coded.predict_codes()
    pd.testing.assert_frame_equal(coded.predict_codes(frame, "answer"), expected, atol=0.01)
    pd.testing.assert_frame_equal(coded.predict_codes(frame[7:8], "answer"), expected[7:8], atol=0.01)
    pd.testing.assert_frame_equal(
        coded.predict_codes(dd.from_pandas(frame, 3), "answer").compute(), expected, atol=0.01
    )
    assert coded.predict_codes([]).shape == (0, 3)


@pytest.mark.parametrize("embed", [False, True])
def test_codes_are_unchanged_by_sweeps_saving_and_undo(embed, tmp_path):
    generator = np.random.default_rng(0)  # texts without any structure, whose topics drift most
    corpus = kd.Corpus.from_tokens(generator.choice([f"w{index}" for index in range(200)], (300, 5)).tolist())
    model = kd.TopicModel(corpus.embed_documents() if embed else corpus, 5).fit()
    expected, assignments = model.predict_codes(), model.assignments.copy()
    model.fit(100).rename(0, "first").undo().save(tmp_path / "model.kdlda")
    assert (model.assignments != assignments).any()
    for restored in (model, kd.load(tmp_path / "model.kdlda")):
        pd.testing.assert_frame_equal(restored.predict_codes(), expected)


def test_codes_follow_first_fit_and_edits():
    model = kd.TopicModel(kd.Corpus.from_texts(frame := make_answers(), "answer"), 4).fit(1)
    early = model.predict_codes()["code"]
    assert (codes := model.fit(600).predict_codes()["code"]).ne(early).any()
    assert pd.crosstab(codes, frame["truth"]).max(axis=1).sum() > 390
    assert set(model.merge(0, 1).predict_codes()["code"]) == {"topic 0", "topic 2", "topic 3"}


def test_codes_are_relearned_once_topics_have_drifted_far(coded):
    state = coded.fit(1)._chain.state
    state.code_basis = stale = state.code_basis._replace(mean_counts=np.roll(state.code_basis.mean_counts, 1, axis=0))
    assert coded.fit(101)._chain.state.code_basis is not stale


@pytest.mark.parametrize("seed", range(5))
def test_label_tokens_equals_exhaustive_search(seed):
    generator, corpus = np.random.default_rng(seed), kd.Corpus.from_tokens([list("abcde"), [], list("eca")])
    scores, run_scores, costs = generator.normal(size=(5, 3)), -generator.random(3), generator.random(8)

    def score_labels(start, labels):
        changes = (run_scores[b] - costs[start + i] for i, (a, b) in enumerate(pairwise(labels), 1) if a != b)
        return scores[corpus.words[start : start + len(labels)], labels].sum() + run_scores[labels[0]] + sum(changes)

    expected = [
        max(product(range(3), repeat=n), key=lambda labels: score_labels(start, labels))
        for start, n in ((0, 5), (5, 3))
    ]
    assert label_tokens(corpus, scores, run_scores, costs).tolist() == [*expected[0], *expected[1]]


def test_code_with_only_name_is_found_in_tiny_corpus():
    texts = ["The price is too high", "high fees", "Delivery was late", "staff were rude", "friendly staff"]
    model = fit_codebook(
        pd.DataFrame({"answer": texts}), {"cost": ["price", "fee*"], "mail": ["deliver*"], "staff": []}
    )
    assert model.predict_codes()["code"].tolist() == ["cost", "cost", "mail", "staff", "staff"]

import math
import pickle

import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.history.journal import Journal
from kdlda_widgets.model.extension import ExtensionWarning

from ..history.states import capture_state
from ..planted import assert_counts_agree, find_dominant_topic, generate_documents, get_word_assignments


def generate_frame(themes, row_count, seed=0):
    documents, labels = generate_documents(themes, row_count, length=12, n_words=15, seed=seed)
    return pd.DataFrame({"text": [" ".join(tokens) for tokens in documents], "theme": labels})


def fit_model(data=None, **options):
    corpus = kd.Corpus.from_texts(generate_frame("abc", 150) if data is None else data, "text", **options)
    return kd.TopicModel(corpus, 3).fit(40)


def replay_code(model):
    namespace = {"corpus": model.corpus, "start": model.settings["start"]}
    exec(model.to_python(), namespace)
    return namespace["model"]


def test_old_rows_ids_names_and_knowledge_are_kept():
    model = fit_model()
    new_topic = model.create(["a01"], name="first")
    model.delete(min(model.topics)).remove_words("b03").tag([1, 2], "seen").add(kd.MustLink(["c01", "c02"]))
    before, larger = capture_state(model), model.extend_corpus(generate_frame("abcd", 100, 1), "text", sweeps=0)
    assert capture_state(model) == before
    assert (larger.topics, larger.names, larger.knowledge) == (model.topics, {new_topic: "first"}, model.knowledge)
    assert np.array_equal(larger.assignments[: model.corpus.n_tokens], model.assignments)
    assert larger.corpus.metadata.index.equals(pd.RangeIndex(250))
    assert "d00" in larger.corpus.vocabulary
    assert set(get_word_assignments(larger, "b03")) == {-1}
    assert_counts_agree(larger.fit(5))
    assert larger.create(["d00"]) == new_topic + 1


@pytest.mark.parametrize("variant", ["plain", "examples", "map", "alpha"])
def test_extended_model_saves_undoes_and_replays(variant, tmp_path):
    model = fit_model()
    if variant == "examples":
        model.assign_documents([0], 0).describe_topic(1, "b00 b01")
    elif variant == "map":
        model.fit(2, method="map")
    elif variant == "alpha":
        model = kd.TopicModel(model.corpus, 4, alpha=[0.1, 0.2, 0.3, 0.4]).fit(10).delete(1)
    larger = model.rename(0, "kept").extend_corpus(generate_frame("abcd", 60, 1), "text")
    before = capture_state(larger)
    larger.create(documents=[160, 161], name="new")
    larger.save(tmp_path / "model")
    loaded = kd.load(tmp_path / "model")
    for other in (loaded, replay_code(loaded), pickle.loads(pickle.dumps(larger))):
        assert capture_state(other) == capture_state(larger)
        assert other.predict_codes().equals(larger.predict_codes())
    assert loaded.settings == larger.settings
    assert capture_state(loaded.undo()) == before
    labels = loaded.extend_corpus(generate_frame("ab", 5), "text").settings["start"].edit_labels
    assert labels == tuple(step.label for step in model.steps)


def test_journal_offers_edits_of_extended_model():
    model, frame = fit_model(), generate_frame("abcd", 60, 1)
    larger = model.extend_corpus(frame, "text").rename(0, "kept")
    Journal(larger.fingerprint, larger.settings).write(larger.create_checkpoint())
    again = model.extend_corpus(frame, "text")
    assert len(Journal(again.fingerprint, again.settings).list_entries([], again.sweeps)) == 1


def test_formerly_rare_word_shifts_token_knowledge():
    frame = generate_frame("abc", 150)
    frame.loc[0, "text"] = "zebra. " + frame.loc[0, "text"]
    model = fit_model(frame, min_df=2)
    is_marked = np.arange(model.corpus.n_tokens) == 40
    model.move("a02", find_dominant_topic(model, "b00")).add(kd.TopicInSet(0, positions=[30]))
    model.add(kd.Rule("Marked(i) => Z(i, 1)", math.inf, {"Marked": is_marked}), kd.Rule("S(i, 7) => Z(i, 2)", 50))
    with pytest.warns(ExtensionWarning, match="Marked is false for all new"):
        larger = model.extend_corpus(pd.DataFrame({"text": ["zebra a00"], "theme": ["a"]}), sweeps=0)
    assert larger.corpus.tokens(0) == ["zebra", *model.corpus.tokens(0)]
    assert np.array_equal(larger.assignments[1:-2], model.assignments)
    placement, in_set, rule, sentence_rule = larger.knowledge
    assert list(placement.positions) == [position + 1 for position in model.knowledge[0].positions]
    assert (list(in_set.positions), list(rule.predicates[0][1].true)) == ([31], [41])
    assert sentence_rule.ascii == "S(i, 8) => Z(i, 2)"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"stop_words": "english"}, ["health", "care", "mice", "wlan"]),
        ({"stop_words": ["mice"]}, ["the", "health", "care", "wlan"]),
        ({"stop_words": "english", "extra_stop_words": ["care"], "keep_words": ["the"]}, ["the", "health", "mice", "wlan"]),
        ({"stop_words": "english", "phrases": ["health care"], "synonyms": {"wlan": "wifi"}}, ["health care", "mice", "wifi"]),
        ({"stop_words": "english", "lemmatize": "english"}, ["health", "care", "mouse", "wlan"]),
        ({"stop_words": None, "tokenizer": str.split}, ["the", "health", "care", "mice", "wlan"]),
        ({"stop_words": "english", "min_df": 2}, []),
    ],
)  # fmt: skip
def test_new_words_follow_the_preprocessing(options, expected):
    model = fit_model(generate_frame("abc", 60)[["text"]], **options)
    assert model.extend_corpus(["The health care mice wlan"], sweeps=1).corpus.tokens(60) == expected


def test_passages_continue_source_rows():
    model = fit_model(generate_frame("abc", 20), passage_length=6)
    corpus = model.extend_corpus(generate_frame("abc", 2, 1), "text").corpus
    assert corpus.source_rows[-5:].tolist() == corpus.metadata.index[-5:].tolist() == [19, 20, 20, 21, 21]
    assert corpus.metadata["passage"].tolist()[-4:] == [0, 1, 0, 1]


def test_token_and_count_corpora():
    model = kd.TopicModel(kd.Corpus.from_counts(np.array([[3, 0], [1, 4]]), ["x", "y"]), 2).fit(3)
    assert model.extend_corpus([["z", "x"]]).corpus.tokens(2) == ["z", "x"]
    assert model.extend_corpus(kd.Corpus.from_counts(np.array([[1, 2]]), ["z", "y"])).corpus.tokens(2) == [
        "z",
        "y",
        "y",
    ]
    with pytest.warns(ExtensionWarning, match="texts add no new words"):
        assert model.extend_corpus(["the x"]).corpus.tokens(2) == ["x"]


def test_metadata_keeps_dtypes_and_reports_problems(tmp_path):
    frame = generate_frame("abc", 30).astype({"theme": "category"}).set_axis([f"r{row}" for row in range(30)])
    model = fit_model(frame.assign(day=pd.Timestamp("2026-01-01"), age=40, score=1))
    new = pd.DataFrame(
        {"text": ["a00", None], "theme": "z", "day": "2026-02-01", "score": "n/a", "wave": 2}, ["r0", "s"]
    )
    with pytest.warns(ExtensionWarning, match="lack: 'age'.*'score' had dtype int64.*'r0'"):
        model.extend_corpus(new, "text").save(tmp_path / "model")
    metadata = kd.load(tmp_path / "model").corpus.metadata
    assert [dtype.name for dtype in metadata.dtypes] == ["category", "datetime64[us]", "Int64", "object", "Int64"]
    assert metadata.loc["s", ["theme", "day", "wave"]].tolist() == ["z", pd.Timestamp("2026-02-01"), 2]


def test_rules_read_new_rows_and_conflicting_one_is_retracted():
    model = fit_model(pd.concat([generate_frame("ab", 40), generate_frame("c", 20)], ignore_index=True))
    model.remove_documents(model.corpus.find_keyword("a14"))
    model.add(kd.Rule('D(i, d) & theme(d, "c") => Z(i, 1)', math.inf), kd.TopicInSet(0, words="a14"))
    larger = model.extend_corpus(pd.DataFrame({"text": ["a00 b00"], "theme": "c"}), "text")
    assert larger.assignments[-2:].tolist() == [1, 1]
    with pytest.warns(ExtensionWarning, match="a14 → topic 0 was retracted"):
        larger = model.extend_corpus(pd.DataFrame({"text": ["a14"], "theme": "c"}), "text")
    assert larger.knowledge == model.knowledge[:-1]


def test_locked_topic_takes_new_documents_once():
    model = fit_model()
    model.lock(topic := find_dominant_topic(model, "a00"))
    larger = model.extend_corpus(generate_frame("a", 20, 1), "text")
    assert (larger.assignments[model.corpus.n_tokens :] == topic).mean() > 0.9
    assert np.array_equal(larger.assignments[: model.corpus.n_tokens] == topic, model.assignments == topic)
    assert larger.satisfaction()["satisfied"].tolist() == [1]


def test_old_rows_keep_codes_after_doubling():
    codebook = kd.Codebook({theme: {"keywords": [f"{theme}00"]} for theme in "abc"})
    model = kd.TopicModel.from_codebook(kd.Corpus.from_texts(generate_frame("abc", 200), "text"), codebook)
    larger = model.extend_corpus(generate_frame("abcd", 200, 1), "text")
    assert (larger.predict_codes()["code"][:200] == model.predict_codes()["code"]).mean() >= 0.98


def test_given_vectors_stay_in_the_same_space():
    frame, vectors = generate_frame("abc", 60), np.random.default_rng(0).normal(size=(60, 8))
    model = kd.TopicModel(kd.Corpus.from_texts(frame, "text").embed_documents(vectors), 3).fit(5)
    with pytest.raises(ValueError, match="cannot embed new texts"):
        model.extend_corpus(frame, "text")
    larger = model.extend_corpus(model.corpus.prepare(frame, "text").embed_documents(vectors))
    assert np.allclose(larger.corpus.embeddings.vectors[60:], model.corpus.embeddings.vectors, atol=0.01)


def test_empty_input_and_unfitted_model_are_refused():
    model = fit_model()
    with pytest.raises(ValueError, match="documents is empty"):
        model.extend_corpus([])
    with pytest.raises(ValueError, match="not fitted"):
        kd.TopicModel(model.corpus, 2).extend_corpus(["a00"])
    assert len(model.extend_corpus(pd.DataFrame({"text": [""], "theme": "a"}), "text").corpus) == 151


def test_methods_paragraph_states_extension_and_earlier_edits():
    model = fit_model().remove_words("a05")
    paragraph = kd.export.methods(model.extend_corpus(generate_frame("ab", 5), "text"))
    assert "on the first 150 documents" in paragraph
    assert model.steps[0].label in paragraph

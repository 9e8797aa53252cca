"""Applying a codebook to a model, and extracting one from it."""

import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.codebook import CodebookWarning
from kdlda_widgets.knowledge import CodebookScope, Description, Keywords, RemovedWords

from ..samples import TOPIC_WORDS, fit_model, make_frame

pytestmark = pytest.mark.filterwarnings("error::kdlda_widgets.codebook.CodebookWarning")

CODES = {
    "money": {"keywords": ["price", "refun*"]},
    "service": {"description": "rude or friendly staff"},
    "lodging": {"examples": ["a dirty bed and pillow", "the shower had no towel"]},
    "food": {"typical_words": ["coffee", "bread", "soup", "absent"]},
}
CODEBOOK = kd.Codebook(CODES, ["juice", "absent"], [kd.MustLink("fee", "cost", "absent")], [kd.Rule.seed(["wine", "absent"], "food")])  # fmt: skip


@pytest.fixture
def model():
    return fit_model()


def find_topic_names(model):
    return [model.names.get(model.word_topics(words[3]).idxmax()) for words in TOPIC_WORDS]


def test_codes_take_the_matching_topics_of_a_fitted_model(model):
    topics = [model.word_topics(words[3]).idxmax() for words in TOPIC_WORDS]
    model.apply_codebook(CODEBOOK)
    assert model.names == dict(zip(topics, CODES, strict=True))
    assert find_topic_names(model) == list(CODES)
    expected = {kd.MustLink("fee", "cost"), kd.Rule.seed("wine", topics[3]), RemovedWords(("juice",))}
    assert expected <= set(model.knowledge)


def test_applying_is_idempotent_and_one_undo_step(model):
    knowledge = list(model.apply_codebook(CODEBOOK).knowledge)
    assert list(model.apply_codebook(CODEBOOK).knowledge) == knowledge
    model.undo()
    assert (list(model.knowledge), model.names) == ([], {})


@pytest.mark.parametrize("is_fitted", [False, True])
def test_edit_survives_saving_and_replays(model, tmp_path, is_fitted):
    model = model.apply_codebook(CODEBOOK) if is_fitted else kd.TopicModel.from_codebook(model.corpus, CODEBOOK)
    model.save(tmp_path / "model.kdlda")
    loaded = kd.load(tmp_path / "model.kdlda")
    exec(loaded.to_python(), namespace := {"corpus": model.corpus})
    for other in (loaded, namespace["model"]):
        assert other.to_codebook(examples=True) == model.to_codebook(examples=True)
        pd.testing.assert_frame_equal(other.summary(), model.summary())


def test_unusable_parts_are_reported_and_the_rest_applies(model):
    model.add(kd.CannotLink("fee", "cost"))
    codebook = kd.Codebook(
        {"money": {"keywords": ["price", "bitcoin"], "description": "ζζζ", "examples": ["ωωω", " "]}, "ψψψ": {}},
        "soup",
        [kd.MustLink("fee", "cost"), kd.MustLink("soup", "wine"), kd.MustLink("bed", "room")],
        [kd.Rule.seed("bitcoin", "money"), kd.Rule("D(i, d) & region(d) = 'x' => Z(i, 'money')")],
    )
    with pytest.warns(CodebookWarning) as warnings:
        model.apply_codebook(codebook)
    for part in ("has 'bitcoin'", "description", "1 example", "ψψψ: nothing", "fee = cost", "soup = wine", "region"):
        assert part in str(warnings[0].message)
    assert kd.MustLink("bed", "room") in model.knowledge
    assert kd.MustLink("fee", "cost") not in model.knowledge
    assert model.to_codebook().codes["money"].keywords == ("price", "bitcoin")


@pytest.mark.parametrize("is_fitted", [False, True])
def test_conflicting_hard_rule_is_skipped(model, is_fitted):
    model = model if is_fitted else kd.TopicModel(model.corpus, 1)
    rules = [kd.Rule.seed("soup", name, float("inf")) for name in ("food", "money")]
    with pytest.warns(CodebookWarning, match="no topic left"):
        model.apply_codebook(kd.Codebook({"money": ["fee"], "food": ["bread"]}, rules=rules))
    assert model.fit(5, progress=False).to_codebook().rules == (rules[0],)


def test_code_redefines_the_topic_of_its_name_in_any_case(model):
    model.rename(2, "Money").describe_topic(2, "fee").apply_codebook(kd.Codebook({"money": ["price"]}))
    assert (model.names, list(model.knowledge)) == ({2: "money"}, [Keywords(2, ("price",)), CodebookScope()])


def test_name_describes_a_code_without_a_definition(model):
    model.apply_codebook(kd.Codebook(["room", "staff", "price", "menu", "wine_list"]))
    assert {item.text for item in Description.select(model.knowledge)} == {
        "room",
        "staff",
        "price",
        "menu",
        "wine list",
    }
    assert len(model.topics) == 5


def test_locked_topic_is_skipped(model):
    model.rename(0, "money").lock(0)
    word = model.summary()["words"][0].split()[0]
    with pytest.warns(CodebookWarning, match=f"{word}: not removed.*money: its topic is locked"):
        model.apply_codebook(kd.Codebook({"money": ["price"], "food": ["soup"]}, word))
    assert [item.keywords for item in Keywords.select(model.knowledge)] == [("soup",)]


def test_codebook_applies_to_a_corpus_of_tokens():
    corpus = kd.Corpus.from_tokens([text.rstrip(".").split() for text in make_frame()["answer"]])
    assert set(kd.TopicModel.from_codebook(corpus, CODEBOOK).names.values()) == set(CODES)


def test_typical_words_find_the_same_topics_in_another_corpus(model):
    codebook = model.fit(100, progress=False).to_codebook()
    assert {frozenset(code.typical_words) for code in codebook.codes.values()} == set(map(frozenset, TOPIC_WORDS))
    other = kd.TopicModel.from_codebook(kd.Corpus.from_texts(make_frame(seed=1), "answer"), codebook)
    for name, words in zip(find_topic_names(other), TOPIC_WORDS, strict=True):
        assert set(name.split(", ")) <= set(words)


@pytest.mark.parametrize(("copy_count", "options"), [(1, {}), (5, {}), (1, {"passage_length": 12})])
def test_typical_words_omit_words_of_one_respondent(copy_count, options):
    text = " ".join(f"{word} zebulon zebulon" for word in TOPIC_WORDS[0] + TOPIC_WORDS[0][::-1])
    frame = pd.DataFrame({"answer": [*make_frame()["answer"], *[text] * copy_count]})
    model = fit_model(frame, min_df=1, **options)
    assert "zebulon" in model.corpus.vocabulary
    assert "zebulon" not in model.to_codebook().to_toml()


def test_texts_are_exported_only_on_request(model):
    model.apply_codebook(CODEBOOK).assign_documents([2], "lodging")
    assert not any(code.examples for code in model.to_codebook().codes.values())
    expected = {*CODES["lodging"]["examples"], model.corpus.texts[2]}
    assert set(model.to_codebook(examples=True).codes["lodging"].examples) == expected


def test_edits_become_keywords_links_and_rules(model):
    model.rename(0, "first").rename(1, "First").move("soup", 0).remove_words("towel").describe_topic(1, "a clean room")
    model.rename(model.isolate("wine"), "drinks")
    model.add(kd.TopicInSet(0, "bill"), kd.TopicInSet(0, "bed", exclude=True), kd.Rule.seed("queue", 1))
    model.add(kd.MustLink("fee", "cost"), kd.Rule("D(i, 3) => Z(i, 0)"), kd.TopicInSet(1, documents=[5], strength=0.5))
    with pytest.warns(CodebookWarning, match=r"D\(i, 3\).*1 document"):
        codebook = model.to_codebook()
    keywords = {name: code.keywords for name, code in codebook.codes.items() if code.keywords}
    assert keywords == {"first": ("soup", "bill"), "First (2)": ("queue",), "drinks": ("wine",)}
    assert codebook.codes["First (2)"].description == "a clean room"
    assert (codebook.removed_words, codebook.links) == (("towel",), (kd.MustLink("fee", "cost"),))
    assert codebook.rules == (
        kd.Rule("W(i, 'bed') => !Z(i, 'first')", float("inf")),
        kd.Rule.seed("queue", "First (2)"),
    )


def test_extra_topics_are_not_exported(model):
    assert list(kd.TopicModel.from_codebook(model.corpus, CODEBOOK, 2).to_codebook().codes) == list(CODES)


def test_adding_another_models_edits_suggests_a_codebook(model):
    other = kd.TopicModel(kd.Corpus.from_texts(["other words", "more words"], min_df=1), 2)
    with pytest.raises(ValueError, match=r"apply_codebook\(other.to_codebook\(\)\).*extend_corpus"):
        other.add(model.move("soup", 0).knowledge)

"""Examples and descriptions steer the model, alone and with every other edit."""

import copy
from math import inf

import dask.dataframe
import numpy as np
import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.knowledge import Description, Examples
from kdlda_widgets.priors import EmbeddingPrior

from ..enumeration import assert_samples_match, compute_log_marginal, enumerate_posterior
from ..planted import assert_counts_agree

THEMES = {
    "delivery": "parcel courier late shipping tracking doorstep",
    "price": "expensive cost invoice discount charged money",
    "staff": "rude friendly waiter manager service helpful",
    "room": "bedroom pillow shower towel mattress carpet",
}


def generate_frame(row_count, seed=0):
    generator, themes = np.random.default_rng(seed), [list(THEMES)[row % 4] for row in range(row_count)]
    texts = [" ".join(generator.choice(THEMES[theme].split(), 3, replace=False)) for theme in themes]
    return pd.DataFrame({"text": texts, "theme": themes}, np.arange(row_count)[::-1] * 3)


def get_main_topics(model):
    return model.document_topic.idxmax(axis=1).to_numpy()


@pytest.fixture(scope="module")
def plain_corpus():
    return kd.Corpus.from_texts(generate_frame(400), "text")


@pytest.fixture(scope="module")
def corpus(plain_corpus):
    return plain_corpus.embed_documents()


@pytest.fixture
def model(corpus):
    """Topic t is the theme of row t."""
    model = kd.TopicModel(corpus, 4)
    for topic in range(4):
        model.assign_documents([topic], topic)
    return model.fit(20)


def test_document_alpha_with_links_and_sets_matches_enumeration(monkeypatch):
    documents, alpha = ["aab", "bc", "c"], np.array([[2, 0.2, 0.5], [0.1, 1, 0.3], [0.4, 0.2, 3]], np.float32)
    monkeypatch.setattr(EmbeddingPrior, "get_alpha", lambda prior, corpus: alpha)
    monkeypatch.setattr(EmbeddingPrior, "update", lambda prior, *counts: prior)
    model = kd.TopicModel(kd.Corpus.from_tokens(map(list, documents)).embed_documents(np.eye(3)), 3, beta=0.3)
    model.add(kd.MustLink("a", "b", eta=5), kd.CannotLink("a", "c", eta=5), kd.TopicInSet([0, 1], words=["a"]))
    links = {"must": ["ab"], "cannot": ["ac"], "eta": 5}
    assert_samples_match(
        model, enumerate_posterior(documents, 3, alpha, 0.3, lambda z: -inf if 2 in z[:2] else 0, **links)
    )


def test_log_likelihood_uses_each_documents_alpha(model):
    with model.read_view() as view:
        pairs = zip(view.prior.get_alpha(view.corpus).astype(float), view.document_counts, strict=True)
        expected = sum(compute_log_marginal(alpha, counts) for alpha, counts in pairs)
        expected += sum(compute_log_marginal([0.01] * len(row), row) for row in view.count_words(slice(None)).T)
    assert model.log_likelihood() == pytest.approx(expected / model.corpus.n_tokens, rel=1e-4)


def test_unguided_fit_recovers_themes(corpus):
    table = pd.crosstab(get_main_topics(kd.TopicModel(corpus, 4).fit(20)), corpus.metadata["theme"].to_numpy())
    assert table.max().tolist() == table.max(axis=1).tolist() == [100] * 4


def test_result_is_independent_of_thread_count():
    corpus = kd.Corpus.from_texts(generate_frame(12_000), "text").embed_documents()
    first, second = (
        kd.TopicModel(corpus, 6, threads=count).fit(25).assign_documents([0], 5, sweeps=12) for count in (1, 2)
    )
    assert np.array_equal(first.assignments, second.assignments)
    assert first.document_topic.equals(second.document_topic)


@pytest.mark.parametrize("is_embedded", [False, True])
@pytest.mark.parametrize("is_fitted", [False, True])
@pytest.mark.parametrize("guide", ["examples", "descriptions"])
def test_guides_define_topics(corpus, plain_corpus, is_embedded, is_fitted, guide):
    model = kd.TopicModel(corpus if is_embedded else plain_corpus, 4, seed=2).fit(50 * is_fitted)
    for topic, words in enumerate(THEMES.values()):
        if guide == "examples":
            model.assign_documents([topic, topic + 4, topic + 8], topic)
        else:
            model.describe_topic(topic, " or ".join(words.split()[:2]))
    assert get_main_topics(model.fit(20)).tolist() == [0, 1, 2, 3] * 100
    assert [set(words.split()) for words in model.summary(6)["words"]] == [
        set(words.split()) for words in THEMES.values()
    ]
    assert model.satisfaction()["satisfied"].tolist() == [1] * 4
    assert_counts_agree(model)


def test_two_corrections_do_not_swap_topics(corpus):
    model = kd.TopicModel(corpus, 4).fit(20)
    before = get_main_topics(model)
    after = get_main_topics(model.assign_documents([0], before[1]).assign_documents([1], before[0]))
    assert after[:2].tolist() == [before[1], before[0]]
    assert (after == before).mean() > 0.9


def test_example_wins_over_placed_word_and_lock(model):
    model.move(model.corpus.tokens(20), to=1).lock(2).assign_documents([20], 3).assign_documents([21], 2)
    assert model.document_topic.iloc[20][3] > 0.99
    assert get_main_topics(model)[21] == 2


def test_reassigning_retracts_and_releasing_restores_plain_lda(plain_corpus):
    model = kd.TopicModel(plain_corpus, 4).fit(20).assign_documents([0, 1], 0).assign_documents([1], 2)
    assert [(item.topic, list(item.documents)) for item in model.knowledge] == [(0, [0]), (2, [1])]
    assert model.effect().retracted == ["1 example of topic 0"]
    assert len(model.assign_documents([1], 2).steps) == 2
    with model.assign_documents([0, 1], None).read_view() as view:
        assert (view.knowledge, view.prior.uses_embeddings, model.corpus.embeddings) == ([], False, None)


@pytest.mark.parametrize("options", [{"documents": [3, 7]}, {"description": "pillow and towel"}])
def test_create_gathers_similar_documents(corpus, options):
    model = kd.TopicModel(corpus, 2).fit(20)
    topic = model.create(**options, name="room")
    assert np.flatnonzero(get_main_topics(model) == topic).tolist() == list(range(3, 400, 4))
    assert (model.create(**options, name="room"), len(model.steps)) == (topic, 1)


def test_merge_split_and_delete_carry_examples(model):
    assert get_main_topics(model.merge(0, 1)).tolist() == [0, 0, 2, 3] * 100
    topic = model.split(0, ["parcel", "late"], ["cost", "money"])
    assert get_main_topics(model).tolist() == [0, topic, 2, 3] * 100
    assert {item.topic: list(item.documents) for item in model.delete(3).knowledge if isinstance(item, Examples)} == {
        0: [0], topic: [1], 2: [2]
    }  # fmt: skip


@pytest.mark.parametrize("is_embedded", [False, True])
def test_undo_saving_and_generated_code_are_exact(corpus, plain_corpus, is_embedded, tmp_path):
    model = kd.TopicModel(source := corpus if is_embedded else plain_corpus, 4).fit(45)
    before = model.document_topic
    model.assign_documents(source.metadata["theme"] == "room", 0).describe_topic(1, 'it\'s "late"')
    model.add(kd.Rule.apart("cost", "late"), sweeps=5).create(documents=[2], description="rude", sweeps=12)
    model.remove_documents([3], sweeps=3).fit(2, "map").save(tmp_path / "model.kdlda")
    exec(model.to_python(), namespace := {"corpus": source})
    for other in (loaded := kd.load(tmp_path / "model.kdlda"), namespace["model"], copy.deepcopy(model)):
        assert other.document_topic.equals(model.document_topic)
        assert other.transform(["late parcel"]).equals(model.transform(["late parcel"]))
    assert np.isfinite([model.objective().lda, model.perplexity(["late parcel courier"])]).all()
    while loaded.steps:
        loaded.undo()
    assert loaded.document_topic.equals(before)


def test_generated_code_refuses_corpus_without_its_embeddings(model, plain_corpus):
    with pytest.raises(ValueError, match="another corpus"):
        exec(model.to_python(), {"corpus": plain_corpus})


def test_transform_agrees_with_document_topic(model):
    frame = generate_frame(400).reset_index(drop=True)
    expected = model.transform(frame, "text")
    assert np.abs(expected.to_numpy() - model.document_topic.to_numpy()).max() < 0.02
    pd.testing.assert_frame_equal(
        model.transform(dask.dataframe.from_pandas(frame, 2), "text").compute(), expected, atol=1e-3
    )
    assert model.transform([]).shape == (0, 4)


def test_text_without_known_word_gets_topic_from_its_spelling(model):
    assert model.transform(["mattresses, pillows", "couriers"]).idxmax(axis=1).tolist() == [3, 0]


def test_seed_words_align_the_first_fit(corpus):
    seeds = [kd.TopicInSet([topic], words=words.split()[:1]) for topic, words in enumerate(THEMES.values())]
    assert get_main_topics(kd.TopicModel(corpus, 4).add(seeds).fit(20)).tolist() == [0, 1, 2, 3] * 100


def test_review_queue_covers_themes_and_omits_examples_and_removed_rows(corpus):
    model = kd.TopicModel(corpus, 4).fit(20)
    assert sorted(row % 4 for row in model.suggest_documents(4)) == [0, 1, 2, 3]
    model.assign_documents(range(10), 0).remove_documents(range(10, 20))
    assert sorted(model.suggest_documents(1000)) == list(range(20, 400))


def test_search_and_map_follow_meaning(model):
    results = model.remove_documents([1]).search_documents("Expensive invoices!", 20)
    assert results["theme"].tolist() == ["price"] * 20
    assert results["similarity"].is_monotonic_decreasing
    assert results["text"].tolist() == generate_frame(400)["text"].loc[results.index].tolist()
    points = model.document_map()
    assert points["topic"].tolist() == np.delete(get_main_topics(model), 1).tolist()
    assert points.groupby("topic")[["x", "y"]].var().to_numpy().sum(axis=1).mean() < points[["x", "y"]].var().sum() / 2


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda model: model.assign_documents([400], 0), "no document 400"),
        (lambda model: model.assign_documents([], 0), "selects no document"),
        (lambda model: model.assign_documents([0], 9), "no topic 9"),
        (lambda model: model.describe_topic(0, "zzz qqq"), "No document has any word"),
        (lambda model: model.describe_topic(0, 5), "description is a string"),
        (lambda model: model.create(description=" "), "description is empty"),
        (lambda model: model.create("late", documents=[0]), "either words"),
        (lambda model: model.add(Description(0, "late", (1.0,))), "made by an edit"),
    ],
)
def test_invalid_edit_changes_nothing(model, edit, message):
    before = model.document_topic
    with pytest.raises(ValueError, match=message):
        edit(model)
    assert (len(model.steps), model.document_topic.equals(before)) == (4, True)


@pytest.mark.parametrize("texts", [["one"], ["same text"] * 5, ["alpha beta", "", "gamma", "123"]])
def test_degenerate_corpora_give_finite_proportions(texts):
    model = kd.TopicModel(kd.Corpus.from_texts(texts, stop_words=None).embed_documents(), 3).fit(12)
    model.assign_documents([len(texts) - 1], 2).create(documents=[0])
    assert np.allclose(model.document_topic.sum(axis=1), 1)
    assert get_main_topics(model)[0] == 3
    assert set(model.suggest_documents(10)) <= set(range(1, len(texts) - 1))
    assert np.isfinite(model.document_map()[["x", "y"]].to_numpy()).all()

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import kdlda_widgets as kd


def generate_texts(themes, count=40, seed=0):
    """`count` texts for each theme in turn."""
    generator = np.random.default_rng(seed)
    return [
        " ".join(f"{theme * 3}{number}" for number in generator.integers(8, size=6))
        for theme in themes
        for _ in range(count)
    ]


@pytest.fixture(params=["plain", "embedded"])
def model(request):
    corpus = kd.Corpus.from_texts(generate_texts("abc"))
    return kd.TopicModel(corpus.embed_documents() if request.param == "embedded" else corpus, 3).fit(30)


def test_unseen_theme_scores_highest_and_blank_text_is_missing(model):
    scores = model.score_novelty(pd.Series([*generate_texts("abd", 5, 1), " ", None], range(100, 117)))
    assert scores.loc[110:114].min() > scores.loc[:109].max()
    assert scores.index[scores.isna()].tolist() == [115, 116]


def test_scores_do_not_depend_on_other_rows(model):
    texts, scores = pd.Series(model.corpus.texts), model.score_novelty()
    assert np.allclose(model.score_novelty(texts[:3]), scores[:3], atol=1e-3)
    assert np.allclose(model.score_novelty(dd.from_pandas(texts, 3)).compute(), scores, atol=1e-3)
    assert model.score_novelty([]).empty


def test_added_themes_are_proposed_until_accepted(model):
    larger = model.extend_corpus(generate_texts("de", 12, 1))
    assert larger.propose_topics().equals(larger.propose_topics())
    accepted_themes = set()
    for _ in range(2):
        proposal = larger.propose_topics().iloc[0]
        (theme,) = {larger.corpus.texts[row][0] for row in proposal.documents}
        assert proposal["name"].startswith(theme * 3)
        larger.create(documents=proposal.documents, name=proposal["name"])
        accepted_themes.add(theme)
    assert accepted_themes == {"d", "e"}


@pytest.mark.parametrize("kind", ["keywords", "examples", "description"])
def test_theme_that_codebook_lacks_is_novel(kind):
    definitions = {
        "keywords": lambda theme: [f"{theme * 3}0", f"{theme * 3}1"],
        "examples": lambda theme: generate_texts(theme, 2, 5),
    }
    define = definitions.get(kind, lambda theme: generate_texts(theme, 1, 5)[0])
    codebook = kd.Codebook({theme: {kind: define(theme)} for theme in "abcde"})
    model = kd.TopicModel.from_codebook(kd.Corpus.from_texts(generate_texts("abcdef")), codebook)
    assert roc_auc_score(np.arange(240) >= 200, model.score_novelty()) > 0.9
    assert min(model.propose_topics()["documents"][0]) >= 200


def test_tiny_corpus_has_no_proposals():
    model = kd.TopicModel(kd.Corpus.from_tokens([["a"], []]), 1).fit(1)
    assert model.score_novelty().isna().tolist() == [False, True]
    assert (proposals := model.propose_topics()).empty
    assert list(proposals) == ["name", "words", "size", "novelty", "documents"]

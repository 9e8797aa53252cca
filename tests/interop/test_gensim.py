import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import kdlda_widgets as kd

from ..planted import get_top_words


@pytest.fixture(scope="module")
def gensim():
    """Values that saved/record_gensim.py recorded from the real library."""
    return SimpleNamespace(json.loads((Path(__file__).parents[1] / "saved/gensim.json").read_text()))


def test_coherence_matches_gensim(gensim):
    corpus = kd.Corpus.from_tokens(
        [[gensim.id2word[word] for word, count in bag_of_words for _ in range(count)] for bag_of_words in gensim.bags]
    )
    themes = np.array(["abcd".index(word[0]) for word in corpus.vocabulary])
    model = kd.TopicModel(corpus, 4, start=themes[corpus.words]).fit(1)
    assert [get_top_words(model, topic) for topic in model.topics] == gensim.top_words
    assert model.coherence().tolist() == pytest.approx(gensim.coherence)


def test_from_gensim_keeps_topics_and_priors(gensim):
    source = SimpleNamespace(
        id2word=dict(enumerate(gensim.id2word)),
        num_terms=len(gensim.id2word),
        alpha=np.float32(gensim.alpha),
        eta=np.float32(gensim.eta),
        get_topics=lambda: np.float32(gensim.topics),
    )
    model = kd.from_gensim(source, gensim.bags)
    assert (model.alpha.tolist(), model.beta) == (pytest.approx(gensim.alpha), pytest.approx(gensim.eta[0]))
    assert np.abs(model.topic_word[gensim.id2word] - np.array(gensim.topics)).sum(axis=1).max() < 0.1
    assert (model.document_topic.idxmax(axis=1) == gensim.main_topics).mean() > 0.95
    with pytest.raises(ValueError, match="tf-idf"):
        kd.from_gensim(source, [gensim.tfidf_bag])

import numpy as np
import pandas as pd
import pytest
import tomotopy
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

import kdlda_widgets as kd

from ..planted import generate_documents

DOCUMENTS, _ = generate_documents()
TEXTS = [" ".join(tokens) for tokens in DOCUMENTS]


def assert_topic_ids_preserved(model, topics, vocabulary):
    source_phi = pd.DataFrame(topics / topics.sum(axis=1, keepdims=True), columns=vocabulary)[model.corpus.vocabulary]
    model.move("a29", to=0, source=None)
    assert (np.sqrt(model.topic_word.to_numpy()) @ np.sqrt(source_phi.to_numpy()).T).argmax(axis=1).tolist() == list(
        range(4)
    )


def test_from_sklearn_preserves_topic_ids():
    matrix = (vectorizer := CountVectorizer()).fit_transform(TEXTS)
    source_model = LatentDirichletAllocation(4, random_state=0).fit(matrix)
    assert_topic_ids_preserved(
        kd.from_sklearn(source_model, matrix, vectorizer.vocabulary_),
        source_model.components_,
        vectorizer.get_feature_names_out(),
    )


def test_from_tomotopy_preserves_assignments_through_save_and_replay(tmp_path):
    source_model = tomotopy.LDAModel(k=4, rm_top=2, seed=1)
    for tokens in DOCUMENTS:
        source_model.add_doc(tokens)
    source_model.train(50, workers=1)
    model = kd.from_tomotopy(source_model)
    assert np.bincount(model.assignments).tolist() == list(source_model.get_count_by_topics())
    assert_topic_ids_preserved(
        model, np.array([source_model.get_topic_word_dist(topic) for topic in range(4)]), list(source_model.used_vocabs)
    )
    model.save(tmp_path / "m")
    exec(model.to_python(), namespace := {"corpus": model.corpus, "start": kd.load(tmp_path / "m").settings["start"]})
    assert np.array_equal(namespace["model"].assignments, model.assignments)


@pytest.mark.parametrize("name", ["PAModel", "HDPModel", "DMRModel"])
def test_from_tomotopy_rejects_other_model_structures(name):
    source = getattr(tomotopy, name)(seed=1)
    for tokens in DOCUMENTS[:20]:
        source.add_doc(tokens)
    source.train(2, workers=1)
    with pytest.raises(ValueError, match="Pass an LDAModel"):
        kd.from_tomotopy(source)

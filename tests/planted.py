"""Corpora with known topics. Topic "a" has the words a00, a01, ..., in descending frequency."""

import numpy as np
import pandas as pd

import kdlda_widgets as kd


def generate_documents(themes="abcdef", n_documents=600, length=60, n_words=30, seed=0, shared=0.0):
    """Return token lists and their dominant themes. `shared` is the share of stop words (theme "z")."""
    generator = np.random.default_rng(seed)
    weights = 1 / np.arange(2, n_words + 2)
    mixtures = generator.dirichlet(np.full(len(themes), 0.1), n_documents)
    documents = []
    for mixture in mixtures:
        letters = generator.choice([*themes, "z"], length, p=[*(mixture * (1 - shared)), shared])
        numbers = generator.choice(n_words, length, p=weights / weights.sum())
        documents.append([f"{letter}{number:02}" for letter, number in zip(letters, numbers, strict=True)])
    return documents, [themes[index] for index in mixtures.argmax(axis=1)]


def generate_corpus(**options):
    documents, themes = generate_documents(**options)
    return kd.Corpus.from_tokens(documents, pd.DataFrame({"theme": themes, "year": 2000 + np.arange(len(themes)) % 10}))


def get_word_assignments(model, word):
    """Return the topic of each token of `word`."""
    return model.assignments[model.corpus.words == model.corpus.word_ids[word]]


def find_dominant_topic(model, word):
    return int(np.bincount(get_word_assignments(model, word)).argmax())


def get_top_words(model, topic, word_count=10):
    table = model.top_words(word_count)
    return list(table["word"][table["topic"] == topic])


def assert_counts_agree(model):
    """Assert that the sampler's count tables equal a recount of the assignments."""
    with model.read_view() as view:
        corpus, assignments = model.corpus, model.assignments
        documents = np.repeat(np.arange(len(corpus)), corpus.lengths)
        assert set(assignments) <= {*model.topics, -1}
        for column, topic in enumerate(model.topics):
            is_assigned = assignments == topic
            word_counts = np.bincount(corpus.words[is_assigned], minlength=len(corpus.vocabulary))
            assert (view.count_words(slice(None))[:, column] == word_counts).all()
            assert (view.document_counts[:, column] == np.bincount(documents[is_assigned], minlength=len(corpus))).all()
            assert view.topic_sizes[column] == is_assigned.sum()

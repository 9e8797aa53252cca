"""Topic quality with default settings and with seed words, compared with tomotopy with its α optimised."""

import numpy as np
import pandas as pd
import tomotopy
from sklearn.metrics import normalized_mutual_info_score

import kdlda_widgets as kd

from .baselines import convert_tomotopy_model, create_count_matrix, fit_tomotopy
from .data import THREAD_COUNT, list_tokens

BASELINE_SWEEPS = 500


def measure_quality(corpus, seed):
    has_tokens = corpus.lengths > 0
    models = {"": kd.TopicModel(corpus, seed=seed, threads=THREAD_COUNT).fit()}
    baseline = fit_tomotopy(corpus, 20, BASELINE_SWEEPS, seed=seed + 1, learn_alpha=True)[1]
    models["tomotopy's "], row = convert_tomotopy_model(corpus, baseline), {}
    for prefix, model in models.items():
        dominant_topics = model.document_topic[has_tokens].idxmax(axis=1)
        row[f"{prefix}NPMI"] = model.coherence().mean()
        row[f"{prefix}NMI"] = normalized_mutual_info_score(corpus.metadata["label"][has_tokens], dominant_topics)
        row[f"{prefix}largest topic"] = model.shares.max()
    return row


def select_seed_words(corpus, labels, is_training):
    """Return the three words with the highest F1 for each label in the training documents."""
    presence = create_count_matrix(corpus).sign()
    counts = np.array(
        [presence[np.flatnonzero(is_training & (labels == label))].sum(axis=0) for label in range(labels.max() + 1)]
    )
    scores = counts / (counts.sum(axis=0) + np.bincount(labels[is_training])[:, None]) * (counts == counts.max(axis=0))
    return [[corpus.vocabulary[word] for word in np.argsort(-row)[:3]] for row in scores]


def measure_seeded_accuracy(corpus, seed):
    """Select seed words on half of the documents, and classify the other half by dominant topic."""
    labels = pd.factorize(corpus.metadata["label"])[0]
    is_training, has_tokens = np.random.default_rng(seed).random(len(corpus)) < 0.5, corpus.lengths > 0
    seed_words = select_seed_words(corpus, labels, is_training)
    model = kd.TopicModel(corpus, topic_count := len(seed_words), seed=seed, threads=THREAD_COUNT)
    model.add([kd.TopicInSet([topic], words=words) for topic, words in enumerate(seed_words)]).fit()
    row = {"accuracy": (model.document_topic.to_numpy().argmax(axis=1) == labels)[~is_training & has_tokens].mean()}
    for weight in (100, 1000):
        baseline = tomotopy.LDAModel(k=topic_count, seed=seed + 1)
        for tokens in list_tokens(corpus):
            baseline.add_doc(tokens)
        for topic, words in enumerate(seed_words):
            for word in words:
                baseline.set_word_prior(word, [weight if other == topic else 1e-4 for other in range(topic_count)])
        baseline.train(BASELINE_SWEEPS, workers=THREAD_COUNT)
        predictions = np.array([document.get_topic_dist().argmax() for document in baseline.docs])
        row[f"tomotopy, prior {weight}"] = (predictions == labels[has_tokens])[~is_training[has_tokens]].mean()
    return row


def generate_tables(datasets):
    rows = []
    for corpus_name in ("news", "speeches"):
        corpus = datasets.load_corpus(corpus_name)
        means = pd.DataFrame([measure_quality(corpus, seed) for seed in range(2)]).mean()
        rows.append({"corpus": corpus_name} | means.to_dict())
    yield "default settings", rows
    yield "seed words", [measure_seeded_accuracy(datasets.load_corpus("news"), 0)]

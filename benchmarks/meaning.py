"""Steering by meaning on five labelled samples, against the usual alternatives on the same encoder's vectors."""

import re
import time

import numpy as np
import pandas as pd
from bertopic import BERTopic
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score

import kdlda_widgets as kd
from kdlda_widgets.corpus.encoders import encode_texts

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SEEDS = range(3)
SAMPLES = {
    "banking": lambda frame: frame[frame["split"] == "test"],
    "stackoverflow": lambda frame: frame[:5000],
    "agnews": lambda frame: frame.sample(3000, random_state=0),
    "resolutions": lambda frame: frame,
    "20ng": lambda frame: frame[frame["text"].str.len() > 50].sample(3000, random_state=0),
}


def load_sample(directory, name):
    return SAMPLES[name](pd.read_json(directory / "text" / f"{name}.jsonl.gz", lines=True, dtype=False))


def predict_topics(model):
    return model.document_topic.idxmax(axis=1).to_numpy()


def draw_examples(truth, count, seed):
    generator = np.random.default_rng(seed)
    return [generator.permutation(np.flatnonzero(truth == label))[:count] for label in range(truth.max() + 1)]


def score_remaining(predictions, truth, labelled_rows):
    return np.delete(predictions == truth, labelled_rows).mean()


def answer_queue(model, truth):
    """Five rounds of as many answers as topics. Topic ids are the label codes, whatever the topics held before."""
    answered = []
    for _ in range(5):
        answered += (rows := model.suggest_documents(model.n_topics))
        for label in np.unique(truth[rows]):
            model.assign_documents([row for row in rows if truth[row] == label], label, sweeps=0)
        model.fit(model.settling_sweeps)
    return score_remaining(predict_topics(model), truth, answered)


def score_model(corpus, truth, names, seed):
    start_time = time.perf_counter()
    unguided = kd.TopicModel(corpus, len(names), seed=seed).fit()
    row = {"fit, s": time.perf_counter() - start_time, "NPMI": unguided.coherence().mean()}
    row["unguided NMI"] = normalized_mutual_info_score(truth, predict_topics(unguided))
    by_example, by_name = (kd.TopicModel(corpus, len(names), seed=seed) for _ in range(2))
    for label, rows in enumerate(examples := draw_examples(truth, 3, seed)):
        by_example.assign_documents(rows, label)
        by_name.describe_topic(label, names[label])
    row["3 examples"] = score_remaining(predict_topics(by_example.fit()), truth, np.concatenate(examples))
    row["names"] = (predict_topics(by_name.fit()) == truth).mean()
    return row | {"5 answers": answer_queue(unguided, truth)}


def score_alternatives(corpus, vectors, truth, names, seed):
    """BERTopic with k-means, logistic regression on random examples, the nearest name, and plain LDA's coherence."""
    start_time = time.perf_counter()
    topics = BERTopic(hdbscan_model=KMeans(len(names), random_state=seed)).fit_transform(corpus.texts, vectors)[0]
    row = {"fit, s": time.perf_counter() - start_time, "unguided NMI": normalized_mutual_info_score(truth, topics)}
    row["NPMI"] = kd.TopicModel(corpus, len(names), seed=seed).fit().coherence().mean()
    for column, count in (("3 examples", 3), ("5 answers", 5)):
        rows = np.concatenate(draw_examples(truth, count, seed))
        row[column] = score_remaining(
            LogisticRegression(C=30).fit(vectors[rows], truth[rows]).predict(vectors), truth, rows
        )
    return row | {"names": ((vectors @ encode_texts(ENCODER, names, True).T).argmax(axis=1) == truth).mean()}


def generate_tables(datasets):
    rows = []
    for sample in SAMPLES:
        frame = load_sample(datasets.directory, sample)
        (truth, labels), corpus = pd.factorize(frame["label"], sort=True), kd.Corpus.from_texts(frame, "text")
        names = [re.sub(r"[_./-]", " ", label) for label in labels]
        for method, encoder in (("corpus vectors", None), ("encoder", ENCODER)):
            start_time, embedded = time.perf_counter(), corpus.embed_documents(encoder)
            key = {"method": method, "sample": sample, "embedding, s": time.perf_counter() - start_time}
            rows += [key | score_model(embedded, truth, names, seed) for seed in SEEDS]
        vectors = encode_texts(ENCODER, corpus.texts, True, use_cache=True).astype(np.float32)
        key = {"method": "alternative", "sample": sample}
        rows += [key | score_alternatives(corpus, vectors, truth, names, seed) for seed in SEEDS]
    table = pd.DataFrame(rows).groupby(["method", "sample"])
    table = table.mean().assign(**{"fit, s": table["fit, s"].min()})  # BERTopic's first fit compiles
    yield "by sample", table.reset_index().to_dict("records")
    yield "means", table.groupby("method").mean().reset_index().to_dict("records")

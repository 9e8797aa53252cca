"""Codes from keywords alone, against keyword matching and topica's SeededLDA."""

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
lazy import topica

import kdlda_widgets as kd

from .data import list_tokens, time_call

SAMPLES = ["banking", "stackoverflow", "agnews", "resolutions"]


def split_halves(directory, name):
    frame = pd.read_json(directory / "text" / f"{name}.jsonl.gz", lines=True, dtype=False)
    frame = frame[["text", "label"]].astype(str).sample(frac=1, random_state=0)
    return frame[: len(frame) // 2], frame[len(frame) // 2 :]


def derive_codebook(frame, keyword_count=5):
    """For each label, the words with the highest F0.5 as a test for it. A word serves only its best label."""
    vectorizer = CountVectorizer(binary=True, stop_words="english", min_df=3, token_pattern=r"\b[a-z]{2,}\b")
    presence, labels = vectorizer.fit_transform(frame["text"]), pd.get_dummies(frame["label"], dtype=int)
    counts = (presence.T @ labels.to_numpy()).T
    scores = 1.25 * counts / (counts.sum(axis=0) + 0.25 * labels.sum().to_numpy()[:, None])
    scores *= scores == scores.max(axis=0)
    words = vectorizer.get_feature_names_out()
    keywords = ([words[i] for i in np.argsort(-row, kind="stable")[:keyword_count] if row[i]] for row in scores)
    return kd.Codebook({label: {"keywords": each} for label, each in zip(labels, keywords, strict=True)})


def match_keywords(corpus, codebook):
    """The code with the most keywords in each document; without any, the code that most documents match."""
    counts = pd.DataFrame({
        name: np.bincount(np.concatenate([np.arange(0), *map(corpus.find_keyword, code.keywords)]), minlength=len(corpus))
        for name, code in codebook.codes.items()
    })  # fmt: skip
    codes = counts.idxmax(axis=1).where(counts.any(axis=1))
    return codes.to_numpy(), codes.fillna(codes.mode()[0]).to_numpy()


def predict_seeded_lda(corpus, codebook, alpha):
    model = topica.SeededLDA({name: list(code.keywords) for name, code in codebook.codes.items()}, alpha=alpha)
    model.fit(list_tokens(corpus), iters=500, keep_theta_draws=False, progress=lambda *_: None)
    codes = np.full(len(corpus), None)
    codes[corpus.lengths > 0] = np.array(list(codebook.codes))[np.asarray(model.doc_topic).argmax(axis=1)]
    return codes


def score_pairs(model, frame, is_right, separator):
    """The share of joined answers with exactly both codes, among those whose halves are each coded right."""
    first, second = (frame[is_right].sample(1000, replace=True, random_state=seed).to_numpy() for seed in (0, 1))
    pairs = [(a + separator + b, {x, y}) for (a, x), (b, y) in zip(first, second, strict=True) if x != y]
    predicted = model.predict_codes([text for text, _ in pairs])["codes"]
    return np.mean([set(codes) == labels for codes, (_, labels) in zip(predicted, pairs, strict=True)])


def measure_agreement(first, second):
    return (first["code"].fillna("").to_numpy() == second["code"].fillna("").to_numpy()[: len(first)]).mean()


def generate_tables(datasets):
    accuracies, behaviors = [], []
    for name in [*SAMPLES, "20ng", "german_news"]:
        first, second = (half[: 2000 if name == "20ng" else 5000] for half in split_halves(datasets.directory, name))
        codebook, corpus, truth = (
            derive_codebook(first),
            kd.Corpus.from_texts(second, "text"),
            second["label"].to_numpy(),
        )
        seconds, model = time_call(kd.TopicModel.from_codebook, corpus, codebook)
        coding_seconds, codes = time_call(model.predict_codes)
        matched, filled = match_keywords(corpus, codebook)
        baselines = [time_call(predict_seeded_lda, corpus, codebook, alpha) for alpha in (0.1, 0.5)]
        accuracies.append({
            "sample": name, "codes": (is_right := codes["code"].to_numpy() == truth).mean(),
            "uncoded": codes["code"].isna().mean(), "matching": (matched == truth).mean(),
            "matching, else the largest": (filled == truth).mean(),
            "SeededLDA": max((predicted == truth).mean() for _, predicted in baselines),
            "time / SeededLDA's": (seconds + coding_seconds) / min(elapsed for elapsed, _ in baselines),
        })  # fmt: skip
        copy = kd.TopicModel.from_codebook(kd.Corpus.from_texts(first, "text"), model.to_codebook())
        behaviors.append({
            "sample": name, "pairs, by a space": score_pairs(model, second, is_right, " "),
            "pairs, by a full stop": score_pairs(model, second, is_right, ". "),
            "single answers with several codes": (codes["codes"].map(len) > 1).mean(),
            "same after doubling": measure_agreement(codes, model.extend_corpus(first, "text").predict_codes()),
            "same after 100 sweeps": measure_agreement(codes, model.fit(100).predict_codes()),
            "same from the exported codebook": measure_agreement(model.predict_codes(first, "text"), copy.predict_codes()),
        })  # fmt: skip
    yield "accuracy from five keywords a code", accuracies
    yield "several codes, and stability", behaviors

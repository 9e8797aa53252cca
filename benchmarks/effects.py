"""Covariate effects: placebos on real corpora, planted effects beside topica's, and time."""

import numpy as np
import pandas as pd
import topica

import kdlda_widgets as kd
from kdlda_widgets.inference.matching import match_topics

from .data import THREAD_COUNT, list_tokens, time_call

PLACEBO_COUNT, PLANTED_COUNT = 60, 10
PLANTED_CASES = {"400 × 100 words": (400, 100), "1,000 × 40": (1000, 40), "2,000 × 15": (2000, 15)}


def measure_placebos(model, column):
    """The share of effects with p < 0.05, when each value of `column` gets a random A or B."""
    metadata, generator, results = model.corpus.metadata, np.random.default_rng(0), []
    units = metadata[column].unique()
    for _ in range(PLACEBO_COUNT):
        metadata["placebo"] = metadata[column].map(
            dict(zip(units, generator.choice(["A", "B"], len(units)), strict=True))
        )
        results.append(model.estimate_effects("placebo"))
    table, independent = pd.concat(results), model.estimate_effects("placebo", cluster=None)
    return {
        "placebo by": column, "unit chosen": ", ".join(table["unit"].unique()), "significant": (table["p_value"] < 0.05).mean(),
        "with cluster=None, one placebo": (independent["p_value"] < 0.05).mean(),
    }  # fmt: skip


def plant_effects(document_count, length, seed):
    """Six overlapping topics. The treatment moves 4 points of share from topics 1 and 3 to topics 0 and 2."""
    generator, effects = np.random.default_rng(seed), np.array([0.04, -0.04, 0.04, -0.04, 0, 0])
    phi, treated = generator.dirichlet(np.full(600, 0.05), 6), generator.integers(2, size=document_count)
    theta = np.array([generator.dirichlet(1.5 * (1 / 6 + value * effects)) for value in treated])
    vocabulary = [f"w{index:03}" for index in range(600)]
    documents = [generator.choice(vocabulary, length, p=mixture @ phi).tolist() for mixture in theta]
    return documents, treated, pd.DataFrame(phi, columns=vocabulary), effects


def score_intervals(true_phi, effects, phi, bounds):
    low, high = np.asarray(bounds)[
        match_topics(np.sqrt(true_phi[phi.columns].to_numpy()) @ np.sqrt(phi.to_numpy()).T)[1]
    ].T
    return ((low <= effects) & (effects <= high)).mean(), ((low * effects > 0) & (high * effects > 0))[
        effects != 0
    ].mean()


def estimate_with_topica(documents, topic_count, covariate, sweeps):
    model = topica.LDA(topic_count, num_threads=THREAD_COUNT)
    model.fit(documents, iters=sweeps, progress=lambda *_: None)
    results = topica.estimate_effect(model, np.asarray(covariate, float)[:, None], corpus=documents, nsims=20)
    return model, [(result.ci_low[1], result.ci_high[1]) for result in results]


def measure_planted(case, document_count, length):
    scores = []
    for seed in range(PLANTED_COUNT):
        documents, treated, phi, effects = plant_effects(document_count, length, seed)
        model = kd.TopicModel(kd.Corpus.from_tokens(documents, pd.DataFrame({"treated": treated})), 6).fit()
        peer, bounds = estimate_with_topica(documents, 6, treated, 500)
        scores.append([
            *score_intervals(phi, effects, model.topic_word, model.estimate_effects("treated")[["low", "high"]]),
            *score_intervals(phi, effects, pd.DataFrame(peer.topic_word, columns=peer.vocabulary), bounds),
        ])  # fmt: skip
    names = ["coverage", "power", "topica's coverage", "topica's power"]
    return {"documents": case} | dict(zip(names, np.mean(scores, axis=0), strict=True))


def measure_time(datasets):
    corpus = datasets.load_corpus("news", 2_000_000)
    corpus.metadata["science"] = corpus.metadata["label"].str.startswith("sci")
    fit_seconds, model = time_call(kd.TopicModel(corpus, 20, threads=THREAD_COUNT).fit, 300)
    seconds = time_call(model.estimate_effects, "science")[0]
    peer_seconds = time_call(
        estimate_with_topica, list_tokens(corpus), 20, corpus.metadata["science"][corpus.lengths > 0], 300
    )[0]
    return {
        "effects, s": seconds,
        "with 300 sweeps, s": fit_seconds + seconds,
        "topica / ours": peer_seconds / (fit_seconds + seconds),
    }


def generate_tables(datasets):
    yield "time, for 20 topics on 2 million tokens", [measure_time(datasets)]
    demo, speeches = (
        kd.TopicModel(corpus, 20).fit() for corpus in (kd.demo_corpus(), datasets.load_corpus("speeches"))
    )
    cases = (demo, "president"), (demo, "year"), (speeches, "speaker")
    yield f"{PLACEBO_COUNT} placebos, 20 topics", [measure_placebos(*case) for case in cases]
    yield (
        f"planted effects, {PLANTED_COUNT} corpora each",
        [measure_planted(name, *size) for name, size in PLANTED_CASES.items()],
    )

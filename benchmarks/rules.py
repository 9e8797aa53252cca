"""Fold.all: the movie/film rule, sampled groundings, and the talk's cross-validation."""

import tracemalloc

import numpy as np
from scipy.optimize import linear_sum_assignment

import kdlda_widgets as kd
from kdlda_widgets.inference.map_inference import MODE_FLOOR

from .data import THREAD_COUNT, time_call

MOVIE_FILM_RULE = kd.Rule.apart("movie", "film", 100)
COMPUTER_SEED_WORDS = [
    ["graphics", "image", "jpeg"],
    ["windows", "dos", "microsoft"],
    ["scsi", "ide", "controller"],
    ["mac", "apple", "quadra"],
    ["motif", "xterm", "widget"],
]
FOLD_COUNT = 5


def measure_movie_film_rule(corpus):
    """Use the first seed whose unguided model violates the rule."""
    models = (kd.TopicModel(corpus, seed=seed, threads=THREAD_COUNT).fit() for seed in range(20))
    model = next((model for model in models if model.preview(MOVIE_FILM_RULE).satisfied < 1), None)
    if model is None:
        raise ValueError(f"No unguided model with a seed below 20 violates {MOVIE_FILM_RULE.describe()}.")
    preview = model.preview(MOVIE_FILM_RULE)
    operations = {
        "gibbs": lambda: model.add(MOVIE_FILM_RULE),
        "map": lambda: model.add(MOVIE_FILM_RULE, sweeps=0).fit(method="map"),
    }
    for method, add_rule in operations.items():
        seconds = time_call(add_rule)[0]
        yield {
            "method": method,
            "groundings": int(preview.groundings),
            "violated": round(preview.groundings * (1 - preview.satisfied)),
            "left": int(model.satisfaction()["violated"][0]),
            "seconds": seconds,
        }
        model.undo()


def measure_neighbour_rule(corpus):
    model = kd.TopicModel(corpus, 100, threads=THREAD_COUNT).fit(5)
    model.add(kd.Rule.sentence_exclusion(0, 1), kd.Rule("Z(i, t) => Z(i + 1, t)"), sweeps=0)
    tracemalloc.start()
    seconds, peak_bytes = time_call(model.fit, 1, "map")[0], tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"seconds an iteration": seconds, "MB more at the peak": peak_bytes // 2**20}


def compute_held_out_objective(model, held_out, rules):
    """Infer z from φ alone, permute the topics to maximize Q, and return Q's LDA and logic terms per token."""
    corpus = model.corpus.prepare(held_out["text"])
    phi, theta = model.topic_word.to_numpy().T, model.transform(held_out["text"]).to_numpy()
    documents = np.repeat(np.arange(len(corpus)), corpus.lengths)
    assignments = (phi[corpus.words] * theta[documents]).argmax(axis=1)
    counts = np.zeros_like(theta)
    np.add.at(counts, (documents, assignments), 1)
    modes = np.maximum(counts + model.alpha.to_numpy() - 1, MODE_FLOOR)
    modes /= modes.sum(axis=1, keepdims=True)
    lda_term = np.log(phi[corpus.words, assignments] * modes[documents, assignments]).mean()

    corpus.metadata["label"] = held_out["label"]
    with kd.TopicModel(corpus, model.n_topics).add(rules).read_view(require_fit=False) as view:
        constraints = view.constraints
    gains = np.zeros((model.n_topics, model.n_topics))
    np.add.at(gains, assignments, constraints.token_classes.log_factors[constraints.class_ids])
    permutation, logic_term = linear_sum_assignment(-gains)[1], 0.0
    for rule, grounded_rule in constraints.rules.items():
        statistics = grounded_rule.count_violations(permutation[assignments])[0]
        logic_term += rule.weight * (statistics.groundings - statistics.violated)
    return lda_term, logic_term / corpus.n_tokens


def cross_validate(data_name, frame, topic_count, rules):
    folds, scores = np.random.default_rng(0).permutation(len(frame)) % FOLD_COUNT, {"Fold.all": [], "LDA": []}
    for fold in range(FOLD_COUNT):
        corpus = kd.Corpus.from_texts(frame[folds != fold], text="text")
        for model_name, knowledge in {"Fold.all": rules, "LDA": []}.items():
            model = kd.TopicModel(corpus, topic_count, seed=fold, threads=THREAD_COUNT)
            (model.add(knowledge) if knowledge else model).fit(300).fit(method="map", progress=False)
            scores[model_name].append(compute_held_out_objective(model, frame[folds == fold], rules))
    for model_name, terms in scores.items():
        lda_term, logic_term = np.mean(terms, axis=0)
        objective = f"{lda_term + logic_term:.3f} = {lda_term:.3f} + {logic_term:.3f}"
        yield {"data": data_name, "model": model_name, "Q": objective}


def generate_tables(datasets):
    yield "movie/film", list(measure_movie_film_rule(datasets.load_corpus("reviews")))
    row = measure_neighbour_rule(datasets.load_corpus("news"))
    yield "MAP with a neighbour rule over every token, 100 topics", [row]
    computer_posts = datasets.load_frame("news").query("label.str.startswith('comp.')")
    speeches = datasets.load_frame("speeches")
    seed_rules = [kd.Rule.seed(words, topic, 5) for topic, words in enumerate(COMPUTER_SEED_WORDS)]
    party_rules = [
        kd.Rule.label(party, range(10 * index, 10 * index + 10), 2)
        for index, party in enumerate(speeches["label"].value_counts().index[:2])
    ]
    rows = [
        *cross_validate("comp.*", computer_posts, 20, seed_rules),
        *cross_validate("speeches", speeches, 20, party_rules),
        *cross_validate("movie/film", datasets.load_frame("reviews"), 20, [kd.Rule.apart("movie", "film", 1)]),
    ]
    yield "cross-validation", rows

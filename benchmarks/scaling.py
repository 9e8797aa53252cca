"""Sweep throughput on one and two threads, compared with tomotopy, and with knowledge."""

import copy
from functools import partial

import numpy as np

import kdlda_widgets as kd

from .baselines import ALPHA, fit_tomotopy
from .data import THREAD_COUNT, time_call

CASES = [("tweets", 20), ("reviews", 20), ("reviews", 300), ("news", 20), ("news", 100), ("news, every word", 50)]


def time_sweeps(*fit_functions, sweeps=20, repeat_count=5):
    """Return each function's minimum seconds per sweep. The calls are interleaved, so system load affects all alike."""
    return np.min([[time_call(fit, sweeps)[0] / sweeps for fit in fit_functions] for _ in range(repeat_count)], axis=0)


def measure_throughput(datasets, corpus_name, topic_count):
    corpus = datasets.load_corpus(corpus_name)
    serial, parallel = (kd.TopicModel(corpus, topic_count, ALPHA, threads=count).fit(45) for count in (1, THREAD_COUNT))
    fit_baseline = partial(fit_tomotopy(corpus, topic_count, 45)[1].train, workers=THREAD_COUNT)
    serial_seconds, parallel_seconds, baseline_seconds = time_sweeps(serial.fit, parallel.fit, fit_baseline)
    return {
        "corpus": corpus_name,
        "topics": topic_count,
        "million tokens a second": corpus.n_tokens / parallel_seconds / 1e6,
        "× tomotopy": baseline_seconds / parallel_seconds,
        "two threads × one": serial_seconds / parallel_seconds,
    }


def measure_knowledge_cost(datasets):
    plain_model = kd.TopicModel(datasets.load_corpus("news"), threads=THREAD_COUNT).fit(100)
    model, labels = copy.deepcopy(plain_model), list(plain_model.labels)
    top_words = plain_model.top_words(4)["word"].to_numpy().reshape(-1, 4).tolist()
    additions = {
        "5 must-links and 5 cannot-links": [
            *(kd.MustLink(words[:3]) for words in top_words[:5]),
            *(kd.CannotLink(top_words[topic][3], top_words[topic + 10][3]) for topic in range(5)),
        ],
        "and 5 sets on words, 1 on 2,000 documents": [
            *(kd.TopicInSet([topic], words=top_words[topic][:3], strength=0.95) for topic in range(5, 10)),
            kd.TopicInSet(range(10), documents=range(2000), strength=0.8),
        ],
        "and 5 rules: seed, label, and pairs within the corpus, a document and a sentence": [
            kd.Rule.seed(top_words[11][:2], 11),
            kd.Rule.label(labels[3], range(0, 20, 2), 1),
            kd.Rule.apart(*top_words[15][:2]),
            kd.Rule.apart(*top_words[14][:2], 5, "document"),
            kd.Rule.together(*top_words[16][:2], 1, "sentence"),
        ],
        "and a sentence exclusion, which takes in every token": [kd.Rule.sentence_exclusion(7, 8)],
        "and a sentence inclusion": [kd.Rule.sentence_inclusion(9, 10, 1)],
    }
    for description, knowledge in additions.items():
        edit_seconds = time_call(model.add, knowledge)[0]
        plain_seconds, constrained_seconds = time_sweeps(plain_model.fit, model.fit)
        relative_speed = f"{plain_seconds / constrained_seconds:.0%}"
        yield {"knowledge": description, "of plain speed": relative_speed, "adding settles in, s": edit_seconds}


def generate_tables(datasets):
    yield "plain sweeps", [measure_throughput(datasets, *case) for case in CASES]
    yield "sweeps with knowledge", list(measure_knowledge_cost(datasets))

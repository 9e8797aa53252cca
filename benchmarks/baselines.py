"""Other tools on the same tokens and priors. Each curve yields (elapsed seconds, log-likelihood per token)."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import tomotopy
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation

import kdlda_widgets as kd

from .data import THREAD_COUNT, list_tokens, time_call

ALPHA, BETA = 0.1, 0.01


def create_tomotopy_model(corpus, topic_count, seed=1, learn_alpha=False):
    model = tomotopy.LDAModel(k=topic_count, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 10 if learn_alpha else 0
    for tokens in list_tokens(corpus):
        model.add_doc(tokens)
    return model


def fit_tomotopy(corpus, topic_count, sweeps, **options):
    """Return the training time in seconds, and the model."""
    model = create_tomotopy_model(corpus, topic_count, **options)
    return time_call(model.train, sweeps, workers=THREAD_COUNT)[0], model


def convert_tomotopy_model(corpus, baseline):
    """Return a TopicModel with the assignments of `baseline`, so that the same code evaluates both tools."""
    assignments = np.concatenate([document.topics for document in baseline.docs])
    return kd.TopicModel(corpus, baseline.k, baseline.alpha.tolist(), BETA, start=assignments).fit(1)


def create_count_matrix(corpus):
    matrix = sparse.csr_array((np.ones(corpus.n_tokens), corpus.words.copy(), corpus.document_starts.copy()))
    matrix.sum_duplicates()
    matrix.resize(len(corpus), len(corpus.vocabulary))
    return matrix


def measure_tomotopy_curve(corpus, topic_count):
    baseline, seconds = create_tomotopy_model(corpus, topic_count), 0
    for _ in range(15):
        seconds += time_call(baseline.train, 20, workers=THREAD_COUNT)[0]
        yield seconds, convert_tomotopy_model(corpus, baseline).log_likelihood()


def measure_sklearn_curve(corpus, topic_count):
    counts = create_count_matrix(corpus)
    options = {"doc_topic_prior": ALPHA, "topic_word_prior": BETA, "n_jobs": THREAD_COUNT, "random_state": 0}
    for iteration_count in (2, 5, 12):
        baseline = LatentDirichletAllocation(topic_count, max_iter=iteration_count, **options)
        yield time_call(baseline.fit, counts)[0], kd.from_sklearn(baseline, corpus, corpus.vocabulary).log_likelihood()


def measure_mallet_curve(corpus, topic_count):
    """MALLET logs the same log-likelihood. The time excludes loading the data."""
    environment = os.environ | {"MALLET_MEMORY": "4g"}
    documents = enumerate(np.split(corpus.words, corpus.document_starts[1:-1]))
    lines = (f"{row} x {' '.join(f'w{word}' for word in words)}\n" for row, words in documents if words.size)
    import_command = r"mallet import-file --input text --output data --keep-sequence --token-regex \S+"
    train_command = (
        f"mallet train-topics --input data --num-topics {topic_count} --alpha {ALPHA * topic_count} --beta {BETA}"
        f" --num-iterations 300 --num-threads {THREAD_COUNT} --show-topics-interval 0 --random-seed 1"
    )
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "text").write_text("".join(lines))
        subprocess.run(import_command.split(), cwd=directory, env=environment, check=True)
        with subprocess.Popen(
            train_command.split(), cwd=directory, env=environment, stderr=subprocess.PIPE, text=True
        ) as process:
            for line in process.stderr:
                if line.startswith("total tokens"):
                    start_time = time.perf_counter()
                elif match := re.search(r"LL/token: (\S+)", line):
                    yield time.perf_counter() - start_time, float(match[1])

"""The CPU time, on one thread, to reach the log-likelihood that each other tool has after a fixed number of sweeps."""

import gzip
import tempfile
import time
from pathlib import Path

import numpy as np
import topica

import kdlda_widgets as kd

from .baselines import ALPHA, BETA, convert_tomotopy_model, create_tomotopy_model
from .data import list_tokens

TOPIC_COUNTS, TOKEN_COUNT = (300, 1000), 300_000
TOMOTOPY_SWEEPS, WARP_SWEEPS = 100, 300  # a Metropolis-Hastings sweep is cheaper, and gains less
MIN_SWEEPS, SWEEP_INTERVAL, MAX_SWEEPS = 45, 5, 300


def measure_cpu_time(function, *arguments, **options):
    start_time = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start_time


def fit_tomotopy(corpus, topic_count):
    """Return the seconds and the log-likelihood."""
    baseline = create_tomotopy_model(corpus, topic_count)
    seconds = measure_cpu_time(baseline.train, TOMOTOPY_SWEEPS, workers=1)
    return seconds, convert_tomotopy_model(corpus, baseline).log_likelihood()


def fit_warp_lda(corpus, topic_count):
    """Return the seconds and the log-likelihood."""
    baseline = topica.LDA(topic_count, alpha_sum=ALPHA * topic_count, beta=BETA, optimize_interval=0, sampler="warp")
    options = {"num_samples": 1, "sample_interval": 1, "keep_theta_draws": False, "check_every": 0, "progress": False}
    seconds = measure_cpu_time(baseline.fit, list_tokens(corpus), iters=WARP_SWEEPS, **options)
    with tempfile.TemporaryDirectory() as directory:
        baseline.save_state(path := str(Path(directory, "state.gz")))
        with gzip.open(path, "rt") as lines:
            assignments = np.array([int(line.split()[-1]) for line in lines if not line.startswith("#")])
    return seconds, kd.TopicModel(corpus, topic_count, ALPHA, BETA, start=assignments).fit(1).log_likelihood()


def measure_curve(corpus, topic_count, target):
    """Yield (seconds, sweeps, log-likelihood) until the log-likelihood reaches `target`."""
    model, seconds = kd.TopicModel(corpus, topic_count, ALPHA, BETA, threads=1), 0
    while model.sweeps < MAX_SWEEPS:
        seconds += measure_cpu_time(model.fit, SWEEP_INTERVAL if model.sweeps else MIN_SWEEPS)
        yield seconds, model.sweeps, (log_likelihood := model.log_likelihood())
        if log_likelihood >= target:
            return


def generate_tables(datasets):
    corpus, rows = datasets.load_corpus("news", TOKEN_COUNT), []
    kd.TopicModel(corpus, max(TOPIC_COUNTS), ALPHA, BETA).fit(5)  # compiles the sparse kernel
    for topic_count in TOPIC_COUNTS:
        results = {"tomotopy": fit_tomotopy(corpus, topic_count), "WarpLDA": fit_warp_lda(corpus, topic_count)}
        curve = list(measure_curve(corpus, topic_count, max(target for _, target in results.values())))
        for tool, (baseline_seconds, target) in results.items():
            row = {"topics": topic_count, "tool": tool, "its s": baseline_seconds, "its LL": f"{target:.3f}"}
            if point := next((point for point in curve if point[2] >= target), None):
                row |= {"our s": point[0], "sweeps": point[1], "our LL": f"{point[2]:.3f}"}
            rows.append(row | {"× faster": baseline_seconds / point[0] if point else f"not in {MAX_SWEEPS} sweeps"})
    yield f"time to equal log-likelihood (LL) on {corpus.n_tokens:,} tokens of news", rows

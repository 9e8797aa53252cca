"""The time to reach the log-likelihood and held-out perplexity that tomotopy has after 300 sweeps."""

import numpy as np

import kdlda_widgets as kd

from .baselines import ALPHA, convert_tomotopy_model, fit_tomotopy
from .data import THREAD_COUNT, time_call

CASES = {  # corpus name: (topic counts, seed count)
    "tweets": ([10, 100], 20),
    "reviews": ([10, 20, 100, 300], 3),
    "speeches": ([50], 3),
    "news": ([20, 100, 300], 2),
    "news, every word": ([50], 2),
}
BASELINE_SWEEPS = 300
MIN_SWEEPS, SWEEP_INTERVAL, MAX_SWEEPS = 50, 10, 500  # the sweeps at which the model is evaluated


def compute_metrics(model, held_out):
    """Return log-likelihood, negated perplexity, and mean and median NPMI. Higher is better for each."""
    return [model.log_likelihood(), -model.perplexity(held_out), *model.coherence().agg(["mean", "median"])]


def measure_curve(corpus, held_out, topic_count, seed):
    """Yield the training seconds, the sweeps and the metrics at each evaluation, whose own time is excluded."""
    seconds, model = time_call(kd.TopicModel, corpus, topic_count, ALPHA, seed=seed, threads=THREAD_COUNT)
    while model.sweeps < MAX_SWEEPS:
        seconds += time_call(model.fit, SWEEP_INTERVAL if model.sweeps else MIN_SWEEPS)[0]
        yield [seconds, model.sweeps, *compute_metrics(model, held_out)]


def compare_convergence(corpus, held_out, topic_count, seed_count):
    """Both tools are averaged over seeds first: the first of several noisy runs to pass a threshold is biased low."""
    fits = (fit_tomotopy(corpus, topic_count, BASELINE_SWEEPS, seed=seed + 1) for seed in range(seed_count))
    baseline_seconds, *targets = np.mean(
        [[seconds, *compute_metrics(convert_tomotopy_model(corpus, model), held_out)] for seconds, model in fits], 0
    )
    row, speedup_with_npmi = {"tomotopy, s": baseline_seconds}, f"not in {MAX_SWEEPS} sweeps"
    for points in zip(*(measure_curve(corpus, held_out, topic_count, seed) for seed in range(seed_count)), strict=True):
        seconds, sweeps, *metrics = np.mean(points, axis=0)
        is_reached = np.greater_equal(metrics, targets)[:3]
        if is_reached[:2].all() and "sweeps" not in row:
            row |= {"sweeps": int(sweeps), "× faster": baseline_seconds / seconds}
            row |= {"perplexity": f"{metrics[1] / targets[1] - 1:+.1%}", "NPMI": f"{metrics[2] - targets[2]:+.3f}"}
            row |= {"median topic's NPMI": f"{metrics[3] - targets[3]:+.3f}"}
        if is_reached.all():
            speedup_with_npmi = baseline_seconds / seconds
            break
    return row | {"× faster with NPMI no worse": speedup_with_npmi}


def generate_tables(datasets):
    rows = []
    for corpus_name, (topic_counts, seed_count) in CASES.items():
        corpus, held_out = datasets.split_corpus(corpus_name)
        for topic_count in topic_counts:
            row = compare_convergence(corpus, held_out, topic_count, seed_count)
            rows.append({"corpus": corpus_name, "topics": topic_count} | row)
    yield "time to tomotopy's log-likelihood and held-out perplexity", rows

"""Synthetic run logs in which the cause of each failure is known."""

import numpy as np
import pandas as pd

import kdlda_widgets as kd

TRIGGERS = {"a": "app.c:3:b0", "b": "app.c:11:b0", "c": "app.c:17:b0"}  # the predicate that triggers each cause


def generate_log(causes="abc", run_count=600, seed=0):
    """Return a wide table of counts, the outcomes, and the cause of each failing run that has exactly one trigger.

    The trigger of each cause in `causes` fails a run with probability 0.8. Trigger "a" is the most frequent.
    """
    generator = np.random.default_rng(seed)
    names, run_ids = [f"app.c:{line}:b0" for line in range(1, 31)], [f"t{index}" for index in range(run_count)]
    usage_profiles = generator.uniform(0.05, 0.9, (4, len(names)))
    is_true = generator.random((run_count, len(names))) < usage_profiles[generator.integers(4, size=run_count)]
    counts = pd.DataFrame(is_true * generator.integers(1, 6, is_true.shape), run_ids, names)
    failures = pd.DataFrame(index=counts.index)
    for (cause, trigger), rate in zip(TRIGGERS.items(), (0.2, 0.08, 0.05), strict=True):
        counts[trigger] = (generator.random(run_count) < rate).astype(int)
        failures[cause] = (counts[trigger] > 0) & (generator.random(run_count) < 0.8) & (cause in causes)
    is_failing, has_one_trigger = failures.any(axis=1), counts[list(TRIGGERS.values())].sum(axis=1) == 1
    return counts, is_failing.map({True: "fail", False: "pass"}), failures[has_one_trigger & is_failing].idxmax(axis=1)


def generate_runs(causes="abc", **options):
    """Return the result of `generate_log` as Runs, and the true causes by run id."""
    counts, outcomes, true_causes = generate_log(causes, **options)
    return kd.Runs.from_frame(counts, outcomes), true_causes

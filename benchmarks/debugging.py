"""Grouping, ranking and counting bugs, compared with k-means and Ochiai.

A directory in runs/ contains branches.csv.gz, runs.csv (run, outcome, cause), predicates.csv and faults.csv (fault,
file, line). One in runs/gzoltar/ contains GZoltar's matrix and spectra, and the faulty lines in buggy_spectra.txt.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import kdlda_widgets as kd

from .data import THREAD_COUNT

SEEDS = range(5)
MIN_RUN_COUNT = 10  # a cause with fewer failing runs is not counted as a bug
MAX_LINE_DISTANCE = 2  # between a fault and a predicate that locates it


def compute_rank(suspects, column, is_near_fault):
    """Return the best rank by `column` of a predicate near the fault. Ties get the worst of their ranks."""
    if not is_near_fault.any():
        return np.nan
    return int((suspects[column] >= suspects.loc[is_near_fault, column].max() - 1e-12).sum())


def get_groups(bugs):
    """Unexplained runs count as one more group."""
    return bugs.groups.reindex(bugs.groups.index.union(bugs.unexplained), fill_value=-1)


def is_near_line(suspects, line):
    return (suspects["line"] - line).abs() <= MAX_LINE_DISTANCE


def rank_faults(bugs, causes, faults):
    """Yield each fault's rank by our score and by Ochiai."""
    all_suspects = bugs.suspects()
    for fault, locations in faults.groupby("fault"):
        if (causes == fault).sum() >= MIN_RUN_COUNT:
            suspects = all_suspects[all_suspects["bug"] == bugs.groups.reindex(causes.index[causes == fault]).mode()[0]]
            pairs = zip(locations["file"], locations["line"], strict=True)
            mask = np.any([(suspects["file"] == file) & is_near_line(suspects, line) for file, line in pairs], axis=0)
            yield compute_rank(suspects, "score", mask), compute_rank(suspects, "ochiai", mask)


def measure_count_errors(runs, all_causes, frequent_causes):
    """Yield the error in the selected number of bugs, for each subset of `frequent_causes`."""
    for bug_count in range(1, len(frequent_causes) + 1):
        for subset in combinations(frequent_causes, bug_count):
            bugs = kd.DeltaLDA(runs, threads=THREAD_COUNT)
            if (is_excluded := (runs.outcomes == "crashed") & ~all_causes.isin(subset)).any():
                bugs.tag(is_excluded, None)
            yield bugs.fit().n_bugs - bug_count


def evaluate_program(datasets, program):
    runs, directory = kd.read_runs(*datasets.get_log_paths(program)), datasets.directory / "runs" / program
    all_causes = pd.read_csv(directory / "runs.csv", index_col="run")["cause"].reindex(runs.ids)
    faults = pd.read_csv(directory / "faults.csv")
    causes = all_causes[all_causes.isin(faults["fault"])]
    frequent_causes = list(causes.value_counts()[lambda counts: counts >= MIN_RUN_COUNT].index)
    models = [kd.DeltaLDA(runs, len(frequent_causes), seed, threads=THREAD_COUNT).fit() for seed in SEEDS]
    is_failing = runs.outcomes == "crashed"
    coverage = runs.counts[np.flatnonzero(is_failing)].sign().toarray()
    kmeans_groups = [
        pd.Series(KMeans(len(frequent_causes), random_state=seed).fit_predict(coverage), runs.ids[is_failing])
        for seed in SEEDS
    ]
    ranks, ochiai_ranks = np.array([pair for model in models for pair in rank_faults(model, causes, faults)]).T
    errors = list(measure_count_errors(runs, all_causes, frequent_causes))
    return {
        "program": program,
        "ARI": np.mean([adjusted_rand_score(causes, get_groups(model)[causes.index]) for model in models]),
        "k-means": np.mean([adjusted_rand_score(causes, groups[causes.index]) for groups in kmeans_groups]),
        "seeds agree": np.mean([adjusted_rand_score(get_groups(a), get_groups(b)) for a, b in combinations(models, 2)]),
        "confidence": models[0].confidence.reindex(causes.index).mean(),
        "right": causes.groupby(models[0].groups).transform(lambda group: group == group.mode()[0]).mean(),
        "faults": np.isfinite(ranks).sum() // len(models),
        "mean rank": np.nanmean(ranks),
        "Ochiai's": np.nanmean(ochiai_ranks),
        "bugs counted right": f"{errors.count(0)} of {len(errors)}",
        "worst": max(errors, key=abs),
    }


def evaluate_single_bug(directory):
    bugs = kd.DeltaLDA(kd.read_runs(directory), threads=THREAD_COUNT).fit()
    suspects = bugs.suspects()[lambda table: table["bug"] == bugs.groups.mode()[0]]
    locations = [line.split("#") for line in (directory / "buggy_spectra.txt").read_text().split()]
    masks = [
        suspects["predicate"].str.startswith(f"{class_name}#") & is_near_line(suspects, int(line))
        for class_name, line in locations
    ]
    rank, ochiai_rank = (compute_rank(suspects, column, np.any(masks, axis=0)) for column in ("score", "ochiai"))
    return {"set": directory.name, "bugs": bugs.n_bugs, "rank": rank, "Ochiai's": ochiai_rank}


def generate_tables(datasets):
    programs = [path.parent.name for path in sorted(datasets.directory.glob("runs/*/faults.csv"))]
    yield "several bugs", [evaluate_program(datasets, program) for program in programs]
    yield "one bug", [evaluate_single_bug(path) for path in sorted(datasets.directory.glob("runs/gzoltar/*"))]

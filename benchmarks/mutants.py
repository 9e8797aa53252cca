"""Grouping and ranking on real test suites with planted faults, as DATA/mutants/*.json specifies them.

The packages' sources are downloaded with pip. Scores are over the tests that exactly one fault fails.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
lazy from sklearn.metrics import adjusted_rand_score

import kdlda_widgets as kd

TIMEOUT_SECONDS = 20


def download_source(specification, directory):
    name, version = specification["package"], specification["version"]
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name, f"{name}=={version}"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    shutil.unpack_archive(directory / f"{name}-{version}.tar.gz", directory, filter="data")
    return directory / f"{name}-{version}"


def run_variant(specification, faults, source_directory, directory, *options):
    """Copy the source to `directory`, plant `faults`, and return pytest's output; it is empty after a timeout."""
    shutil.copytree(source_directory, directory)
    for fault in sorted(faults, key=lambda fault: -fault["start"]):
        lines = (directory / fault["file"]).read_bytes().split(b"\n")
        line = lines[fault["line"] - 1]
        lines[fault["line"] - 1] = line[: fault["start"]] + fault["replacement"].encode() + line[fault["end"] :]
        (directory / fault["file"]).write_bytes(b"\n".join(lines))
    command = [sys.executable, "-m", "pytest", "-q", "-o", "addopts=", *options, *specification["pytest_arguments"]]
    paths = os.pathsep.join(map(str, [directory, directory / "src", Path(kd.__file__).parents[1]]))
    environment = os.environ | {"PYTHONPATH": paths, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    try:
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        return subprocess.run(
            command, cwd=directory, env=environment, timeout=TIMEOUT_SECONDS, check=False, **streams
        ).stdout
    except subprocess.TimeoutExpired:
        return ""


def record_variant(specification, faults, source_directory):
    options = "-p", "kdlda_widgets.recording", "--record-runs", "tests.runs", "--record-source", specification["source"]
    with tempfile.TemporaryDirectory() as temporary:
        run_variant(specification, faults, source_directory, directory := Path(temporary, "variant"), *options)
        return kd.read_runs(directory / "tests.runs")


def list_variants(specification):
    """The specification's variants, and each of their faults alone."""
    variants = list(specification["variants"].values())
    return variants + [[fault] for fault in {(f["file"], f["line"]): f for faults in variants for f in faults}.values()]


def rank_line(suspects, column, fault):
    """Ties get their mean rank."""
    scores = suspects.groupby(["file", "line"])[column].max().round(9)
    score = scores.get((fault["file"], fault["line"]), -np.inf)
    return (scores > score).sum() + ((scores == score).sum() + 1) / 2


def score_variant(runs, faults):
    bugs, failing = kd.DeltaLDA(runs).fit(), runs.ids[runs.outcomes == "crashed"]
    groups, suspects = bugs.groups.reindex(failing).fillna(-1), bugs.suspects()
    cause_counts = Counter(test for fault in faults for test in fault["failing"])
    truth = pd.Series({test: index for index, fault in enumerate(faults) for test in fault["failing"]})
    truth = truth[[cause_counts[test] == 1 and test in failing for test in truth.index]]
    main_bugs = groups[truth.index].groupby(truth).agg(lambda values: values.mode()[0])
    main_faults = truth.groupby(groups[truth.index]).agg(lambda values: values.mode()[0])
    grouped = truth[groups[truth.index] >= 0]
    return {
        "faults": len(faults), "found": bugs.n_bugs, "ARI": adjusted_rand_score(truth, groups[truth.index]),
        "ranks": [rank_line(suspects[suspects["bug"] == bug], "score", faults[index]) for index, bug in main_bugs.items()],
        "Ochiai's": [rank_line(suspects, "ochiai", faults[index]) for index in main_bugs.index],
        "confidences": bugs.confidence[grouped.index].tolist(),
        # A run is grouped rightly if its bug is mainly its fault's, and its fault mainly in its bug.
        "is_right": [main_bugs[fault] == groups[run] and main_faults[groups[run]] == fault for run, fault in grouped.items()],
    }  # fmt: skip


def summarize_scores(table):
    several, single = table[table["faults"] > 1], table[table["faults"] == 1]
    return {
        "variants": len(several), "ARI": several["ARI"].mean(), "bug count exact": (several["faults"] == several["found"]).mean(),
        "median rank": np.median(several["ranks"].sum()), "Ochiai's": np.median(several["Ochiai's"].sum()),
        "one fault as one bug": f"{(single['found'] == 1).sum()} of {len(single)}",
    }  # fmt: skip


def tabulate_calibration(table):
    runs = table[["confidences", "is_right"]].explode(["confidences", "is_right"]).dropna().astype(float)
    bins = runs.groupby(pd.cut(runs["confidences"], [-0.1, 0.5, 0.7, 0.9, 1]), observed=True)
    return bins.mean().assign(runs=bins.size()).to_dict("records")


def generate_tables(datasets):
    rows = []
    for path in sorted(datasets.directory.glob("mutants/*.json")):
        specification = json.loads(path.read_text())
        with tempfile.TemporaryDirectory() as temporary:
            source_directory = download_source(specification, Path(temporary))
            for faults in list_variants(specification):
                rows.append(
                    {"project": path.stem}
                    | score_variant(record_variant(specification, faults, source_directory), faults)
                )
    table = pd.DataFrame(rows)
    yield (
        "by project",
        [{"project": name} | summarize_scores(part) for name, part in [*table.groupby("project"), ("all", table)]],
    )
    yield "confidence", tabulate_calibration(table)

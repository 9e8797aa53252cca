from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import integrate
from sklearn.metrics import adjusted_rand_score

import kdlda_widgets as kd
from kdlda_widgets.debugging.details import Failure, Frame, RunDetails
from kdlda_widgets.debugging.graded_hazards import GradedHazards
from kdlda_widgets.debugging.partition import Evidence

from .synthetic_logs import TRIGGERS, generate_log


def make_suite(tests, failures=None):
    """`tests` maps a name to its functions, a letter each; failing tests start with "f". 60 other tests pass."""
    tests = tests | {f"p{index}": f"0{index % 9 + 1}{index // 9 + 1}" for index in range(60)}
    lines = pd.DataFrame(
        [
            (test, f"{function}.py:{line}", 1)
            for test, functions in tests.items()
            for function in set(functions)
            for line in (1, 2, 3)
        ],
        columns=["run", "predicate", "count"],
    )
    runs = kd.Runs.from_frame(lines, {test: "fail" if test[0] == "f" else "pass" for test in tests})
    return replace(runs, details=RunDetails(failures or {}))


def list_groups(model):
    return sorted(sorted(runs) for runs in model.groups.groupby(model.groups).groups.values())


def test_six_bugs_of_two_failures_each_are_found():
    model = kd.DeltaLDA(
        make_suite({f"f{name}{index}": f"0{name}{index}" for name in "abcdef" for index in (1, 2)})
    ).fit()
    assert list_groups(model) == [[f"f{name}1", f"f{name}2"] for name in "abcdef"]
    assert sorted(model.suspects(1)["file"]) == [f"{name}.py" for name in "abcdef"]
    assert model.confidence.min() > 0.7


def test_one_bug_reached_from_many_callers_is_not_split_by_parametrized_tests():
    tests = {f"f{caller}[{index}]": f"0x{caller}" for caller in "abc" for index in range(100)} | {"px": "0x"}
    failures = dict.fromkeys(tests, Failure("AssertionError", "", (Frame("test.py", 1, "test"),)))
    model = kd.DeltaLDA(make_suite(tests, failures)).fit()
    assert (model.n_bugs, model.suspects(1)["file"].item()) == (1, "x.py")


def test_traceback_joins_runs_and_ranks_its_line_first():
    tests = {f"f{name}{index}": f"0x{name}{index}" for name in "ab" for index in (1, 2)} | {
        f"px{i}": f"0x{i}" for i in range(1, 9)
    }
    failures = {test: Failure("KeyError", f"'{test}'", (Frame("x.py", 2, "get"),)) for test in tests if test[0] == "f"}
    without, with_tracebacks = (kd.DeltaLDA(make_suite(tests, each)).fit() for each in (None, failures))
    assert (without.n_bugs, with_tracebacks.n_bugs) == (2, 1)
    assert with_tracebacks.suspects(1)["predicate"].item() == "x.py:2"


def test_run_between_two_bugs_has_lower_confidence():
    tests = {f"f{name}{index}": f"0{name}{index}" for name in "ab" for index in (1, 2, 3)} | {"fboth": "0ab"}
    confidence = kd.DeltaLDA(make_suite(tests)).fit().confidence
    assert confidence["fboth"] < 0.8 < confidence.drop("fboth").min()


def test_edits_of_small_suite_keep_other_groups():
    model = kd.DeltaLDA(
        make_suite({f"f{name}{index}": f"0{name}{index}" for name in "abc" for index in (1, 2, 3)})
    ).fit()
    model.merge(*model.groups[["fa1", "fb1"]])
    assert list_groups(model) == [["fa1", "fa2", "fa3", "fb1", "fb2", "fb3"], ["fc1", "fc2", "fc3"]]
    one = kd.DeltaLDA(model.runs, 1).fit()
    one.create(["fc1"])
    assert list_groups(one) == list_groups(model)


@pytest.mark.filterwarnings("ignore:.*without coverage")
@pytest.mark.parametrize("run_count", [60, 600])
def test_run_without_coverage_is_unexplained(run_count):
    counts, outcomes, _ = generate_log(run_count=run_count)
    counts.loc["t0"], outcomes["t0"] = 0, "fail"
    model = kd.DeltaLDA(kd.Runs.from_frame(counts, outcomes)).fit()
    assert "t0" in model.unexplained and "t0" not in model.groups and "t0" not in model.confidence
    assert "t0" not in model.assign(["t0"], model.bugs[0]).unexplained


def test_run_that_meets_no_signature_is_unexplained():
    counts, outcomes, _ = generate_log()
    outcomes[flaky := counts.index[counts[list(TRIGGERS.values())].sum(axis=1) == 0][0]] = "fail"
    assert list(kd.DeltaLDA(kd.Runs.from_frame(counts, outcomes)).fit().unexplained) == [flaky]


def test_name_follows_its_runs_through_retagging(tmp_path):
    model = kd.DeltaLDA(
        make_suite({f"f{name}{index}": f"0{name}{index}" for name in "ab" for index in (1, 2, 3)})
    ).fit()
    model.rename(model.groups["fa1"], "first").tag(["fa1", "fa2", "fa3"], None).save(tmp_path / "bugs.kdlda")
    assert model.names == {}
    restored = kd.load(tmp_path / "bugs.kdlda").tag(["fa2", "fa3"], "crashed")
    assert restored.names == {restored.groups["fa2"]: "first"}


def test_group_score_equals_numerical_integration():
    priors, passing, covers = np.array([0.2, 0.5, 0.3]), np.array([0.0, 3, 9]), np.array([[True, False, True]])
    evidence = Evidence(covers, np.array([2.0]), priors, passing, np.zeros((1, 0), bool), np.zeros(0), 1.0)
    expected = sum(
        priors[j] * integrate.quad(lambda rate, j=j: rate**2 * (1 - rate) ** passing[j], 0, 1)[0] for j in (0, 2)
    )
    assert evidence.score_groups(covers, evidence.weights, evidence.keys) == pytest.approx([np.log(expected)])


def test_graded_hazards_separate_bugs_that_every_run_reaches():
    generator = np.random.default_rng(0)
    counts = 1 + generator.geometric(0.1, (1500, 6))
    triggers = generator.random((1500, 2)) < 0.6 * (counts[:, :2] / 40) ** 2
    tokens, is_failing = kd.Runs.from_frame(pd.DataFrame(counts).add_prefix("p")).counts, triggers.any(axis=1)
    start = np.eye(2)[generator.integers(2, size=is_failing.sum())]
    shares = GradedHazards(tokens[is_failing], tokens[~is_failing]).fit_shares(start, start >= 0, np.ones(1500))
    assert adjusted_rand_score(triggers[is_failing, 0], shares.argmax(axis=1)) > 0.35

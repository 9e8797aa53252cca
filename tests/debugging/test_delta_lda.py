import copy
import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.debugging import chains
from kdlda_widgets.debugging.runs import compute_token_counts
from kdlda_widgets.debugging.sources import SourceRoot

from ..widgets.commands import send_command
from .synthetic_logs import TRIGGERS, generate_log, generate_runs

RUNS, TRUE_CAUSES = generate_runs()


@pytest.fixture
def model():
    return kd.DeltaLDA(RUNS).fit()


def get_first_run(cause):
    return TRUE_CAUSES.index[cause == TRUE_CAUSES][0]


def capture_results(model):
    tables = model.suspects().to_csv(), model.summary().to_csv()
    return model.outcomes.tolist(), model.groups.to_dict(), model.names, *tables


@pytest.mark.parametrize("causes", ["a", "bc", "abc"])
@pytest.mark.slow
def test_fit_recovers_bug_count_groups_and_triggers(causes):
    runs, true_causes = generate_runs(causes, seed=4)
    model = kd.DeltaLDA(runs).fit()
    assert model.n_bugs == len(causes)
    assert list(model.groups.index) == list(runs.ids[runs.outcomes == "crashed"])
    top_suspects = model.suspects(1).set_index("bug")["predicate"]
    assert list(top_suspects[model.groups[true_causes.index]]) == list(true_causes.map(TRIGGERS))
    assert model.confidence[true_causes.index].min() > 0.9
    summary = model.summary()
    assert list(model.groups[summary["typical_run"]]) == model.bugs
    assert set(runs.outcomes[summary["nearest_passing_run"]]) == {"successful"}


def test_confidence_is_lower_for_runs_with_two_triggers(model):
    counts, _, _ = generate_log()
    has_both_triggers = (counts[TRIGGERS["a"]] > 0) & (counts[TRIGGERS["b"]] > 0)
    assert model.confidence[counts.index[has_both_triggers].intersection(model.groups.index)].mean() < 0.8


def test_successful_runs_have_no_tokens_in_bug_topics(monkeypatch):
    created_chains, create_chain = [], chains.create_chain

    def record_chain(problem, rows, random_key):
        chain = create_chain(problem, rows, random_key)
        created_chains.append((rows, chain))
        return chain

    monkeypatch.setattr(chains, "create_chain", record_chain)
    model = kd.DeltaLDA(RUNS, 3).fit().attach(TRIGGERS["a"], 0)
    is_passing = (RUNS.outcomes == "successful").to_numpy()
    assert len(created_chains) == 2 * chains.CHAIN_COUNT
    for rows, chain in created_chains:
        is_bug_token = chain.assignments >= 12
        assert is_bug_token.any()
        assert not is_bug_token[np.repeat(is_passing[rows], chain.config.corpus.lengths)].any()
    assert not model.bug_weights[is_passing].any(axis=None)


@pytest.mark.filterwarnings("ignore:.*without coverage")
def test_suspect_scores_match_their_formulas():
    counts = pd.DataFrame({"f.c:1:b0": [1, 1, 1, 0, 0], "f.c:1:b1": [0, 0, 0, 1, 0], "never": 0})
    runs = kd.Runs.from_frame(counts, ["fail", "fail", "pass", "pass", "pass"])
    table = kd.DeltaLDA(runs, 1).fit().suspects().set_index("predicate")
    assert table.loc["f.c:1:b0", ["score", "ochiai", "increase", "failing", "passing"]].tolist() == pytest.approx(
        [1, 2 / 6**0.5, 2 / 3 - 2 / 4, 1, 1 / 3]
    )
    assert table.loc["never", "score"] == 0
    assert np.isfinite(table.select_dtypes(float)).all(axis=None)


def test_large_count_has_capped_tokens_and_is_top_suspect():
    token_counts = compute_token_counts(np.array([1, 16, 31, 32, 64, 4096, 1e9, 1e18]))
    assert list(token_counts) == [1, 16, 16, 17, 18, 24, 24, 24]
    counts, _, _ = generate_log()
    times_out = np.arange(len(counts)) % 10 == 0
    runs = kd.Runs.from_frame(counts.assign(loop=np.where(times_out, 10**9, 3)), np.where(times_out, "timeout", "ok"))
    top_suspects = kd.DeltaLDA(runs).fit().suspects(1)
    assert top_suspects[["predicate", "failing_count", "passing_count"]].values.tolist() == [["loop", 10**9, 3]]


@pytest.mark.parametrize(
    ("outcome", "note", "grouped_count"), [("pass", "no bugs", 0), ("fail", "nothing to contrast", 600), ("", "Tag", 0)]
)
@pytest.mark.filterwarnings("ignore:.*without an outcome")
def test_fit_with_single_outcome_sets_note(outcome, note, grouped_count):
    model = kd.DeltaLDA(kd.Runs.from_frame(generate_log()[0], [outcome] * 600)).fit()
    assert note in model.note
    assert len(model.groups) == grouped_count
    assert np.isfinite(model.suspects()["score"]).all()
    assert len(model.usage_topics()) == 12
    assert note in model.to_markdown()
    assert note in kd.Debugger(model).view["notes"][0]


def test_tag_regroups_runs_and_keeps_bug_ids(model):
    bug_a, bug_b, bug_c = model.groups[[get_first_run(cause) for cause in "abc"]]
    model.rename(bug_c, "rare").tag(model.groups == bug_a, None)
    assert (model.bugs, model.names) == (sorted([bug_b, bug_c]), {bug_c: "rare"})
    assert model.tag([get_first_run("b")], "unknown").bug_weights.loc[get_first_run("b"), bug_b] > 0
    assert get_first_run("b") not in model.groups


def test_merge_split_assign_dismiss_and_attach_take_effect(model):
    bug_a, bug_b, bug_c = model.groups[[get_first_run(cause) for cause in "abc"]]
    assert set(model.merge(bug_b, bug_c).groups[TRUE_CAUSES.index[TRUE_CAUSES != "a"]]) == {bug_b}
    new_bug = model.split(bug_b)
    assert (model.groups[TRUE_CAUSES.index] == TRUE_CAUSES.map({"a": bug_a, "b": bug_b, "c": new_bug})).all()
    assert model.assign([get_first_run("a")], bug_b).groups[get_first_run("a")] == bug_b
    assert TRIGGERS["a"] not in list(model.dismiss(TRIGGERS["a"]).suspects()["predicate"])
    assert model.attach("app.c:5:b0", bug_b).suspects(1).set_index("bug")["predicate"][bug_b] == "app.c:5:b0"
    assert model.suspects(1).set_index("bug")["p_topic"][bug_b] > 0


def test_create_from_one_run_groups_runs_with_same_cause():
    runs, true_causes = generate_runs("ab")
    model = kd.DeltaLDA(runs, 1).fit()
    new_bug = model.create(true_causes.index[true_causes == "b"][:1])
    assert ((model.groups[true_causes.index] == new_bug) == (true_causes == "b")).mean() > 0.95


@pytest.mark.parametrize("outcome", ["crashed", "successful", "unknown", None])
@pytest.mark.parametrize("has_fixed_bugs", [False, True])
def test_state_with_single_tag_survives_serialization(outcome, has_fixed_bugs):
    model = kd.DeltaLDA(generate_runs(run_count=60)[0]).fit()
    if has_fixed_bugs:
        model.create(model.groups.index[:2])
    model.tag(model.runs.ids, outcome)
    assert copy.deepcopy(model).undo().redo().groups.equals(model.groups)


@pytest.mark.slow
def test_random_edits_survive_undo_serialization_and_replay():
    applied_edits = []

    @settings(max_examples=12)
    @given(st.randoms(use_true_random=True))
    def check_edit_sequence(random):
        model = kd.DeltaLDA(generate_runs(run_count=120)[0], threads=random.choice([1, 2])).fit()
        for _ in range(6):
            before, runs, rounds = capture_results(model), random.sample(list(model.runs.ids), 2), random.choice([0, 1])
            bug, other, predicate = *random.choices(model.bugs, k=2), random.choice(list(model.runs.predicates.index))
            method, *arguments = random.choice([
                ("tag", runs, random.choice(["crashed", "successful", "unknown", None])), ("assign", runs, bug),
                ("create", runs), ("merge", bug, other), ("split", bug), ("rename", bug, runs[0]),
                ("attach", predicate, bug), ("dismiss", predicate),
            ])  # fmt: skip
            solved_before = capture_results(copy.deepcopy(model).fit())  # undo and redo end deferred inference
            step_count = len(model.steps)
            try:
                getattr(model, method)(*arguments, rounds=rounds)
            except ValueError as error:
                assert method in ("merge", "split", "rename"), error
                assert capture_results(model) == before
                continue
            if len(model.steps) == step_count:  # the edit was already in force
                assert capture_results(model) == before
                continue
            applied_edits.append(method)
            restored = copy.deepcopy(model)
            assert capture_results(restored) == capture_results(model)
            assert capture_results(restored.undo()) == solved_before
            assert capture_results(restored.redo()) == capture_results(copy.deepcopy(model).fit())
            model = random.choice([model, restored])
        exec(model.to_python(), namespace := {"runs": model.runs})
        assert capture_results(namespace["bugs"]) == capture_results(model)

    check_edit_sequence()
    assert len(applied_edits) >= 48  # of 72
    assert sum(method in ("merge", "split", "rename") for method in applied_edits) >= 5


def test_delegated_method_has_public_name_signature_and_docstring(model):
    assert model.suspects.__name__ == "suspects"
    assert list(inspect.signature(model.suspects).parameters) == ["n"]
    assert "n : int, optional" in model.suspects.__doc__


def test_markdown_report_escapes_names(tmp_path):
    counts, outcomes, _ = generate_log("a")
    model = kd.DeltaLDA(kd.Runs.from_frame(counts.rename(columns={TRIGGERS["a"]: "x|`y`\n# z"}), outcomes)).fit()
    report = model.rename(0, "<b>@all").to_markdown(tmp_path / "bugs.md")
    assert "## Bug 0: `<b>@all`" in report
    assert "| `` x\\|`y`\\n# z `` |" in report
    assert (tmp_path / "bugs.md").read_text() == report


def test_source_root_rejects_paths_outside_root(tmp_path):
    (tmp_path / "root/src").mkdir(parents=True)
    (tmp_path / "root/src/app.c").write_text("inside")
    (tmp_path / "secret.c").write_text("outside")
    (tmp_path / "root/link.c").symlink_to(tmp_path / "secret.c")
    root = SourceRoot(tmp_path / "root")
    assert root.read_file("C:\\build\\src\\app.c").lines == root.read_file("app.c").lines == ["inside"]
    for logged_path in ("../secret.c", str(tmp_path / "secret.c"), "link.c", "*", ".."):
        with pytest.raises(ValueError, match="source root"):
            root.read_file(logged_path)


def test_debugger_tags_runs_that_match_filter(model):
    debugger = kd.Debugger(model)
    response = send_command(debugger, "runs", query={"text": "T1*9", "sort": "run", "falling": True}, page=0)
    assert response["result"]["runs"][0]["run"] == "t199"
    send_command(
        debugger, "edit", method="tag", arguments=[{"rows": [], "span": [0, 599], "query": {"text": "t1"}}, None]
    )
    debugger.wait()
    assert ((model.outcomes == "set aside") == RUNS.ids.str.startswith("t1")).all()
    assert "source_root" in send_command(debugger, "source", column=0)["error"]["message"]

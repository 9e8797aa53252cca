import os
import shutil
import time
from pathlib import Path

import numpy as np
import pytest

import kdlda_widgets as kd
from kdlda_widgets.history import checkpoints
from kdlda_widgets.model.chain import Chain

from ..serialization.test_schema import SAVED, VERSION_2
from ..widgets.commands import send_command, send_edit


def open_explorer(corpus, n_topics=6, sweeps=30, **options):
    return kd.Explorer(kd.TopicModel(corpus, n_topics, **options).fit(sweeps))


def answer(explorer, restore, entry=None):
    send_command(explorer, "answer_offer", key=(entry or explorer.view["offer"])["key"], restore=restore)
    explorer.wait()
    return explorer


@pytest.fixture
def edited(corpus):
    explorer = open_explorer(corpus)
    send_edit(explorer, "move", ["a01"], 2)
    send_edit(explorer, "keep_apart", "c00", "c01")
    send_edit(explorer, "rename", 3, "third")
    return explorer.model


def test_restore_is_exact_and_runs_no_sweep(corpus, edited, monkeypatch):
    explorer = open_explorer(corpus, sweeps=5)
    assert (explorer.view["offer"]["edits"], explorer.view["offer"]["labels"][-1]) == (3, "name topic 3 'third'")
    monkeypatch.delattr(Chain, "run_sweep")
    model = answer(explorer, True).model
    assert (model.to_python(), model.names) == (edited.to_python(), {3: "third"})
    for _ in range(3):
        assert model.topic_word.equals(edited.topic_word)
        assert np.array_equal(model.undo().assignments, edited.undo().assignments)


def test_offer_does_not_return_after_restore_undo_or_rename(corpus, edited):
    explorer = answer(open_explorer(corpus), True)
    for action in (lambda: None, explorer.model.undo, lambda: explorer.model.rename(0, "other")):
        action()
        explorer.wait()
        assert (explorer.view["offer"], kd.Explorer(explorer.model).view["earlier"]) == (None, [])
    assert open_explorer(corpus).view["offer"]["labels"][-1] == "name topic 0 'other'"


def test_work_that_restore_replaces_stays_available(corpus, edited):
    send_edit(explorer := open_explorer(corpus), "remove_words", ["f00"])
    (replaced,) = answer(explorer, True).view["earlier"]
    assert [step.label for step in answer(explorer, True, replaced).model.steps] == ["remove f00"]
    assert [entry["edits"] for entry in explorer.view["earlier"]] == [3]


def test_dismiss_affects_one_entry_and_can_be_taken_back(corpus, edited):
    send_edit(open_explorer(corpus), "remove_words", ["f00"])
    assert answer(open_explorer(corpus), False).view["offer"] is None
    explorer = open_explorer(corpus)
    assert (explorer.view["offer"]["edits"], not explorer.model.steps) == (3, True)
    assert len(answer(explorer, True, explorer.view["earlier"][0]).model.steps) == 1


def test_only_same_model_is_offered(corpus, edited):
    seeded = kd.TopicModel(corpus, 6).add(kd.TopicInSet(0, "a00")).fit(1)
    for explorer in (open_explorer(corpus, 5), open_explorer(corpus, seed=1), kd.Explorer(seeded)):
        assert explorer.view["earlier"] == []
    assert [entry["edits"] for entry in open_explorer(corpus).view["earlier"]] == [3]


def test_only_same_notebook_is_offered_even_if_renamed(corpus, tmp_path, monkeypatch):
    def open_in(name):
        (tmp_path / name).touch()
        monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / name))
        return open_explorer(corpus)

    send_edit(open_in("a.ipynb"), "rename", 0, "mine")
    assert open_in("b.ipynb").view["offer"] is None
    assert open_in("a.ipynb").view["offer"]["notebook"] == "a.ipynb"
    (tmp_path / "a.ipynb").rename(tmp_path / "c.ipynb")
    assert open_in("c.ipynb").view["offer"]["notebook"] == "a.ipynb"


def test_sampling_is_checkpointed_during_play(corpus):
    send_command(playing := open_explorer(corpus), "control", action="play")
    deadline = time.monotonic() + 30
    while not (explorer := open_explorer(corpus)).view["offer"] or explorer.view["offer"]["sweeps"] == "31 sweeps":
        assert time.monotonic() < deadline
    send_command(playing, "control", action="pause")
    playing.wait()
    assert np.array_equal(answer(explorer, True).model.assignments, playing.model.assignments)


def test_rerun_notebook_leaves_one_checkpoint_and_no_offer(corpus, tmp_path):
    for _ in range(3):
        explorer = open_explorer(corpus)
        explorer.model.create("a00", name="first")
        explorer.wait()
    assert (explorer.view["offer"], len(list(tmp_path.glob("journal/*/*")))) == (None, 1)


def test_large_history_keeps_its_latest_states(corpus, monkeypatch, edited):
    monkeypatch.setattr(checkpoints, "MAX_UNDO_BYTES", 1)
    kd.Explorer(edited.rename(0, "first")).wait()
    model = answer(open_explorer(corpus), True).model
    assert model.undo().names == {3: "third"}
    with pytest.raises(ValueError, match="most recent states"):
        model.undo()


def test_damaged_checkpoint_changes_nothing(corpus, edited, tmp_path):
    for path in tmp_path.glob("journal/*/*/*.zst"):
        path.write_bytes(path.read_bytes()[:-1])
    explorer = answer(open_explorer(corpus), True)
    assert ("damaged" in explorer.view["notice"], explorer.model.steps) == (True, [])


def test_debugger_work_is_restored():
    bugs = kd.load(SAVED / "version_3_runs.kdlda")
    kd.Debugger(bugs).wait()
    debugger = answer(kd.Debugger(kd.DeltaLDA(bugs.runs, **bugs.settings).fit()), True)
    assert (debugger.bugs.to_python(), debugger.bugs.groups.to_dict()) == (bugs.to_python(), bugs.groups.to_dict())


def install_journal(version):
    directory = Path(os.environ["KDLDA_JOURNAL_DIR"], VERSION_2["journal_fingerprint"])
    directory.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(SAVED / f"version_{version}_journal.json", directory / f"{str(version) * 32}.json"))


def test_version_2_journal_restores_same_topics(corpus):
    """If the sampler changes and this fails, version 2 must no longer be replayed."""
    install_journal(2)
    model = answer(open_explorer(corpus, seed=3), True).model
    assert (model.assignments @ np.arange(corpus.n_tokens), model.names) == (
        VERSION_2["journal_checksum"],
        {3: "third"},
    )


def test_version_1_journal_is_listed_but_never_applied(corpus):
    install_journal(1)
    explorer = open_explorer(corpus, seed=3)
    assert (explorer.view["offer"]["restorable"], len(explorer.view["offer"]["labels"])) == (False, 5)
    assert (answer(explorer, True).model.steps, "0.1.0" in explorer.view["notice"]) == ([], True)


def test_expiry_deletes_only_journals(corpus, edited, tmp_path):
    old_journal, (checkpoint,) = install_journal(2), tmp_path.glob("journal/*/*/")
    foreign_paths = [tmp_path / "journal/cache" / f"{'a' * 32}.json", checkpoint.with_name(f"{'b' * 32}.json"), checkpoint / "notes.txt"]  # fmt: skip
    for path in foreign_paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text('{"owner": "another program"}')
    for path in tmp_path.glob("journal/**/*.*"):
        os.utime(path, (1e9, 1e9))
    open_explorer(corpus).wait()
    assert not old_journal.exists()
    assert set(tmp_path.glob("journal/**/*.*")) == set(foreign_paths)

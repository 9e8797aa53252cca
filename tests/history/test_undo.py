import copy
import io
import os
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.serialization import arrays

from ..fuzzing import is_validation_error
from ..planted import assert_counts_agree, generate_corpus
from .states import capture_state, replay_generated_code

CORPUS = generate_corpus(themes="abc", n_documents=600, length=45, n_words=8)


def apply_random_edit(model, random):
    def choose_topic():
        return random.choice(model.topics)

    first, second, third, fourth = random.sample(model.corpus.vocabulary, 4)
    rows, sweeps = random.sample(range(len(model.corpus)), 5), {"sweeps": random.choice([0, 1, 7])}
    random.choice([
        lambda: model.move([first, second], to=choose_topic(), **sweeps),
        lambda: model.move([first], to=choose_topic(), source=choose_topic(), **sweeps),
        lambda: model.create([first], **sweeps),
        lambda: model.split(choose_topic(), [first, second], [third, fourth], **sweeps),
        lambda: model.merge(choose_topic(), choose_topic(), **sweeps),
        lambda: model.isolate([first, second], **sweeps),
        lambda: model.delete(choose_topic(), **sweeps),
        lambda: model.remove_words([first], **sweeps),
        lambda: model.remove_documents(rows, **sweeps),
        lambda: model.assign_documents(rows[: random.choice([1, 5])], random.choice([None, *model.topics]), **sweeps),
        lambda: model.describe_topic(choose_topic(), f"{first} and {second}", **sweeps),
        lambda: model.create(documents=rows, **sweeps),
        lambda: model.rename(choose_topic(), f"it's \"{first}\"\n"),
        lambda: model.set_keywords(choose_topic(), [first, f"{second[:2]}*"], **sweeps),
        lambda: model.apply_codebook(kd.Codebook({first: [first], second: {"examples": [f"{third} {fourth}"]}}), **sweeps),
        lambda: model.record_audit({row: choose_topic() for row in rows}),
        lambda: model.lock(choose_topic()),
        lambda: model.unlock(choose_topic()),
        lambda: model.add(kd.MustLink(first, second, eta=random.choice([None, 50])), **sweeps),
        lambda: model.add(kd.CannotLink(first, second, third), **sweeps),
        lambda: model.add(kd.TopicInSet([choose_topic()], documents=rows, strength=random.choice([0.5, 1])), **sweeps),
        lambda: model.add(kd.TopicInSet([choose_topic()], words=[first], exclude=random.random() < 0.5), **sweeps),
        lambda: model.retract(random.sample(model.knowledge, min(len(model.knowledge), 1)), **sweeps),
    ])()  # fmt: skip


def run_random_sequence(random, counts):
    """Apply 16 random operations to a new model, and add the successful ones to the Counter `counts`."""
    model = kd.TopicModel(CORPUS, 4, seed=random.randrange(9)).fit(random.choice([0, 18]))
    for _ in range(16):
        before, step_count, choice = capture_state(model), len(model.steps), random.random()
        if choice < 0.7:
            try:
                apply_random_edit(model, random)
            except ValueError as error:
                assert capture_state(model) == before
                assert is_validation_error(error)
                assert error.__context__ is None or isinstance(error, kd.Conflict)
                continue
            after = capture_state(model)
            if len(model.steps) == step_count:  # the edit was already in force
                assert after[:3] == before[:3]
                continue
            assert capture_state(model.undo()) == before
            assert capture_state(model.redo()) == after
            counts[model.steps[-1].method] += 1
        elif choice < 0.8 and model.steps:
            model.undo()
        elif choice < 0.85 and model.undone_steps:
            model.redo()
        elif choice < 0.93:
            model.fit(random.randrange(1, 12))
        else:
            model = copy.deepcopy(model)  # a round trip through the file format
            assert capture_state(model) == before
    assert_counts_agree(model.fit(3))
    for item, satisfied in zip(model.knowledge, model.satisfaction()["satisfied"], strict=True):
        soft_kinds = kd.knowledge.Link | kd.knowledge.Description | kd.knowledge.Keywords | kd.knowledge.ExampleTexts
        is_hard = not isinstance(item, soft_kinds) and getattr(item, "strength", 1) == 1
        assert satisfied == 1 if is_hard else 0 <= satisfied <= 1
    assert capture_state(replay_generated_code(model)) == capture_state(model)


@pytest.mark.slow
def test_random_edit_sequences_undo_copy_and_replay_exactly():
    counts = Counter()

    @settings(max_examples=60)
    @given(st.randoms(use_true_random=True))
    def check_sequence(random):
        run_random_sequence(random, counts)

    check_sequence()
    assert counts.total() >= 300
    assert set(counts) >= set(kd.TopicModel.edit_registry) - {
        "fit",
        "tag",
        "unlock",
        "restore_words",
    }  # the last two rarely apply


def test_states_spilled_to_disk_are_restored(corpus, monkeypatch):
    monkeypatch.setattr(arrays, "MAX_MEMORY_BYTES", 30_000)
    model, states = kd.TopicModel(corpus, 6).fit(5), []
    for number in range(12):
        states.append(model.assignments)
        model.create([f"a{number:02}"], sweeps=1)
    assert not isinstance(model._history.store._file._file, io.BytesIO)
    assert all(np.array_equal(model.undo().assignments, state) for state in reversed(states))


@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_forked_child_does_not_modify_parent_history(corpus, monkeypatch):
    monkeypatch.setattr(arrays, "MAX_MEMORY_BYTES", 10)
    model = kd.TopicModel(corpus, 6).fit(5).move("a00", to=1, sweeps=1)
    read_descriptor, write_descriptor = os.pipe()
    if (child_id := os.fork()) == 0:
        os.read(read_descriptor, 1)
        os._exit(model.fit(9).undo().sweeps)
    before = model.assignments
    model.move("b00", to=1, sweeps=1)
    os.write(write_descriptor, b".")
    assert os.waitstatus_to_exitcode(os.waitpid(child_id, 0)[1]) == 5
    assert np.array_equal(model.undo().assignments, before)

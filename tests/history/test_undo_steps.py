"""What one undo step covers: annotations, edits without effect, single removed words and joined edits."""

import pytest

import kdlda_widgets as kd
from kdlda_widgets.history.checkpoints import CheckpointWriter, read_checkpoint
from kdlda_widgets.widgets.topic_snapshots import get_knowledge_key
from tests.planted import find_dominant_topic, generate_corpus

ANNOTATIONS = {
    "rename": lambda model: model.rename(0, "first"),
    "tag": lambda model: model.tag([0, 1], "mine"),
    "audit": lambda model: model.record_audit([0], [3]),
}


@pytest.fixture
def model():
    return kd.TopicModel(generate_corpus(n_documents=200), 6).fit(60)


def assert_same_model(model, other):
    assert (model.sweeps, model.names, model.knowledge) == (other.sweeps, other.names, other.knowledge)
    assert (model.assignments == other.assignments).all()
    assert model.topic_word.equals(other.topic_word)
    assert model.document_topic.equals(other.document_topic)


def assert_reproducible(model, tmp_path):
    exec(model.to_python(), variables := {"corpus": model.corpus})
    assert_same_model(model, variables["model"])
    model.save(tmp_path / "model.kdlda")
    assert_same_model(model, kd.load(tmp_path / "model.kdlda"))
    CheckpointWriter(tmp_path / "checkpoint").write(model.create_checkpoint(), {})
    assert_same_model(model, model.from_saved(read_checkpoint(tmp_path / "checkpoint"), model))


@pytest.mark.parametrize("has_examples", [False, True])
@pytest.mark.parametrize("name", ANNOTATIONS)
def test_undo_and_redo_of_annotation_keep_later_sweeps(model, name, has_examples, tmp_path):
    if has_examples:
        model.assign_documents([0, 1], 2, sweeps=3)
    knowledge = model.knowledge
    ANNOTATIONS[name](model)
    annotated, assignments, sweeps = (model.names, model.knowledge), model.fit(25).assignments, model.sweeps
    assert (model.undo().sweeps, model.names, model.knowledge) == (sweeps, {}, knowledge)
    assert (model.assignments == assignments).all()
    assert_reproducible(model, tmp_path)
    assert (model.fit(7).redo().sweeps, model.names, model.knowledge) == (sweeps + 7, *annotated)
    assert_reproducible(model, tmp_path)


@pytest.mark.parametrize("sweeps", [0, 10])
def test_undo_of_name_given_before_or_during_warmup_is_reproducible(sweeps, tmp_path):
    model = kd.TopicModel(generate_corpus(n_documents=3000), 6).fit(sweeps).rename(0, "first").fit(45)
    assert model.undo().sweeps == (10 if sweeps else 45)
    assert_reproducible(model, tmp_path)


def test_undo_of_edit_that_changes_sampling_takes_back_later_sweeps(model):
    assert model.lock(0).fit(5).undo().sweeps == 60
    model.add(kd.Rule("W(i, 'a00') => Z(i, 0)"), sweeps=0)
    assert model.tag([0], "mine", sweeps=5).undo().sweeps == 60


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: model.add(kd.MustLink("a00", "a01")),
        lambda model: model.add(kd.Rule("W(i, 'a00') => Z(i, 0)")),
        lambda model: model.remove_words(["a00"]),
        lambda model: model.remove_documents([3]),
        lambda model: model.lock(0),
        *ANNOTATIONS.values(),
    ],
)
def test_repeated_edit_records_no_step(model, edit):
    edit(model)
    sweeps = model.sweeps
    edit(model)
    model.rename(1, None).restore_words("b00")
    assert (len(model.steps), model.sweeps) == (1, sweeps)


def test_one_of_three_removed_words_is_restored(model, tmp_path):
    model.remove_words(["a00", "a01", "a02"], sweeps=2).restore_words("a01", sweeps=2)
    assert model.knowledge[0].words == ("a00", "a02")
    assert (model.topic_word[["a00", "a01", "a02"]].sum() > 0).tolist() == [False, True, False]
    with pytest.raises(kd.Conflict, match="'a02' has been removed") as raised:
        model.move("a02", to=0)
    assert model.retract(raised.value.chain, sweeps=2).knowledge[0].words == ("a00",)
    assert not model.retract(model.knowledge[0], sweeps=2).knowledge
    assert_reproducible(model, tmp_path)


def test_refused_removal_names_word_and_lock(model):
    model.lock(topic := find_dominant_topic(model, "a29"))
    with pytest.raises(kd.Conflict, match=rf"topic {topic}, which is locked: it would lose 'a29'.*Unlock it first"):
        model.remove_words("a29")


def test_retraction_and_retry_are_one_undo_step(model, tmp_path):
    link = model.add(kd.MustLink("a00", "a01"), sweeps=2).knowledge[0]
    explorer = kd.Explorer(model, journal=False)
    explorer._apply_gesture("keep_apart", ["a00", "a01"], [get_knowledge_key(link)])
    explorer.wait()
    assert_reproducible(model, tmp_path)
    for each in (model, kd.load(tmp_path / "model.kdlda")):
        assert (each.undo().knowledge, each.sweeps) == ([link], 62)
        assert each.redo().knowledge == [kd.CannotLink("a00", "a01")]


def test_refused_retry_keeps_knowledge_and_redo_steps(model):
    link = model.add(kd.MustLink("a00", "a01"), sweeps=2).knowledge[0]
    assignments = model.rename(0, "first").undo().assignments
    with pytest.raises(ValueError, match="99"):
        model.apply_joined_edits([("retract", [link]), ("delete", [99])])
    assert (model.assignments == assignments).all()
    assert (model.knowledge, model.redo().names) == ([link], {0: "first"})

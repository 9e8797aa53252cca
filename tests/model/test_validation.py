import pytest

import kdlda_widgets as kd

from ..planted import find_dominant_topic


def create_conflict_cases(model):
    a, b = find_dominant_topic(model, "a00"), find_dominant_topic(model, "b00")
    chain = [kd.MustLink("a01", "a02"), kd.MustLink("a02", "a03")]
    return {
        "cannot-link within a must-link closure": (
            lambda: model.add(chain),
            lambda: model.add(kd.CannotLink("a01", "a03")),
            3,
        ),
        "must-linked words in disjoint topics": (
            lambda: model.add(chain).move("a01", to=b),
            lambda: model.add(kd.TopicInSet([a], words=["a03"])),
            4,
        ),
        "cannot-linked words in one topic": (
            lambda: model.move(["a01", "c01"], to=b),
            lambda: model.add(kd.CannotLink("a01", "c01")),
            3,
        ),
        "disjoint sets": (
            lambda: model.add(kd.TopicInSet([0], documents=[0])),
            lambda: model.add(kd.TopicInSet([1], positions=[3])),
            2,
        ),
        "must-link into a locked topic": (lambda: model.lock(a), lambda: model.add(kd.MustLink("a01", "b01")), 2),
        "set excluding a locked topic": (
            lambda: model.lock(a),
            lambda: model.add(kd.TopicInSet([b], words=["a01"])),
            2,
        ),
        "move into a locked topic": (lambda: model.lock(a), lambda: model.move("b01", to=a), 1),
        "removal from a locked topic": (lambda: model.lock(a), lambda: model.remove_words("a01"), 1),
        "split of a closure": (lambda: model.add(chain), lambda: model.split(a, "a01", "a03"), 3),
        "move of a removed word": (lambda: model.remove_words("a01"), lambda: model.move("a01", to=b), 1),
    }


@pytest.mark.parametrize("case_index", range(10))
def test_conflict_lists_its_chain_and_leaves_model_unchanged(model, case_index):
    add_knowledge, add_contradiction, chain_length = list(create_conflict_cases(model).values())[case_index]
    add_knowledge()
    before = model.assignments.tolist(), model.knowledge, model.topics, model.to_python()
    with pytest.raises(kd.Conflict) as error_info:
        add_contradiction()
    assert len(error_info.value.chain) == chain_length
    assert all(item.describe() in str(error_info.value) for item in error_info.value.chain)
    assert (model.assignments.tolist(), model.knowledge, model.topics, model.to_python()) == before
    model.retract(error_info.value.chain[0])
    add_contradiction()


@pytest.mark.parametrize(
    ("invalid_call", "message"),
    [
        (lambda model: model.move(["a0x"], to=1), "Did you mean"),
        (lambda model: model.move([], to=1), "at least one word"),
        (lambda model: model.move("a00", to=9), "no topic 9"),
        (lambda model: model.move("a00", to=1, source=1), "same topic"),
        (lambda model: model.move("a00", to=1, sweeps=-1), "sweeps"),
        (lambda model: model.merge(1, 1), "itself"),
        (lambda model: model.split(1, ["a00"], ["a00"]), "both groups"),
        (lambda model: model.remove_documents([600]), "no document 600"),
        (lambda model: model.remove_documents([True, False]), "mask has 2"),
        (lambda model: model.remove_documents([-1]), "from 0"),
        (lambda model: model.add(kd.TopicInSet([7], words=["a00"])), "no topic 7"),
        (lambda model: model.add(kd.TopicInSet([1], words=["a00"], strength=2)), "strength"),
        (lambda model: model.add(kd.MustLink("a00", "a01", eta=float("nan"))), "eta"),
        (lambda model: model.add(kd.MustLink("a00")), "two different"),
        (lambda model: model.add("a00"), "Expected knowledge"),
        (lambda model: model.retract(kd.MustLink("a00", "a01")), "not among"),
        (lambda model: model.undo(), "nothing to undo"),
        (lambda model: kd.TopicModel(model.corpus, 0), "n_topics"),
        (lambda model: kd.TopicModel(model.corpus, 2, alpha=[1]), "alpha has 1"),
        (lambda model: kd.TopicModel(model.corpus, beta=0), "beta"),
    ],
)
def test_invalid_call_raises_descriptive_error_and_leaves_model_unchanged(model, invalid_call, message):
    before = model.assignments
    with pytest.raises(ValueError, match=message):
        invalid_call(model)
    assert (model.assignments == before).all()
    assert not model.steps

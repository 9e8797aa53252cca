"""Edits that create a topic are idempotent, so a notebook cell can be run twice."""

import numpy as np
import pytest

from ..planted import find_dominant_topic


@pytest.mark.parametrize(
    "run_cell",
    [
        lambda model: model.rename(model.create(["a00", "a01"]), "navy"),
        lambda model: model.create(["a00", "a01"], name="navy"),
        lambda model: model.rename(model.isolate(["a00", "b00"]), "filler"),
        lambda model: model.rename(model.split(find_dominant_topic(model, "a00"), ["a00"], ["a01"]), "second"),
    ],
)
def test_repeated_cell_changes_nothing(model, run_cell):
    run_cell(model)
    code, assignments = model.fit(3).to_python(), model.assignments
    run_cell(model)
    assert model.to_python() == code
    assert np.array_equal(model.assignments, assignments)


def test_create_adds_to_topic_of_that_name(model):
    topic = model.create("a00")
    assert model.rename(topic, "navy").create(["a00", "a01"], name="navy") == topic
    assert (model.n_topics, find_dominant_topic(model, "a00"), find_dominant_topic(model, "a01")) == (7, topic, topic)


def test_create_is_not_a_repeat_after_words_moved(model):
    first = model.create("a00")
    assert model.move("a00", to=0).create("a00") == first + 1

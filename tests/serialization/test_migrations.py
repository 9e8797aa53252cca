import json
import re
from pathlib import Path

import numpy as np

import kdlda_widgets as kd

FIXTURES = Path(__file__).parents[1] / "saved"


def get_edit_code(model):
    """Return generated code without the fingerprint check, which the recorded code lacks."""
    return re.sub(r".*require_fingerprint.*", "", model.to_python())


def test_version_1_file_loads_with_history():
    model, expected = kd.load(FIXTURES / "version_1.kdlda"), json.loads((FIXTURES / "version_1.json").read_text())
    assert get_edit_code(model) == expected["code"]
    assert list(model.satisfaction()["description"]) == expected["knowledge"]
    assert model.summary()["words"].tolist() == expected["words"]
    assert (model.corpus.texts[0], list(model.corpus.metadata)) == (expected["text"], ["theme", "day"])
    model.redo()
    for assignments in expected["assignments"]:
        assert model.assignments.tolist() == assignments
        model.undo()
    assert model.fit(2).transform([expected["text"]]).shape == (1, 4)


def test_version_1_rules_and_runs_load():
    expected = json.loads((FIXTURES / "version_1_more.json").read_text())
    model, bugs = kd.load(FIXTURES / "version_1_rules.kdlda"), kd.load(FIXTURES / "version_1_runs.kdlda")
    assert (get_edit_code(model), model.assignments.tolist()) == (expected["rules_code"], expected["assignments"])
    assert (get_edit_code(bugs), bugs.groups.to_dict()) == (expected["runs_code"], expected["groups"])
    assert model.undo().fit(1).method == "gibbs"
    assert bugs.undo().fit().names == {0: "first"}


def test_version_2_file_loads_with_history():
    model, expected = kd.load(FIXTURES / "version_2.kdlda"), json.loads((FIXTURES / "version_2.json").read_text())
    assert (get_edit_code(model), model.summary()["words"].tolist()) == (expected["code"], expected["words"])
    for digest in expected["assignments"]:
        assert int(model.assignments @ np.arange(model.corpus.n_tokens)) == digest
        model = model.undo() if model.steps else model.fit(40)
    assert model.sweeps == 50


def test_version_1_history_survives_resaving(tmp_path):
    kd.load(FIXTURES / "version_1.kdlda").save(tmp_path / "m")
    original_model, resaved_model = kd.load(FIXTURES / "version_1.kdlda"), kd.load(tmp_path / "m")
    while original_model.steps:
        assert np.array_equal(original_model.undo().assignments, resaved_model.undo().assignments)

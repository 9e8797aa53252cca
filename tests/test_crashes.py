"""Recovery after a process receives SIGKILL."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import kdlda_widgets as kd

from .widgets.commands import send_command

pytestmark = pytest.mark.slow
SETUP_CODE = (
    "import kdlda_widgets as kd\nfrom tests.planted import *\nmodel = kd.TopicModel(generate_corpus(), 6).fit(45)\n"
)


@contextmanager
def run_then_kill(code):
    command, root = [sys.executable, "-u", "-c", SETUP_CODE + code], Path(__file__).parents[1]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as process:
        try:
            yield process.stdout
        finally:
            process.kill()


@pytest.mark.parametrize("stage", ["zipfile.ZipFile.close", "os.fsync"])
def test_sigkill_during_save_preserves_existing_file(model, tmp_path, stage):
    model.rename(0, "earlier").save(path := tmp_path / "study.kdlda")
    before = path.read_bytes()
    code = (
        f"import os, time, zipfile\n{stage} = lambda *_: (print('saving'), time.sleep(60))\nmodel.save({str(path)!r})"
    )
    with run_then_kill(code) as output:
        assert output.readline() == "saving\n"
    (partial_path,) = tmp_path.glob(".*.partial")
    assert path.read_bytes() == before
    assert kd.load(path).names == {0: "earlier"}
    os.utime(partial_path, (0, 0))
    model.save(path)
    assert not partial_path.exists()


@pytest.mark.parametrize("acknowledged_count", [1, 12])
def test_journal_restores_every_acknowledged_edit_after_sigkill(corpus, acknowledged_count):
    words = [f"{theme}{number:02}" for number in range(20) for theme in "abcdef"]
    code = f"""
from tests.widgets.commands import send_command
explorer = kd.Explorer(model)
for index, word in enumerate({words}):
    reply = send_command(explorer, "edit", method="move", arguments=[[word], index % 6])
    print(reply.get("error", word))
"""
    with run_then_kill(code) as output:  # killed while it is still sampling, editing and writing
        assert [output.readline().strip() for _ in range(acknowledged_count)] == words[:acknowledged_count]
    explorer = kd.Explorer(model := kd.TopicModel(corpus, 6).fit(1))
    send_command(explorer, "answer_offer", key=explorer.view["offer"]["key"], restore=True)
    explorer.wait()
    assert [step.arguments[0][0] for step in model.steps][:acknowledged_count] == words[:acknowledged_count]
    exec(model.to_python(), namespace := {"corpus": corpus})
    assert np.array_equal(namespace["model"].assignments, model.assignments)

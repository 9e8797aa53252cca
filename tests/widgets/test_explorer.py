"""The widgets' Python side, driven by the messages that the page sends."""

import json
import threading

import numpy as np
import pytest
from scipy import sparse

import kdlda_widgets as kd

from ..subprocesses import run_python
from .commands import send_command, send_edit


def test_edit_command_matches_method_call(corpus):
    model, reference_model = (kd.TopicModel(corpus, 6).fit(20) for _ in range(2))
    send_edit(kd.Explorer(model), "move", ["a00"], 1, [None])
    assert np.array_equal(model.assignments, reference_model.move(["a00"], to=1).assignments)


def test_unfitted_model_is_fitted_in_background_thread_that_exits(corpus):
    explorer = kd.Explorer(kd.TopicModel(corpus, 6))
    explorer.wait()
    assert (explorer.view["sweep"], explorer.view["busy"]) == (500, False)
    send_command(explorer, "control", action="play")
    explorer.close()
    explorer.wait()
    assert not [thread for thread in threading.enumerate() if thread.name == "kdlda-sampler"]


def test_undo_stops_background_sampling_and_restores_exact_state(model):
    explorer = kd.Explorer(model)
    send_command(explorer, "control", action="play")
    send_command(explorer, "control", action="pause")
    explorer.wait()
    before = model.assignments
    send_command(explorer, "edit", method="create", arguments=[["a00"]])
    model.undo()
    explorer.wait()
    assert np.array_equal(model.assignments, before)


@pytest.mark.parametrize(
    "message",
    [
        {"command": "snapshot"},
        {"command": "edit", "method": "save", "arguments": ["x"]},
        {"command": "edit", "method": "move", "arguments": [["a00"], 10**9]},
        {"command": "edit", "method": "remove_documents", "arguments": [[2**40]]},
        {"command": "edit", "method": "retract", "arguments": ["gone"]},
        {"command": "documents", "topic": -1, "word": None, "page": 0},
        {"command": "control"},
    ],
)
def test_malformed_command_returns_error(model, message):
    assert send_command(kd.Explorer(model), **message)["error"]["message"]
    assert not model.steps


@pytest.mark.parametrize("n_topics", [20, 200])
def test_message_size_is_bounded_for_large_vocabulary(n_topics):
    random = np.random.default_rng(0)
    cells = np.arange(200_000) % 50_000, random.permutation(200_000) % 100_000
    corpus = kd.Corpus.from_counts(
        sparse.coo_array((np.ones(200_000), cells)), [f"a_rather_long_word_{index}" for index in range(100_000)]
    )
    model = kd.TopicModel(corpus, n_topics).fit(1).remove_documents(range(20_000), sweeps=1)
    explorer = kd.Explorer(model)
    for message in (
        explorer.view,
        send_command(explorer, "search", query="word"),
        send_command(explorer, "documents", topic=0, word=None, page=0),
    ):
        assert "error" not in message
        assert len(json.dumps(message)) < 256_000
    explorer.close()


def test_static_html_shows_escaped_topic_table(model):
    data, _ = kd.Explorer(model.rename(0, "</script><b>税"))._repr_mimebundle_()
    assert "a00 a01" in data["text/html"]
    assert "&lt;/script&gt;&lt;b&gt;税" in data["text/html"]


def test_unwritable_journal_is_reported(model, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("KDLDA_JOURNAL_DIR", str(tmp_path / "file"))
    explorer = kd.Explorer(model)
    assert "error" not in send_edit(explorer, "remove_words", ["a00"])
    assert "journal cannot be written" in explorer.view["notice"]


@pytest.mark.slow
def test_creating_explorer_does_not_import_altair():
    code = """
import sys, kdlda_widgets as kd
explorer = kd.Explorer(kd.TopicModel(kd.Corpus.from_tokens([["a", "b"]]), 2).fit(2))
explorer._repr_mimebundle_()
print(explorer.view["sweep"], "altair" in sys.modules)
"""
    assert run_python(code) == "2 False"


def test_unexpected_handler_exception_is_logged_with_traceback_and_sent_to_page(model, monkeypatch, caplog):
    def raise_runtime_error():
        raise RuntimeError("injected failure")

    explorer = kd.Explorer(model)
    monkeypatch.setattr(model, "topic_map", raise_runtime_error)
    assert send_command(explorer, "map")["error"] == {"message": "RuntimeError: injected failure"}
    (record,) = caplog.records
    assert (record.name, record.levelname, record.exc_info[0]) == ("kdlda_widgets", "ERROR", RuntimeError)
    assert "in raise_runtime_error" in caplog.text

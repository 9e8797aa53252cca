"""Arbitrary commands never corrupt a model, and well-typed ones never cause an internal error."""

import inspect
import math
import unittest.mock
from types import UnionType
from typing import get_args

import numpy as np
import pytest
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.inference.grid import _partition_words
from kdlda_widgets.widgets import commands

from ..fuzzing import EDGE_VALUES, collect_outcomes, is_validation_error
from ..planted import assert_counts_agree, generate_corpus
from ..samples import SAVED_DIRECTORY
from ..subprocesses import run_python
from .commands import send_command

pytestmark = pytest.mark.slow

CORPUS = generate_corpus(themes="abc", n_documents=30, length=20, n_words=6)
VALUES = [
    *EDGE_VALUES,
    ["a00", "b00"],
    ["c01"],
    "Z(i, 0)",
    "year",
    "step",
    "undo",
    math.nan,
    {"rows": [0]},
    {"column": 1},
]
TOPIC_GESTURES = [
    ("move", ["a00"], 1), ("create", ["b00"]), ("split", 0, ["a01"], ["b01"]), ("merge", 0, 1), ("isolate", ["c01"]),
    ("delete", 2), ("rename", 0, "name"), ("lock", 1), ("unlock", 1), ("remove_words", ["a02"]),
    ("remove_documents", [3]), ("tag", [3], "label"), ("assign_documents", [3], 0), ("describe_topic", 0, "a00"),
    ("retract", "unknown"), ("set_keywords", 0, ["a0*"]), ("record_audit_answer", 3, 0),
    ("create_from_documents", [4], "theme"),
    ("keep_together", "a03", "b03"), ("keep_apart", "a04", "a05"), ("rule", "W(i, 'c00') => Z(i, 0)", 1),
    ("add", "a00"), ("fit", "gibbs"), ("save", "unused"),
]  # fmt: skip
BUG_GESTURES = [
    ("tag", {"rows": [0]}, "crashed"), ("assign", {"rows": [0]}, 0), ("create", {"rows": [0]}), ("split", 0),
    ("merge", 0, 1), ("rename", 0, "name"), ("attach", {"column": 1}, 0), ("dismiss", {"column": 1}),
    ("reinstate", {"column": 1}), ("save", "unused"),
]  # fmt: skip


def draw_command(widget, gestures, random):
    """Return a command's name and arguments, and whether the arguments have the types that the page sends."""
    if random.random() < 0.6:
        method, *arguments = random.choice(gestures)
        if (mutation := random.random()) < 0.2:
            return "edit", {"method": method, "arguments": random.choices(VALUES, k=random.randrange(4))}, False
        index = random.randrange(len(arguments))
        same_type_values = [value for value in VALUES if type(value) is type(arguments[index])]
        if mutation < 0.6 and not isinstance(arguments[index], dict):
            arguments[index] = random.choice(same_type_values)
        return "edit", {"method": method, "arguments": arguments}, True
    name = random.choice(sorted(set(widget._handler_names) - {"chart_library", "edit"}))
    parameters = inspect.signature(getattr(widget, widget._handler_names[name])).parameters
    if random.random() < 0.3 or any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return name, {key: random.choice(VALUES) for key in parameters}, False
    arguments = {}
    for key, parameter in parameters.items():
        types = (
            get_args(parameter.annotation) if isinstance(parameter.annotation, UnionType) else [parameter.annotation]
        )
        candidates = [value for value in VALUES if type(value) in types] + [[], [0, 2], [-1], [99]] * (
            list[int] in types
        )
        arguments[key] = random.choice(candidates or [{}])
    return name, arguments, True


def send_random_commands(widget, model, gestures, data):
    """Send 8 commands, close `widget`, and return the names of those that succeeded."""
    random, successes = data.draw(st.randoms(use_true_random=True)), []
    for _ in range(8):
        name, arguments, is_well_typed = draw_command(widget, gestures, random)
        with unittest.mock.patch.object(commands.logger, "log") as log:
            steps, reply = model.steps, send_command(widget, name, **arguments)
        widget.wait()
        if "error" in reply:
            error = log.call_args.kwargs["exc_info"]
            assert str(error) != "index is out of bounds"  # Numba's message, with NUMBA_BOUNDSCHECK=1
            if is_well_typed and not is_validation_error(error):
                raise error
            assert model.steps == steps
        else:
            successes.append(name)
        assert not widget.view["notice"]
    widget.close()
    return successes


def fuzz_explorer(data):
    model = kd.TopicModel(CORPUS, 3).fit(5)
    successes = send_random_commands(kd.Explorer(model, journal=False), model, TOPIC_GESTURES, data)
    assert_counts_agree(model)
    return successes


def fuzz_debugger(data):
    bugs = kd.load(SAVED_DIRECTORY / "version_1_runs.kdlda")
    return send_random_commands(kd.Debugger(bugs, journal=False), bugs, BUG_GESTURES, data)


def check_random_commands(fuzz_widget):
    successes = [name for names in collect_outcomes(fuzz_widget, example_divisor=5) for name in names]
    assert successes.count("edit") >= 10
    assert len(successes) - successes.count("edit") >= 10


def check_with_bounds_checks():
    """Fuzz both widgets, after verifying that an out-of-range index in a kernel raises."""
    indices = np.array([1, 0])
    with pytest.raises(IndexError, match=r"^index is out of bounds$"):  # without checks, it stays inside the buffers
        _partition_words(indices, indices[:1], np.zeros(1, np.int64), np.zeros(2, np.uint8))
    with (  # only the kernels that the commands call are compiled
        unittest.mock.patch("kdlda_widgets.model.precompile.ensure_compiled"),
        unittest.mock.patch("kdlda_widgets.widgets.debugger.ensure_compiled"),
    ):
        check_random_commands(fuzz_explorer)
        check_random_commands(fuzz_debugger)


@pytest.mark.parametrize("fuzz_widget", [fuzz_explorer, fuzz_debugger])
def test_random_commands_succeed_or_leave_model_unchanged(fuzz_widget):
    check_random_commands(fuzz_widget)


def test_random_commands_never_index_outside_kernel_arrays(cache):
    """NUMBA_OPT=1 shortens compilation; at level 0, Numba cannot cache the kernels."""
    code = f"import tests.conftest, {__name__} as module; module.check_with_bounds_checks()"
    run_python(code, NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(cache.mkdir("numba_bounds_checked")), NUMBA_OPT="1")

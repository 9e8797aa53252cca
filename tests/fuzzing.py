"""Helpers that distinguish a deliberate rejection of input from an internal error."""

import traceback
import warnings
from contextlib import contextmanager
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import kdlda_widgets as kd

EDGE_VALUES = [
    None, True, -3, -1, 0, 1, 2, 5, 300, 40_000, 2**31, 2**70, 0.5, 1e308, "", "a00", "unknown", [], [0], [-1], [[0]], {},
]  # fmt: skip


def is_validation_error(error):
    """Return whether `error` is a ValueError from a `raise` statement in the package, and not from a library."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    is_in_package = Path(kd.__file__).parent in Path(frame.filename).parents
    return isinstance(error, ValueError) and is_in_package and frame.line.startswith("raise")


@contextmanager
def suppress_validation_errors():
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ValueError as error:
        if not is_validation_error(error):
            raise


def collect_outcomes(run_example, example_divisor=1):
    """Return the results of `run_example(data)` for the profile's `max_examples // example_divisor` examples."""
    outcomes = []

    @settings(max_examples=settings().max_examples // example_divisor)
    @given(st.data())
    def record_outcome(data):
        outcomes.append(run_example(data))

    record_outcome()
    return outcomes

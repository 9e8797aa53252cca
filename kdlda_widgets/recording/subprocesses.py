"""Extends a recording to the Python processes that tests start."""

import json
import os
from contextlib import ExitStack
from functools import wraps
from pathlib import Path
from typing import Any
lazy import subprocess

from .journal import Journal, LiveBuffer
from .source_filter import SourceFilter
from .tracer import Tracer

_SETTINGS_VARIABLE = "KDLDA_RECORDING"
_STARTUP_DIRECTORY = str(Path(__file__).with_name("startup"))


def follow_subprocesses(tracer: Tracer, source_filter: SourceFilter, path: str, buffer_offset: int) -> ExitStack:
    """Make forked and new interpreters append to the journal at `path`, until the returned stack is closed."""
    import pytest  # not at the top: subprocesses import this module

    cleanup, active_tracers = ExitStack(), [tracer]
    cleanup.callback(active_tracers.clear)  # a fork handler cannot be unregistered

    def follow_parent_after_fork() -> None:
        if active_tracers:
            active_tracers[0].follow_parent()

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=follow_parent_after_fork)
    patch = cleanup.enter_context(pytest.MonkeyPatch.context())
    patch.setenv(_SETTINGS_VARIABLE, json.dumps([path, buffer_offset, source_filter.arguments]))
    patch.setenv("PYTHONPATH", _prepend_startup_directory(os.environ.get("PYTHONPATH")))
    initialize = subprocess.Popen.__init__

    @wraps(initialize)
    def initialize_with_startup_directory(self: Any, *args: Any, **kwargs: Any) -> None:
        """Restore the startup directory if the test inherits the environment but replaces PYTHONPATH."""
        environment = os.environ if kwargs.get("env") is None else kwargs["env"]
        if len(args) < 11 and _SETTINGS_VARIABLE in environment:  # env is the 11th positional parameter
            python_path = os.fsdecode(environment.get("PYTHONPATH", ""))
            if _STARTUP_DIRECTORY not in python_path:
                kwargs["env"] = {**environment, "PYTHONPATH": _prepend_startup_directory(python_path)}
        initialize(self, *args, **kwargs)

    patch.setattr(subprocess.Popen, "__init__", initialize_with_startup_directory)
    return cleanup


def _prepend_startup_directory(python_path: str | None) -> str:
    return os.pathsep.join(filter(None, [_STARTUP_DIRECTORY, python_path]))


def start_child_tracer() -> None:
    """Record this interpreter for the pytest process that the environment names."""
    path, buffer_offset, filter_arguments = json.loads(os.environ[_SETTINGS_VARIABLE])
    tracer = Tracer(SourceFilter(*filter_arguments), Journal(path), LiveBuffer(path, buffer_offset))
    tracer.follow_parent()
    tracer.start()

"""A pytest plugin that records each test's outcome and the lines and branches that it executes, for `read_runs`.

Usage: pytest --record-runs FILE.runs [--record-source PATH]... [--triage]

Every pytest run loads this module, and so does every recorded subprocess, so it imports nothing until an option is given.
"""

from __future__ import annotations  # pluggy inspects the signatures

TYPE_CHECKING = False
if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    """Declare the command-line options."""
    add_option = parser.getgroup("kdlda", "grouping failures by cause").addoption
    add_option("--triage", action="store_true", help="after a failing run, print the failures grouped by cause")
    add_option("--record-runs", metavar="FILE.runs", help="write each test's outcome, lines and branches to this file")
    add_option(
        "--record-source", action="append", metavar="PATH", help="a directory, file or package to record (default: .)"
    )
    add_option("--record-omit", action="append", metavar="GLOB", help="files not to record, such as '*/helpers.py'")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Mark an earlier recording as stale, before an error in a conftest.py can end the run."""
    if early_config.known_args_namespace.record_runs:
        from .session import invalidate_earlier_recording

        invalidate_earlier_recording(early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    """Validate the options and register the recording plugins, if --record-runs or --triage is given."""
    if config.option.record_runs or config.option.triage:
        from .session import register_plugins

        register_plugins(config)

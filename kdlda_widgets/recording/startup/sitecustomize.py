"""Starts recording in a subprocess of a test. Any version of Python may import it, through PYTHONPATH."""

import os
import sys


def _start_recording(package_directory):  # type: ignore[no-untyped-def]
    from importlib import import_module, util

    # An alias, because this interpreter may have another installation of the package, or none.
    spec = util.spec_from_file_location("_kdlda_recording", package_directory + "/__init__.py")
    sys.modules["_kdlda_recording"] = util.module_from_spec(spec)  # type: ignore[arg-type]
    import_module("_kdlda_recording.subprocesses").start_child_tracer()


_directory = os.path.dirname(__file__)  # noqa: PTH120
sys.path[:] = [entry for entry in sys.path if entry != _directory]
if sys.version_info >= (3, 15):  # noqa: UP036
    try:  # noqa: SIM105
        _start_recording(os.path.dirname(_directory))  # noqa: PTH120
    except Exception:  # the recording has ended; the subprocess must run regardless
        pass

# Import the sitecustomize module that this one shadows.
_this_module = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = _this_module

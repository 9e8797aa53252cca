"""The time from starting Python to its exit, with the demo corpus and an initially empty kernel cache."""

import os
import subprocess
import sys
import tempfile

from .data import time_call

EXPLORER_CODE = "import kdlda_widgets as kd; kd.Explorer(kd.TopicModel(kd.demo_corpus()), journal=False).wait()"
FIT_CODE = "import kdlda_widgets as kd; kd.TopicModel(kd.demo_corpus()).fit(progress=False).top_words()"
COMPILE_CODE = "from kdlda_widgets.model.precompile import ensure_compiled; ensure_compiled()"


def time_starts(code):
    """The seconds of the first start with an empty cache, and of a start once all kernels are compiled."""
    with tempfile.TemporaryDirectory() as cache_directory:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache_directory}
        first, _, later = (
            time_call(subprocess.run, [sys.executable, "-c", each], env=environment, check=True)[0]
            for each in (code, COMPILE_CODE, code)
        )
    return {"first, s": first, "later, s": later, "ratio": first / later}


def generate_tables(datasets):
    programs = {"500 sweeps": FIT_CODE, "a fitted Explorer": EXPLORER_CODE}
    yield "from starting Python to its exit", [{"program": name} | time_starts(code) for name, code in programs.items()]

"""Compiles the kernels in advance, so that few gestures wait for the compiler."""

import atexit
import contextlib
import os
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from numba.core.compiler_lock import global_compiler_lock

from .._jit import get_cache_marker_path
from ..corpus import Corpus
from ..inference.count_tables import MAX_INT16_DOCUMENT_LENGTH
from ..inference.sweep import run_sweep_worker
from ..knowledge import Rule
from .topic_model import TopicModel

_TOKEN_COUNT = 8_000  # enough for a warmup with spare topics
_POLL_SECONDS = 0.1
_compiled_markers: set[Path | None] = set()  # in this process, whose cache directory may not be writable
_STEPS: list[Callable[[TopicModel], object]] = [  # the commonest gestures first
    lambda model: model.step(),
    lambda model: model.move("b", to=1, sweeps=0),
    lambda model: model.split(0, "a", "c", sweeps=0),
    lambda model: (model.transform([["b"]]), model.predict_codes()),
    lambda model: model.add(Rule.apart("a", "d", within="document"), sweeps=0),
    lambda model: model.fit(0, "map"),
    lambda model: model.add(Rule("W(i, 'a') & Z(i, t) => Z(i + 1, t)"), sweeps=0),
]


class BackgroundCompilation:
    """Compiles on a thread, unless the disk cache is complete. `progress` is None when there is nothing left to do."""

    def __init__(self, max_document_length: int, is_busy: Callable[[], bool], notify: Callable[[], None]) -> None:
        self.progress: float | None = None if _is_compiled(_get_marker_path(max_document_length)) else 0.0

        def report_progress(share: float) -> None:
            self.progress = share
            if threading.main_thread().is_alive():
                notify()
            while is_busy():  # what the user waits for is compiled first
                time.sleep(_POLL_SECONDS)

        def compile_kernels() -> None:
            try:
                ensure_compiled(max_document_length, report_progress)
            except RuntimeError:  # the thread pool refuses work once the interpreter is exiting
                if threading.main_thread().is_alive():
                    raise
            finally:
                self.progress = None
            if threading.main_thread().is_alive():
                notify()

        if self.progress is not None:
            _guard_compiler()
            threading.Thread(target=compile_kernels, name="kdlda-compiler", daemon=True).start()


def ensure_compiled(max_document_length: int = 0, report_progress: Callable[[float], None] = lambda _: None) -> None:
    """Put every kernel that a model could need in the disk cache, from which it loads in milliseconds."""
    if not _is_compiled(marker := _get_marker_path(max_document_length)):
        run_all_kernels(max_document_length > MAX_INT16_DOCUMENT_LENGTH, report_progress)
        _compiled_markers.add(marker)
        with contextlib.suppress(OSError):
            if marker:
                marker.touch()


def run_all_kernels(
    has_long_documents: bool = False, report_progress: Callable[[float], None] = lambda _: None
) -> None:
    report_progress(0)
    texts = ["a b a", "c b d", "e " * (MAX_INT16_DOCUMENT_LENGTH + 1 if has_long_documents else _TOKEN_COUNT), "a/b"]
    model = TopicModel(Corpus.from_texts(texts, stop_words=None), 2)
    model.warns_of_map = False
    for index, run_step in enumerate(_STEPS, 1):
        run_step(model)
        model.step()
        report_progress(index / len(_STEPS))


def _is_compiled(marker: Path | None) -> bool:
    return marker in _compiled_markers or bool(marker and marker.exists())


def _get_marker_path(max_document_length: int) -> Path | None:
    return get_cache_marker_path(
        run_sweep_worker, "long" if max_document_length > MAX_INT16_DOCUMENT_LENGTH else "short"
    )


@cache
def _guard_compiler() -> None:
    """Exiting while a thread is inside LLVM can crash, and a child forked then could never compile."""
    atexit.register(global_compiler_lock.acquire)
    if hasattr(os, "register_at_fork"):
        release = global_compiler_lock.release
        os.register_at_fork(before=global_compiler_lock.acquire, after_in_parent=release, after_in_child=release)

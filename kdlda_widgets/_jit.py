"""Numba decorators, and the keys of their on-disk cache."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite.binding import get_host_cpu_name
from numba import njit

# Callers allocate all arrays. Disabling Numba's runtime (NRT) removes reference counting from the loops.
_JIT_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@cache
def _hash_sources(directory: Path) -> str:
    """Return a digest of this module and of every module in `directory`."""
    paths = [Path(__file__), *sorted(directory.glob("*.py"))]
    suffix = "_checked" if numba.config.BOUNDSCHECK else ""  # Numba's cache key omits this setting
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:8] + suffix


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python can call. It is cached on disk if a cache directory is writable."""
    # Numba's cache ignores changes to callees in other files, so the name includes a digest of the whole directory.
    function.__qualname__ += "_" + _hash_sources(Path(function.__code__.co_filename).parent)
    dispatcher = njit(**_JIT_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def inline_function[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code can call, and inline it into its callers."""
    return cast(Function, njit(forceinline=True, no_cpython_wrapper=True, **_JIT_OPTIONS)(function))


@cache
def get_cache_marker_path(dispatcher: Any, suffix: str) -> Path | None:
    """Return the path of a marker file in the cache directory of the kernel `dispatcher`, or None if it has no cache.

    The file name ends with `suffix`, and changes whenever Numba would recompile.
    """
    modification_times = [path.stat().st_mtime for path in sorted(Path(__file__).parent.glob("*/*.py"))]
    target = numba.__version__, sys.implementation.cache_tag, numba.config.CPU_NAME or get_host_cpu_name()
    digest = hashlib.sha256(repr([modification_times, target]).encode()).hexdigest()[:8]
    directory = dispatcher.stats.cache_path
    return directory and Path(directory, f"{dispatcher.__qualname__}.{digest}.{suffix}")

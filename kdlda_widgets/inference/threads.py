"""A thread pool for kernels, which release the GIL."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

MAX_THREADS = 64


def count_available_cores() -> int:
    return os.process_cpu_count() or 1


@cache
def _get_pool(process_id: int) -> ThreadPoolExecutor:
    """Return the pool of `process_id`. A forked child needs a new pool, because it does not inherit the threads."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="kdlda-sampler")


def run_parallel(worker: Callable[[int], object], n_threads: int) -> None:
    """Call `worker(i)` concurrently for each i in range(n_threads), and wait. Index 0 runs on the calling thread."""
    futures = [_get_pool(os.getpid()).submit(worker, thread) for thread in range(1, n_threads)]
    try:
        worker(0)
    finally:
        for future in futures:
            future.result()

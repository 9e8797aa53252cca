"""A progress bar that appears only when the wait is long."""

import time
from collections.abc import Iterator

lazy from tqdm.auto import tqdm

_PROGRESS_DELAY_SECONDS = 1.0


def iterate_with_progress(total: int, show_progress: bool) -> Iterator[int]:
    start_time, index = time.monotonic(), 0
    while index < total and not (show_progress and time.monotonic() - start_time > _PROGRESS_DELAY_SECONDS):
        yield index
        index += 1
    if index < total:
        bar_class = type("Bar", (tqdm,), {"monitor_interval": 0})  # the monitor is a thread that never ends
        yield from bar_class(range(index, total), initial=index, total=total, unit="sweep", leave=False)

"""One case of large.py: python -m benchmarks.large_worker TOOL PATH COPIES. Linux only.

The imports are lazy, so that the peak memory includes only the measured tool.
"""

import json
import re
import sys
import time
from pathlib import Path

lazy import numpy as np
lazy import tomotopy

lazy import kdlda_widgets as kd
lazy from kdlda_widgets.inference.grid import count_prerequisites, get_task_block


def read_peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def measure_seconds(function, *arguments, **options):
    start_time = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start_time


def read_documents(path, copy_count):
    with Path(path).open(encoding="utf-8") as file:
        return [list(map(sys.intern, line.split())) for line in file] * copy_count


def measure_tomotopy(path, copy_count):
    model = tomotopy.LDAModel(k=100, alpha=0.1, eta=0.01, seed=1)
    for tokens in read_documents(path, copy_count):
        model.add_doc(tokens)
    model.train(2, workers=2)
    sweep_seconds = measure_seconds(model.train, 10, workers=2) / 10
    row = {"tokens": model.num_words, "ns a token": sweep_seconds * 1e9 / model.num_words}
    return row | {"peak while fitting, MB": read_peak_megabytes()}


def estimate_utilization(model, core_count):
    """Simulate a sweep in which each block runs on the first idle core, for a time proportional to its tokens."""
    layout = model._chain.sampler._layouts[0]  # the view does not expose the grid
    block_sizes, part_count = np.diff(layout.block_starts), layout.grid.n_parts
    idle_times, end_times = np.zeros(core_count), []
    for task in range(block_sizes.size):
        start_time = max([idle_times.min(), *end_times[: count_prerequisites.py_func(task, part_count)]])
        end_times.append(start_time + block_sizes[get_task_block.py_func(task, part_count)])
        idle_times[idle_times.argmin()] = end_times[-1]
    return block_sizes.sum() / core_count / max(end_times)


def measure_kdlda(path, copy_count):
    model = kd.TopicModel(kd.Corpus.from_tokens(read_documents(path, copy_count)), 100, 0.1, threads=2).fit(42)
    sweep_seconds = measure_seconds(model.fit, 10) / 10
    row = {
        "tokens": model.corpus.n_tokens,
        "ns a token": sweep_seconds * 1e9 / model.corpus.n_tokens,
        "peak while fitting, MB": read_peak_megabytes(),
        "work for 16 cores, by the blocks' sizes": f"{estimate_utilization(model, 16):.0%}",
    }
    words = list(dict.fromkeys(model.top_words(6)["word"]))
    edits = {
        "move": lambda: model.move(words[0], to=50),
        "split": lambda: model.split(1, words[6:9], words[9:12]),
        "merge": lambda: model.merge(10, 11),
        "remove_words": lambda: model.remove_words(words[100]),
        "undo": model.undo,
    }
    for name, apply_edit in edits.items():
        row[f"{name} settles, s"] = measure_seconds(apply_edit) + measure_seconds(model.top_words)
    return row | {"peak with those edits, MB": read_peak_megabytes()}


if __name__ == "__main__":
    measure_tool = {"tomotopy": measure_tomotopy, "kdlda_widgets": measure_kdlda}[sys.argv[1]]
    print(json.dumps(measure_tool(sys.argv[2], int(sys.argv[3]))))

"""Time and peak memory with 100 topics on up to 50 million tokens: copies of the news, with one process for each case."""

import json
import subprocess
import sys
import tempfile

from .data import list_tokens

CASES = [("kdlda_widgets", 2), ("kdlda_widgets", 21), ("tomotopy", 21)]  # (tool, copies of the corpus)


def generate_tables(datasets):
    columns = {}
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(" ".join(tokens) + "\n" for tokens in list_tokens(datasets.load_corpus("news")))
        file.flush()
        for tool, copy_count in CASES:
            command = [
                sys.executable,
                "-W",
                "ignore",
                "-m",
                "benchmarks.large_worker",
                tool,
                file.name,
                str(copy_count),
            ]
            result = json.loads(subprocess.check_output(command))
            title = f"{tool}, {result.pop('tokens') / 1e6:.0f} million"
            columns[title] = result
    metrics = dict.fromkeys(metric for column in columns.values() for metric in column)
    rows = [{"": metric} | {title: column.get(metric, "") for title, column in columns.items()} for metric in metrics]
    yield "time and memory", rows

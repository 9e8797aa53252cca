"""Run the benchmarks, and print their tables as Markdown.

DATA contains text/NAME.jsonl.gz, with the fields "text" and "label", for 20ng, agnews, banking, convote,
movie_polarity, resolutions and stackoverflow;
and runs/, whose directories benchmarks/debugging.py describes.
"""

import argparse
import os
import warnings
from importlib import import_module
from pathlib import Path

import pandas as pd

from kdlda_widgets.model.precompile import run_all_kernels

from .data import Datasets

PARTS = [
    "convergence", "curves", "scaling", "large", "operations", "widget", "startup", "settling", "edits", "quality", "rules",
    "debugging", "mutants", "recording", "meaning", "document_drag", "codes", "audits", "novelty", "topic_map", "effects",
    "many_topics",
]  # fmt: skip


def format_cell(value):
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def format_table(rows):
    columns = list(dict.fromkeys(column for row in rows for column in row))
    body = [[format_cell(row.get(column, "")) for column in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in [columns, ["---"] * len(columns), *body])


def run_benchmarks():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data_directory", metavar="DATA", type=Path)
    parser.add_argument("parts", metavar="PART", nargs="*", choices=PARTS, help="%(choices)s; by default all")
    arguments = parser.parse_args()
    if not arguments.data_directory.is_dir():
        parser.error(f"DATA is not a directory: {arguments.data_directory}")
    warnings.simplefilter("ignore")
    os.environ["TQDM_DISABLE"] = "1"
    run_all_kernels()  # so that no measurement includes compiling or loading a kernel
    datasets = Datasets(arguments.data_directory.resolve())
    for part in arguments.parts or PARTS:
        for title, rows in import_module(f"benchmarks.{part}").generate_tables(datasets):
            print(f"## {part}: {title}\n\n{format_table(rows)}\n", flush=True)


if __name__ == "__main__":
    run_benchmarks()

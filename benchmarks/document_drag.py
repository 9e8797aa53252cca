"""The time to embed, fit and drag one document, as the number of short documents grows."""

import time

import numpy as np
import pandas as pd

import kdlda_widgets as kd

DOCUMENT_COUNTS = (10_000, 100_000, 1_000_000)


def measure_seconds(function, *arguments):
    start_time, result = time.perf_counter(), function(*arguments)
    return result, time.perf_counter() - start_time


def generate_tables(datasets):
    """Each document is a random title with a random word of another, so that few are duplicates."""
    titles = pd.read_json(datasets.directory / "text/stackoverflow.jsonl.gz", lines=True, dtype=False)["text"]
    generator, words, rows = np.random.default_rng(0), " ".join(titles).split(), []
    for count in DOCUMENT_COUNTS:
        pairs = zip(
            generator.integers(len(titles), size=count), generator.integers(len(words), size=count), strict=True
        )
        corpus = kd.Corpus.from_texts([f"{titles.iat[title]} {words[word]}" for title, word in pairs])
        corpus, embedding_seconds = measure_seconds(corpus.embed_documents)
        model, fit_seconds = measure_seconds(kd.TopicModel(corpus, 20).fit)
        drag_seconds = np.median([measure_seconds(model.assign_documents, [row], row)[1] for row in range(3)])
        rows.append(
            {"documents": count, "embedding, s": embedding_seconds, "fit, s": fit_seconds, "drag, s": drag_seconds}
        )
    yield "20 topics, corpus vectors", rows

"""The benchmarks' input data, and the timing function."""

import time

import numpy as np
import pandas as pd

import kdlda_widgets as kd

THREAD_COUNT = 2
CORPORA = {  # name: (file stem, options of from_texts)
    "tweets": ("resolutions", {}),
    "reviews": ("movie_polarity", {}),
    "speeches": ("convote", {}),
    "news": ("20ng", {}),
    "news, every word": ("20ng", {"min_df": 1}),
}


class Datasets:
    def __init__(self, directory):
        self.directory, self._frames = directory, {}

    def get_text_path(self, corpus_name):
        return self.directory / "text" / f"{CORPORA[corpus_name][0]}.jsonl.gz"

    def get_log_paths(self, program):
        """Return the positional arguments of `read_runs`."""
        return [self.directory / "runs" / program / name for name in ("branches.csv.gz", "runs.csv", "predicates.csv")]

    def load_frame(self, corpus_name):
        if (path := self.get_text_path(corpus_name)) not in self._frames:
            self._frames[path] = pd.read_json(path, lines=True)
        return self._frames[path]

    def load_corpus(self, corpus_name, max_token_count=None):
        """Return the corpus, or a sample of its documents with about `max_token_count` tokens."""
        frame, options = self.load_frame(corpus_name), CORPORA[corpus_name][1]
        corpus = kd.Corpus.from_texts(frame, text="text", **options)
        if max_token_count and corpus.n_tokens > max_token_count:
            frame = frame.sample(frac=min(1.02 * max_token_count / corpus.n_tokens, 1), random_state=0)
            return kd.Corpus.from_texts(frame, text="text", **options)
        return corpus

    def split_corpus(self, corpus_name):
        """Return a training corpus with 90% of the documents, and a held-out corpus with the rest."""
        corpus = self.load_corpus(corpus_name)
        is_held_out = np.random.default_rng(0).random(len(corpus)) < 0.1
        return corpus.select_rows(np.flatnonzero(~is_held_out)), corpus.select_rows(np.flatnonzero(is_held_out))


def list_tokens(corpus):
    """Return the token list of each non-empty document; the baselines drop empty ones."""
    return [tokens for row in range(len(corpus)) if (tokens := corpus.tokens(row))]


def list_top_words(model, word_count):
    """Return each topic's top words, by topic id."""
    return {topic: list(words) for topic, words in model.top_words(word_count).groupby("topic")["word"]}


def time_call(function, *arguments, **options):
    """Return the elapsed seconds and the result."""
    start_time = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start_time, result

"""Small survey-like inputs."""

from pathlib import Path

import numpy as np
import pandas as pd

import kdlda_widgets as kd

SAVED_DIRECTORY = Path(__file__).parent / "saved"
TOPIC_WORDS = [
    ["price", "fee", "cost", "refund", "invoice", "discount", "expensive", "cheap", "payment", "bill"],
    ["staff", "queue", "waiter", "manager", "rude", "friendly", "helpful", "slow", "reception", "greeting"],
    ["room", "bed", "pillow", "shower", "towel", "carpet", "window", "noise", "clean", "dirty"],
    ["breakfast", "coffee", "bread", "dinner", "menu", "soup", "salad", "dessert", "wine", "juice"],
]
ANSWERS = ["The price was too high", "Friendly staff at the desk", "The room was dirty", "We waited in a queue"]
SPECIAL_TEXT = "</script><b>税 & 100%_{x}"
TEXTS = ["price fee refund invoice price fee", "parcel courier driver box parcel box"] * 30


def make_frame(row_count=200, seed=0):
    generator = np.random.default_rng(seed)
    texts = [
        " ".join([*generator.choice(TOPIC_WORDS[row % 4], 9), *generator.choice(TOPIC_WORDS[generator.integers(4)], 3)])
        + "."
        for row in range(row_count)
    ]
    return pd.DataFrame({"answer": texts, "year": 2000 + np.arange(row_count) % 10})


def fit_model(frame=None, **corpus_options):
    corpus = kd.Corpus.from_texts(make_frame() if frame is None else frame, text="answer", **corpus_options)
    return kd.TopicModel(corpus, 4).fit(30, progress=False)


def fit_two_topics(**columns):
    corpus = kd.Corpus.from_texts(pd.DataFrame({"text": TEXTS, **columns}), "text")
    return kd.TopicModel(corpus, 2).fit(20, progress=False)


def get_tokens(text, **options):
    return kd.Corpus.from_texts([text], **options).tokens(0)


def write_file(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding)
    return path


def fit_special_text_model():
    """Return a model whose texts, metadata and topic names need escaping in HTML, LaTeX and spreadsheets."""
    texts = ["=1+1 cats purr secretly", "{=2+2}", "@dogs bark loudly", "cats and dogs"]
    frame = pd.DataFrame(
        {
            "text": texts,
            "=group": ["-a", SPECIAL_TEXT, "-a", "+b"],
            "day": pd.date_range("2020-01-01", periods=4, tz="UTC"),
            "n": [-1, 2, 3, 4],
        }
    )
    return (
        kd.TopicModel(kd.Corpus.from_texts(frame, text="text"), 3)
        .fit(20)
        .merge(0, 1)
        .rename(2, SPECIAL_TEXT)
        .rename(0, "=SUM(A1)")
    )


def write_files(directory, files):
    """Write `files`, a mapping from relative path to text or bytes, and return their paths."""
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [directory / name for name in files]

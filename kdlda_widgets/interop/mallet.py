"""Imports MALLET's state file."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ..corpus import Corpus
from ..io.adapters import to_frame
from ..io.files import FilePath, read_text, wrap_read_errors
from ..model import TopicModel
from .conversion import import_assignments

_STATE_LINE = re.compile(r"(\d{1,9}) (.+) (\d{1,4})")  # doc, "source pos typeindex type", topic
_FIRST_TOKEN = re.compile(r"(.+?) 0 \d+ .+")  # a document's first token is at position 0
_DOCUMENT_LINES = re.compile(r"\n(([^ \n]*).*)(?:\n\2 .*)*+")  # consecutive lines with the same first field
# "pos typeindex type topic", after "doc source " was replaced by "#", with which no token's line starts
_TOKEN_FIELDS = re.compile(r"\n#[^ \n]*+ [^ \n]*+ (.*) (\d{1,4})$", re.MULTILINE)
_FORMAT_ERROR = 'it is not a MALLET state: "#alpha" and "#beta" lines, then "doc source pos typeindex type topic"'


def from_mallet(path: FilePath, metadata: Any = None) -> TopicModel:
    """Continue from a MALLET model, with its documents and assignments.

    Parameters
    ----------
    path : path
        The file that MALLET writes with --output-state.
    metadata : table, optional
        A row for each of its documents.
    """
    with wrap_read_errors(path):
        text = read_text(Path(path).expanduser()).strip()
        alpha, beta = (re.search(rf"^#{name} ?:(.+)$", text, re.MULTILINE) for name in ("alpha", "beta"))
        lines = [line for line in map(str.rstrip, text.split("\n")) if line and line[0] != "#"]
        if not (alpha and beta and lines):
            raise ValueError(_FORMAT_ERROR)
        documents, sources, topics = _parse_mallet_tokens(lines)
        metadata = None if metadata is None else to_frame(metadata, "metadata")
        document_count = max(len(documents), 0 if metadata is None else len(metadata))
        corpus = Corpus.from_tokens(documents + [[]] * (document_count - len(documents)), metadata)
        if set(sources.values()) != {"NA"} and "source" not in corpus.metadata:
            corpus.metadata["source"] = [sources.get(row) for row in range(document_count)]
        return import_assignments(corpus, np.array(topics), np.array(alpha[1].split(), float), float(beta[1]))


def _parse_mallet_tokens(lines: list[str]) -> tuple[list[list[str]], dict[int, str], list[int]]:
    """Each document's tokens, its source by row, and every token's topic. Tokens and sources may contain spaces."""
    documents, sources, topics = list[list[str]](), dict[int, str](), list[int]()
    for block in _DOCUMENT_LINES.finditer("\n" + "\n".join(lines)):
        if not (first_line := _STATE_LINE.fullmatch(block[1])):
            raise ValueError(_FORMAT_ERROR)
        row, fields = int(first_line[1]), first_line[2]
        if not len(documents) <= row <= 10 * len(lines) + 10**6:
            raise ValueError("its documents are out of order")
        sources[row] = first[1] if (first := _FIRST_TOKEN.fullmatch(fields)) else fields.split(" ")[0]
        prefix = f"\n{first_line[1]} {sources[row]} "
        tokens = _TOKEN_FIELDS.findall(block[0].replace(prefix, "\n#"))
        if len(tokens) != block[0].count("\n"):
            for line in block[0].split("\n")[1:]:
                if not _TOKEN_FIELDS.fullmatch(f"\n{line}".replace(prefix, "\n#")):
                    raise ValueError(f'{line[:80]!r} is not "doc source pos typeindex type topic"')
        documents += [[] for _ in range(row - len(documents))]
        documents.append([word for word, _ in tokens])
        topics += [int(topic) for _, topic in tokens]
    return documents, sources, topics

"""The documents behind a topic, and excerpts with each token's topic."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._validation import validate_integer
from ..corpus import Corpus
from ..inference.arrays import Array
from ..knowledge import RemovedDocuments
from .proportions import estimate_theta
from .view import ModelView

_EXCERPT_TOKEN_COUNT = 36
_MAX_GAP_LENGTH = 80  # characters between two tokens


class Segment(NamedTuple):
    text: str
    topic: int | None = None  # None for text between tokens, and for removed tokens
    is_highlighted: bool = False


def list_top_documents(
    view: ModelView, topic: int | str | None = None, n: int = 10, word: str | None = None
) -> pd.DataFrame:
    """The documents most typical of a topic, or that use a word, or both: position, share, text and metadata.

    Parameters
    ----------
    topic : int or str, optional
        The topic's id or name.
    n : int
        The maximum number of documents.
    word : str, optional
        Only documents that use this word, alone or in a phrase and in any letter case; in `topic` if that is given.
    """
    rows, shares = (values[: validate_integer(n, "n", 1)] for values in rank_documents(view, topic, word))
    return create_document_table(view.corpus, rows, share=shares)


def create_document_table(corpus: Corpus, rows: Array, **columns: Array) -> pd.DataFrame:
    texts, metadata = [get_document_text(corpus, row) for row in rows], corpus.metadata.iloc[rows]
    table = pd.DataFrame({"position": rows, **columns, "text": texts}, metadata.index)
    return pd.concat([table, metadata.rename(columns={name: f"{name}_" for name in table.columns})], axis=1)


def get_document_text(corpus: Corpus, row: int) -> str:
    return corpus.texts[row] if corpus.texts else " ".join(corpus.tokens(row))


def rank_documents(view: ModelView, topic: int | str | None, word: str | None) -> tuple[Array, Array]:
    """The matching rows, best first, and the share of each that is in `topic` or else is `word`."""
    corpus, counts, topic = view.corpus, view.document_counts, None if topic is None else view.find_topic(topic)
    if word is None and topic is not None and view.prior.uses_embeddings:
        rows = np.flatnonzero(view.main_topics == topic)
        shares = estimate_theta(view)[rows, view.topics.index(topic)]
        order = np.argsort(-shares, kind="stable")
        return rows[order], shares[order]
    if word is not None:
        rows, match_counts = _count_word_uses(view, topic, word)
    elif topic is not None:
        rows = np.flatnonzero(topic_counts := counts[:, view.topics.index(topic)])
        match_counts = topic_counts[rows]
    else:
        raise ValueError("Name a topic, a word, or both.")
    lengths = counts[rows].sum(axis=1)
    # Half the mean length is added to each, or the shortest documents would always rank first.
    order = np.argsort(-match_counts / (lengths + corpus.n_tokens / len(corpus) / 2), kind="stable")
    numerators = match_counts if topic is None else counts[rows, view.topics.index(topic)]
    return rows[order], numerators[order] / lengths[order]


def find_word_matches(corpus: Corpus, word: str) -> Array:
    """The token positions of `word` and of the phrases that contain it, ignoring letter case."""
    spellings = (word, *map(corpus.preprocessing.find_term, (word, word.lower()))) if isinstance(word, str) else ()
    word_ids = {
        word_id
        for pattern in {f" {spelling.strip().casefold()} " for spelling in spellings}
        for word_id, term in enumerate(corpus.vocabulary)
        if pattern in f" {term.casefold()} "
    }
    return corpus.find_word_positions(sorted(word_ids) or [corpus.find_word_id(word)])  # raises, with the reason


def find_removed_documents(view: ModelView) -> Array:
    is_removed = np.zeros(len(view.corpus), bool)
    for removal in RemovedDocuments.select(view.knowledge):
        is_removed[removal.documents.array] = True
    return is_removed


def _count_word_uses(view: ModelView, topic: int | None, word: str) -> tuple[Array, Array]:
    positions = find_word_matches(view.corpus, word)
    is_match = view.assignments[positions] >= 0 if topic is None else view.assignments[positions] == topic
    return np.unique(view.corpus.find_documents(positions[is_match]), return_counts=True)


def create_excerpt(view: ModelView, document: int, highlighted: Array, topic: int | None = None) -> list[Segment]:
    """The window of a document with the most `highlighted` corpus positions, and then the most tokens of `topic`."""
    text, starts, ends = view.corpus.find_token_spans(document)
    positions = view.corpus.document_starts[document] + np.arange(starts.size)
    topics, is_highlighted = view.assignments[positions], np.isin(positions, highlighted)
    if not starts.size:
        return [Segment(text[: 4 * _MAX_GAP_LENGTH])]
    scores = np.convolve(100 * is_highlighted + (topics == topic), np.hanning(_EXCERPT_TOKEN_COUNT + 2)[1:-1], "valid")
    first = int(scores.argmax()) if starts.size > _EXCERPT_TOKEN_COUNT else 0
    end = min(first + _EXCERPT_TOKEN_COUNT, starts.size)

    def shorten_gap(gap: str) -> Segment:
        return Segment(gap if len(gap) <= _MAX_GAP_LENGTH else f"{gap[:30]} … {gap[-30:]}")

    segments = [Segment("… ") if first else shorten_gap(text[: starts[0]])]
    for token in range(first, end):
        token_topic = int(topics[token]) if topics[token] >= 0 else None
        segments.append(Segment(text[starts[token] : ends[token]][:100], token_topic, bool(is_highlighted[token])))
        segments.append(shorten_gap(text[ends[token] : starts[token + 1]]) if token + 1 < end else Segment(" …"))
    return [*segments[:-1], shorten_gap(text[ends[-1] :])] if end == starts.size else segments

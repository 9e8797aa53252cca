"""Lists of documents, the review queue and the document map, as JSON of bounded size."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._validation import validate_integer
from ..analysis import meaning
from ..analysis.documents import create_excerpt, find_word_matches, get_document_text, rank_documents
from ..analysis.proportions import estimate_theta
from ..analysis.view import ModelView
from ..history.undo import Step
from ..inference.arrays import Array
from ..knowledge import Examples
from ..knowledge.facts import Tag
from .commands import Snapshot

_PAGE_SIZE, _SEARCH_RESULT_COUNT, _REVIEW_TOPIC_COUNT = 10, 50, 5
_MAX_TAG_COUNT, _MAX_TAG_LENGTH, _MAX_TEXT_LENGTH = 8, 60, 20_000
_MAX_CACHED_LISTINGS = 16
_NON_MOVING_EDITS = {"rename", "tag", "lock", "unlock", "record_audit"}


class Listing(NamedTuple):
    """The documents that a filter selects, in display order. Optional arrays are aligned with `rows`."""

    rows: Array
    similarities: Array | None = None
    previous_topics: Array | None = None


class ListingCache:
    """The rows of recent listings, so that a bulk edit applies to the displayed set even if sampling has continued."""

    def __init__(self) -> None:
        self._rows_by_key: dict[str, Array] = {}

    def add_rows(self, rows: Array) -> str:
        key = hashlib.sha256(rows := np.sort(rows).astype(np.int32)).hexdigest()[:16]
        self._rows_by_key.pop(key, None)
        self._rows_by_key = dict([*self._rows_by_key.items(), (key, rows)][-_MAX_CACHED_LISTINGS:])
        return key

    def get_rows(self, key: str) -> Array:
        if key not in self._rows_by_key:
            raise ValueError("That list of documents is out of date. List them again.")
        return self._rows_by_key[key]


@dataclass
class TopicChanges:
    """The main topics before one edit, and the other documents whose main topic differs after it."""

    step: Step
    previous_topics: Array
    edited_rows: Array
    _listing: Listing | None = None

    def is_current(self, steps: list[Step]) -> bool:
        """Whether `step` is the last of `steps` that moves documents."""
        return next((step for step in reversed(steps) if step.method not in _NON_MOVING_EDITS), None) is self.step

    def list_documents(self, view: ModelView, is_settled: bool) -> Listing:
        """The first result with `is_settled` is cached, so that later sweeps are not attributed to the edit."""
        if self._listing is not None:
            return self._listing
        has_changed = view.main_topics != self.previous_topics
        has_changed[self.edited_rows] = False
        rows = np.flatnonzero(has_changed)
        # The most frequent destination comes first: usually the edited topic.
        _, inverse, counts = np.unique(view.main_topics[rows], return_inverse=True, return_counts=True)
        rows = rows[np.lexsort((inverse, -counts[inverse]))]
        listing = Listing(rows, previous_topics=self.previous_topics[rows])
        self._listing = listing if is_settled else None
        return listing


def list_documents(
    view: ModelView, topic: int | None, word: str | None, query: str | None, rows: list[int] | None
) -> Listing:
    """Select by the first that is given of `rows`, `query`, `word` (in `topic`), and `topic` as the main topic."""
    if rows is not None:
        return Listing(np.array([_validate_row(view, row) for row in rows], int))
    if query is not None:
        table = meaning.search_documents(view, query, _SEARCH_RESULT_COUNT)
        return Listing(table["position"].to_numpy(), table["similarity"].to_numpy())
    ranked_rows = rank_documents(view, topic, word)[0]
    if word is not None:
        return Listing(ranked_rows)
    # A document can have a main topic to which the current sample assigns none of its tokens.
    is_listed = view.main_topics == view.find_topic(topic)
    ranked_rows = ranked_rows[is_listed[ranked_rows]]
    is_listed[ranked_rows] = False
    return Listing(np.concatenate([ranked_rows, np.flatnonzero(is_listed)]))


def create_document_page(view: ModelView, listing: Listing, topic: int | None, word: str | None, page: int) -> Snapshot:
    page_count = max(-(-listing.rows.size // _PAGE_SIZE), 1)
    page = min(validate_integer(page, "page"), page_count - 1)
    highlighted = find_word_matches(view.corpus, word) if word is not None else np.arange(0)
    theta, documents = estimate_theta(view), []
    for index in range(page * _PAGE_SIZE, min((page + 1) * _PAGE_SIZE, listing.rows.size)):
        document = _describe_listed_document(view, int(listing.rows[index]), theta, highlighted, topic)
        if listing.similarities is not None:
            document["similarity"] = float(listing.similarities[index])
        if listing.previous_topics is not None and listing.previous_topics[index] >= 0:
            document["previous_topic"] = int(listing.previous_topics[index])
        documents.append(document)
    return {"documents": documents, "total": listing.rows.size, "page": page, "page_count": page_count}


def describe_document(view: ModelView, row: int, highlighted: Array, topic: int | None = None) -> Snapshot:
    values = view.corpus.metadata.iloc[row : row + 1, :4].astype(object).iloc[0].dropna()
    caption, segments = " · ".join(str(value)[:40] for value in values), create_excerpt(view, row, highlighted, topic)
    is_truncated = "".join(segment.text for segment in segments) != get_document_text(view.corpus, row)
    return {"row": row, "about": caption, "pieces": segments, "truncated": is_truncated}


def read_document_text(view: ModelView, row: int, offset: int, length: int | None = None) -> Snapshot:
    """At most `length` characters from `offset`, and the offset of the rest, if any."""
    text, offset = get_document_text(view.corpus, _validate_row(view, row)), validate_integer(offset, "offset")
    end = offset + validate_integer(length or _MAX_TEXT_LENGTH, "length", 1, _MAX_TEXT_LENGTH)
    return {"row": row, "text": text[offset:end], "next_offset": end if end < len(text) else None}


def create_review_item(view: ModelView, skipped: list[int]) -> Snapshot:
    """The first suggested document that is not in `skipped`, with its likeliest topics."""
    example_count = sum(len(item.documents) for item in Examples.select(view.knowledge))
    row = next((row for row in meaning.suggest_documents(view, len(skipped) + 1) if row not in skipped), None)
    if row is None:
        return {"document": None, "choices": [], "example_count": example_count}
    theta = estimate_theta(view)
    columns = np.argsort(-theta[row], kind="stable")[:_REVIEW_TOPIC_COUNT]
    return {
        "document": _describe_listed_document(view, row, theta, np.arange(0), None),
        "choices": [[view.topics[column], float(theta[row, column])] for column in columns],
        "example_count": example_count,
    }


def create_document_map(view: ModelView) -> Snapshot:
    table = meaning.map_documents(view)
    columns = (table[name].round(3).tolist() for name in ("position", "x", "y", "topic"))
    return {"points": list(zip(*columns, strict=True)), "total": int((view.main_topics >= 0).sum())}


def _describe_listed_document(
    view: ModelView, row: int, theta: Array, highlighted: Array, topic: int | None
) -> Snapshot:
    tags = dict.fromkeys(tag.label for tag in Tag.select(view.knowledge) if row in tag.documents.array)
    example_topics = (item.topic for item in Examples.select(view.knowledge) if row in item.documents.array)
    return describe_document(view, row, highlighted, topic) | {
        "topic": int(view.main_topics[row]) if view.main_topics[row] >= 0 else None,
        "share": float(theta[row].max()),
        "example_of": next(example_topics, None),
        "tags": [label[:_MAX_TAG_LENGTH] for label in list(tags)[-_MAX_TAG_COUNT:]],
        "tag_count": len(tags),
    }


def _validate_row(view: ModelView, row: int) -> int:
    return validate_integer(row, "row", 0, len(view.corpus) - 1)

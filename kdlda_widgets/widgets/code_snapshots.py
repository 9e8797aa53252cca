"""Counts of codes, keywords, the audit and proposed topics, as JSON."""

import base64
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._validation import validate_integer
from ..analysis.audit_sample import draw_audit, get_audit_status, get_code_names
from ..analysis.code_counts import count_codes
from ..analysis.coder import get_coding
from ..analysis.documents import get_document_text
from ..analysis.evaluation import evaluate_codes
from ..analysis.proposals import propose_topics
from ..analysis.view import ModelView
from ..charts.code_rows import create_confusion_rows
from ..codebook import Codebook
from ..knowledge import Keywords
from ..knowledge.audit import NO_CODE
from .commands import Snapshot
from .document_snapshots import Listing

_MAX_FILE_MEGABYTES = 5  # as in CodebookView.tsx
_MAX_NOTE_COUNT, _MAX_NOTE_LENGTH = 100, 500
_AUDIT_TEXT_LENGTH, _PROPOSAL_TEXT_LENGTH, _PROPOSAL_TEXT_COUNT = 600, 200, 3


def create_code_counts(view: ModelView) -> Snapshot:
    """The codes by descending count, and then the uncoded documents."""
    table, topics = count_codes(view), {name: topic for topic, name in get_code_names(view).items()}
    is_corrected = "audited" in table
    rows: list[Snapshot] = [
        {
            "code": topics.get(str(name)),  # None for an audit's label that is no code
            "name": name,
            "count": int(row["documents"]),
            "share": float(row["document_share"]),
            "corrected": _encode_estimate(row[["corrected_document_share", "low", "high"]]) if is_corrected else None,
        }
        for name, row in table.iterrows()
    ]
    return {
        "rows": [*sorted(rows[:-1], key=lambda row: -row["count"]), rows[-1] | {"code": NO_CODE}],
        "audited_count": int(table["audited"].sum()) if is_corrected else 0,
        "outdated_count": len(get_audit_status(view).outdated_rows),
    }


def list_coded_documents(view: ModelView, code: int) -> Listing:
    """The documents whose main code is the topic `code`, or that have none if it is `NO_CODE`."""
    is_uncoded = validate_integer(code, "code", NO_CODE) == NO_CODE
    column = -1 if is_uncoded else view.topics.index(view.find_topic(code))
    return Listing(np.flatnonzero(get_coding(view).columns == column))


def count_keyword_matches(view: ModelView, topic: int) -> Snapshot:
    topic = view.find_topic(topic)
    items = [item for item in Keywords.select(view.knowledge) if item.topic == topic]  # several after a merge
    rows = {keyword: view.corpus.find_keyword(keyword) for item in items for keyword in item.keywords}
    return {
        "keywords": [[keyword, matches.size] for keyword, matches in rows.items()],
        "document_count": np.unique(np.concatenate([np.arange(0), *rows.values()])).size,
    }


def decode_codebook(file_name: str, content: str) -> Codebook:
    """The codebook in an uploaded file, whose `content` is in base64."""
    if len(content) > 4 * -(-_MAX_FILE_MEGABYTES * 10**6 // 3):
        raise ValueError(f"{file_name:.200} is larger than {_MAX_FILE_MEGABYTES} MB.")
    try:
        data = base64.b64decode(content, validate=True)
    except ValueError as error:
        raise ValueError(f"content is not base64: {error}.") from None
    return Codebook.from_bytes(data, file_name)


def truncate_notes(notes: list[str]) -> list[str]:
    remainder = [f"and {len(notes) - _MAX_NOTE_COUNT:,} more"] if len(notes) > _MAX_NOTE_COUNT else []
    return [note[:_MAX_NOTE_LENGTH] for note in notes[:_MAX_NOTE_COUNT]] + remainder


def create_audit_item(view: ModelView) -> Snapshot:
    """The next document of the sample, and the codes in alphabetical order. Neither depends on a prediction."""
    document, status = None, get_audit_status(view)
    for row, text in draw_audit(view, 1)[["position", "text"]].itertuples(index=False):
        pieces = [[text[:_AUDIT_TEXT_LENGTH], None, False]]
        document = {"row": int(row), "about": "", "pieces": pieces, "truncated": len(text) > _AUDIT_TEXT_LENGTH}
    return {
        "document": document,
        "choices": sorted(get_code_names(view).items(), key=lambda choice: choice[1].casefold()),
        "audited_count": len(status.answers),
        "outdated_count": len(status.outdated_rows),
    }


def create_audit_results(view: ModelView) -> Snapshot:
    evaluation = evaluate_codes(view)
    codes = [
        {"name": name, "count": int(row["actual"])}
        | {key: _encode_estimate(row[[key, f"{key}_low", f"{key}_high"]]) for key in ("precision", "recall", "f1")}
        for name, row in evaluation.per_code.iterrows()
    ]
    return {
        "document_count": evaluation.scored_count,
        "unsampled_count": evaluation.unsampled_count,
        "accuracy": _encode_estimate(evaluation.overall.loc["accuracy"]),
        "kappa": _encode_estimate(evaluation.overall.loc["kappa"]),
        "codes": codes,
        "confusion": create_confusion_rows(evaluation),
    }


def list_proposals(view: ModelView) -> list[Snapshot]:
    proposals = []
    for proposal in propose_topics(view).to_dict("records"):
        texts = list(dict.fromkeys(get_document_text(view.corpus, row) for row in proposal["documents"]))
        proposals.append(
            {key: proposal[key] for key in ("name", "words", "size", "documents")}
            | {"texts": [_truncate_text(text) for text in texts[:_PROPOSAL_TEXT_COUNT]]}
        )
    return proposals


def _encode_estimate(values: Iterable[Any]) -> list[float | None]:
    return [None if math.isnan(value) else float(value) for value in values]


def _truncate_text(text: str) -> str:
    return text[:_PROPOSAL_TEXT_LENGTH] + "…" * (len(text) > _PROPOSAL_TEXT_LENGTH)

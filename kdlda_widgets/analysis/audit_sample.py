"""The random sample that a person codes, and the answers recorded for it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._validation import validate_integer
from ..inference.arrays import Array
from ..knowledge.audit import NO_CODE, Answer, Audit
from .coder import get_coding, list_code_names
from .documents import get_document_text
from .view import ModelView

_SAMPLE_SEED = 0x5A17  # not one that users pass to `DataFrame.sample`


class AuditStatus(NamedTuple):
    answers: dict[int, Answer]  # by position
    outdated_rows: list[int]  # answered before the codes changed; while there are any, `answers` is a biased sample
    frame_sizes: tuple[int, ...] = ()


def draw_audit(view: ModelView, n: int = 200) -> pd.DataFrame:
    """A simple random sample to code without seeing the model's answers: position and text.

    Add a column `code`, and pass the table to `record_audit`. The next call then continues the same sample. Blank,
    removed and example documents are never drawn. Answers that a change of the codes has outdated are asked for first.

    Parameters
    ----------
    n : int
        The maximum number of documents.
    """
    n, status, order = validate_integer(n, "n", 1), get_audit_status(view), list_sample_order(view)
    order = order[~np.isin(order, list(status.answers))]
    rows = order[np.argsort(~np.isin(order, status.outdated_rows), kind="stable")[:n]]
    texts = [get_document_text(view.corpus, row) for row in rows]
    return pd.DataFrame({"position": rows, "text": texts}, view.corpus.metadata.index[rows])


def list_sample_order(view: ModelView) -> Array:
    """The rows that can be audited, in random order. Appending rows to the corpus keeps the order of the others."""
    coding = get_coding(view)
    if "sample_order" not in view.code_cache:
        order = np.random.default_rng(_SAMPLE_SEED).random(len(view.corpus)).argsort()
        view.code_cache["sample_order"] = order[~(coding.is_blank | coding.is_example)[order]]
    return view.code_cache["sample_order"]


def get_code_names(view: ModelView) -> dict[int, str]:
    """By topic id, for the topics that are codes."""
    return {topic: name for topic, name in zip(view.topics, list_code_names(view), strict=True) if name is not None}


def normalize_label(label: str) -> str:
    return " ".join(label.split()).casefold()


def get_audit_status(view: ModelView) -> AuditStatus:
    """The recorded answers in terms of the current codes."""
    if not (audits := Audit.select(view.knowledge)):
        return AuditStatus({}, [])
    audit, names, coding = audits[-1], get_code_names(view), get_coding(view)
    topics = {normalize_label(name): topic for topic, name in names.items()}
    answers = [topics.get(normalize_label(a), a) if isinstance(a, str) else a for a in audit.answers]
    # Any document may belong to a code that was not on offer, unless the person already used its name.
    has_new_code = bool(names.keys() - {*audit.code_topics, *answers})
    status = AuditStatus({}, [], audit.frame_sizes)
    for row, answer in zip(audit.documents, answers, strict=True):
        if (
            answer is not None
            and not has_new_code
            and (isinstance(answer, str) or answer in names or answer == NO_CODE)
        ):
            status.answers[row] = answer
        elif not (coding.is_blank[row] or coding.is_example[row]):
            status.outdated_rows.append(row)
    return status

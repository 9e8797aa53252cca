"""Records an audit."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

import numpy as np

from ..._formatting import format_count, format_list
from ...analysis.audit_labels import read_answers
from ...analysis.audit_sample import get_audit_status, get_code_names, list_sample_order
from ...history.registry import EditCall
from ...knowledge import Audit, Indices
from ..transaction import EditTransaction
from .registry import TOPIC_EDITS


class AuditWarning(UserWarning):
    """An audit has labels that are no codes of the model."""


@TOPIC_EDITS.register("record_audit", resamples=False, is_annotation=True)
def record_audit(transaction: EditTransaction, labels: Any, rows: Any = None) -> EditCall:
    """The result is a message about labels that are no codes, or None."""
    view, state = transaction.view, transaction.state
    if not transaction.is_fitted:
        raise ValueError("There is nothing to audit yet: fit the model first.")
    new_answers, status, names = read_answers(view, labels, rows), get_audit_status(view), get_code_names(view)
    answers = dict.fromkeys(status.outdated_rows) | status.answers | new_answers
    positions, frame_sizes = sorted(answers), tuple(sorted({*status.frame_sizes, len(view.corpus)}))
    is_audited = np.isin(list_sample_order(view), positions)
    if is_audited[: is_audited.sum()].all():  # the start of the order is a simple random sample of the whole corpus
        frame_sizes = frame_sizes[-1:]
    audit = Audit(Indices(positions), tuple(map(answers.get, positions)), tuple(sorted(names)), frame_sizes)
    others = sorted({answer for answer in new_answers.values() if isinstance(answer, str)})
    message = _describe_other_labels(others, names.values()) if others else None
    if audit in state.knowledge:
        return EditCall(None, result=message)
    state.knowledge = [*(item for item in state.knowledge if not isinstance(item, Audit)), audit]
    label = f"audit {format_count(len(new_answers), 'document')}"
    return EditCall(label, [list(new_answers.values()), list(new_answers)], result=message)


def _describe_other_labels(labels: list[str], names: Iterable[str]) -> str:
    items = list(map(repr, labels))
    for index, label in enumerate(labels[:10]):
        items[index] += "".join(f" (did you mean {name!r}?)" for name in get_close_matches(label, names, 1, 0.8))
    return (
        f"These labels are no codes of the model, so their documents count as errors: {format_list(items, limit=10)}. "
        "To correct a label, record its documents again."
    )

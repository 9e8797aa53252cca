"""The data rows of the charts of codes."""

from collections import Counter

import numpy as np

from ..analysis.evaluation import Evaluation
from .rows import Rows

_MAX_LABEL_LENGTH = 40


def create_confusion_rows(evaluation: Evaluation) -> Rows:
    """The cells with documents, and the diagonal of every code that the person or the model used."""
    counts, names = evaluation.confusion.to_numpy(), list(evaluation.confusion.index)
    # Codes with equal labels would be drawn as one.
    label_counts = Counter(name[:_MAX_LABEL_LENGTH] for name in names)
    labels = [
        name[:_MAX_LABEL_LENGTH] + f" ({index + 1})" * (label_counts[name[:_MAX_LABEL_LENGTH]] > 1)
        for index, name in enumerate(names)
    ]
    totals = counts.sum(axis=1)
    return [
        {
            "actual": labels[row],
            "predicted": labels[column],
            "actual_index": row,
            "predicted_index": column,
            "documents": int(counts[row, column]),
            "share": round(float(counts[row, column] / max(totals[row], 1)), 3),
        }
        for row, column in np.argwhere(counts + np.diag(totals + counts.sum(axis=0))).tolist()
    ]

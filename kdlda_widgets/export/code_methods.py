"""The sentences of the methods paragraph on codes and their audit."""

from itertools import takewhile

from .._formatting import format_count, format_list
from ..analysis.audit_labels import read_sample
from ..analysis.audit_sample import get_audit_status, get_code_names, list_sample_order
from ..analysis.code_counts import count_codes
from ..analysis.coder import get_coding
from ..analysis.documents import find_removed_documents
from ..analysis.evaluation import evaluate_codes
from ..analysis.view import ModelView
from ..history.undo import Step
from ..knowledge import ExampleTexts, Keywords

_MAX_LISTED_SHARE_COUNT = 20


def describe_coding(view: ModelView) -> str:
    """Example texts may be respondents' answers, so they are only counted."""
    columns, names = get_coding(view).columns[~find_removed_documents(view)], get_code_names(view)
    keywords = [f"{view.get_name(item.topic)}: {', '.join(item.keywords)}" for item in Keywords.select(view.knowledge)]
    example_count = sum(len(item.texts) for item in ExampleTexts.select(view.knowledge))
    sentences = [
        f"Each document's main code, of {len(names):,}, follows from its topic proportions and its words, with the "
        "topics as they were when the last edit had settled.",
        keywords and f"A code's keywords count as strong evidence for it ({'; '.join(keywords)}).",
        example_count and f"The codebook has {format_count(example_count, 'example text')}.",
        f"Documents that are empty, unreadable or fit no code are uncoded ({(columns < 0).sum():,} of {columns.size:,}).",
    ]
    return " ".join(map(str, filter(None, sentences)))


def describe_audit(view: ModelView, steps: list[Step]) -> str:
    if get_audit_status(view).outdated_rows:
        return "The codes changed after they were audited, so their accuracy is unknown."
    if not (rows := read_sample(view, None).rows).size:
        return "The codes were not audited."
    is_drawn = set(list_sample_order(view)[: rows.size].tolist()) == set(rows.tolist())
    later_steps = list(takewhile(lambda step: step.method != "record_audit", reversed(steps)))
    counts = count_codes(view).sort_values("corrected_document_share", ascending=False, kind="stable")
    shares = [
        f"{name} {share:.1%} ({low:.1%} to {high:.1%})"
        for name, share, low, high in counts[["corrected_document_share", "low", "high"]].itertuples()
    ]
    sentences = [
        "The codes were audited on a simple random sample."
        if is_drawn
        else "The codes were audited on a sample that the intervals assume to be random.",
        later_steps
        and f"The audit was followed by {format_count(len(later_steps), 'edit')}, and scores the final model.",
        evaluate_codes(view).describe(),
        "Shares of documents were corrected for the audited errors by post-stratifying on the model's code, with 95% "
        f"intervals that combine the strata's Jeffreys intervals: {format_list(shares, '; ', _MAX_LISTED_SHARE_COUNT)}.",
    ]
    return " ".join(map(str, filter(None, sentences)))

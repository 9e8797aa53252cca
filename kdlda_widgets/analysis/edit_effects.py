"""What an edit changed."""

from typing import Any, NamedTuple

from ..history.undo import Step
from .coherence import compute_coherence
from .view import TOP_WORD_COUNT, ModelView


class Effect(NamedTuple):
    """The changes since just before an edit. Positive changes of the scores are improvements."""

    edit: str
    entered: dict[int, list[str]]
    left: dict[int, list[str]]
    retracted: list[str]
    coherence: float
    log_likelihood: float


def measure_state(view: ModelView) -> dict[str, Any]:
    """What a step stores as `before`; empty for an unfitted model."""
    if not view.sweeps:
        return {}
    scores = {"log_likelihood": view.log_likelihood, "coherence": float(compute_coherence(view).mean())}
    return {"words": view.get_top_words(TOP_WORD_COUNT), **scores}


def measure_effect(view: ModelView, step: Step, word_count: int) -> Effect | None:
    if not (before := step.before):
        return None
    after = measure_state(view)
    pairs = {
        topic: (new[:word_count], before["words"].get(topic, [])[:word_count]) for topic, new in after["words"].items()
    }
    entered = {topic: [word for word in new if word not in old] for topic, (new, old) in pairs.items()}
    left = {topic: [word for word in old if word not in new] for topic, (new, old) in pairs.items()}
    changes = (after[name] - before[name] for name in ("coherence", "log_likelihood"))
    return Effect(step.label, entered, left, step.retracted, *changes)

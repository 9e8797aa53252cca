"""The base class of a topic model's widgets, and the two that show one panel each."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import traitlets

from ..analysis.view import TOP_WORD_COUNT, ModelView
from ..knowledge import CannotLink, Conflict, MustLink, RemovedWords, Rule
from ..knowledge.audit import NO_CODE
from ..model import TopicModel
from ..model.precompile import BackgroundCompilation
from ..model.topic_model import MethodWarning
from .commands import Snapshot, command, read_static_file
from .live import LiveWidget
from .topic_snapshots import (
    create_chart_snapshot,
    create_table_snapshot,
    find_knowledge,
    get_knowledge_key,
    list_retractable_items,
)


def _create_retraction(view: ModelView, key: str) -> tuple[Any, ...]:
    item = find_knowledge(view, key)
    return ("restore_words", list(item.words)) if isinstance(item, RemovedWords) else ("retract", item)


# Gestures whose arguments JSON cannot carry. Each gives the name and the arguments of a registered edit.
_GESTURES: dict[str, Callable[..., tuple[Any, ...]]] = {
    "keep_together": lambda view, *words: ("add", MustLink(*words)),
    "keep_apart": lambda view, *words: ("add", CannotLink(*words)),
    "rule": lambda view, text, weight: ("add", Rule(text, math.inf if weight is None else weight)),
    "retract": _create_retraction,
    "create_from_documents": lambda view, rows, name=None: ("create", None, None, name, rows),
    "record_audit_answer": lambda view, row, topic: ("record_audit", [NO_CODE if topic is None else topic], [row]),
    "create_from_description": lambda view, text: ("create", None, None, None, None, text),
}


class UnconfirmedMerge(Conflict):
    """A merge would retract the cannot-links in `chain`. The page asks, and repeats it with `is_confirmed`."""


def _check_merge(view: ModelView, topics: list[Any]) -> None:
    topic_ids = set(map(view.find_topic, topics))
    links = CannotLink.select(view.knowledge)
    if reversed_links := [link for link in links if link.is_reversed_by_merge(topic_ids, view.find_dominant_topic)]:
        raise UnconfirmedMerge("You kept words of these topics apart. Merging them retracts:", reversed_links)


def create_distinctiveness_trait() -> Any:
    return traitlets.Float(0.0, min=0, max=1, help="From frequent words to distinctive ones.").tag(sync=True)


class TopicWidget(LiveWidget):
    topic = traitlets.CInt(None, allow_none=True, help="The selected topic's id.").tag(sync=True)

    def __init__(self, model: TopicModel, topic: int | str | None = None, journal: bool = True, **traits: Any) -> None:
        if not isinstance(model, TopicModel):
            raise ValueError(f"model must be a TopicModel, not a {type(model).__name__}: try kd.TopicModel(corpus).")
        self.model = model
        with model.read_view(require_fit=False) as view:
            topic = view.topics[0] if topic is None else view.find_topic(topic)
        super().__init__(model, journal, topic=topic, **traits)
        sampler = self._sampler
        sampler.compilation = sampler.compilation or BackgroundCompilation(
            model.corpus.lengths.max(), lambda: sampler.is_busy and not sampler.is_playing, sampler.request_redraw
        )
        self.observe(lambda _: self._sampler.request_redraw(), ["topic", "distinctiveness"])

    def _get_selected_topic(self) -> int:
        """The selected topic, or the first if an edit has removed it."""
        return self.topic if self.topic is not None and self.topic in self.model.topics else self.model.topics[0]

    def _create_static_table(self) -> pd.DataFrame:
        table = self.model.summary().drop(columns=[] if self.model.names else ["name"])
        return table.assign(share=table["share"].map("{:.1%}".format))

    def _describe_error(self, error: Exception) -> Snapshot:
        if not isinstance(error, Conflict):
            return super()._describe_error(error)
        with self.model.read_view(require_fit=False) as view:
            keys = {item: get_knowledge_key(item) for item in list_retractable_items(view)}
            chain = [{"key": keys.get(item), "label": item.describe(view.get_name)[:200]} for item in error.chain[:30]]
        confirmation = {"confirmation": "Merge anyway"} if isinstance(error, UnconfirmedMerge) else {}
        return {"message": error.problem, "chain": chain} | confirmation

    @command("edit")
    def _apply_gesture(
        self, method: str, arguments: list[Any], retracted_keys: Sequence[str] = (), is_confirmed: bool = False
    ) -> Any:
        # The page shows the inference method, so the warning is redundant.
        with self.model.read_view(False) as view, warnings.catch_warnings(action="ignore", category=MethodWarning):
            if method in _GESTURES:
                method, *arguments = _GESTURES[method](view, *arguments)
            if method == "merge" and not is_confirmed:
                _check_merge(view, arguments)
            retractions = [_create_retraction(view, key) for key in retracted_keys]
            return self._sampler.apply_edit(method, arguments, [(name, values) for name, *values in retractions])


class TopicTable(TopicWidget):
    """Topics as rows of words that can be dragged.

    Parameters
    ----------
    model : TopicModel
        An unfitted model is fitted in the background.
    topic : int or str, optional
        The selected topic. It is a trait, so it can be linked to other widgets.
    journal : bool
        Whether to write checkpoints, which are offered again after a restart.
    **traits
        Other ipywidgets traits, such as `layout`.
    """

    _esm = read_static_file("topic_table.js")

    def _create_snapshot(self) -> Snapshot:
        return create_table_snapshot(self.model, self._get_selected_topic())


class WordChart(TopicWidget):
    """One topic's words against the corpus, redrawn as the model changes.

    Parameters
    ----------
    model : TopicModel
        An unfitted model is fitted in the background.
    topic : int or str, optional
        The topic to show. It is a trait, so it can be linked to other widgets.
    journal : bool
        Whether to write checkpoints, which are offered again after a restart.
    **traits
        `distinctiveness`, as in `TopicModel.word_table`, and other ipywidgets traits.
    """

    _esm = read_static_file("word_chart.js")
    distinctiveness = create_distinctiveness_trait()

    def __init__(self, model: TopicModel, topic: int | str | None = None, journal: bool = False, **traits: Any) -> None:
        super().__init__(model, topic, journal, **traits)

    def _create_snapshot(self) -> Snapshot:
        return create_chart_snapshot(self.model, self._get_selected_topic(), self.distinctiveness)

    def _create_static_table(self) -> pd.DataFrame:
        return self.model.word_table(self._get_selected_topic(), TOP_WORD_COUNT, self.distinctiveness).round()

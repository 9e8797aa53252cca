"""The Explorer: the topic table, the word chart, and the panels beside them."""

import time
import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import traitlets

from ..charts.hierarchy_rows import create_hierarchy_rows
from ..charts.rows import create_map_rows, create_quality_rows
from ..codebook import CodebookWarning
from ..history.editable_model import delegate
from ..model import TopicModel
from . import code_snapshots, document_snapshots, prevalence_snapshots, rule_editor, topic_snapshots
from .commands import Snapshot, command, read_static_file
from .document_snapshots import Listing, ListingCache, TopicChanges
from .topic_widgets import TopicWidget, create_distinctiveness_trait

_SATISFACTION_INTERVAL_SECONDS = 0.6  # while sampling: it costs more than the table
# Gestures after which the changed documents are counted. The value is whether the first argument is the edited rows.
_TRACKED_GESTURES = {
    "assign_documents": True, "create_from_documents": True, "describe_topic": False, "create_from_description": False,
}  # fmt: skip


class Explorer(TopicWidget):
    """See a topic model and steer it.

    Parameters
    ----------
    model : TopicModel
        An unfitted model is fitted in the background.
    topic : int or str, optional
        The selected topic. It is a trait, so it can be linked to other widgets.
    journal : bool
        Whether to write checkpoints, which are offered again after a restart.
    **traits
        `distinctiveness`, as in `TopicModel.word_table`, and other ipywidgets traits.
    """

    _esm = read_static_file("explorer.js")
    distinctiveness = create_distinctiveness_trait()
    prevalence_options = traitlets.Dict(help="The choices in the Prevalence tab.").tag(sync=True)

    def __init__(self, model: TopicModel, topic: int | str | None = None, journal: bool = True, **traits: Any) -> None:
        self._satisfaction_cache, self._cache_expiry_time = dict[str, float | None](), 0.0
        self._listings = ListingCache()
        self._topic_changes: TopicChanges | None = None
        super().__init__(model, topic, journal, **traits)

    def _create_snapshot(self) -> Snapshot:
        model, topic = self.model, self._get_selected_topic()
        is_busy, changes = self._sampler.is_busy, self._get_topic_changes()
        if not is_busy or time.monotonic() > self._cache_expiry_time:
            self._satisfaction_cache, self._cache_expiry_time = {}, time.monotonic() + _SATISFACTION_INTERVAL_SECONDS
        return {
            **topic_snapshots.create_table_snapshot(model, topic),
            **topic_snapshots.create_chart_snapshot(model, topic, self.distinctiveness),
            "trace": [[sweep, round(value, 4)] for sweep, value in model.trace.items()] if model.sweeps else [],
            "knowledge": delegate(topic_snapshots.create_knowledge_rows, False)(
                model, self._satisfaction_cache, is_busy
            ),
            "knowledge_count": len(delegate(topic_snapshots.list_displayed_items, False)(model)),
            "method": model.method,
            "effect": topic_snapshots.describe_effect(model),
            "description": delegate(topic_snapshots.get_description, False)(model, topic),
            "tracked_edit": changes and {"label": changes.step.label[:200], "settled": self._is_settled(changes)},
        }

    def _get_topic_changes(self) -> TopicChanges | None:
        changes = self._topic_changes
        return changes if changes and changes.is_current(self.model.steps) else None

    def _is_settled(self, changes: TopicChanges) -> bool:
        return not self._sampler.is_busy or self.model.sweeps >= changes.step.sweep + self.model.settling_sweeps

    def _list_changed_documents(self) -> Listing:
        with self.model.read_view() as view:
            changes = self._get_topic_changes()
            return changes.list_documents(view, self._is_settled(changes)) if changes else Listing(np.arange(0))

    def _apply_gesture(
        self, method: str, arguments: list[Any], retracted_keys: Sequence[str] = (), is_confirmed: bool = False
    ) -> Any:
        if arguments and isinstance(arguments[0], dict):
            arguments = [self._listings.get_rows(arguments[0]["listing"]), *arguments[1:]]
        with self.model.read_view(require_fit=False) as view:
            if method not in _TRACKED_GESTURES or not view.sweeps:
                return super()._apply_gesture(method, arguments, retracted_keys, is_confirmed)
            previous_topics, step_count = view.main_topics, len(self.model.steps)
            created_id = super()._apply_gesture(method, arguments, retracted_keys, is_confirmed)
            if len(steps := self.model.steps) > step_count:
                edited_rows = np.array(arguments[0] if _TRACKED_GESTURES[method] else [], int)
                self._topic_changes = TopicChanges(steps[-1], previous_topics, edited_rows)
            return created_id

    @command("search")
    def _search_words(self, query: str) -> Snapshot:
        return delegate(topic_snapshots.search_words, False)(self.model, query)

    @command("search_knowledge")
    def _search_knowledge(self, query: str) -> Snapshot:
        return delegate(topic_snapshots.search_knowledge, False)(self.model, query, self._sampler.is_busy)

    @command("documents")
    def _list_documents(
        self,
        page: int,
        topic: int | None = None,
        word: str | None = None,
        query: str | None = None,
        rows: list[int] | None = None,
        changed: bool = False,
        code: int | None = None,
    ) -> Snapshot:
        with self.model.read_view() as view:
            if changed:
                listing = self._list_changed_documents()
            elif code is not None:
                listing = code_snapshots.list_coded_documents(view, code)
            else:
                listing = document_snapshots.list_documents(view, topic, word, query, rows)
            snapshot = document_snapshots.create_document_page(view, listing, topic, word, page)
        return snapshot | {"listing": self._listings.add_rows(listing.rows)}

    @command("document_text")
    def _read_document_text(self, row: int, offset: int, length: int | None = None) -> Snapshot:
        return delegate(document_snapshots.read_document_text, False)(self.model, row, offset, length)

    @command("changed_count")
    def _count_changed_documents(self) -> int:
        return self._list_changed_documents().rows.size

    @command("review")
    def _suggest_document(self, skipped: list[int]) -> Snapshot:
        return delegate(document_snapshots.create_review_item)(self.model, skipped)

    @command("document_map")
    def _locate_documents(self) -> Snapshot:
        return delegate(document_snapshots.create_document_map)(self.model)

    @command("code_counts")
    def _count_codes(self) -> Snapshot:
        return delegate(code_snapshots.create_code_counts)(self.model)

    @command("keywords")
    def _count_keyword_matches(self, topic: int) -> Snapshot:
        return delegate(code_snapshots.count_keyword_matches, False)(self.model, topic)

    @command("import_codebook")
    def _import_codebook(self, file_name: str, content: str) -> Snapshot:
        codebook = code_snapshots.decode_codebook(file_name, content)
        with self.model.frozen():
            step_count = len(self.model.steps)
            notes = code_snapshots.truncate_notes(self._apply_gesture("apply_codebook", [codebook]) or [])
            return {"code_count": len(codebook.codes), "changed": len(self.model.steps) > step_count, "notes": notes}

    @command("export_codebook")
    def _export_codebook(self, examples: bool) -> Snapshot:
        with warnings.catch_warnings(record=True, action="always", category=CodebookWarning) as caught:
            text = self.model.to_codebook(examples=examples).to_toml()
        notes = [str(warning.message) for warning in caught if warning.category is CodebookWarning]
        return {"text": text, "notes": notes}

    @command("audit_item")
    def _draw_audit_item(self) -> Snapshot:
        with self.model.read_view() as view:
            can_undo = any(
                step.method == "record_audit" and len(step.arguments[0]) == 1 for step in self.model.steps[-1:]
            )
            return code_snapshots.create_audit_item(view) | {"can_undo": can_undo}

    @command("audit_results")
    def _evaluate_codes(self) -> Snapshot:
        return delegate(code_snapshots.create_audit_results)(self.model)

    @command("proposals")
    def _propose_topics(self) -> list[Snapshot]:
        return delegate(code_snapshots.list_proposals)(self.model)

    @command("grouping_columns")
    def _describe_columns(self) -> Snapshot:
        return self._grouping_columns

    @cached_property
    def _grouping_columns(self) -> Snapshot:
        return prevalence_snapshots.describe_columns(self.model)

    @command("prevalence")
    def _compute_prevalence(self, **options: Any) -> Snapshot:
        return prevalence_snapshots.create_prevalence_chart(self.model, **options)

    @command("effects")
    def _estimate_effects(self, **options: Any) -> Snapshot:
        return prevalence_snapshots.create_effect_chart(self.model, **options)

    @command("wording")
    def _compare_wording(self, **options: Any) -> Snapshot:
        return prevalence_snapshots.create_wording_chart(self.model, **options)

    @command("map")
    def _locate_topics(self) -> list[Snapshot]:
        with self.model.frozen():
            return create_map_rows(self.model)

    @command("hierarchy")
    def _build_hierarchy(self) -> Snapshot:
        return create_hierarchy_rows(self.model)._asdict()

    @command("checks")
    def _check_quality(self) -> Snapshot:
        with self.model.frozen():
            return {"rows": create_quality_rows(self.model), "suggestions": self.model.suggestions()}

    @command("complete")
    def _complete_rule(self, before: str) -> Snapshot:
        return delegate(rule_editor.list_completions, False)(self.model, before)

    @command("rule_templates")
    def _list_rule_templates(self, topic: int | None) -> list[tuple[str, str]]:
        return delegate(rule_editor.list_templates)(self.model, topic)

    @command("check_rule")
    def _check_rule(self, text: str) -> Snapshot:
        return delegate(rule_editor.check_rule, False)(self.model, text)

    @command("broken")
    def _list_violations(self, key: str) -> list[Snapshot]:
        return delegate(rule_editor.list_violations)(self.model, key)

    @command("suggest_split")
    def _suggest_split(self, topic: int) -> list[list[str]]:
        """The two suggested groups, and the topic's other top words."""
        with self.model.frozen():
            first, second = self.model.suggest_split(topic)
            return [
                first,
                second,
                [word for word in self.model.word_table(topic, 24)["word"] if word not in first + second],
            ]

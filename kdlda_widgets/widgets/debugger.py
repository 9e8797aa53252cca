"""The Debugger: the run table and the bug cards."""

from typing import Any

import pandas as pd

from .._validation import validate_integer
from ..charts.rows import create_bug_weight_rows
from ..debugging import DeltaLDA
from ..debugging.report.builder import create_report, list_notes
from ..debugging.report.output import render_document
from ..debugging.sources import SourceRoot
from ..history.editable_model import delegate
from ..io.files import FilePath
from ..model.precompile import ensure_compiled
from .commands import Snapshot, command, read_static_file
from .live import LiveWidget
from .run_snapshots import (
    convert_to_records,
    create_bug_cards,
    create_source_excerpt,
    create_traceback,
    create_unexplained_card,
    list_judgements,
    query_runs,
)

_PAGE_SIZE, _MAX_NOTE_COUNT = 15, 10


class Debugger(LiveWidget):
    """Tag runs, see the failures grouped by bug, and correct the groups by dragging.

    Parameters
    ----------
    bugs : DeltaLDA
        An unfitted model is fitted in the background.
    source_root : path, optional
        The only directory that source lines are read from.
    journal : bool
        Whether to write checkpoints, which are offered again after a restart.
    **traits
        Other ipywidgets traits, such as `layout`.
    """

    _esm = read_static_file("debugger.js")

    def __init__(
        self, bugs: DeltaLDA, source_root: FilePath | None = None, journal: bool = True, **traits: Any
    ) -> None:
        if not isinstance(bugs, DeltaLDA):
            raise ValueError(f"bugs must be a DeltaLDA, not a {type(bugs).__name__}: try kd.DeltaLDA(runs).")
        self.bugs, self._source_root = bugs, None if source_root is None else SourceRoot(source_root)
        ensure_compiled()
        super().__init__(bugs, journal, **traits)

    def _create_snapshot(self) -> Snapshot:
        with (bugs := self.bugs).read_view(require_fit=False) as view:
            cards = create_bug_cards(view) if bugs.sweeps else []
            return {
                "bugs": cards,
                "unexplained": create_unexplained_card(view) if bugs.sweeps else None,
                "usage": convert_to_records(bugs.usage_topics(3).reset_index()) if bugs.sweeps and not cards else [],
                "tags": bugs.outcomes.value_counts().to_dict(),
                "notes": [note[:500] for note in list_notes(view)[:_MAX_NOTE_COUNT]],
                "judgements": list_judgements(view),
            }

    def _create_static_table(self) -> pd.DataFrame:
        return self.bugs.summary().query("runs > 0").round(2) if self.bugs.bugs else self.bugs.usage_topics()

    @command("runs")
    def _list_runs(self, query: Snapshot, page: int) -> Snapshot:
        table = delegate(query_runs, False)(self.bugs, **query)
        page = max(min(page, (len(table) - 1) // _PAGE_SIZE), 0)
        rows = table.iloc[page * _PAGE_SIZE : (page + 1) * _PAGE_SIZE].reset_index(names="row")
        return {"runs": convert_to_records(rows), "total": len(table), "page": page, "first": page * _PAGE_SIZE}

    @command("source")
    def _read_source(self, column: int) -> Snapshot:
        column = validate_integer(column, "column", 0, len(self.bugs.runs.predicates) - 1)
        return delegate(create_source_excerpt)(self.bugs, self._source_root, column)

    @command("traceback")
    def _get_traceback(self, row: int) -> Snapshot | None:
        return delegate(create_traceback, False)(self.bugs, validate_integer(row, "row", 0, len(self.bugs.runs) - 1))

    @command("weights")
    def _list_bug_weights(self) -> list[Snapshot]:
        return create_bug_weight_rows(self.bugs)

    @command("report")
    def _create_report(self) -> str:
        return render_document(delegate(create_report)(self.bugs, self._source_root), "markdown")

    @command("edit")
    def _apply_gesture(self, method: str, arguments: list[Any]) -> Any:
        with self.bugs.frozen():
            return self._sampler.apply_edit(method, list(map(self._resolve_argument, arguments)))

    def _resolve_argument(self, argument: Any) -> Any:
        """The page identifies a predicate by its column, and runs by position or as a range of a filtered table."""
        if not isinstance(argument, dict):
            return argument
        if "column" in argument:
            return self.bugs.runs.predicates.index[argument["column"]]
        rows = list(argument["rows"])
        if span := argument.get("span"):
            rows += list(delegate(query_runs, False)(self.bugs, **argument["query"]).index[span[0] : span[1] + 1])
        excluded_rows = set(argument.get("excludedRows", ()))
        return list(self.bugs.runs.ids[[row for row in rows if row not in excluded_rows]])

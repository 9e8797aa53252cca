"""The replies to the Prevalence tab's commands. The page gives columns by index, and never a formula."""

import textwrap
from collections.abc import Hashable
from typing import Any

import numpy as np

from .._formatting import format_count
from .._validation import validate_integer
from ..analysis.clusters import Clusters
from ..analysis.columns import read_column
from ..analysis.formulas import create_formula
from ..analysis.grouping import Period, classify_column, has_years
from ..charts.effect_rows import create_forest_rows
from ..charts.prevalence_rows import create_prevalence_rows
from ..charts.wording_rows import create_wording_rows
from ..export.metadata_columns import list_grouping_columns
from ..model import TopicModel
from .commands import Snapshot

type ClusterChoice = int | str | None  # a column's index, "auto", or None for independent rows

_MAX_COLUMN_COUNT, _MAX_NAME_LENGTH, _MAX_TERM_COUNT = 200, 80, 20
_TOPIC_LABEL_WIDTH = 18


def describe_columns(model: TopicModel) -> Snapshot:
    """The name and kind of each column, and the index of the one to group by at first."""
    names, columns = list(model.corpus.metadata.columns[:_MAX_COLUMN_COUNT]), []
    for name in names:
        try:
            values = read_column(model.corpus, name)
            kind = "year" if (found := classify_column(values)) == "number" and has_years(values) else found
        except ValueError:  # ambiguous dates or a duplicate name, which is reported if the column is chosen
            kind = "category"
        columns.append({"name": str(name)[:_MAX_NAME_LENGTH], "kind": kind})
    default = next((names.index(name) for name in list_grouping_columns(model) if name in names), None)
    return {"columns": columns, "default": default}


def create_prevalence_chart(
    model: TopicModel,
    topic: int,
    column: int,
    second: int | None = None,
    period: Period = None,
    cluster: ClusterChoice = "auto",
    weights: int | None = None,
) -> Snapshot:
    by = [_get_column_name(model, index) for index in ([column] if second is None else [column, second])]
    return create_prevalence_rows(model, by, [topic], period=period, **_read_design(model, cluster, weights))._asdict()


def create_effect_chart(
    model: TopicModel, column: int, controls: list[int], cluster: ClusterChoice = "auto", weights: int | None = None
) -> Snapshot:
    """A forest plot for each term of `column`, the most precisely estimated first."""
    names = [_get_column_name(model, index) for index in [column, *controls]]
    name, kind = str(names[0]), classify_column(read_column(model.corpus, names[0]))
    with model.frozen():
        effects = model.estimate_effects(create_formula(model.corpus, names), **_read_design(model, cluster, weights))
        table = effects[(effects["term"] == name) | effects["term"].str.startswith((f"{name}[T.", f"C({name})[T."))]
        degrees = table.groupby("term", sort=False)["degrees_of_freedom"].first()
        charts = []
        for term in degrees.fillna(0).nlargest(_MAX_TERM_COUNT).index:
            if term == name:
                label = f"One more {'year' if kind == 'date' else 'unit'} of {name}"
            else:
                levels = term[:-1].partition("[T.")[2], effects.attrs["references"].get(name, "the lowest value")
                label = " against ".join(level.removesuffix(".0" * (kind == "id")) for level in levels)
            unit, count = table.loc[table["term"] == term, ["unit", "clusters"]].iloc[0]
            clusters = Clusters(np.arange(0), None if unit == "document" else unit, int(count))
            note = f"95% intervals from {clusters.describe()}. Filled: p < 0.05, adjusted over the topics."
            if len(degrees) > _MAX_TERM_COUNT:
                note += f" Lists {_MAX_TERM_COUNT} of {format_count(len(degrees), 'comparison')}."
            # The panel is narrow, and the table beside it shows each topic in full.
            rows = [
                row | {"label": textwrap.shorten(row["label"], _TOPIC_LABEL_WIDTH, placeholder="…")}
                for row in create_forest_rows(model, table, [term])
            ]
            charts.append({"label": label[:200], "rows": rows, "note": note})
    return {"template": "forest", **charts[0], "alternatives": charts[1:]}


def create_wording_chart(model: TopicModel, topic: int, column: int, cluster: ClusterChoice = "auto") -> Snapshot:
    name, unit = _get_column_name(model, column), _read_design(model, cluster, None)["cluster"]
    return create_wording_rows(model, topic, name, cluster=unit)._asdict()


def _get_column_name(model: TopicModel, index: Any) -> Hashable:
    names = model.corpus.metadata.columns
    return names[validate_integer(index, "column", 0, len(names) - 1)]


def _read_design(model: TopicModel, cluster: ClusterChoice, weights: int | None) -> dict[str, Any]:
    """The arguments `cluster` and `weights`, as Series, since a column may be named "auto" or None."""

    def get_values(index: Any) -> Any:
        return read_column(model.corpus, _get_column_name(model, index)).set_axis(model.corpus.row_labels)

    return {
        "cluster": cluster if cluster in ("auto", None) else get_values(cluster),
        "weights": None if weights is None else get_values(weights),
    }

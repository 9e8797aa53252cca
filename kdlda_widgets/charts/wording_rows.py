"""The data rows of the wording chart."""

from typing import Any, NamedTuple

import pandas as pd

from .._formatting import format_count
from ..analysis.columns import read_column
from ..analysis.grouping import create_grouping
from ..model import TopicModel
from .rows import Rows

_MAX_GROUP_COUNT, _MAX_LABEL_LENGTH = 10, 60
_SIGNIFICANCE_LEVEL = 0.05


class WordingRows(NamedTuple):
    template: str
    rows: Rows
    note: str  # the clusters, and what the chart omits


def create_wording_rows(
    model: TopicModel, topic: int | str, by: Any, word_count: int | None = None, cluster: Any = "auto"
) -> WordingRows:
    """By default `word_count` is 10 for two groups and 5 for more."""
    table = model.compare_wording(topic, by, 10 if word_count is None else word_count, cluster=cluster)
    name, count = table.attrs["cluster"], table.attrs["cluster_count"]
    notes = [f"Clustered by {name} ({format_count(count, 'cluster')})." if name is not None else ""]
    notes.append("Pale bars may be chance." if len(table) else "The groups use the same words.")
    strengths = table.groupby("group", observed=True)["z"].max()
    if len(strengths) > _MAX_GROUP_COUNT:
        notes.append(f"Shows the {_MAX_GROUP_COUNT} most distinct of {len(strengths)} groups.")
        table = table[table["group"].isin(strengths.nlargest(_MAX_GROUP_COUNT).index)]
    if word_count is None and len(strengths) > 2:
        table = table.groupby("group", observed=True).head(5)
    codes, groups = pd.factorize(table["group"])
    labels = [
        text if len(text) <= _MAX_LABEL_LENGTH else f"{text[:_MAX_LABEL_LENGTH]}… ({index})"
        for index, text in enumerate(create_grouping(read_column(model.corpus, by)).format_labels(groups), 1)
    ]
    table = table.assign(
        group=[labels[code] for code in codes],
        word=table["word"].str[:100],
        rank=range(len(table)),
        is_significant=table["p_adjusted"] < _SIGNIFICANCE_LEVEL,
    )
    return WordingRows("wording", table.round(5).to_dict("records"), " ".join(filter(None, notes)))

"""The data rows of the forest plot."""

import re
from collections.abc import Iterable

import pandas as pd

from ..model import TopicModel
from .colors import get_topic_color
from .rows import Rows


def format_term(term: str) -> str:
    """Writes party[T.Republican]:year as party = Republican × year."""
    return re.sub(r"\[T\.(.*?)\](?=:|$)|:", lambda match: " × " if match[1] is None else f" = {match[1]}", term)


def label_topics(model: TopicModel) -> dict[int, str]:
    with model.read_view() as view:
        words = view.get_top_words(3)
        return {topic: f"{topic} {view.names.get(topic) or ', '.join(words[topic])}"[:60] for topic in view.topics}


def create_forest_rows(model: TopicModel, effects: pd.DataFrame, terms: Iterable[str] | None = None) -> Rows:
    """In descending order of the first term's estimate. Estimates are in percentage points."""
    table = effects if terms is None else effects[effects["term"].isin(list(terms))]
    if missing := set(table["topic"]) - set(labels := label_topics(model)):
        raise ValueError(f"effects has topic {min(missing)}, which the model no longer has. Estimate them again.")
    ranks = table.drop_duplicates("topic").set_index("topic")["estimate"].rank(method="first", ascending=False)
    is_significant = table["holds"] if "holds" in table else table["p_adjusted"] < 0.05
    rows = (100 * table[["estimate", "low", "high"]]).assign(
        topic=table["topic"], term=table["term"], label=table["topic"].map(labels), rank=table["topic"].map(ranks),
        colour=table["topic"].map(get_topic_color), p_adjusted=table["p_adjusted"], significant=is_significant,
    )  # fmt: skip
    return rows.astype(object).where(rows.notna(), None).to_dict("records")

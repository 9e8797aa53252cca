"""Altair charts. The widgets draw the same templates in the page, and import only `rows` and `colors`, not Altair."""

lazy from .bugs import bug_weight_chart, suspect_chart
lazy from .codes import confusion_chart
lazy from .effects import forest_chart, trend_chart
lazy from .hierarchy import hierarchy_chart
lazy from .prevalence import prevalence_chart
lazy from .topics import quality_chart, share_chart, topic_count_chart, topic_map, word_spread
lazy from .wording import wording_chart
lazy from .words import word_chart

__all__ = [
    "bug_weight_chart",
    "confusion_chart",
    "forest_chart",
    "hierarchy_chart",
    "prevalence_chart",
    "quality_chart",
    "share_chart",
    "suspect_chart",
    "topic_count_chart",
    "topic_map",
    "trend_chart",
    "word_chart",
    "word_spread",
    "wording_chart",
]  # fmt: skip

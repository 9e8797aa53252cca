"""The model's codes against a person's."""

from typing import Any

import altair as alt

from ..model import TopicModel
from .code_rows import create_confusion_rows
from .templates import create_chart, register_template

_AGREEMENT_COLOR, _ERROR_COLOR = "#6fa8e0", "#f09a4e"


@register_template("confusion")
def _draw_confusion(base: alt.Chart) -> Any:
    return _draw_cells(base, 20)


def _draw_cells(base: alt.Chart, cell_size: int) -> Any:
    axis: dict[str, Any] = {
        "grid": True,
        "zindex": 0,
        "gridOpacity": 0.45,
        "labelLimit": 190,
        "labelFontSize": min(cell_size - 3, 12),
    }
    base = base.encode(
        alt.X("predicted:N", title="the model's code")
        .sort(field="predicted_index", op="min")
        .axis(orient="top", labelAngle=-90, labelAlign="left", labelBaseline="middle", **axis),
        alt.Y("actual:N", title="the person's code").sort(field="actual_index", op="min").axis(**axis),
        tooltip=["actual:N", "predicted:N", "documents:Q", alt.Tooltip("share:Q", title="of the row", format=".0%")],
    )
    is_agreement = alt.when("datum.actual_index == datum.predicted_index")
    cells = base.mark_rect().encode(
        color=is_agreement.then(alt.value(_AGREEMENT_COLOR)).otherwise(alt.value(_ERROR_COLOR)),
        opacity=alt.Opacity("share:Q", legend=None).scale(domain=[0, 1], range=[0.25, 1]),
    )
    numbers = base.mark_text(fontSize=min(cell_size - 3, 11)).encode(text="documents:Q")
    return (cells + numbers).properties(height=alt.Step(cell_size))


def confusion_chart(model: TopicModel, labels: Any = None) -> Any:
    """Audited documents by the person's code and the model's. A cell's shade is its share of the row.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    labels : table, Series, mapping or list, optional
        A person's codes, as for `record_audit`; by default the recorded audit.
    """
    evaluation = model.evaluate_codes(labels)
    rows = create_confusion_rows(evaluation)
    code_count = len({row["actual"] for row in rows})
    cell_size = min(max(480 // code_count, 12, 7 * len(str(max(row["documents"] for row in rows)))), 32)
    title = f"{evaluation.accuracy:.0%} of {evaluation.scored_count:,} audited documents agree"
    return create_chart(lambda base: _draw_cells(base, cell_size), rows, title, cell_size * code_count)

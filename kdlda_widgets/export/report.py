"""The HTML report: one file, without scripts or network requests."""

import math
import re
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from .. import charts
from .._validation import validate_integer
from ..analysis.audit_labels import read_sample
from ..analysis.prevalence import GroupingColumns
from ..charts.colors import get_topic_color
from ..charts.effect_rows import format_term
from ..charts.prevalence_rows import create_prevalence_rows
from ..charts.rendering import can_render, render_svg
from ..io.atomic import open_atomic
from ..io.files import FilePath
from ..model import TopicModel
from .methods_paragraph import methods
from .report_style import STYLE

_MAX_QUOTE_LENGTH = 600
_PAGE_START = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
_CHART_WIDTH, _LABELED_CHART_WIDTH = 300, 220  # with its axis, a chart fits a phone without being scaled down
_TOP_WORD_COUNT, _MAX_TERM_COUNT = 10, 12
_SPLINE_TERM = re.compile(r"\b(?:bs|cr|cs|cc|poly)\(")
_MEASURES = """<dl>
<dt>Top words</dt><dd>The topic's most probable terms, separated by commas. A term of several words is one phrase.</dd>
<dt>Share of tokens</dt><dd>The part of all counted words in the texts that the model assigns to the topic.</dd>
<dt>Coherence</dt><dd>How often the top words occur in the same documents (NPMI), from -1 to 1. At 0 they meet only by
chance; higher is better.</dd>
<dt>Exclusivity</dt><dd>How far the top words belong to this topic alone, from 0 to 1; higher is more distinct.</dd>
</dl>"""
_MAP_NOTE = """<p class="note">Each circle is a topic, with its number; larger circles have more tokens. On the map, the
first chart, topics with similar words lie near each other. Its directions have no meaning, and distances are
approximate. In the second chart, topics toward the upper right are more coherent and more exclusive.</p>"""
_CODE_NOTE = """<p class="note">A document counts once, under its main code. Mentions count every code that it has.
A corrected share allows for the errors that an audit found.</p>"""
_ACCURACY_NOTE = """<p class="note">Precision is the share of the model's uses of a code that the person agreed with.
Recall is the share of the person's uses that the model found. F1 is their harmonic mean.</p>"""
_PREVALENCE_NOTE = """<p class="note">Each topic's prevalence chart shows the mean share of a document that the topic takes
in each group. Documents of one cluster, such as one author's, are not independent, so an interval depends on the number
of clusters. These charts control for nothing else.</p>"""
_EFFECT_NOTE = """<p class="note">Each point is the estimated change in a topic's mean share of a document, with the other
covariates held fixed. The line is its 95% interval. An association need not be a cause.</p>"""


def _render_charts(figures: Iterable[Any], css_class: str = "charts") -> str:
    if not can_render():
        return "<p>The charts are omitted: the address space limit of this process was too low to draw them.</p>"
    return f'<div class="{css_class}">{"".join(map(render_svg, figures))}</div>'


def _render_table(headers: list[str], rows: Iterable[Iterable[str]], text_column_count: int = 1) -> str:
    """Cells are HTML. On a phone each row is a block, in which the columns after the text columns show their header."""
    labels = [f' data-label="{escape(name)}"' * (index >= text_column_count) for index, name in enumerate(headers)]
    body = "".join(
        f"<tr>{''.join(f'<td{label}>{cell}</td>' for label, cell in zip(labels, row, strict=True))}</tr>"
        for row in rows
    )
    return f"<table><thead><tr>{''.join(f'<th>{escape(name)}</th>' for name in headers)}</tr></thead>{body}</table>"


def _render_code_table(table: pd.DataFrame) -> str:
    return _render_table(["Code", *table.columns], ([escape(str(cell)) for cell in row] for row in table.itertuples()))


def _render_effects(model: TopicModel, effects: Any) -> str:
    """A forest plot for each term. A spline's coefficients mean nothing one by one, so they are omitted if others remain."""
    if effects is None:
        return ""
    if not isinstance(effects, pd.DataFrame) or "p_adjusted" not in effects or effects.empty:
        raise ValueError("effects must be rows of the table that model.estimate_effects(formula) returns.")
    all_terms, figures = effects["term"].unique().tolist(), []
    terms = [term for term in all_terms if not _SPLINE_TERM.search(term)] or all_terms
    for term in terms[:_MAX_TERM_COUNT]:
        chart = charts.forest_chart(model, effects, term)
        # Unlike a chart's title, a caption wraps.
        subtitle = chart.title.subtitle if isinstance(chart.title.subtitle, str) else " ".join(chart.title.subtitle)
        caption = f'<strong>Effect of {escape(format_term(term))}</strong><div class="note">{escape(subtitle)}</div>'
        image = _render_charts([chart.properties(title="", width=_LABELED_CHART_WIDTH)])
        figures.append(f"<figure><figcaption>{caption}</figcaption>{image}</figure>")
    notes = [f"Covariates: {formula}." for formula in [effects.attrs.get("formula")] if formula]
    if len(terms) > _MAX_TERM_COUNT:
        notes.append(f"Shows the first {_MAX_TERM_COUNT} of {len(terms):,} terms.")
    return (
        f"<section><h2>Effects</h2><p>{escape(' '.join(notes))}</p>{_EFFECT_NOTE}"
        f'<div class="charts">{"".join(figures)}</div></section>'
    )


def _render_prevalence_note(model: TopicModel, columns: list[Any], options: dict[str, Any]) -> str:
    if not columns:
        return ""
    results = [create_prevalence_rows(model, column, model.topics[:1], **options) for column in columns]
    items = "".join(f"<li>By {escape(result.by)}: {escape(result.note)}</li>" for result in results)
    return f"<section><h2>Prevalence</h2>{_PREVALENCE_NOTE}<ul>{items}</ul></section>"


def _create_prevalence_chart(model: TopicModel, column: Any, topic: int, options: dict[str, Any]) -> Any:
    chart = charts.prevalence_chart(model, column, topic, **options)
    has_labels = "label_texts" in chart.data.values[0]
    return chart.properties(width=_LABELED_CHART_WIDTH if has_labels else _CHART_WIDTH)


def _render_codes(model: TopicModel, is_audited: bool) -> str:
    counts = model.count_codes()
    shares = counts.select_dtypes(float).map("{:.1%}".format)
    table = pd.DataFrame({
        "Documents": counts["documents"].map("{:,}".format),
        "Share of documents": shares["document_share"],
        "Mentions": counts["mentions"].map("{:,}".format),
    })  # fmt: skip
    if not is_audited:
        return f"<section><h2>Codes</h2>{_CODE_NOTE}{_render_code_table(table)}<p>The codes have no current audit.</p></section>"
    table["Corrected share of documents"] = shares["corrected_document_share"]
    table["95% interval"] = shares["low"] + " to " + shares["high"]
    evaluation, chart = model.evaluate_codes(), _render_charts([charts.confusion_chart(model)], "confusion")
    scores = evaluation.format_table().set_axis(["By the person", "By the model", "Precision", "Recall", "F1"], axis=1)
    return (
        f"<section><h2>Codes</h2>{_CODE_NOTE}{_render_code_table(table)}</section>"
        f"<section><h2>Accuracy</h2><p>{escape(evaluation.describe())}</p>"
        f"{_ACCURACY_NOTE}{_render_code_table(scores)}{chart}</section>"
    )


def _is_report(path: Path) -> bool:
    page = path.read_text("utf-8")
    return (
        page.startswith(_PAGE_START)
        and "fitted with kdlda_widgets" in page
        and page.endswith("</ul></section></body></html>\n")
    )


def _format_satisfaction(share: float) -> str:
    return "matches nothing" if math.isnan(share) else f"{math.floor(share * 100 + 1e-9)}% satisfied"


def to_html(
    model: TopicModel,
    path: FilePath,
    title: str = "Topic model",
    by: GroupingColumns | None = None,
    documents: int = 0,
    effects: pd.DataFrame | None = None,
    cluster: Any = "auto",
    weights: Any = None,
) -> None:
    """Write a read-only report.

    Parameters
    ----------
    model : TopicModel
        A fitted model.
    path : path
        The output file. An existing file is replaced only if it is an earlier report.
    title : str
        The page's heading.
    by : column name, Series or list, optional
        Metadata columns by which to chart each topic's prevalence. An inner list of two columns gives one chart.
    documents : int
        The number of texts to quote for each topic.
    effects : DataFrame, optional
        The result of `TopicModel.estimate_effects`, to show as a forest plot.
    cluster : "auto", None, column name or Series
        The unit of the intervals in the prevalence charts, as in `TopicModel.prevalence`.
    weights : column name or Series, optional
        Survey weights for the prevalence charts.
    """
    columns, documents = (
        by if isinstance(by, list) else [] if by is None else [by],
        validate_integer(documents, "documents"),
    )
    with model.read_view() as view:
        rows, sections, options = [], [], {"cluster": cluster, "weights": weights}
        top_words = view.get_top_words(_TOP_WORD_COUNT)
        comparisons = _render_effects(model, effects) + _render_prevalence_note(model, columns, options)
        for topic, row in zip(model.topics, model.diagnostics().to_dict("records"), strict=True):
            heading = f'<i style="background: {get_topic_color(topic)}"></i>{topic} {escape(row["name"])}'
            cells = [f'<a href="#topic-{topic}">{heading}</a>', escape(", ".join(top_words[topic]))]
            rows.append([*cells, f"{row['share']:.1%}", f"{row['coherence']:.2f}", f"{row['exclusivity']:.2f}"])
            figures = [
                charts.word_chart(model, topic, 12).properties(width=_LABELED_CHART_WIDTH),
                *(_create_prevalence_chart(model, column, topic, options) for column in columns),
            ]
            texts: Any = model.top_documents(topic, documents)["text"] if documents else []
            excerpts = [text[:_MAX_QUOTE_LENGTH] + "…" * (len(text) > _MAX_QUOTE_LENGTH) for text in texts]
            quotes = "".join(f"<blockquote>{escape(excerpt)}</blockquote>" for excerpt in excerpts)
            sections.append(
                f'<section id="topic-{topic}"><h2>{heading}</h2>{_render_charts(figures)}{quotes}</section>'
            )
        knowledge = "".join(
            f"<li>{escape(row['description'])}: {_format_satisfaction(row['satisfied'])}</li>"
            for row in model.satisfaction().to_dict("records")
        )
        overview = [
            chart.properties(width=_CHART_WIDTH) for chart in (charts.topic_map(model), charts.quality_chart(model))
        ]
        page = f"""{_PAGE_START}
<title>{escape(title)}</title><style>{STYLE}</style></head><body><h1>{escape(title)}</h1>
{_render_table(["Topic", "Top words", "Share of tokens", "Coherence", "Exclusivity"], rows, 2)}
{_MEASURES}
{_render_codes(model, bool(read_sample(view, None).rows.size))}
<section><h2>Map and quality</h2>{_MAP_NOTE}{_render_charts(overview)}</section>
{comparisons}
{"".join(sections)}
<section><h2>Methods</h2><p>{escape(methods(model))}</p><ul>{knowledge}</ul></section></body></html>
"""
    with open_atomic(path, _is_report) as file:
        file.write(page.encode(errors="replace"))

"""Chart templates: specifications over a named table, whose rows come from Python or from a widget's page."""

from collections.abc import Callable
from functools import cache
from typing import Any

import altair as alt

from .rendering import check_renderer, render_svg
from .rows import Rows

type Template = Callable[[alt.Chart], Any]

TEMPLATES: dict[str, Template] = {}
GRAY, TOPIC_COLOR = "#8a94a0", alt.Color("colour:N", scale=None)
_FONTS = {"labelFontSize": 12, "titleFontWeight": "normal"}
_STYLE: dict[str, dict[str, Any]] = {
    "view": {"stroke": None},
    "axis": {"domain": False, "ticks": False, "labelPadding": 6, "titlePadding": 8, **_FONTS},
    "legend": _FONTS,
}


def register_template[Function: Template](name: str) -> Callable[[Function], Function]:
    def add_template(template: Function) -> Function:
        TEMPLATES[name] = template
        return template

    return add_template


@cache
def _create_offline_class(chart_class: Any) -> type:
    """A subclass that displays as an image, since Altair's own display loads its scripts from the network."""

    def to_dict(chart: Any, *arguments: Any, **options: Any) -> Any:
        # Altair refuses to combine charts that have a config, so the style is added only to the outermost one.
        content = chart_class.to_dict(chart, *arguments, **options)
        if (options.get("context") or {}).get("top_level", True):
            config = content.setdefault("config", {})
            config |= {name: style | config.get(name, {}) for name, style in _STYLE.items()}
        return content

    def save(chart: Any, *arguments: Any, **options: Any) -> None:
        check_renderer()
        chart_class.save(chart, *arguments, **options)

    def wrap_operator(name: str) -> Callable[[Any, Any], Any]:
        return lambda chart, other: _make_offline(getattr(chart_class, name)(chart, other))

    methods = {name: wrap_operator(name) for name in ("__or__", "__and__", "__add__")}
    display = {"_repr_mimebundle_": lambda chart, *_, **__: {"image/svg+xml": render_svg(chart)}}
    members = methods | display | {"to_dict": to_dict, "save": save, "_is_offline": True}
    return type(chart_class.__name__, (chart_class,), members)


def _make_offline(chart: Any) -> Any:
    if not hasattr(type(chart), "_is_offline"):
        object.__setattr__(chart, "__class__", _create_offline_class(chart.__class__))
    return chart


def create_chart(
    template: Template, rows: Rows, title: str | None = None, width: int | None = 420, subtitle: str = ""
) -> Any:
    properties = {"title": alt.Title(title or "", subtitle=subtitle) if subtitle else title, "width": width}
    chart = template(alt.Chart(alt.InlineData(values=rows)))
    return _make_offline(chart.properties(**{name: value for name, value in properties.items() if value}))


def create_specification(name: str) -> dict[str, Any]:
    """A template for the page, which sets the width and the rows."""
    chart = TEMPLATES[name](alt.Chart(alt.NamedData("rows")))
    autosize = alt.AutoSizeParams(type="fit-x", contains="padding", resize=True)
    with alt.theme.enable("none"):
        chart = chart.properties(width=300, autosize=autosize, background="transparent")
        return _make_offline(chart).to_dict(validate=False)

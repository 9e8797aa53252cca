"""A report as one HTML file, without scripts or external resources."""

from html import escape
from string.templatelib import Interpolation, Template

from ..._formatting import format_count
from . import labels
from .model import BugGroup, ExceptionCount, Excerpt, Report, RunGroup, SuspectBlock

_MAX_OPEN_RUN_COUNT = 10
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --border: light-dark(#d0d7de, #3d444d); --muted: light-dark(#59636e, #9ea7b3); }
body { max-width: 62rem; margin: 1.5rem auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.5rem; } h2 { margin: 0 0 .4rem; font-size: 1.15rem; }
section { margin: 1rem 0; padding: .8rem 1rem; border: 1px solid var(--border); border-radius: 8px; }
code, pre { font: 13px/1.5 ui-monospace, monospace; } p, ul, details { margin: .35rem 0; } summary { cursor: pointer; }
pre { margin: .4rem 0; padding: .5rem .7rem; overflow-x: auto; border-radius: 6px; background: light-dark(#f6f8fa, #1c2128); }
mark { display: inline-block; min-width: 100%; color: inherit; background: light-dark(#fff1b8, #54450f); }
small, .muted { color: var(--muted); font-weight: 400; } .exception { color: light-dark(#b3261e, #ff9b93); }
.note { padding: .3rem .7rem; border-left: 3px solid #d6a419; } .command { user-select: all; }
table { margin: .8rem 0; width: 100%; border-collapse: collapse; } td:nth-child(-n+2), th { white-space: nowrap; }
th, td { padding: .25rem 1rem .25rem 0; border-bottom: 1px solid var(--border); text-align: left; vertical-align: baseline; }
</style>
"""


def render_html(report: Report) -> str:
    title, sections = labels.format_title(report), [_create_bug_section(bug) for bug in report.bugs]
    if (group := report.unexplained).runs:
        sections.append(t"""<section id="unexplained"><h2>Unexplained <small>{format_count(len(group.runs), "run")}</small></h2>
<p class="muted">{labels.UNEXPLAINED_HINT}</p>{list(map(_create_exception, group.exceptions))}{_create_runs(group)}</section>""")
    notes = [t'<p class="note">{note}</p>' for note in report.notes]
    overview = _create_overview(report) if len(sections) > 1 else ""
    return _HEAD + _render_value(t"""<title>{title}</title>
<main><h1>{title}</h1><p class="muted">{labels.format_baseline(report)}</p>{notes}{overview}
{sections}</main></html>
""")


def _render_value(value: object) -> str:
    """Render a template, or a list of them. Any other value is escaped."""
    match value:
        case Template():
            return "".join(_render_value(part.value) if isinstance(part, Interpolation) else part for part in value)
        case list():
            return "".join(map(_render_value, value))
    return escape(labels.escape_controls(str(value)))


def _create_overview(report: Report) -> Template:
    def create_row(link: Template, group: RunGroup, location: str) -> Template:
        exception = group.exceptions[0].exception if group.exceptions else ""
        return t"<tr><td>{link}<td>{len(group.runs)}<td><code>{exception}</code><td><code>{location}</code>"

    rows = [
        create_row(
            t'<a href="#bug-{bug.bug}">Bug {bug.bug}</a>',
            bug,
            labels.list_locations(bug.suspects[0])[0] if bug.suspects else "",
        )
        for bug in report.bugs
    ]
    if report.unexplained.runs:
        rows.append(create_row(t'<a href="#unexplained">Unexplained</a>', report.unexplained, ""))
    return t"<table><tr><th>Group<th>Runs<th>Exception<th>Top suspect{rows}</table>"


def _create_bug_section(bug: BugGroup) -> Template:
    summary = f"{format_count(len(bug.runs), 'run')}, confidence {bug.confidence:.0%}"
    passing_run = bug.nearest_passing_run
    comparison = t'<p class="muted">Passing run most like it: <code>{passing_run}</code></p>' if passing_run else ""
    return t"""<section id="bug-{bug.bug}"><h2>Bug {bug.bug}{bug.name and f": {bug.name}"} <small>{summary}</small></h2>
{list(map(_create_exception, bug.exceptions))}{list(map(_create_block, bug.suspects))}{_create_runs(bug)}{comparison}</section>
"""


def _create_exception(exception: ExceptionCount) -> Template:
    traceback = [exception.run, *(f"  {labels.format_frame(frame)}" for frame in exception.frames)]
    lines = [t"{line.expandtabs(4)}\n" for line in [*traceback, *exception.message.splitlines()]]
    return t"""<details><summary>{exception.count} × <code class="exception">{labels.format_exception(exception)}</code></summary>
<pre tabindex="0">{lines}</pre></details>"""


def _create_block(block: SuspectBlock) -> Template:
    first_location, *other_locations = labels.list_locations(block)
    evidence = "; ".join(filter(None, [labels.format_block_size(block), labels.format_evidence(block)]))
    others = [t"<div><code>{location}</code></div>" for location in other_locations]
    return t"""<details {"open" * (block.rank == 1)}><summary>Suspect {block.rank}: <code>{first_location}</code>
<small>{evidence}</small></summary>{others}{list(map(_create_excerpt, block.excerpts))}</details>"""


def _create_excerpt(excerpt: Excerpt) -> Template:
    lines = []
    for line in excerpt.lines:
        text = f"{line.number:>5}  {line.text.expandtabs(4)}"
        lines.append(t"\n<mark>{text}</mark>" if line.is_suspect else t"\n{text}")
    return t'<pre tabindex="0"><span class="muted">{excerpt.file}</span>{lines}</pre>'


def _create_runs(group: RunGroup) -> Template:
    runs = [t"<li><code>{run}</code>" for run in group.runs]
    return t"""<details {"open" * (len(runs) <= _MAX_OPEN_RUN_COUNT)}><summary>{format_count(len(runs), "run")}</summary>
<ul>{runs}</ul></details><p>{"Re-run one" if group.rerun_command else "Typical run"}:</p>
<pre class="command" tabindex="0">{group.rerun_command or group.typical_run}</pre>"""

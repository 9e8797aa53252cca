"""Select a report's format, and write it without replacing a file that is not an unedited report."""

import json
import re
from compression import zlib
from dataclasses import asdict
from pathlib import Path

from ...io.atomic import open_atomic
from ...io.files import FilePath
from ..view import DeltaLDAView
from .builder import create_report
from .html import render_html
from .markdown import render_markdown
from .model import Report
from .text import render_text

_JSON_VERSION = 1
_CHECKSUM_PREFIX = "kdlda-triage-"
# Every line of a Markdown report of release 0.2.0, which has no checksum, matches this.
_UNCHECKED_LINE_PATTERN = re.compile(
    r"|# [\d,]+ failing runs?, \d+ suspected bugs?|Compared with .*\.|## Bug \d+.* runs?\)|\|.*\||Runs: .*"
    r"|- (Its runs have|Typical run|Passing run most like it|Mean confidence of the grouping): .*[`%]"
)


def export_markdown(view: DeltaLDAView, path: FilePath | None = None, n: int = 5) -> str:
    """Create a Markdown report for a bug tracker.

    Parameters
    ----------
    path : path, optional
        A file to write the report to. An existing file is replaced only if it is an earlier report.
    n : int, default 5
        The number of suspects per bug. Lines with equal scores count as one.

    Returns
    -------
    str
        The report.
    """
    document = render_document(create_report(view, block_count=n), "markdown")
    if path is not None:
        write_document(document, path)
    return document


def render_document(report: Report, output_format: str) -> str:
    """Render `report` for a file. It ends with a checksum, by which `is_unedited_report` recognizes it."""
    match output_format:
        case "text":
            start, end = render_text(report) + "\n", "\n"
        case "markdown":
            start, end = render_markdown(report) + "\n<!-- ", " -->\n"
        case "html":
            start, end = render_html(report) + "<!-- ", " -->\n"
        case "json":
            content = json.dumps({"version": _JSON_VERSION, **asdict(report)}, indent=2, allow_nan=False)
            start, end = content.removesuffix("\n}") + ',\n  "checksum": "', '"\n}\n'
        case _:
            raise ValueError(f"output_format must be text, markdown, json or html, not {output_format!r}.")
    return f"{start}{_CHECKSUM_PREFIX}{_compute_checksum(start, end)}{end}"


def write_document(document: str, path: FilePath) -> None:
    with open_atomic(path, is_unedited_report) as file:
        file.write(document.encode())


def is_unedited_report(path: Path) -> bool:
    text = path.read_text("utf-8")
    start, prefix, rest = text.rpartition(_CHECKSUM_PREFIX)
    if prefix:
        return rest[:8] == _compute_checksum(start, rest[8:])
    return text.startswith("# ") and all(map(_UNCHECKED_LINE_PATTERN.fullmatch, text.splitlines()))


def _compute_checksum(start: str, end: str) -> str:
    return f"{zlib.crc32((start + end).encode()):08x}"

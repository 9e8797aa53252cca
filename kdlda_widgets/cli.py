"""The `kdlda` command. Its imports are lazy, so that --help and usage errors load neither pandas nor Numba."""

import argparse
import io
import os
import re
import shutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from ._version import __version__
lazy from .debugging import read_runs
lazy from .debugging.report.labels import escape_controls
lazy from .debugging.report.model import Report
lazy from .debugging.report.output import is_unedited_report, render_document, write_document
lazy from .debugging.report.text import render_text
lazy from .debugging.sources import SourceRoot
lazy from .debugging.triage import find_source_root, triage_runs
lazy from .io.atomic import check_replaceable

_FORMATS_BY_SUFFIX = {".txt": "text", ".md": "markdown", ".json": "json", ".html": "html"}
_OPTION_NAMES = {"outcomes=": "--outcomes", "format=": "--input-format", "n_bugs": "--bugs"}
_EXIT_FAILING_RUNS, _EXIT_ERROR, _EXIT_INTERRUPTED, _EXIT_BROKEN_PIPE = 1, 2, 130, 141


def create_terminal_report(path: str | os.PathLike[str], width: int = 100, color: bool = False) -> str:
    """Return what `kdlda triage path` prints on a terminal of `width` columns. Raise ValueError for an unusable log."""
    return render_text(_triage_logs([Path(path)]), width, color)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments`, by default those of the process, and return the exit status."""
    options = _create_parser().parse_args(arguments)
    try:
        return _run_triage(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes stdout again on exit
        return _EXIT_BROKEN_PIPE
    except (ValueError, OSError) as error:
        print(f"kdlda: error: {_format_error(error)}", file=sys.stderr)
        return _EXIT_ERROR
    except KeyboardInterrupt:
        return _EXIT_INTERRUPTED


def _create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kdlda")
    parser.add_argument("--version", action="version", version=__version__)
    summary = "Group failing tests by bug, and show each bug's suspect lines."
    triage = parser.add_subparsers(required=True).add_parser("triage", help=summary, description=summary)
    add = triage.add_argument
    add("logs", nargs="+", type=Path, metavar="LOG", help="a recording, its shards, or another coverage log")
    add("--format", choices=_FORMATS_BY_SUFFIX.values(), help="default: from the suffix of --output, or else text")
    add("-o", "--output", type=Path, metavar="FILE", help="write to this file; only an earlier report is replaced")
    add("--source-root", metavar="DIRECTORY", help="where the source files are (default: . or the log's directory)")
    add("--outcomes", action="append", default=[], type=Path, metavar="FILE", help="JUnit XML (repeatable), or a table")
    add("--input-format", metavar="NAME", help="such as lcov, jacoco or table (default: detected)")
    add("--bugs", type=_parse_count, metavar="N", help="the number of bugs (default: selected from the data)")
    add("--suspects", type=_parse_count, default=3, metavar="N", help="blocks of tied lines per bug (default: 3)")
    add("--exit-code", action="store_true", help="exit with status 1 if any test failed")
    return parser


def _parse_count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"expected a positive integer, not {text!r}")
    return int(text)


def _run_triage(options: argparse.Namespace) -> int:
    for path in [*options.logs, *options.outcomes]:
        if not path.expanduser().exists():
            raise ValueError(f"{path} does not exist.")
    if options.output:
        check_replaceable(options.output, is_unedited_report)
    report = _triage_logs(
        options.logs, options.outcomes, options.input_format, options.source_root, options.bugs, options.suspects
    )
    output_format = options.format or _FORMATS_BY_SUFFIX.get(Path(options.output or "").suffix.lower(), "text")
    if options.output:
        write_document(render_document(report, output_format), options.output)
    elif output_format == "text":
        _write_stdout(render_text(report, shutil.get_terminal_size((100, 24)).columns, _should_use_color()), None)
    else:
        _write_stdout(render_document(report, output_format), "utf-8")
    return _EXIT_FAILING_RUNS if options.exit_code and report.failing_count else 0


def _triage_logs(
    logs: Sequence[Path],
    outcomes: Sequence[Path] = (),
    input_format: str | None = None,
    source_root: str | None = None,
    bug_count: int | None = None,
    block_count: int = 3,
) -> Report:
    """Read and report `logs`. The readers' warnings become notes, whatever warning filters the caller has set."""
    root = None if source_root is None else SourceRoot(source_root)
    with warnings.catch_warnings(record=True, action="always") as caught:
        runs = read_runs(_unwrap_single(logs), _unwrap_single(outcomes) or None, format=input_format)
        report = triage_runs(runs, root or find_source_root(runs, logs[0]), bug_count, block_count)
    messages = [str(warning.message) for warning in caught if warning.category is UserWarning]
    report.notes.extend([message for message in messages if not any(note in message for note in report.notes)])
    return report


def _unwrap_single(paths: Sequence[Path]) -> Path | list[Path]:
    return paths[0] if len(paths) == 1 else list(paths)


def _format_error(error: Exception) -> str:
    """Return the message on one line, with options in place of the library's parameter names."""
    message = re.sub(
        r"(?<!\S)(?:outcomes=|format=|n_bugs)(?![\w'\"])", lambda match: _OPTION_NAMES[match[0]], str(error)
    )
    return escape_controls(" ".join(message.split()))


def _should_use_color() -> bool:
    is_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return not os.environ.get("NO_COLOR") and (bool(os.environ.get("FORCE_COLOR")) or is_terminal)


def _write_stdout(text: str, encoding: str | None) -> None:
    """Write `text` in `encoding`, by default the terminal's, with escapes for the characters that it lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    print(text, end="", flush=True)

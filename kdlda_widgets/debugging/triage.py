"""From a log to a report, without edits."""

from dataclasses import replace
from pathlib import Path

from ..io.files import FilePath
from .delta_lda import DeltaLDA
from .findings import get_note
from .outcomes import CRASHED, SUCCESSFUL
from .report.builder import create_report
from .report.model import Report
from .runs import Runs
from .sources import SourceRoot


class _ReportModel(DeltaLDA):
    """A report shows no topics, so the sampler is compiled and run only if they can affect the findings."""

    _requires_topics = False


def triage_runs(runs: Runs, root: SourceRoot, bug_count: int | None = None, block_count: int = 3) -> Report:
    """Fit a model with `bug_count` bugs if any run failed, and report it."""
    bugs = _ReportModel(runs, bug_count)
    if (runs.outcomes == CRASHED).any():
        bugs.fit()
    elif not (runs.outcomes == SUCCESSFUL).any():
        raise ValueError("No run passed or failed. If the log has no outcomes, give them with --outcomes.")
    with bugs.read_view(require_fit=False) as view:
        report = create_report(view, root, block_count)
        if not report.failing_count:  # the model's note asks for runs to be tagged as failing
            report = replace(report, notes=[note for note in report.notes if note != get_note(view)])
    return report


def find_source_root(runs: Runs, log_path: FilePath) -> SourceRoot:
    """Return the working directory, unless only the directory of `log_path` holds the files at their logged paths."""
    files = runs.predicates["file"].dropna().astype(str).unique()
    directories = [Path.cwd(), Path(log_path).expanduser().parent]
    return SourceRoot(max(directories, key=lambda directory: sum((directory / file).is_file() for file in files)))

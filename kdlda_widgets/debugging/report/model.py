"""The content of a triage report. The field names are the keys of the JSON format."""

from dataclasses import dataclass

from ..details import Frame


@dataclass(frozen=True)
class SuspectLine:
    predicate: str  # the best predicate of the line
    file: str | None
    line: int | None  # as recorded
    current_line: int | None  # in the file as it is now; None if the line has changed or the file was not read
    has_changed: bool
    function: str | None
    at_least: int
    failing: float  # the fraction of the group's runs that meet the predicate
    passing: float


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str
    is_suspect: bool


@dataclass(frozen=True)
class Excerpt:
    file: str
    lines: list[SourceLine]  # consecutive


@dataclass(frozen=True)
class SuspectBlock:
    """Lines with equal scores, which the runs cannot tell apart."""

    rank: int  # 1 + the number of lines in earlier blocks
    score: float
    lines: list[SuspectLine]
    excerpts: list[Excerpt]  # of the first lines only, if there are many


@dataclass(frozen=True)
class ExceptionCount:
    exception: str
    message: str  # of `run`
    run: str  # an example
    frames: list[Frame]  # of `run`, outermost first
    count: int
    message_count: int  # of distinct first lines


@dataclass(frozen=True)
class RunGroup:
    runs: list[str]
    exceptions: list[ExceptionCount]  # most frequent first
    typical_run: str | None
    rerun_command: str | None


@dataclass(frozen=True)
class BugGroup(RunGroup):
    bug: int
    name: str
    confidence: float
    signature: str
    nearest_passing_run: str | None
    suspects: list[SuspectBlock]


@dataclass(frozen=True)
class Report:
    failing_count: int
    passing_count: int
    notes: list[str]
    bugs: list[BugGroup]  # largest first
    unexplained: RunGroup

"""What a log says besides counts and outcomes: tracebacks, and the state of the source files."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Frame(NamedTuple):
    file: str  # spelled as in the predicates, if it is among their files
    line: int
    function: str


class Failure(NamedTuple):
    exception: str  # the type's name; "" if unknown
    message: str
    frames: tuple[Frame, ...] = ()  # outermost first, with those of the test itself


class SourceDigest(NamedTuple):
    sha256: str  # of the file's bytes
    line_checksums: tuple[int, ...]  # `zlib.crc32(line.strip())` for each of `bytes.splitlines()`


class RunDetails(NamedTuple):
    failures: Mapping[str, Failure] = frozendict()  # by run id, as a string
    sources: Mapping[str, SourceDigest] = frozendict()  # by file, as it was when the tests ran
    runner: str = ""  # such as "pytest", if run ids are its test ids
    notes: tuple[str, ...] = ()  # such as that the recording is incomplete

    @classmethod
    def from_tuples(cls, failures: Mapping[str, Any], sources: Mapping[str, Any], *others: Any) -> RunDetails:
        """Build it from the plain tuples of a saved file."""
        return cls(
            {
                run: Failure(name, text, tuple(map(Frame._make, frames)))
                for run, (name, text, frames) in failures.items()
            },
            {file: SourceDigest(*digest) for file, digest in sources.items()},
            *others,
        )

"""The ".runs" format: JSON Lines that several processes append to. docs/recording.md lists the record types."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

HEADER = frozendict(format="kdlda-runs", version=2)
CRASH_MESSAGE = "The process ended during this test: a fatal signal, os._exit, a kill or a timeout."

type Record = dict[str, Any]


@dataclass
class Recording:
    """The content of a recording, in the structure of a completed file."""

    predicates: list[list[Any]] = field(default_factory=list)  # name, file, line, function
    runs: list[Record] = field(default_factory=list)  # run, outcome, true (predicate indices), and perhaps failure
    sources: dict[str, list[Any]] = field(default_factory=dict)  # SHA-256 and line checksums, by file
    notes: list[str] = field(default_factory=list)
    is_stale: bool = False

    def serialize(self) -> bytes:
        header = {**HEADER, "predicates": self.predicates, "sources": self.sources}
        return b"".join(map(encode_record, [header, *self.runs, *({"note": note} for note in self.notes)]))


def encode_record(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


def parse_recording(content: bytes) -> Recording:
    """Parse a completed file of any version, or the journal that a running or killed pytest leaves."""
    recording = Recording()
    header, *records = list(_parse_lines(content, recording.notes)) or [{}]
    if header.get("format") != HEADER["format"] or header["version"] not in (1, 2):
        raise ValueError("it was not written by this release's pytest plugin")
    recording.notes += [record["note"] for record in records if "note" in record]
    recording.is_stale = any("stale" in record for record in records)
    if "predicates" in header:
        recording.predicates, recording.sources = header["predicates"], header.get("sources", {})
        recording.runs = [record for record in records if "run" in record]
    else:
        _replay_journal(records, recording)
    return recording


def _parse_lines(content: bytes, notes: list[str]) -> Iterator[Record]:
    lines = content.split(b"\n")
    for line_number, line in enumerate(lines, 1):
        if line.startswith(b"#"):  # a live buffer: the current context, then its predicate keys
            context, *keys = line[1:].decode().partition(";")[0].split() or [""]
            yield {"context": context, "true": keys}
        elif line.strip():
            try:
                yield json.loads(line)
            except ValueError:
                if not 1 < line_number == len(lines):
                    raise ValueError(f"line {line_number} is not JSON") from None
                notes.append("The recording is truncated: its last record is incomplete.")


def _replay_journal(records: list[Record], recording: Recording) -> None:
    """Fill `recording` from a journal. A context is one attempt at a test, or one instance of a shared fixture."""
    definitions: dict[str, list[Any]] = {}
    keys_by_context: defaultdict[str, set[str]] = defaultdict(set)
    included: defaultdict[str, set[str]] = defaultdict(set)
    attempts: defaultdict[str, list[str]] = defaultdict(list)  # contexts by test id
    results: dict[str, Record] = {}
    order: dict[str, int] = {}
    for record in records:
        if "define" in record:
            definitions.setdefault(record["define"], record["predicate"])
        elif "source" in record:
            recording.sources.setdefault(record["source"], record["digest"])
        elif context := record.get("context"):
            keys_by_context[context].update(record.get("true", ()))
            included[context].update(record.get("include", ()))
            if "start" in record:
                attempts[record["start"]].append(context)
                order[record["start"]] = record["index"]
            if "result" in record:
                results[context] = record["result"]

    crash = {"outcome": "failed", "failure": ["ProcessCrash", CRASH_MESSAGE, []]}
    flaky_tests = []
    for test in sorted(attempts, key=order.__getitem__):
        *earlier, context = attempts[test]
        result = results.get(context, crash)
        keys = keys_by_context[context].union(*(keys_by_context[other] for other in included[context]))
        recording.runs.append({"run": test, **result, "true": keys & definitions.keys()})
        if result["outcome"] == "passed" and any(results.get(other, crash)["outcome"] == "failed" for other in earlier):
            flaky_tests.append(test)
    if flaky_tests:
        recording.notes.append(f"Passed only on a rerun ({len(flaky_tests)}): {', '.join(flaky_tests[:5])}.")
    if not any("complete" in record for record in records):
        recording.notes.append("The recording is incomplete: pytest was killed, crashed or is still running.")

    used_keys = set().union(*(run["true"] for run in recording.runs))
    sorted_keys = sorted(used_keys, key=lambda key: (*definitions[key][1:3], definitions[key][0]))
    indices = {key: index for index, key in enumerate(sorted_keys)}
    recording.predicates = [definitions[key] for key in sorted_keys]
    for run in recording.runs:
        run["true"] = sorted(map(indices.__getitem__, run["true"]))

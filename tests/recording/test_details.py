"""Failures, source digests, shards and earlier format versions."""

import hashlib
import zlib
from pathlib import Path

import pytest

import kdlda_widgets as kd
from kdlda_widgets.debugging.readers.pytest_recording import read_log, read_logs
from kdlda_widgets.recording.failures import MAX_FRAME_COUNT, MAX_MESSAGE_LENGTH

from .projects import LIBRARY, get_coverage, record_project, run_pytest, write_files

VERSION_1 = Path(__file__).with_name("version_1.runs")  # written by release 0.2.0
PARSER = """
class Parser:
    def parse(self, text):
        return int(text)
def load(text):
    try:
        return Parser().parse(text)
    except ValueError as error:
        raise KeyError(text) from error
def divide(a):
    '''
    >>> divide(0)
    '''
    return 1 / a
def double(a):
    '''
    >>> double(1)
    3
    '''
    return 2 * a
def ping(): pong()
def pong(): ping()
"""


def test_failures_have_exception_message_and_frames(tmp_path):
    tests = """
        import parsing, pytest
        def test_chained(): secret = "hunter2"; parsing.load("x")
        def test_long(): raise ValueError("\\ud800" + "x" * 10**6)
        def test_recursion(): parsing.ping()
        @pytest.fixture
        def broken():
            yield
            parsing.divide(0)
        def test_teardown(broken): pass
        @pytest.mark.xfail(strict=True)
        def test_strict(): pass
        @pytest.mark.xfail
        def test_expected(): assert False
    """
    log = record_project(tmp_path, tests, "--doctest-modules", "--tb=line", files={"parsing.py": PARSER}, status=1)
    failures = {test.rpartition("::")[2]: failure for test, failure in log.details.failures.items()}
    frames = [("parsing.py", 8, "load"), ("parsing.py", 6, "load"), ("parsing.py", 3, "Parser.parse")]
    assert failures["test_chained"] == ("KeyError", "'x'", (("test_a.py", 2, "test_chained"), *frames))
    assert failures["parsing.divide"].frames == (("parsing.py", 11, "divide"), ("parsing.py", 13, "divide"))
    assert failures["parsing.divide"].exception == failures["test_teardown"].exception == "ZeroDivisionError"
    assert failures["parsing.double"].message == "double(1)\nExpected: 3\nGot: 2"
    assert len(failures["test_long"].message.encode()) < MAX_MESSAGE_LENGTH + 10
    assert len(failures["test_recursion"].frames) == MAX_FRAME_COUNT
    assert "XPASS" in failures["test_strict"].message
    assert log.outcomes["test_a.py::test_expected"] == "skipped"
    assert "hunter2" not in (tmp_path / "tests.runs").read_text()


def test_source_digest_is_that_of_imported_version(tmp_path):
    log = record_project(
        tmp_path, "import lib, pathlib\ndef test(): pathlib.Path('lib.py').write_text(''); lib.first()"
    )
    checksums = tuple(zlib.crc32(line.strip()) for line in LIBRARY.encode().splitlines())
    assert log.details.sources == {"lib.py": (hashlib.sha256(LIBRARY.encode()).hexdigest(), checksums)}
    assert log.details.runner == "pytest"


def test_shards_merge_unless_sources_differ(tmp_path):
    tests = "import lib\ndef test_a(): lib.second()\ndef test_b(): assert not lib.first()\ndef test_c(): lib.third()\n"
    write_files(tmp_path, {"lib.py": LIBRARY, "test_a.py": tests})
    run_pytest(tmp_path, "--record-runs", "shards/1.runs", "-k", "not test_b")
    run_pytest(tmp_path, "--record-runs", "shards/job/2.runs", "-k", "test_b or test_c")
    log = read_log(tmp_path / "shards")
    assert get_coverage(log) == {"test_a": {"second"}, "test_b": {"first"}, "test_c": {"third"}}
    assert list(log.details.failures) == ["test_a.py::test_b"]
    write_files(tmp_path, {"lib.py": "# edited\n" + LIBRARY})
    run_pytest(tmp_path, "--record-runs", "edited.runs")
    with pytest.raises(ValueError, match=r"another version of lib\.py"):
        read_logs([tmp_path / "shards/1.runs", tmp_path / "edited.runs"])


def test_version_1_recording_opens():
    runs = kd.read_runs(VERSION_1)
    assert runs.outcomes.tolist() == ["successful", "crashed", "set aside"]
    assert set(runs.predicates.index[runs.counts.toarray()[0] > 0]) == {"shop.py:2", "shop.py:2->4", "shop.py:4"}


def test_truncated_last_record_is_noted(tmp_path):
    (tmp_path / "tests.runs").write_bytes(VERSION_1.read_bytes()[:-10])
    log = read_log(tmp_path / "tests.runs")
    assert len(log.run_ids) == 2
    assert "truncated" in log.details.notes[0]


@pytest.mark.parametrize("content", ["", "[1]\n", "text\n", '{"format": "kdlda-runs", "version": 3}\n'])
def test_foreign_content_is_rejected(tmp_path, content):
    (tmp_path / "tests.runs").write_text(content)
    with pytest.raises(ValueError, match=r"Cannot read tests\.runs"):
        kd.read_runs(tmp_path / "tests.runs")

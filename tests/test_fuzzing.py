"""A corrupted file gives either a result or a ValueError that the package raised deliberately."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.serialization.arrays import compress_array, compute_digest
from kdlda_widgets.serialization.migrations import _decompress

from .fuzzing import EDGE_VALUES, collect_outcomes, suppress_validation_errors
from .samples import SAVED_DIRECTORY, write_files

pytestmark = pytest.mark.slow
BYTE_FRAGMENTS = [
    b"\n",
    b",",
    b";",
    b"\t",
    b'"',
    b"\0",
    b"\xff",
    b":",
    b" ",
    b"-1",
    b"0",
    b"99999999999",
    b"1e999",
    b"NaN",
    b"null",
]
BYTE_FRAGMENTS += [b"[", b"{", b"}", b"[]", b"{}", b"text", b"run", "税".encode(), b"\\ud800", b"2020-13-45"]


def splice_bytes(content, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.sampled_from([0, 1, 2, 5, 20, 10**6]))
        content = content[:start] + data.draw(st.sampled_from([b"", *BYTE_FRAGMENTS])) + content[end:]
    return content


def iterate_slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        if key in (0, 1, 2) or not isinstance(value[key], str | int):  # only the first three scalars of a list
            yield from iterate_slots(value[key])


def replace_json_value(content, data):
    values = [json.loads(line) for line in content.splitlines()]
    container, key = data.draw(st.randoms(use_true_random=True)).choice(list(iterate_slots(values)))
    container[key] = data.draw(st.sampled_from(EDGE_VALUES))
    return "\n".join(map(json.dumps, values)).encode()


def serialize_table(method):
    getattr(pd.DataFrame({"text": ["cats purr", "dogs bark"], "year": [1, 2]}), method)(buffer := io.BytesIO())
    return buffer.getvalue()


GCOV = {"gcc_version": "12", "files": [{"file": "a.c", "lines": [{"line_number": 3, "count": 2, "function_name": "f", "branches": [{"count": 1}]}]}]}  # fmt: skip
HEADER = {"format": "kdlda-runs", "version": 1, "predicates": [["a.py:1", "a.py", 1, "f"], ["a.py:2", "a.py", 2, "f"]]}
TESTS = [{"run": "t1", "outcome": "failed", "true": [0, 1]}, {"run": "t2", "outcome": "passed", "true": [0]}]
CSV = b'text,day,n\n"cats, purr",2020-01-02,1.5\ndogs bark,2021-03-04,2\n'
FILES = {
    "CSV": (kd.read_corpus, "a.csv", {"a.csv": CSV}),
    "gzip": (kd.read_corpus, "a.csv.gz", {"a.csv.gz": gzip.compress(CSV, mtime=0)}),
    "JSON Lines": (kd.read_corpus, "a.jsonl", {"a.jsonl": b'{"text": "cats purr", "n": 1}\n{"text": "dogs bark", "n": 2}'}),
    "Excel": (kd.read_corpus, "a.xlsx", {"a.xlsx": serialize_table("to_excel")}),
    "Parquet": (kd.read_corpus, "a.parquet", {"a.parquet": serialize_table("to_parquet")}),
    "LDA-C": (kd.read_corpus, "a.dat", {"a.dat": b"2 0:2 1:1\n1 1:3\n", "vocab.txt": b"a\nb\n"}),
    "UCI": (kd.read_corpus, "docword.txt", {"docword.txt": b"2\n2\n2\n1 1 2\n2 2 1\n", "vocab.txt": b"a\nb\n"}),
    "long runs": (kd.read_runs, "a.csv", {"a.csv": b"run,predicate,count,outcome\nt1,a.c:1,2,fail\nt2,a.c:2,1,pass\n"}),
    "wide runs": (kd.read_runs, "a.csv", {"a.csv": b"run,p,q,outcome\nt1,1,2,fail\nt2,0,1,pass\n"}),
    "GZoltar": (kd.read_runs, ".", {"matrix": b"1 0 -\n1 1 +\n", "spectra": b"a.B#1\na.B#2\n", "tests.csv": b"t1,FAIL\nt2,PASS\n"}),
    "gcov": (kd.read_runs, ".", {"t1.json": json.dumps(GCOV).encode(), "t2.json": json.dumps(GCOV).encode()}),
    "pytest": (kd.read_runs, "a.runs", {"a.runs": "\n".join(map(json.dumps, [HEADER, *TESTS])).encode()}),
    "MALLET": (kd.from_mallet, "state", {"state": b"#doc source pos typeindex type topic\n#alpha : 0.1 0.1\n#beta : 0.01\n0 NA 0 0 cat 1\n1 NA 0 1 dog 0\n"}),
}  # fmt: skip


def read_corrupted_input(name, tmp_path, data):
    """Return whether the input `FILES[name]` is accepted after one of its files is corrupted."""
    read, target, files = FILES[name]
    corrupted_name = data.draw(st.sampled_from(list(files)))
    for file, content in files.items():
        corrupt = (
            data.draw(st.sampled_from([splice_bytes, replace_json_value])) if content.startswith(b"{") else splice_bytes
        )
        (tmp_path / file).write_bytes(corrupt(content, data) if file == corrupted_name else content)
    with suppress_validation_errors():
        result = read(tmp_path / target)
        model = {kd.Corpus: kd.TopicModel, kd.Runs: kd.DeltaLDA}.get(type(result), lambda model: model)(result)
        if isinstance(result, kd.Runs) or model.corpus.n_tokens < 10**6:
            assert model.fit(1).sweeps
        return True
    return False


@pytest.mark.parametrize("name", FILES)
def test_corrupted_input_is_read_or_rejected(name, tmp_path):
    read, target, files = FILES[name]
    write_files(tmp_path, files)
    assert read(tmp_path / target) is not None
    outcomes = collect_outcomes(lambda data: read_corrupted_input(name, tmp_path, data))
    assert outcomes.count(True) >= 2
    assert outcomes.count(False) >= 10


def replace_array_values(members, data):
    content = json.loads(members["model.json"])
    arrays = [
        container
        for container, key in iterate_slots(content)
        if key == "array" or (key == "file" and "shape" in container)
    ]
    entry = data.draw(st.sampled_from(arrays))
    dtype, shape, member = entry.get("array") or entry.values()
    array = _decompress(members[member], dtype, shape).ravel()
    with np.errstate(all="ignore"):
        edge_value = np.array(data.draw(st.sampled_from([-3, -2, -1, 0, 100, 30_000, 1e9, np.nan]))).astype(array.dtype)
    array[data.draw(st.sampled_from([slice(1), slice(-1, None), slice(None)]))] = edge_value
    if "file" in entry:
        member = entry["file"] = f"{compute_digest(compress_array(array))}.zst"
    members.update({member: compress_array(array), "model.json": json.dumps(content).encode()})


def load_corrupted_archive(name, tmp_path, data):
    """Return whether the saved file `name` loads and samples after one of its values is replaced."""
    with zipfile.ZipFile(SAVED_DIRECTORY / name) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    if data.draw(st.integers(0, 3)):
        members["model.json"] = replace_json_value(members["model.json"], data)
    else:
        replace_array_values(members, data)
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    has_sampled = False
    with suppress_validation_errors():
        model = kd.load(tmp_path / "m")
        model.to_python()
        while True:  # until undo raises at the start of the history
            model.step()
            if isinstance(model, kd.TopicModel):
                assert np.isfinite(model.topic_word.to_numpy()).all()
                with model.read_view() as view:
                    assert view.topic_sizes.sum() == (model.assignments >= 0).sum()
                model.satisfaction()
            else:
                model.suspects()
            has_sampled = True
            model.undo()
    return has_sampled


@pytest.mark.parametrize(
    "name", ["version_1", "version_1_rules", "version_1_runs", "version_2", "version_3", "version_3_runs"]
)
def test_archive_with_invalid_content_is_loaded_or_rejected(name, tmp_path):
    outcomes = collect_outcomes(lambda data: load_corrupted_archive(f"{name}.kdlda", tmp_path, data))
    assert outcomes.count(True) >= 3
    assert outcomes.count(False) >= 10

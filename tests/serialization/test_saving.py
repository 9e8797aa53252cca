import datetime
import decimal
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kdlda_widgets as kd
from kdlda_widgets.serialization.arrays import compress_array, compute_digest
from kdlda_widgets.serialization.schema import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "saved"


def rewrite_archive(path, modify_members):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    modify_members(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


@pytest.fixture
def path(model, tmp_path):
    model.move("a00", to=1).save(tmp_path / "study.kdlda")
    return tmp_path / "study.kdlda"


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["x", "x", "\ud800"], dtype=object, name="id"),
        pd.MultiIndex.from_tuples([(1, "a"), (1, "b"), (2, "a")]),
        pd.RangeIndex(5, 8),
    ],
)
def test_metadata_round_trips(tmp_path, index):
    days = pd.to_datetime(["2020-01-01", None, "2021-06-01"])
    frame = pd.DataFrame({
        "text": ["cats purr", "", "dogs bark"], "ids": ["007", None, "NA"], 3: [1.5, np.nan, np.inf], "day": days,
        "zoned": days.tz_localize("Europe/Berlin"), "month": days.to_period("M"), "gap": days - days[0],
        "count": pd.array([1, None, 2**60], "Int64"), "flag": pd.array([True, None, False]),
        "level": pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True), "band": pd.cut([1, 5, 9], 2),
        "mixed": [datetime.date(2020, 1, 2), decimal.Decimal("1.10"), {"tags": ["a", (1, 2)]}],
    }).set_axis(index)  # fmt: skip
    model = kd.TopicModel(kd.Corpus.from_texts(frame, text="text"), 2)
    model.save(tmp_path / "m")
    corpus = kd.load(tmp_path / "m").corpus
    pd.testing.assert_frame_equal(corpus.metadata, model.corpus.metadata)
    assert (corpus.texts, corpus.dropped, corpus.preprocessing) == (
        model.corpus.texts,
        model.corpus.dropped,
        model.corpus.preprocessing,
    )


def test_failed_save_preserves_existing_file(path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="'odd' of the metadata"):
        kd.TopicModel(kd.Corpus.from_tokens([["a"]], pd.DataFrame({"odd": [object()]})), 1).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_newer_format_version_is_reported(path):
    header = json.dumps({"format": "kdlda", "version": FORMAT_VERSION + 1, "release": "9.0"})
    with pytest.raises(ValueError, match=r"newer kdlda_widgets \(9.0"):
        kd.load(rewrite_archive(path, lambda members: members.update({"header.json": header})))


@settings(max_examples=150)
@given(st.data())
def test_corrupted_file_is_rejected_or_loads_unchanged(tmp_path, data):
    original = bytearray((FIXTURES / "version_1.kdlda").read_bytes())
    offset = data.draw(st.integers(0, len(original) - 1))
    original[offset] ^= data.draw(st.integers(1, 255))
    (tmp_path / "m").write_bytes(original[: data.draw(st.sampled_from([offset, None]))])
    try:
        model = kd.load(tmp_path / "m")
    except ValueError as error:
        assert "damaged" in str(error)
    else:
        assert (model.assignments == kd.load(FIXTURES / "version_1.kdlda").assignments).all()


@pytest.mark.parametrize(("part", "name"), [("data", "words"), ("data", "document_starts"), ("states", "assignments")])
def test_out_of_range_index_is_rejected_on_load(path, part, name):
    def modify_members(members):
        content = json.loads(members["model.json"])
        entry = (content[part][-1] if part == "states" else content[part])[name]
        data = compress_array(np.full(entry["shape"], np.iinfo(entry["dtype"]).max, entry["dtype"]))
        entry["file"] = f"{compute_digest(data)}.zst"
        members.update({entry["file"]: data, "model.json": json.dumps(content)})

    with pytest.raises(ValueError, match=rf"damaged.*{name} (has values|must ascend|or knowledge has a topic)"):
        kd.load(rewrite_archive(path, modify_members))


def test_loaded_model_requires_its_custom_tokenizer(tmp_path):
    kd.TopicModel(kd.Corpus.from_texts(["ab|cd"], tokenizer=lambda text: text.split("|")), 2).fit(2).save(
        tmp_path / "m"
    )
    model = kd.load(tmp_path / "m")
    with pytest.raises(ValueError, match="custom tokenizer"):
        model.transform(["ab|cd"])
    model.corpus.tokenizer = lambda text: text.split("|")
    assert model.transform(["ab|cd"]).equals(model.transform([["ab", "cd"]]))

"""What saves must open, and every released format must keep opening."""

import datetime
import json
import subprocess
import sys
from pathlib import Path

import dateutil.tz
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kdlda_widgets as kd

from ..samples import fit_model, make_frame

SAVED = Path(__file__).parents[1] / "saved"
VERSION_2 = json.loads((SAVED / "version_2_more.json").read_text())
DAYS = pd.date_range("2024-03-30", periods=3)


def save_and_load_column(directory, column):
    kd.TopicModel(kd.Corpus.from_tokens([["a"]] * len(column), pd.DataFrame({"value": column})), 1).save(
        directory / "m"
    )
    return kd.load(directory / "m").corpus.metadata["value"]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([30, None, 2**60], dtype="int64[pyarrow]"),
        pd.Series([[[1], []], None, []], dtype=pd.ArrowDtype(pa.list_(pa.list_(pa.int8())))),
        pd.Series(DAYS).astype("date32[pyarrow]"),
        pd.Series(DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=5.5)))),
        pd.Series(["a", None, "c"], dtype="string"),
        pd.Series(["a", None, "c"], dtype=object),
        pd.Series([1j, 2, 3]),
        pd.Series(pd.interval_range(0, 3)),
        pd.Series(pd.Categorical([(1, 2), "a", None])),
        pd.Series([{frozenset([1]): {(2, 3)}}, b"\xff", 10**30]),
        pd.Series(np.float16([1, 2, 3])),
    ],
    ids=lambda column: str(column.dtype),
)
def test_column_keeps_values_and_dtype(tmp_path, column):
    pd.testing.assert_series_equal(save_and_load_column(tmp_path, column), column, check_names=False)


@pytest.mark.parametrize("zone", [dateutil.tz.gettz("Europe/Berlin"), dateutil.tz.tzoffset(None, 3600), dateutil.tz.tzutc(), dateutil.tz.tzlocal()], ids=str)  # fmt: skip
def test_dateutil_time_zones_keep_instants_and_local_times(tmp_path, zone):
    column = pd.Series(DAYS.tz_localize(zone))
    assert [time.isoformat() for time in save_and_load_column(tmp_path, column)] == [
        time.isoformat() for time in column
    ]


def test_nested_lists_from_parquet_open(tmp_path):
    make_frame(3).assign(spans=[[[0, 1], [2]]] * 3, days=[list(DAYS)] * 3).to_parquet(tmp_path / "a.parquet")
    kd.TopicModel(kd.read_corpus(tmp_path / "a.parquet", "answer"), 2).save(tmp_path / "m")
    row = kd.load(tmp_path / "m").corpus.metadata.iloc[0]
    assert ([span.tolist() for span in row["spans"]], list(row["days"])) == ([[0, 1], [2]], list(DAYS))


CELLS = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(st.characters())
    | st.dates()
    | st.datetimes(),
    lambda cells: (
        st.lists(cells, max_size=3) | st.tuples(cells) | st.dictionaries(st.text(max_size=2), cells, max_size=2)
    ),
    max_leaves=5,
)


@given(st.lists(CELLS, min_size=1, max_size=3))
def test_any_object_column_round_trips(tmp_path, cells):
    assert save_and_load_column(tmp_path, pd.Series(cells, dtype=object)).tolist() == cells


@pytest.mark.slow
def test_period_column_opens_in_fresh_process(tmp_path):
    save_and_load_column(tmp_path, pd.Series(DAYS.to_period("M")))
    code = "import kdlda_widgets as kd; print(kd.load('m').corpus.metadata['value'].dtype)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "period[M]\n"


@pytest.mark.parametrize(
    "change",
    [lambda metadata: metadata.rename(columns={"year": "Year of visit"}), lambda metadata: metadata.astype(str)],
)
def test_rule_keeps_its_column_after_metadata_changes(tmp_path, change):
    model = fit_model().add(kd.Rule("D(i, d) & year(d) >= 2005 => Z(i, 0)", float("inf")), sweeps=1)
    model.corpus.metadata = change(model.corpus.metadata)
    model.delete(3, sweeps=0)
    model.undo().save(tmp_path / "m")
    loaded = kd.load(tmp_path / "m").fit(5)
    assert loaded.satisfaction()[["satisfied", "groundings"]].to_numpy().tolist() == [[1, 1200]]
    pd.testing.assert_frame_equal(loaded.corpus.metadata, model.corpus.metadata)


def test_corpus_that_was_made_inconsistent_is_not_saved(tmp_path):
    model = fit_model()
    model.corpus.metadata.drop(index=0, inplace=True)
    with pytest.raises(ValueError, match="199 rows of metadata"):
        model.save(tmp_path / "m")


def test_version_3_opens_whole():
    model, expected = kd.load(SAVED / "version_3.kdlda"), json.loads((SAVED / "version_3.json").read_text())
    assert (model.to_python(), model.assignments.tolist()) == (expected["code"], expected["assignments"])
    assert list(model.satisfaction()["description"]) == expected["knowledge"]
    assert model.corpus.prepare(["Not very good Wi-Fi rooms"]).tokens(0) == ["not good", "wifi", "room"]
    assert len(model.redo().knowledge) == len(expected["knowledge"]) - 1


@pytest.mark.parametrize("version", [2, 3])
def test_runs_of_every_version_open_whole(version):
    bugs, expected = (kd.load(SAVED / f"version_{number}_runs.kdlda") for number in (version, 1))
    assert (bugs.to_python(), bugs.undo().groups.to_dict()) == (expected.to_python(), expected.undo().groups.to_dict())


def test_version_2_transforms_texts_as_it_did(tmp_path):
    kd.load(SAVED / "version_2_texts.kdlda").save(tmp_path / "m")
    for model in (kd.load(SAVED / "version_2_texts.kdlda"), kd.load(tmp_path / "m")):
        prepared = model.corpus.prepare(VERSION_2["texts"])
        assert [prepared.tokens(row) for row in range(4)] == VERSION_2["tokens"]
        assert np.allclose(model.transform(VERSION_2["texts"]), VERSION_2["proportions"], atol=1e-5)


def test_version_2_opens_nested_lists_time_zones_and_passages():
    corpus = kd.load(SAVED / "version_2_texts.kdlda").corpus
    row = corpus.metadata.iloc[-1]
    assert [span.tolist() for span in row["spans"]] == [[0, 1], [2]]
    assert (row["berlin"].isoformat(), row["fixed"].isoformat()) == (
        "2024-04-09T00:00:00+02:00",
        "2024-04-09T00:00:00+01:00",
    )
    assert corpus.source_rows.tolist() == corpus.metadata.index.tolist()


def test_version_2_opens_without_rule_whose_column_was_renamed():
    assert len(kd.load(SAVED / "version_2_column.kdlda").knowledge) == 1
    with pytest.warns(UserWarning, match="'year' was renamed"):
        model = kd.load(SAVED / "version_2_renamed_column.kdlda")
    assert (model.assignments.tolist(), model.names, model.knowledge) == (
        VERSION_2["column_assignments"],
        {0: "recent"},
        [],
    )

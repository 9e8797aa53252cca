"""A value changes type only if nothing is lost."""

import pandas as pd
import polars
import pytest

import kdlda_widgets as kd

from ..samples import make_frame, write_file

LONG_ID = 1234567890123456789


def read_column(directory, values, separator=",", **options):
    pd.DataFrame({"text": "late box", "value": values}).to_csv(directory / "a.csv", sep=separator, index=False)
    return kd.read_corpus(directory / "a.csv", "text", **options).metadata["value"].tolist()


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "values",
    [
        ["1.1", "1.10", "1.9"], ["5.2.10", "5.13.10", "6.1.12"], ["2023.1.2", "2024.3.1"], ["1,2", "3", "2,4", "1,3"],
        [str(LONG_ID), "12"], ["0.12345678901234567891"], ["+4917612345", "+33612345"], ["007", "12"], ["1e5", "2e3"],
        ["2010-11", "2011-12"], ["2024-01-13 10:00 IST"], ["2024-01-13 10:00", "2024-01-13 10:00Z"], ["2024-02-30"],
        ["40/50/60"], ["3.10", "3.11", "3.12"], ["1.5", "1.50", "1.51"], ["10.11.12", "10.13.14"],
    ],
    ids=str,
)  # fmt: skip
def test_values_that_would_lose_information_stay_text(tmp_path, values, separator):
    assert read_column(tmp_path, values, separator) == values


@pytest.mark.parametrize(
    ("values", "separator", "expected"),
    [
        (["1.50", "2.25", "3"], ",", [1.5, 2.25, 3]),
        (["9.5", "10.25", "12.50", "3"], ",", [9.5, 10.25, 12.5, 3]),
        (["0.05", "0.10", "0.1"], ",", [0.05, 0.1, 0.1]),
        (["1,5", "2,5", "3"], ";", [1.5, 2.5, 3]),
        (["4,2", "1,3"], ",", [4.2, 1.3]),
        (["1.234,5", "2"], ";", [1234.5, 2]),
        (["0.30000000000000004", "1.0", "1e-05"], ",", [0.1 + 0.2, 1, 1e-5]),
        (["１．５", "2"], ",", [1.5, 2]),
        (["+1", "-2"], ",", [1, -2]),
    ],
)
def test_numbers_are_converted(tmp_path, values, separator, expected):
    assert read_column(tmp_path, values, separator) == expected


def test_decimal_option_overrides_caution(tmp_path):
    assert read_column(tmp_path, ["1,2", "2,4"], decimal=",") == [1.2, 2.4]
    assert read_column(tmp_path, ["3.10", "3.11"], decimal=".") == [3.1, 3.11]
    assert read_column(tmp_path, ["10.11.12"], dayfirst=True) == [pd.Timestamp("2012-11-10")]
    with pytest.raises(ValueError, match="decimal="):
        read_column(tmp_path, ["1.234", "12"], ";")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["2023-05", "2023-06"], ["2023-05-01", "2023-06-01"]),
        (["May 2023", "Sept 2023"], ["2023-05-01", "2023-09-01"]),
        (["25/03/55", "01/04/30", "01/04/05"], ["1955-03-25", "1930-04-01", "2005-04-01"]),
        (["25 Mar 55", "1 Apr 2055"], ["1955-03-25", "2055-04-01"]),
        (["25/03/24", "01/04/30"], ["2024-03-25", "2030-04-01"]),
        (["05/2023"], ["2023-05-01"]),
        (["25.03.24", "01.04.24"], ["2024-03-25", "2024-04-01"]),
        (["2022/03/05 3:04:05 PM EST"], ["2022-03-05 20:04:05Z"]),
        (["2024/01/13 10:00:00 AM GMT+1"], ["2024-01-13 09:00Z"]),
        (["2024/01/13 10:00:00 GMT-5:30"], ["2024-01-13 15:30Z"]),
        (["2024-01-13 10:00:00+01", "2024-07-14 10:00:00+02"], ["2024-01-13 09:00Z", "2024-07-14 08:00Z"]),
        (["2024/03/30 10:00:00 AM GMT+1", "2024/04/02 10:00:00 AM GMT+2"], ["2024-03-30 09:00Z", "2024-04-02 08:00Z"]),
        (["Tue, 5 Mar 2024 10:00:00 -0800"], ["2024-03-05 18:00Z"]),
        (["March 5, 2024 at 3:04 PM"], ["2024-03-05 15:04"]),
    ],
)
def test_dates_are_converted(tmp_path, values, expected):
    assert read_column(tmp_path, values) == [pd.Timestamp(value) for value in expected]


def test_long_ids_beside_missing_values_are_not_rounded(tmp_path):
    frame = polars.DataFrame({"text": ["late box", "high fee"], "reply_id": [LONG_ID, None]})
    frame.write_parquet(tmp_path / "a.parquet")
    write_file(tmp_path / "a.jsonl", frame.write_ndjson())
    corpora = [kd.read_corpus(tmp_path / name, "text") for name in ("a.parquet", "a.jsonl")]
    for corpus in [*corpora, kd.Corpus.from_texts(frame, "text")]:
        assert corpus.metadata["reply_id"].tolist() == [LONG_ID, pd.NA]


def test_numeric_excel_column_with_missing_marker_stays_numeric(tmp_path):
    make_frame(4).assign(age=[31, 45, "N/A", 28]).to_excel(tmp_path / "a.xlsx", index=False)
    assert kd.read_corpus(tmp_path / "a.xlsx", "answer").metadata["age"].fillna(-1).tolist() == [31, 45, -1, 28]


@pytest.mark.parametrize(("name", "column"), [("a.xlsx", "code"), ("a.csv", "app_version")])
def test_declared_text_keeps_trailing_zeros_and_is_reported(tmp_path, name, column):
    frame = make_frame(2).assign(**{column: ["1.10", "1.70"]}, score=["1.5", "2"], zip=["007", "12"])
    (frame.to_excel if name == "a.xlsx" else frame.to_csv)(tmp_path / name, index=False)
    corpus = kd.read_corpus(tmp_path / name, "answer")
    assert corpus.metadata[[column, "score"]].to_numpy().tolist() == [["1.10", 1.5], ["1.70", 2]]
    assert [note.partition(":")[0] for note in corpus.notes] == [f"column {column!r} kept as text"]

import gzip
import lzma

import pandas as pd
import polars
import pytest

import kdlda_widgets as kd

from ..samples import write_files

STANDARD_CSV = (
    'id,answer,score,day\n007,"Café prices,\nrising fast",1.5,2024-03-25\n008,NA,2,2024-04-01\n009,null,,2024-04-02\n'
)
EXPECTED_TEXTS = ["Café prices,\nrising fast", "NA", "null"]
EXPECTED_METADATA = {
    "id": ["007", "008", "009"],
    "score": [1.5, 2.0, -1],
    "day": list(pd.to_datetime(["2024-03-25", "2024-04-01", "2024-04-02"])),
}
EUROPEAN_CSV = 'id;Answer ;score;day\r\n007;"Café prices,\r\nrising fast";1,5;25.03.2024\r\n\r\n008;NA;2;01.04.2024\r\n;;;\r\n009;null;;02.04.2024\r\n'


def assert_expected_corpus(corpus):
    assert (corpus.texts, corpus.metadata.fillna(-1).to_dict("list")) == (EXPECTED_TEXTS, EXPECTED_METADATA)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", STANDARD_CSV), ("a.CSV", STANDARD_CSV.encode("utf-8-sig")), ("a.csv", EUROPEAN_CSV.encode("cp1252")),
        ("a.txt", EUROPEAN_CSV.replace(";", "\t").encode("utf-16")), ("a.csv", "Survey, spring\n\n" + EUROPEAN_CSV),
        ("a.csv", "Survey,,,\n,,,\n" + STANDARD_CSV), ("a.csv", "sep=;\n" + EUROPEAN_CSV), ("a.csv.gz", gzip.compress(STANDARD_CSV.encode())),
        ("a.csv.xz", lzma.compress(STANDARD_CSV.encode())), ("a.csv", STANDARD_CSV + "Total,,3.5,\n"), ("a.csv", EUROPEAN_CSV + ";Summe:;3,5;\r\n"),
        ("a.csv", STANDARD_CSV.replace("day\n", "day\n,,-,yyyy-mm-dd\n")),
    ],
    ids=range(12),
)  # fmt: skip
def test_csv_dialects_encodings_and_compression_give_same_corpus(tmp_path, name, content):
    assert_expected_corpus(kd.read_corpus(*write_files(tmp_path, {name: content}), text="answer"))


@pytest.mark.parametrize(
    "rows", [["good,1", "bad,2", "Total,4"], ["good,1", "bad,2", "total mess,3"], [",NA", "good,1", "bad,2"], ["good,", "bad,1", "fine,2"]]
)  # fmt: skip
def test_data_rows_are_not_detected_as_totals_or_units(tmp_path, rows):
    (path,) = write_files(tmp_path, {"a.csv": "\n".join(["answer,score", *rows])})
    assert kd.read_corpus(path, "answer").texts == [row.split(",")[0] for row in rows]


def test_excel_parquet_json_lines_and_polars_give_same_corpus(tmp_path):
    frame = pd.DataFrame({"answer": EXPECTED_TEXTS, **EXPECTED_METADATA}).replace(-1, None).infer_objects()
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        frame.to_excel(writer, index=False, startrow=2, startcol=1)
        writer.sheets["Sheet1"].write(0, 0, "Survey")
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl.gz", orient="records", lines=True, date_format="iso")
    for name in ("a.xlsx", "a.parquet", "a.jsonl.gz"):
        assert_expected_corpus(kd.read_corpus(tmp_path / name))
    assert_expected_corpus(kd.Corpus.from_texts(polars.from_pandas(frame), text="answer"))


def test_single_column_file_keeps_unquoted_commas(tmp_path):
    (path,) = write_files(tmp_path, {"a.csv": "answer\nslow, dear, and rude\nfine\nquick, cheap\n"})
    assert (
        kd.read_corpus(path, "answer").texts
        == kd.read_corpus(path).texts
        == ["slow, dear, and rude", "fine", "quick, cheap"]
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("liked,disliked\nthe quick service,the high prices\n", "'liked', 'disliked'"),
        ("answer,day\nthe quick service,01/02/2024\n", "day or the month first"),
        ('answer,sum\nthe quick service,"1,234"\n', "decimal comma"),
        ("id,answer\n1,fine thanks\n2,slow, and dear\n3,all right\n", "more cells than the header"),
        ('id,answer\n1,"never closed\n', "Cannot read a.csv"),
        ("id,answer\n1,Очень хорошее обслуживание и цены\n".encode("cp1251"), "encoding="),
        ("", "empty"),
        ("id,answer,day\n007,,2024-03-25\n", "Which column"),
    ],
)
def test_ambiguous_or_malformed_file_raises_descriptive_error(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        kd.read_corpus(*write_files(tmp_path, {"a.csv": content}))


def test_options_resolve_ambiguous_date_decimal_and_encoding(tmp_path):
    (path,) = write_files(
        tmp_path, {"a.csv": 'answer,day,sum\nхорошее обслуживание,01/02/2024,"1,234"\n'.encode("cp1251")}
    )
    corpus = kd.read_corpus(path, "answer", dayfirst=True, decimal=",", encoding="cp1251")
    assert (corpus.texts[0][:7], *corpus.metadata.iloc[0]) == ("хорошее", pd.Timestamp("2024-02-01"), 1.234)


def test_text_directory_ldac_and_uci_formats_are_read(tmp_path):
    write_files(tmp_path, {
        "texts/a/1.txt": "cats purr", "texts/b/2.TXT": "dogs bark".encode("utf-16"), "texts/.hidden": "x", "texts/a/p.png": b"\x89",
        "c/x.dat": "2 0:2 1:1\n0\n", "c/vocab.txt": "null\nb\n", "u/docword.x.txt.gz": gzip.compress(b"2\n2\n2\n1 1 2\n1 2 1\n"), "u/vocab.x.txt": "null\r\nb\r\n",
    })  # fmt: skip
    corpus = kd.read_corpus(tmp_path / "texts")
    assert (corpus.texts, list(corpus.metadata["folder"])) == (["cats purr", "dogs bark"], ["a", "b"])
    for name in ("c/x.dat", "u/docword.x.txt.gz", "u"):
        corpus = kd.read_corpus(tmp_path / name)
        assert [corpus.tokens(0), corpus.tokens(1)] == [["null", "null", "b"], []]
    for content, message in {"2 0:1\n": "line 1", "1 5:1\n": "beyond", "1 a:1": "'a'"}.items():
        with pytest.raises(ValueError, match=message):
            kd.read_corpus(*write_files(tmp_path, {"c/x.dat": content}))

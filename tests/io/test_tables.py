"""Files as people save them give the right rows, or an error that names the cause."""

import csv
from compression import zstd

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kdlda_widgets as kd

from ..samples import ANSWERS, write_file

QUALTRICS = [
    ["StartDate", "Q1", "Q2"],
    ["Start Date", "How satisfied are you?", "What could we improve?"],
    [f'{{"ImportId":"{name}"}}' for name in ("startDate", "QID1", "QID2_TEXT")],
]
SURVEYMONKEY = [["Start Date", "How satisfied are you?", "Q2"], ["", "Response", "Open-Ended Response"]]
RECORDS = [[f"2024-03-1{index} 10:00:00", index, text] for index, text in enumerate(ANSWERS)]


def write_rows(path, rows):
    frame = pd.DataFrame(rows)
    if path.suffix == ".xlsx":
        frame.to_excel(path, header=False, index=False)
    else:
        is_tsv = path.suffix == ".tsv"
        frame.to_csv(
            path, sep="\t" if is_tsv else ",", header=False, index=False, encoding="utf-16" if is_tsv else "utf-8"
        )
    return path


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
@pytest.mark.parametrize("header", [QUALTRICS, QUALTRICS[:2], SURVEYMONKEY], ids=["three", "two", "surveymonkey"])
def test_survey_header_rows_are_skipped_and_reported(tmp_path, name, header):
    corpus = kd.read_corpus(write_rows(tmp_path / name, header + RECORDS), "Q2")
    assert corpus.texts == ANSWERS
    assert [dtype.kind for dtype in corpus.metadata.dtypes] == ["M", "i"]
    assert f"{len(header) - 1} extra header row" in repr(corpus)


@pytest.mark.parametrize("second_row", [["Age in years", "Tell us more"], ["years", ""]])
def test_ambiguous_second_row_needs_header_rows(tmp_path, second_row):
    path = write_rows(tmp_path / "a.csv", [["age", "answer"], second_row, *(row[1:] for row in RECORDS)])
    with pytest.raises(ValueError, match="header_rows=2 to skip"):
        kd.read_corpus(path, "answer")
    assert kd.read_corpus(path, "answer", header_rows=2).texts == ANSWERS
    assert kd.read_corpus(path, "answer", header_rows=1).texts == [second_row[1], *ANSWERS]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [[text] for text in ANSWERS],
        [["Good"], *([text] for text in ANSWERS)],
        RECORDS,
        [["bad", text] for text in ANSWERS],
    ],
)
def test_file_without_header_is_rejected_until_confirmed(tmp_path, name, rows):
    path = write_rows(tmp_path / name, rows)
    with pytest.raises(ValueError, match="header_rows=0"):
        kd.read_corpus(path)
    assert kd.read_corpus(path, header_rows=0).texts == [row[-1] for row in rows]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("index", [True, False])
def test_pandas_export_keeps_first_row_and_empty_answers(tmp_path, suffix, index):
    frame, path = pd.DataFrame({"answer": ["", *ANSWERS[:2], "", *ANSWERS[2:]]}), tmp_path / f"a.{suffix}"
    (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=index)
    assert kd.read_corpus(path).texts == frame["answer"].tolist()


def test_unquoted_commas_in_every_row_are_rejected(tmp_path):
    with pytest.raises(ValueError, match="more cells than the header"):
        kd.read_corpus(
            write_file(tmp_path / "a.csv", "id,answer\n1,Too dear, and slow\n2,Nice staff, bad coffee\n"), "answer"
        )


@pytest.mark.parametrize("last", ['the 32" TV was broken', 'the TV was 32"'])
def test_stray_quote_does_not_swallow_tsv_rows(tmp_path, last):
    expected = ['"Best hotel ever', "good soup", last, "nice staff"]
    content = "id\tanswer\n" + "".join(f"{index}\t{text}\n" for index, text in enumerate(expected))
    assert kd.read_corpus(write_file(tmp_path / "a.tsv", content), "answer").texts == expected


def test_stray_quote_in_csv_names_its_line(tmp_path):
    with pytest.raises(ValueError, match="line 3 has a quotation mark"):
        kd.read_corpus(write_file(tmp_path / "a.csv", 'id,answer\n1,fine\n2,"Best ever\n3,a 32" TV\n'), "answer")


def test_concatenated_files_lose_their_repeated_header(tmp_path):
    rows = [["day", "n", "answer"], *RECORDS] * 2
    assert kd.read_corpus(write_rows(tmp_path / "a.csv", rows), "answer").texts == ANSWERS * 2


@given(
    st.lists(st.text('ab ,;"\n', max_size=12).map(lambda text: f"x{text}"), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_texts_written_by_csv_are_read_back(tmp_path, texts, separator):
    with (path := tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "answer"], *enumerate(texts)])
    assert kd.read_corpus(path, "answer").texts == texts


@pytest.mark.parametrize("english_row_count", [0, 300])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Snídaně byla výborná, personál příjemný"),
        ("cp1250", "Pokój był brudny, a łóżko niewygodne"),
        ("cp1254", "Kahvaltı harikaydı, teşekkürler"),
        ("mac_roman", "Die Tür ließ sich nicht öffnen"),
        ("cp1253", "Το δωμάτιο ήταν βρώμικο"),
        ("cp932", "部屋が 汚かったです"),
    ],
)
def test_other_encodings_are_rejected_until_named(tmp_path, encoding, text, english_row_count):
    texts = [ANSWERS[0]] * english_row_count + [text] * 3
    path = write_file(tmp_path / "a.csv", "id;answer\n" + "".join(f"1;{text}\n" for text in texts), encoding)
    with pytest.raises(ValueError, match="encoding="):
        kd.read_corpus(path, "answer")
    assert kd.read_corpus(path, "answer", encoding=encoding, tokenizer=str.split).texts == texts


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize(
    "text", ["Le café était très bon", "It’s “fine” – really", "La habitación", "It cost £5 or €6"]
)
def test_unicode_and_western_windows_need_no_option(tmp_path, encoding, text):
    assert kd.read_corpus(write_file(tmp_path / "a.csv", f"id;answer\n1;{text}\n", encoding), "answer").texts == [text]


def test_zstandard_file_is_read(tmp_path):
    (tmp_path / "a.csv.zst").write_bytes(zstd.compress(b"answer\nlate box\n"))
    assert kd.read_corpus(tmp_path / "a.csv.zst").texts == ["late box"]


def test_skipped_files_of_directory_are_reported(tmp_path):
    for name in ("a.txt", "b.docx", "c.pdf"):
        write_file(tmp_path / "interviews" / name, ANSWERS[0])
    with pytest.warns(UserWarning, match=r"2 files skipped.*b\.docx, c\.pdf"):
        corpus = kd.read_corpus(tmp_path / "interviews")
    assert (len(corpus), "b.docx" in repr(corpus)) == (1, True)


def test_sheet_is_found_by_its_text_column(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        pd.DataFrame({"note": ["Exported in May"]}).to_excel(writer, sheet_name="Read me")
        pd.DataFrame({"answer": ANSWERS}).to_excel(writer, sheet_name="Data")
    assert kd.read_corpus(tmp_path / "a.xlsx", "answer").texts == ANSWERS
    with pytest.raises(ValueError, match="sheet="):
        kd.read_corpus(tmp_path / "a.xlsx")


def test_utf8_after_long_ascii_prefix_is_read(tmp_path):
    path = write_file(tmp_path / "a.txt", "late box\n" * 40_000 + "café")
    assert kd.read_corpus(path).texts[-1] == "café"


@pytest.mark.parametrize(
    "header",
    [
        [["Q1", "Q2"], ["Your department", "What could we improve?"]],
        [["Q1", "Q2"], ["Department", "Please describe your stay."]],
        [["home_town", "Q2"], ["Home town", "Comments:"]],
        [["town", "answer"], ["Where do you live?", "Tell us more"]],
    ],
)
def test_second_header_of_text_columns_needs_header_rows(tmp_path, header):
    path = write_rows(tmp_path / "a.csv", header + [["sales", text] for text in ANSWERS])
    with pytest.raises(ValueError, match="header_rows=2 to skip"):
        kd.read_corpus(path, header[0][1])
    assert kd.read_corpus(path, header[0][1], header_rows=2).texts == ANSWERS


@pytest.mark.parametrize("age", ["18 or under", "Under 18", "refused", "Prefer not to say", "31"])
def test_first_record_with_range_or_non_response_is_kept(tmp_path, age):
    rows = [["age", "Q2"], [age, "Fine"], *(row[1:] for row in RECORDS)]
    assert kd.read_corpus(write_rows(tmp_path / "a.csv", rows)).texts == ["Fine", *ANSWERS]


def test_column_of_questions_keeps_first_record(tmp_path):
    rows = [["Q1", "Q2"], *[["Why so late?", "Where is it?"]] * 3]
    assert len(kd.read_corpus(write_rows(tmp_path / "a.csv", rows), "Q2")) == 3


@pytest.mark.parametrize(
    "content",
    [
        'id,answer\n1,"Best ever\n2,good soup\n3,the TV was 32"\n4,fine\n',
        'name;answer;age\nAnn;"Best, ever;31\nBob;good soup;\nCy;a 32";40\nDi;fine;5\n',
    ],
)
def test_stray_quote_pair_in_csv_names_its_lines(tmp_path, content):
    with pytest.raises(ValueError, match="join lines 2 to 4"):
        kd.read_corpus(write_file(tmp_path / "a.csv", content), "answer")


@pytest.mark.parametrize("text", ["Hello\nThanks, John", "Problems:\n1. slow, dear", "Hello\nslow,dear", "Hello\n"])
def test_multi_line_cell_with_separator_is_one_document(tmp_path, text):
    assert kd.read_corpus(write_rows(tmp_path / "a.csv", [["id", "answer"], [1, text]]), "answer").texts == [text]

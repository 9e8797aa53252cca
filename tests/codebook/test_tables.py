"""Codebooks from spreadsheets."""

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import kdlda_widgets as kd
from kdlda_widgets.codebook import CodebookWarning

pytestmark = pytest.mark.filterwarnings(
    "error::kdlda_widgets.codebook.CodebookWarning", "error::pandas.errors.Pandas4Warning"
)

EXPECTED = kd.Codebook({"fees": ["fee", "charg*"], "staff": ["rude staff"]})
COLUMNS = {"code": ["fees", "staff"], "keywords": ["fee, charg*", "rude staff"]}


def read_csv(text):
    return kd.Codebook.from_bytes(text.encode(), "codes.csv")


@pytest.mark.parametrize(
    "text",
    [
        'code,keywords\nfees,"fee, charg*"\nstaff,rude staff',
        "THEME,Terms\nfees,fee;charg*\nstaff,rude staff",
        "Label;Keywords (comma separated)\r\nfees;fee, charg*\r\nstaff;rude staff\r\n",
        "category\tkey words\nfees\tfee | charg*\nstaff\trude staff",
        'name,keywords\nfees,"fee\ncharg*"\n,\n\nstaff,"""rude staff"""',
        "code,keyword 1,Keyword_2\nfees,fee,charg*\nstaff,rude staff,-",
        "code,keywords,keywords\nfees,fee,charg*\nstaff,,rude staff",
        "code,keyword\nfees,fee\nstaff,rude staff\nFees,charg*",
        "Codes\n\ncode,keywords\nfees,fee|charg*\nstaff,rude staff",
        "Code,Label,Keywords,Owner\n1,fees,fee|charg*,x\n2.1,staff,rude staff,y",
        "code,name,keywords\nC01,fees,fee|charg*\nC02,staff,rude staff",
        "category,code,keywords\nservice,,\nservice,fees,fee|charg*\nservice,staff,rude staff",
        "code,keywords\nfees,fee,charg*\nstaff,rude staff",
        ",code,keywords\n0,fees,\"['fee', 'charg*']\"\n1,staff,['rude staff']",
    ],
)
def test_layouts_give_the_same_codebook(text):
    assert read_csv(text) == EXPECTED


def test_commas_split_neither_examples_nor_descriptions():
    text = 'code,definition,examples,example 1\nfees,"Fees, charges","High, too high\nWhy; why?","One,\ntext"'
    code = read_csv(text).codes["fees"]
    assert (code.description, code.examples) == ("Fees, charges", ("High, too high", "Why; why?", "One,\ntext"))


def test_cells_stay_text():
    codebook = read_csv('code,keywords,example\nNA,"null, 007, 1,000",=1+1\n2,\'=x,-5 points')
    assert codebook == kd.Codebook(
        {"NA": {"keywords": ["null", "007", "1,000"], "examples": "=1+1"}, "2": {"keywords": "=x", "examples": "-5 points"}}
    )  # fmt: skip


def test_accents_and_spaces_are_normalized():
    assert read_csv("code,keywords\ncafe\u0301,late\u00a0fee") == kd.Codebook({"caf\u00e9": ["late fee"]})


def test_column_of_names_alone():
    assert read_csv("code\nfees\nstaff") == kd.Codebook(["fees", "staff"])


def test_workbook_with_title_merged_cells_and_another_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "codes.xlsx") as workbook:
        workbook.add_worksheet("notes").write(0, 0, "Agreed in March")
        sheet = workbook.add_worksheet("codes")
        rows = [["Codes"], [], ["Code", "Keywords"], ["fees", "fee"], ["", "charg*"], ["staff", "rude staff"]]
        for index, row in enumerate(rows):
            sheet.write_row(index, 1, row)
        sheet.merge_range(3, 1, 4, 1, "fees")
    with pytest.warns(CodebookWarning, match="added to the code above them: 'fees'"):
        assert kd.Codebook.load(path) == EXPECTED


@pytest.mark.parametrize(
    "table",
    [pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS), pd.DataFrame(COLUMNS).set_index("code"),
     pd.DataFrame(COLUMNS | {"category": "service"}).set_index(["category", "code"]),
     pd.DataFrame(COLUMNS | {"keywords": [["fee", "charg*"], ["rude staff"]], "examples": [None, pd.NA]}, [7, 3])],
)  # fmt: skip
def test_data_frames(table):
    assert kd.Codebook.load(table) == kd.Codebook(table) == EXPECTED


@pytest.mark.parametrize(("header", "ignored"), [("code,keywrods,example", "keywrods"), ("code,name,Wörter", "Wörter")])
def test_misspelled_or_only_other_column_is_reported(header, ignored):
    with pytest.warns(CodebookWarning, match=f"ignored: '{ignored}'"):
        read_csv(f"{header}\nfees,fee,fee")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("code,keywords\n", "not 0"),
        ("fees,fee\nstaff,rude", "No header"),
        ("code,keywords\n,fee", "has no name"),
        ("code,description\nfees,Money\n,People", "has no name"),
        ("code,description,keywords\nfees,Fees, charges,fee\nstaff,People,rude", "without a header"),
        ("code,keywords\nfees,*", "every word"),
    ],
)
def test_ambiguous_tables_are_rejected(text, message):
    with pytest.raises(ValueError, match=f"codes.csv.*{message}"):
        read_csv(text)


def test_oversized_and_damaged_files_are_rejected():
    with pytest.raises(ValueError, match="50 MB"):
        kd.Codebook.from_bytes(bytes(50 * 2**20 + 1), "codes.csv")
    with pytest.raises(ValueError, match=r"Cannot read codes\.xlsx"):
        kd.Codebook.from_bytes(b"code,keywords", "codes.xlsx")

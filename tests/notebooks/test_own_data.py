"""Notebook 7 runs on a user's file after one line is changed, and never writes to that file."""

from pathlib import Path

import nbformat
import openpyxl
import pytest
from nbclient import NotebookClient

import kdlda_widgets as kd

from ..samples import ANSWERS, make_frame, write_file
from .execution import NOTEBOOK_DIRECTORY

pytestmark = pytest.mark.slow

NOTEBOOK = NOTEBOOK_DIRECTORY / "07-your-own-data.ipynb"
TEXTS = ["", *(f"{text} &quot;Wi-Fi&quot; <br>café" for text in make_frame(79)["answer"])]


def create_survey_export():
    header = "Guest survey\n\nStartDate;Q1;Email;Q2\nStart Date;Your rating?;Your address?;What could we improve?\n"
    header += ";".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(4)) + "\n"
    rows = [f'2024/03/{row % 28 + 1:02} 3:04:05 PM EST;{row % 5};guest{row}@example.com;"{text}"\n' for row, text in enumerate(TEXTS)]  # fmt: skip
    return header + "".join(rows) + ";;;\n"


@pytest.mark.parametrize(
    ("name", "content", "expected"), [("survey.csv", create_survey_export(), TEXTS), ("few.txt", "\n".join(ANSWERS), ANSWERS)], ids=["survey", "four lines"]
)  # fmt: skip
def test_notebook_runs_on_users_file(tmp_path, name, content, expected):
    original = write_file(tmp_path / name, content, "cp1252").read_bytes()
    notebook = nbformat.read(NOTEBOOK, 4)
    notebook.cells[1].source = notebook.cells[1].source.replace("path = None", f"path = {name!r}")
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}, store_widget_state=False).execute()
    directory = tmp_path / f"{Path(name).stem} results"
    assert (tmp_path / name).read_bytes() == original
    assert kd.load(directory / "study.kdlda").corpus.texts == expected
    cells = [str(cell.value) for row in openpyxl.load_workbook(directory / "topics.xlsx")["documents"] for cell in row]
    report = (directory / "report.html").read_text()
    assert "price" in report
    assert "example.com" not in report + " ".join(cells)

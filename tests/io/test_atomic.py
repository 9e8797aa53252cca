"""Nothing replaces or deletes a file that is not this package's earlier output."""

import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import kdlda_widgets as kd

from ..samples import fit_model, make_frame

WRITERS = {
    "documents.csv": lambda path: kd.export.to_csv(fit_model(), path.parent),
    "topics.csv": lambda path: kd.export.to_csv(fit_model().tag([1], "x"), path.parent, texts=True),
    "survey.xlsx": lambda path: kd.export.to_excel(fit_model(), path),
    "page.html": lambda path: kd.export.to_html(fit_model(), path),
    "study.kdlda": lambda path: fit_model().save(path),
    "README.md": lambda path: kd.load(Path(__file__).parents[1] / "saved/version_1_runs.kdlda").to_markdown(path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_foreign_file_is_kept_and_own_output_is_replaced(tmp_path, name):
    path = tmp_path / name
    (make_frame().to_excel if name.endswith("xlsx") else make_frame().to_csv)(path, index=False)
    content = path.read_bytes()
    with pytest.raises(ValueError, match="not an earlier output"):
        WRITERS[name](path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (content, [path])
    path.write_bytes(b"")  # as tempfile leaves it
    WRITERS[name](path)
    os.utime(path, (0, 0))
    WRITERS[name](path)
    assert path.stat().st_mtime > 0


def add_workbook_note(path):
    workbook = openpyxl.load_workbook(path)
    workbook["topics"]["H2"] = "my note"
    workbook.save(path)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("survey.xlsx", add_workbook_note),
        ("documents.csv", lambda path: pd.read_csv(path).assign(code="mine").to_csv(path, index=False)),
        ("README.md", lambda path: path.write_text(path.read_text() + "Fixed on Monday.\n")),
    ],
)
def test_edited_output_is_kept(tmp_path, name, edit):
    WRITERS[name](tmp_path / name)
    edit(tmp_path / name)
    with pytest.raises(ValueError, match="edited since"):
        WRITERS[name](tmp_path / name)


def test_recording_keeps_foreign_file(tmp_path):
    (tmp_path / "notes.runs").write_text("5 km on Monday")
    command = [sys.executable, "-m", "pytest", "-p", "kdlda_widgets.recording", "--record-runs", "notes.runs"]
    assert (
        "not an earlier output"
        in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stderr
    )
    assert (tmp_path / "notes.runs").read_text() == "5 km on Monday"


def test_another_programs_partial_file_is_kept(tmp_path):
    (partial := tmp_path / f".{'a' * 32}.partial").touch()
    os.utime(partial, (0, 0))
    fit_model().save(tmp_path / "study.kdlda")
    assert partial.exists()

"""Exports lose no value, invent none, and leak no text."""

import datetime
import subprocess
import sys

import numpy as np
import openpyxl
import pytest

import kdlda_widgets as kd

from ..samples import fit_model, fit_two_topics, make_frame


def test_tags_are_kept_and_rows_without_tokens_have_no_shares():
    frame = make_frame()
    frame.loc[9, "answer"] = ""
    model = fit_model(frame).tag([3, 4], "urgent").tag([4], "late").remove_documents([8])
    table = kd.export.tables(model)["documents"]
    assert table["tags"][2:6].tolist() == ["", "urgent", "urgent; late", ""]
    assert np.flatnonzero(table["removed"]).tolist() == [8]
    assert np.flatnonzero(table.filter(like="topic").isna().all(axis=1)).tolist() == [8, 9]


PRIVATE_COLUMNS = {
    "sentence": "My manager bullied me for months and nobody helped",
    "email": [f"user{row}@example.com" for row in range(200)],
    "short": [f"rude manager {row}" if row % 50 == 0 else None for row in range(200)],
    "nested": [[{"contact": "user@example.com"}]] * 200,
    "chinese": "经理欺负了我好几个月，没有人来帮助我解决这个问题",
    "mobile": "+49 30 1234567",
    "IPAddress": "192.0.2.1",
    "LocationLatitude": 52.52,
}


@pytest.mark.parametrize("name", PRIVATE_COLUMNS)
def test_free_text_and_contact_columns_are_omitted_unless_requested(name):
    public = {"id": [f"R_{row}" for row in range(200)], "rating": "Neither agree nor disagree"}
    model = fit_model(make_frame().assign(**public, **{name: PRIVATE_COLUMNS[name]}))
    with pytest.warns(UserWarning, match=f"leaves out '{name}'"):
        assert list(kd.export.tables(model)["documents"])[:5] == ["document", "year", "id", "rating", "topic_0"]
    assert name in kd.export.tables(model, texts=True)["documents"]
    assert list(kd.export.tables(model, metadata=[name])["documents"])[:3] == ["document", name, "topic_0"]


def test_email_index_is_replaced_by_positions():
    model = fit_model(make_frame().set_axis(PRIVATE_COLUMNS["email"]))
    with pytest.warns(UserWarning, match="leaves out 'document'"):
        assert kd.export.tables(model)["documents"].iloc[1, :2].to_dict() == {"position": 1, "year": 2001}


def test_excel_keeps_long_ids_and_early_dates(tmp_path):
    model = fit_two_topics(post=np.arange(60) + 1234567890123456789, early=datetime.datetime(1790, 1, 8), day=datetime.datetime(2024, 1, 8))  # fmt: skip
    kd.export.to_excel(model, tmp_path / "a.xlsx")
    row = [cell.value for cell in openpyxl.load_workbook(tmp_path / "a.xlsx")["documents"][3][:4]]
    assert row == [1, "1234567890123456790", "1790-01-08 00:00:00", datetime.datetime(2024, 1, 8)]


def test_charts_combine_and_still_display_offline():
    model = fit_two_topics()
    chart = (kd.charts.share_chart(model) | kd.charts.word_chart(model, 0)) & kd.charts.topic_map(model)
    assert chart.to_dict()["config"]["axis"]["ticks"] is False
    assert "parcel" in chart._repr_mimebundle_()["image/svg+xml"]


@pytest.mark.slow
def test_report_is_written_under_address_space_limit(tmp_path):
    code = """
import resource; resource.setrlimit(resource.RLIMIT_AS, (6_144_000_000,) * 2)
import kdlda_widgets as kd, pytest
model = kd.TopicModel(kd.Corpus.from_tokens([['a', 'b'], ['c', 'd']]), 2).fit(2)
kd.export.to_html(model, 'report.html')
with pytest.raises(MemoryError, match='ulimit'):
    kd.charts.share_chart(model)._repr_mimebundle_()
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert "charts are omitted" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("names", [["document"], ["document", "document_index"], ["main_topic", "main_topic_"]])
def test_column_names_are_unique_when_metadata_uses_reserved_names(names):
    table = kd.export.tables(fit_two_topics(**{name: 100 + index for index, name in enumerate(names)}))["documents"]
    assert table.columns.is_unique
    assert table.iloc[1, : len(names) + 1].tolist() == [1, *range(100, 100 + len(names))]

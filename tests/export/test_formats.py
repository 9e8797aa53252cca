import csv
from html.parser import HTMLParser

import openpyxl
import pandas as pd
import pytest

import kdlda_widgets as kd

from ..samples import SPECIAL_TEXT, fit_special_text_model, fit_two_topics


@pytest.fixture(scope="module")
def model():
    return fit_special_text_model()


def test_csv_escapes_formula_prefixes(model, tmp_path):
    kd.export.to_csv(model, tmp_path, texts=True)
    header, first, *_ = csv.reader((tmp_path / "documents.csv").open(encoding="utf-8-sig"))
    assert [dict(zip(header, first, strict=True))[name] for name in ("'=group", "text", "n")] == [
        "'-a",
        "'=1+1 cats purr secretly",
        "-1",
    ]
    assert pd.read_csv(tmp_path / "topics.csv")[["topic", "name"]].values.tolist() == [
        [0, "'=SUM(A1)"],
        [2, SPECIAL_TEXT],
    ]
    assert "text" not in kd.export.tables(model)["documents"]


def test_excel_writes_formula_text_as_strings(model, tmp_path):
    kd.export.to_excel(model, tmp_path / "a.xlsx", texts=True)
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx") for row in sheet for cell in row]
    assert {"=SUM(A1)", "{=2+2}", "=group"} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_latex_is_escaped_and_methods_list_settings_and_edits(model):
    assert r"2 & \textless{}/script\textgreater{}\textless{}b\textgreater{}税 \& 100\%\_\{x\} &" in kd.export.to_latex(
        model
    )
    paragraph = kd.export.methods(model)
    assert all(
        part in paragraph
        for part in (
            "English stop words",
            "3 topics",
            "seed 0",
            "(1) after sweep 20, merge topic 1 into topic 0",
            "(3)",
        )
    )


def test_methods_mention_warmup_only_if_used(model, corpus):
    assert "spare topics" in kd.export.methods(kd.TopicModel(corpus).fit(1))
    assert "spare topics" not in kd.export.methods(model)


def test_report_has_no_active_content_and_includes_texts_only_on_request(model, tmp_path):
    kd.export.to_html(model, tmp_path / "a.html", SPECIAL_TEXT, by=["=group", "day", "n"])
    page, tags, links = (tmp_path / "a.html").read_text(), set(), []

    class TagCollector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            links.extend(value for name, value in attributes if name.endswith(("href", "src")))

    TagCollector().feed(page)
    assert "svg" in tags
    assert not tags & {"script", "b", "link", "img"}
    assert links == ["#topic-0", "#topic-2"]
    assert "1+1" not in page
    kd.export.to_html(model, tmp_path / "a.html", documents=3)
    assert "=1+1 cats purr secretly" in (tmp_path / "a.html").read_text()


def test_pyldavis_inputs_omit_empty_documents(model):
    inputs = kd.export.pyldavis_inputs(model)
    assert inputs["doc_topic_dists"].shape == (3, 2)
    assert inputs["doc_lengths"].sum() == inputs["term_frequency"].sum() == model.corpus.n_tokens


@pytest.mark.parametrize(
    ("export", "output_name", "input_name", "options"),
    [(kd.export.to_csv, ".", "documents.csv", {}), (kd.export.to_excel, "a.xlsx", "a.xlsx", {"sheet": "documents"})],
    ids=["csv", "excel"],
)
def test_export_replaces_own_output_but_not_its_corpus_source(tmp_path, export, output_name, input_name, options):
    source_directory, output_directory = tmp_path / "source", tmp_path / "output"
    source_directory.mkdir()
    output_directory.mkdir()
    export(fit_two_topics(), source_directory / output_name, texts=True)
    expected = {path: path.read_bytes() for path in source_directory.iterdir()}
    model = kd.TopicModel(kd.read_corpus(source_directory / input_name, "text", **options), 3).fit(2)
    with pytest.raises(ValueError, match=input_name):
        export(model, source_directory / output_name, texts=True)
    assert {path: path.read_bytes() for path in source_directory.iterdir()} == expected
    export(model, output_directory / output_name)
    export(model, output_directory / output_name, texts=True)
    assert kd.read_corpus(output_directory / input_name, "text", **options).texts == model.corpus.texts

import pandas as pd
import pytest

import kdlda_widgets as kd
from kdlda_widgets.charts.code_rows import create_confusion_rows

from ..planted import generate_documents

NAMES = {"a": "=<b>fees", "b": "cards"}


@pytest.fixture(scope="module")
def model():
    documents, themes = generate_documents("ab", 80, 10)
    corpus = kd.Corpus.from_tokens([*documents, []], pd.DataFrame({"theme": [*themes, "a"]}))
    codes = {
        name: {"keywords": [f"{theme}00"], "examples": [f"{theme}01 confidential"]} for theme, name in NAMES.items()
    }
    model = kd.TopicModel.from_codebook(corpus, kd.Codebook(codes), extra_topics=1)
    for row in model.draw_audit(30)["position"]:
        model.record_audit({row: NAMES[themes[row]]})
    return model


def test_tables_carry_names_codes_and_both_kinds_of_share(model):
    tables, codes = kd.export.tables(model), model.predict_codes()
    assert tables["documents"][["code", "confidence"]].equals(codes[["code", "confidence"]])
    assert tables["documents"]["codes"].tolist() == ["; ".join(names) for names in codes["codes"]]
    assert tables["words"]["name"].unique().tolist() == [*NAMES.values(), ""]
    assert tables["topics"]["document_share"][:2].tolist() == [
        (codes["code"] == name).mean() for name in NAMES.values()
    ]
    assert tables["topics"]["document_share"].isna().tolist() == [False, False, True]
    assert tables["codes"].set_index("code").equals(model.count_codes())
    assert f"{100 * tables['topics']['document_share'][1]:.1f}\\% & b" in kd.export.to_latex(model)


def test_metadata_named_code_keeps_its_name(tmp_path):
    corpus = kd.Corpus.from_tokens(generate_documents("ab", 20)[0], pd.DataFrame({"code": [7] * 20}))
    model = kd.TopicModel(corpus, 2).fit(5)
    for _ in range(2):
        kd.export.to_csv(model, tmp_path)
    table = pd.read_csv(tmp_path / "documents.csv")
    assert set(table["code"]) == {7}
    assert table["code_predicted"].tolist() == model.predict_codes()["code"].tolist()


def test_audited_exports_replace_themselves_and_escape_names(model, tmp_path):
    for _ in range(2):
        kd.export.to_csv(model, tmp_path)
        kd.export.to_excel(model, tmp_path / "a.xlsx")
    assert pd.read_csv(tmp_path / "codes.csv")["code"].tolist() == ["'=<b>fees", "cards", "uncoded"]


def test_methods_summarize_the_audit_without_its_edits_or_example_texts(model):
    paragraph = kd.export.methods(model)
    for part in ("guided by 1 edit", "simple random sample", model.evaluate_codes().describe(), "cards: b00"):
        assert part in paragraph
    assert "confidential" not in paragraph


@pytest.mark.slow
def test_report_states_accuracy_and_corrected_shares(model, tmp_path):
    kd.export.to_html(model, tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    for part in ("Corrected share of documents", "Share of tokens", "kappa", "of 30 audited documents agree"):
        assert part in page
    assert "<b>" not in page + model.evaluate_codes()._repr_html_()
    assert "confidential" not in page


def test_confusion_rows_keep_codes_with_a_long_common_prefix_apart(model):
    rows = create_confusion_rows(model.evaluate_codes({0: "x" * 50 + "1", 1: "x" * 50 + "2"}))
    assert sum(row["documents"] for row in rows) == 2
    assert len({row["actual"] for row in rows}) == len({row["actual_index"] for row in rows})

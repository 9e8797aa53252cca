"""The claims of notebooks 1 and 7 to 10 hold for their executed output."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import kdlda_widgets as kd

from ..widgets.commands import send_edit
from .execution import get_top_words, get_topic_id

pytestmark = pytest.mark.slow


def test_quick_start(open_notebook, capsys):
    run = open_notebook("01")
    explorer, model = run.execute_through("Explorer"), run["model"]
    assert sum("government" in words.split() for words in model.summary()["words"]) >= 3
    assert model.suggestions()
    source = model.word_topics("tariff").idxmax()
    target = model.word_topics("tax").drop(source).idxmax()
    send_edit(explorer, "move", ["tariff"], int(target), [int(source)])
    assert model.word_topics("tariff")[source] == 0 and model.word_topics("tariff").idxmax() == target

    run.execute_through("to_python")
    explorer.wait()
    assert "navy" in get_top_words(model, get_topic_id(model, "navy"))
    assert "navy" in [row.get("name") for row in explorer.view["topics"]]
    code = capsys.readouterr().out
    assert "model.move(" in code and "model.create(" in code
    assert run.execute_through("prevalence_chart").to_dict()


def test_own_data(open_notebook):
    run = open_notebook("07")
    assert run.execute_through("read_corpus").metadata["year"].min() == 1946
    assert run.execute_through("topic_count_chart").to_dict()
    assert (run.execute_through("compare_unguided")["difference"] == 0).all()  # nothing was edited
    stability = run.execute_through("stability")["stability"]
    assert stability.between(0, 1).all() and stability.max() > 0.5

    run.execute_through("to_html")
    directory, texts = Path("speeches results"), run["corpus"].texts
    assert kd.load(directory / "study.kdlda").corpus.texts == texts
    workbook = openpyxl.load_workbook(directory / "topics.xlsx", read_only=True)
    cells = {value for sheet in workbook for row in sheet.values for value in row if isinstance(value, str)}
    workbook.close()
    published = (directory / "report.html").read_text() + " ".join(cells)
    assert not [text for text in texts if len(text) > 80 and text[:80] in published]


def test_short_texts(open_notebook):
    run = open_notebook("08")
    run.execute_through("descriptions")
    model = run["model"]
    assert 2000 < len(run["corpus"]) < 10_000
    for name, description in run["descriptions"].items():
        assert get_top_words(model, get_topic_id(model, name)) & set(description.lower().replace(",", "").split())

    documents = run.execute_through("search_documents")
    followers = documents.drop(run["results"].index, errors="ignore")["text"]
    assert followers.str.contains("energy|oil|gas|solar|fuel|power", case=False).mean() > 0.5
    assert run.execute_through("transform").tolist() == ["energy", "schools"]


def test_codebook_is_saved_and_applied_to_new_data(open_notebook):
    Path("coding/codebook.toml").unlink()
    run = open_notebook("09")
    counts, names = run.execute_through("count_codes"), list(run["codebook"].codes)
    assert len(names) == 5 and "security" not in names
    assert list(counts.index) == [*names, "uncoded"] and counts["documents"].min() > 0
    assert {"code", "codes", "confidence"} <= set(run.execute_through("predict_codes").columns)
    codebook, saved_text = run.execute_through("to_codebook"), Path("coding/codebook.toml").read_text()
    assert all(code.typical_words and not code.examples for code in codebook.codes.values())
    assert not any(text in saved_text for text in run["frame"]["text"])
    health = get_topic_id(run["model"], "health")
    assert "cancer" in run["model"].move(["cancer"], health).to_codebook().codes["health"].keywords

    run = open_notebook("09b")
    new_words, model = run.execute_through("typical_words"), run["model"]
    assert {"iraq", "iraqi", "terror", "terrorists", "war"} & set(new_words["crime"].split())
    is_security = run["frame"]["text"].str.contains("Iraq|terror")
    assert model.predict_codes()["code"][is_security].mode()[0] == "crime"
    assert len(run.execute_through("propose_topics")) > 0

    keywords = {name: code.keywords for name, code in model.to_codebook().codes.items()}
    run.execute_through("apply_codebook")
    codes = model.predict_codes()["code"].astype(object).fillna("uncoded")
    assert (codes[is_security] == "security").mean() > 0.7
    assert all(model.to_codebook().codes[name].keywords == keywords[name] for name in names)

    evaluation, audit = run.execute_through("evaluate_codes"), pd.read_csv("coding/audit.csv", index_col="position")
    assert audit["text"].tolist() == run["frame"]["text"].sample(100, random_state=0).sort_index().tolist()
    accuracy = (codes[audit.index] == audit["code"]).mean()
    assert accuracy > audit["code"].value_counts(normalize=True).max()
    assert f"On 100 audited documents, accuracy was {accuracy:.1%}" in repr(evaluation)

    shares = run.execute_through("corrected_document_share")
    assert shares["corrected_document_share"].between(shares["low"], shares["high"]).all()
    audited_shares = audit["code"].value_counts(normalize=True)
    errors = shares[["document_share", "corrected_document_share"]].sub(audited_shares, axis=0).abs().sum()
    assert errors["corrected_document_share"] < errors["document_share"]
    run.execute_through("Explorer")


def test_findings(open_notebook, capsys):
    run = open_notebook("10")
    assert run.execute_through("cluster=None") > len(run["model"].summary()) / 2
    assert run.execute_through("check_effects") == 0
    effects = run["effects"]
    assert effects.attrs["units"].endswith("clusters by president")

    run.execute_through("trend_chart")
    republican, curves = effects[effects["term"] == "party[T.Republican]"], run["curves"]
    shares = curves[curves["group"] == "Democratic"].groupby("topic")["share"]
    assert republican[["low", "high"]].abs().max(axis=None) > 0.02
    assert (shares.max() - shares.min()).max() > 5 * republican["estimate"].abs().max()

    run.execute_through("Explorer")
    methods = capsys.readouterr().out
    assert "president" in methods and "seed" in methods and "20 topics" in methods

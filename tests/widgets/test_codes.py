"""The commands of the Explorer's Codes tab, without a browser."""

import base64

import numpy as np
import pytest

import kdlda_widgets as kd

from .test_documents import LONG_ROW, THEMES, create_model, generate_texts, get_result, send_command

CODEBOOK_CSV = b"code,keywords\nRates,rate; currenc*; euro\ncards,card; courier; zeppelin\nlogin,password; login\n"
CODE_NAMES = ["Rates", "cards", "login", "refunds"]  # by index in THEMES
NEW_THEME = "bitcoin crypto wallet token mining ledger"


def create_coded_model(row_count=LONG_ROW + 1, has_new_theme=False):
    random = np.random.default_rng(1)
    texts = [*generate_texts()[:row_count], ""]
    texts += [" ".join(random.choice(NEW_THEME.split(), 5)) for _ in range(30 * has_new_theme)]
    corpus = kd.Corpus.from_texts(texts, min_df=1, stop_words="english")
    codes = {name: {"keywords": theme.split()[:6]} for name, theme in zip(CODE_NAMES, THEMES, strict=True)}
    return kd.TopicModel(corpus, 4, threads=1).apply_codebook(kd.Codebook(codes)).fit(30, progress=False)


def import_file(explorer, content, file_name="codes.csv"):
    return send_command(explorer, "import_codebook", file_name=file_name, content=base64.b64encode(content).decode())


def apply_edit(explorer, method, *arguments):
    return get_result(explorer, "edit", method=method, arguments=list(arguments))


@pytest.fixture
def explorer():
    return kd.Explorer(create_coded_model(), journal=False)


def test_counts_and_listings_equal_predicted_codes(explorer):
    codes = explorer.model.predict_codes()["code"].fillna("uncoded")
    rows = get_result(explorer, "code_counts")["rows"]
    assert {row["name"]: row["count"] for row in rows} == codes.value_counts().to_dict()
    for row in rows:
        assert row["share"] == pytest.approx(row["count"] / len(codes))
        assert row["corrected"] is None
        page = get_result(explorer, "documents", page=0, code=row["code"])
        assert page["total"] == row["count"]
        assert {codes.iloc[document["row"]] for document in page["documents"]} == {row["name"]}


def test_import_is_one_step_and_reports_absent_keywords():
    explorer = kd.Explorer(model := create_model(), journal=False)
    result = import_file(explorer, CODEBOOK_CSV)["result"]
    assert (result["code_count"], result["changed"]) == (3, True)
    assert any("zeppelin" in note for note in result["notes"])
    assert not import_file(explorer, CODEBOOK_CSV)["result"]["changed"]
    assert len(model.steps) == 1
    assert not model.undo().names


@pytest.mark.parametrize(
    ("file_name", "size", "message"),
    [("a.toml", 3, "a.toml"), ("a.xlsx", 3, "a.xlsx"), ("a.csv", 5_000_010, "larger than 5 MB")],
)
def test_invalid_file_is_refused_by_name(explorer, file_name, size, message):
    steps = explorer.model.steps
    error = import_file(explorer, b"[" * size, file_name)["error"]["message"]
    assert message in error
    assert "/" + file_name not in error  # no temporary path
    assert explorer.model.steps == steps


def test_export_has_example_texts_only_on_request(explorer):
    explorer.model.assign_documents([1], "cards")
    text = explorer.model.corpus.texts[1]
    assert text not in get_result(explorer, "export_codebook", examples=False)["text"]
    assert text in get_result(explorer, "export_codebook", examples=True)["text"]


def test_export_reports_omitted_knowledge(explorer):
    explorer.model.add(kd.TopicInSet([0, 1], documents=[0], strength=0.9))
    assert "leaves out" in get_result(explorer, "export_codebook", examples=False)["notes"][0]


def test_set_keywords_keeps_description_and_replays(explorer):
    model = explorer.model.describe_topic(0, "foreign currency")
    apply_edit(explorer, "set_keywords", 0, ["euro", " exchange rate ", "euro", "zeppelin"])
    texts = model.corpus.texts
    euro_rows, rate_rows = (
        {row for row, text in enumerate(texts) if term in text.lower()} for term in ("euro", "exchange rate")
    )
    assert get_result(explorer, "keywords", topic=0) == {
        "keywords": [["euro", len(euro_rows)], ["exchange rate", len(rate_rows)], ["zeppelin", 0]],
        "document_count": len(euro_rows | rate_rows),
    }
    assert explorer.view["description"] == "foreign currency"
    step_count = len(model.steps)
    assert len(model.set_keywords(0, ["zeppelin", "euro", "exchange rate"]).steps) == step_count
    assert "set_keywords(0, ['euro', 'exchange rate', 'zeppelin']" in model.to_python()
    model.set_keywords(0, [])
    assert get_result(explorer, "keywords", topic=0) == {"keywords": [], "document_count": 0}


def test_audit_item_is_independent_of_predictions(explorer):
    item = get_result(explorer, "audit_item")
    row = item["document"]["row"]
    assert item["document"] == {
        "row": row, "about": "", "pieces": [[explorer.model.corpus.texts[row], None, False]], "truncated": False,
    }  # fmt: skip
    assert [name for _, name in item["choices"]] == ["cards", "login", "Rates", "refunds"]
    explorer.model.set_keywords(0, THEMES[1].split()).set_keywords(1, THEMES[0].split()).fit(5, progress=False)
    assert get_result(explorer, "audit_item") == item


def test_audit_answer_neither_samples_nor_codes_and_is_undone(explorer, monkeypatch):
    model, first_item = explorer.model, get_result(explorer, "audit_item")
    sweeps = model.sweeps
    with monkeypatch.context() as patch:
        patch.delattr("kdlda_widgets.analysis.coder.Coder.code_documents")
        apply_edit(explorer, "record_audit_answer", first_item["document"]["row"], None)
        item = get_result(explorer, "audit_item")
    assert (item["audited_count"], item["can_undo"], model.sweeps, explorer.view["notice"]) == (1, True, sweeps, "")
    assert item["document"] != first_item["document"]
    get_result(explorer, "control", action="undo")
    assert get_result(explorer, "audit_item") == first_item
    model.record_audit({0: 0, 1: 1})  # "Undo answer" must not discard a whole table
    assert not get_result(explorer, "audit_item")["can_undo"]


@pytest.mark.parametrize("answer_count", [1, 20])
def test_audit_results_equal_direct_comparison(explorer, answer_count):
    answers = {}
    for index in range(answer_count):
        row = get_result(explorer, "audit_item")["document"]["row"]
        answers[row] = None if index % 5 == 4 else row % 4
        apply_edit(explorer, "record_audit_answer", row, answers[row])
    codes = explorer.model.predict_codes()["code"].fillna("")
    matches = [codes.iloc[row] == ("" if topic is None else CODE_NAMES[topic]) for row, topic in answers.items()]
    results = get_result(explorer, "audit_results")
    accuracy, low, high = results["accuracy"]
    assert low <= accuracy == pytest.approx(np.mean(matches))
    assert accuracy <= high
    assert results["document_count"] == sum(code["count"] for code in results["codes"]) == answer_count
    assert get_result(explorer, "code_counts")["audited_count"] == answer_count


def test_new_code_outdates_audit(explorer):
    row = get_result(explorer, "audit_item")["document"]["row"]
    apply_edit(explorer, "record_audit_answer", row, 0)
    explorer.model.create(["travel"], name="travel")
    item = get_result(explorer, "audit_item")
    assert (item["document"]["row"], item["audited_count"], item["outdated_count"]) == (row, 0, 1)
    assert get_result(explorer, "code_counts")["outdated_count"] == 1


@pytest.mark.filterwarnings("ignore:Parts of the codebook")
def test_audit_ends_when_no_document_is_left():
    explorer = kd.Explorer(create_coded_model(row_count=8), journal=False)
    for row in explorer.model.draw_audit(100)["position"]:
        apply_edit(explorer, "record_audit_answer", int(row), 0)
    assert get_result(explorer, "audit_item")["document"] is None


def test_accepting_proposal_twice_is_one_step():
    explorer = kd.Explorer(model := create_coded_model(has_new_theme=True), journal=False)
    proposal, step_count = get_result(explorer, "proposals")[0], len(model.steps)
    assert set(proposal["texts"][0].split()) <= set(NEW_THEME.split())
    for _ in range(2):
        topic = apply_edit(explorer, "create_from_documents", proposal["documents"], proposal["name"])
    assert (len(model.steps), model.names[topic]) == (step_count + 1, proposal["name"])

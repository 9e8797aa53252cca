import io
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import kdlda_widgets as kd
from kdlda_widgets.analysis.audit_labels import LabeledSample
from kdlda_widgets.analysis.calibration import _fit_logistic, fit_calibration
from kdlda_widgets.analysis.code_counts import _correct_counts
from kdlda_widgets.analysis.coder import Coding
from kdlda_widgets.model.edits.audits import AuditWarning

from ..planted import find_dominant_topic, generate_documents


@pytest.fixture
def model(model):
    for theme in "abcdef":
        model.rename(find_dominant_topic(model, f"{theme}00"), theme)
    return model


@pytest.fixture
def labels(corpus):
    """The planted themes, with a fifth of them replaced at random."""
    generator, themes = np.random.default_rng(0), corpus.metadata["theme"]
    return themes.mask(generator.random(len(themes)) < 0.2, generator.choice([*"abcdef", "uncoded"], len(themes)))


def fill_audit(model, labels, row_count=200):
    table = model.draw_audit(row_count)
    return table.assign(code=labels.to_numpy()[table["position"]])


def create_coding(columns, evidence=None):
    is_false = np.zeros(len(columns), bool)
    return Coding(columns, evidence, is_false, is_false, np.arange(0), np.arange(0))


def test_draw_continues_one_sample_without_examples_or_removed_rows(model, labels):
    table = model.draw_audit(30)
    positions = table["position"].tolist()
    assert list(table) == ["position", "text"]
    model.record_audit(fill_audit(model, labels, 10))
    model.remove_documents(positions[10:11]).assign_documents(positions[11:12], "a")
    assert model.draw_audit(18)["position"].tolist() == positions[12:]
    assert len(model.draw_audit(10_000)) == 588


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_scores_equal_scikit_learn_and_omit_examples(model, labels):
    model.assign_documents([0, 1, 2], "a").add(kd.TopicInSet("b", documents=[3])).remove_documents([4])
    labels[labels == "f"] = "withheld"
    step_count, result = len(model.steps), model.evaluate_codes(labels)
    actual, predicted = labels[5:], model.predict_codes()["code"].fillna("uncoded")[5:]
    assert (result.scored_count, result.excluded) == (595, {"examples": 4, "removed": 1})
    assert result.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert result.kappa == pytest.approx(metrics.cohen_kappa_score(actual, predicted))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(actual, predicted, average="macro"))
    names = list(result.per_code.index)
    expected = metrics.precision_recall_fscore_support(
        actual, predicted, labels=names, average=None, zero_division=np.nan
    )
    np.testing.assert_allclose(result.per_code[["precision", "recall", "f1", "actual"]].T, expected)
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(actual, predicted, labels=names))
    assert result.per_code.loc["withheld", "recall"] == 0
    assert result.overall.eval("low < estimate < high").all()
    assert len(model.steps) == step_count


def test_perfect_small_audit_has_intervals_of_positive_width(model):
    overall = model.evaluate_codes(model.predict_codes()["code"].fillna("uncoded")[:20]).overall
    assert (overall["estimate"] == 1).all()
    assert (overall["low"] < 0.9).all()


def test_macro_f1_interval_allows_for_codes_outside_the_sample(model):
    codes = model.predict_codes()["code"]
    assert model.evaluate_codes(codes[codes.isin(["a", "b", "c"])]).overall["low"]["macro_f1"] <= 0.5


def test_all_forms_of_labels_give_the_same_audit(model, labels):
    table = fill_audit(model, labels)
    ids = table["code"].map({name: topic for topic, name in model.names.items()} | {"uncoded": -1})
    sheet = pd.read_csv(io.StringIO(table.sort_values("code").to_csv(index=False)))
    expected = model.evaluate_codes(table).confusion
    for form in (
        sheet.rename(columns={"code": " Code"}),
        sheet.set_index("position")["code"],
        " " + table["code"].str.upper(),
        ids.astype(float),
        json.loads(json.dumps(ids.to_dict())),
        table["code"].reindex(labels.index).tolist(),
    ):
        pd.testing.assert_frame_equal(model.evaluate_codes(form).confusion, expected)


def test_blank_cell_inside_a_drawn_sample_is_refused_but_an_unfinished_one_is_not(model, labels):
    table = fill_audit(model, labels)
    table.iloc[150:, 2] = None
    assert model.evaluate_codes(table).scored_count == 150
    table.iloc[7, 2] = " "
    for form in (table, table["code"], table.sort_values("code"), {3: None}):
        with pytest.raises(ValueError, match="Write 'uncoded'"):
            model.record_audit(form)


def test_misaligned_labels_are_refused(model, labels):
    table = fill_audit(model, labels)
    for form, message in [
        (table["code"].reset_index(drop=True), "Pass the whole table"),
        (table["code"].tolist(), "200 values"),
        (table.assign(position=range(200)), "not those at its positions"),
        (pd.concat([table, table]), "several codes"),
        (table.drop(columns="code"), "no column named 'code'"),
        (pd.Series({600: "a"}), "no document has"),
        ({600: "a"}, "expected 0 to 599"),
        ({0: ["a", "b"]}, "one code's name"),
        ({}, "no code for any"),
        ("theme", "labels takes"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.record_audit(form)
    assert not model.knowledge


def test_duplicate_index_labels_need_positions():
    documents, themes = generate_documents("ab", 40)
    corpus = kd.Corpus.from_tokens(documents, pd.DataFrame({"theme": themes}, np.arange(40) // 2))
    model = kd.TopicModel(corpus, 2).fit(5)
    table = model.draw_audit(5).assign(code=0)
    assert model.evaluate_codes(table).scored_count == 5
    with pytest.raises(ValueError, match="several documents have"):
        model.evaluate_codes(table["code"])


def test_numbers_from_a_spreadsheet_are_names_if_codes_are_numbered(model):
    model.rename(0, "1").rename(1, "02")
    actual = model.evaluate_codes(pd.Series({10: 1.0, 11: 2.0, 12: 2.0})).per_code["actual"]
    assert actual[["1", "02"]].tolist() == [1, 2]
    assert model.record_audit([1], [10]).evaluate_codes().per_code["actual"]["02"] == 1


def test_unknown_label_is_kept_with_a_warning_and_can_be_corrected(model):
    model.rename("a", "refunds")
    with pytest.warns(AuditWarning, match="'refund' .did you mean 'refunds'"):
        model.record_audit({5: "refund", 6: "b"})
    assert model.evaluate_codes().per_code.loc["refund", "recall"] == 0
    assert "refund" not in model.record_audit({5: "refunds"}).evaluate_codes().per_code.index


def test_audit_changes_no_code_and_survives_saving_replay_and_undo(model, labels):
    codes, sweeps = model.predict_codes()["code"], model.sweeps
    model.record_audit(fill_audit(model, labels)).apply_edit("record_audit", {model.draw_audit(1).iloc[0, 0]: -1})
    assert model.predict_codes()["code"].equals(codes)
    assert model.sweeps == sweeps
    exec(model.to_python(), namespace := {"corpus": model.corpus})
    for copy in (namespace["model"], pickle.loads(pickle.dumps(model))):
        assert copy.knowledge == model.knowledge
    assert [model.evaluate_codes().scored_count, model.undo().evaluate_codes().scored_count] == [201, 200]


def test_audit_follows_merge_and_rename(model, labels):
    model.record_audit(table := fill_audit(model, labels)).merge("a", "b").rename("a", "ab")
    assert model.evaluate_codes().per_code["actual"]["ab"] == table["code"].isin(["a", "b"]).sum()


@pytest.mark.parametrize(
    ("edit", "affected"),
    [
        (lambda model: model.split("a", "a00", "a01"), ["a"]),
        (lambda model: model.delete("a"), ["a"]),
        (lambda model: model.create("a00"), [*"abcdef", "uncoded"]),
    ],
    ids=["split", "delete", "create"],
)
def test_changed_codes_suspend_the_audit_until_affected_rows_are_coded_again(model, labels, edit, affected):
    edit(model.record_audit(table := fill_audit(model, labels)))
    expected = table["position"][table["code"].isin(affected)].tolist()
    assert model.draw_audit(len(expected))["position"].tolist() == expected
    model.record_audit(dict.fromkeys(expected[1:], "b"))
    with pytest.raises(ValueError, match="1 document must be coded again"):
        model.evaluate_codes()
    assert "low" not in model.count_codes()
    assert "accuracy is unknown" in kd.export.methods(model)
    assert model.record_audit({expected[0]: "b"}).evaluate_codes().scored_count == 200


def test_new_code_that_the_audit_already_names_keeps_it_current(model, labels):
    with pytest.warns(AuditWarning):
        model.delete("f").record_audit(fill_audit(model, labels))
    model.create(["f00", "f01", "f02"], name="F")
    assert model.evaluate_codes().per_code.loc["F", "recall"] > 0


def test_counts_equal_pandas_and_a_census_is_exact(model, labels):
    model.remove_documents([0, 1])
    frame = model.corpus.metadata.assign(code=model.predict_codes()["code"].fillna("uncoded"), label=labels)[2:]
    counts, by_year = model.count_codes(), model.count_codes("year", labels)
    assert counts["documents"][counts["documents"] > 0].to_dict() == frame["code"].value_counts().to_dict()
    np.testing.assert_allclose(counts["token_share"][:-1], model.shares)
    for column, source in {"document_share": "code", "corrected_document_share": "label", "low": "label"}.items():
        expected = frame.groupby("year")[source].value_counts(normalize=True).reindex(by_year.index, fill_value=0)
        np.testing.assert_allclose(by_year[column], expected)


def test_group_without_audited_rows_has_an_uninformative_interval(model, labels):
    counts = model.count_codes("year", labels[model.corpus.metadata["year"] == 2000][:30])
    assert counts.loc[2001, ["low", "high"]].drop_duplicates().to_numpy().tolist() == [[0, 1]]
    np.testing.assert_allclose(counts.groupby("group")["corrected_document_share"].sum(), 1)


@pytest.mark.parametrize(("code_count", "accuracy"), [(4, 0.8), (20, 0.7), (77, 0.5)])
def test_corrected_intervals_cover_the_true_counts(code_count, accuracy):
    generator, size = np.random.default_rng(0), 5000
    actual, errors = (generator.choice(code_count, size, p=generator.dirichlet([5] * code_count)) for _ in range(2))
    coding, expected = create_coding(np.where(generator.random(size) < accuracy, actual, errors)), np.bincount(actual)
    is_covered = []
    for _ in range(150):
        rows = generator.choice(size, 200, replace=False)
        sample = LabeledSample([], np.arange(code_count), rows, actual[rows], {}, ())
        _, low, high = _correct_counts((1, code_count), np.zeros(size, int), np.arange(size), coding, sample)
        is_covered.append((low <= expected) & (expected <= high))
    assert 0.9 <= np.mean(is_covered) <= 0.98


@pytest.mark.parametrize("scale", [0.3, 1, 5])
def test_calibration_error_is_small_at_any_scale_of_evidence(scale):
    generator, errors = np.random.default_rng(0), []
    logits = generator.normal(1, 1.5, 5000)
    evidence = np.column_stack([scale * logits + 1, generator.random(5000) < 0.5, np.ones(5000)])
    probabilities = 1 / (1 + np.exp(-logits))
    for _ in range(20):
        calibration = _fit_logistic(evidence, evidence[:200], generator.random(200) < probabilities[:200])
        errors.append(np.abs(calibration.compute_confidences(create_coding(np.zeros(5000), evidence)) - probabilities))
    assert np.mean(errors) < 0.05


def test_confidence_follows_the_audit(model, labels):
    model.assign_documents([0], "a").remove_documents([1]).record_audit(fill_audit(model, labels))
    confidences = model.predict_codes()["confidence"]
    assert confidences[0] == 1
    assert np.isnan(confidences[1])
    assert confidences.mean() == pytest.approx(model.evaluate_codes().accuracy, abs=0.04)
    with model.read_view() as view:
        assert pickle.loads(pickle.dumps(fit_calibration(view))) == fit_calibration(view)


@pytest.mark.filterwarnings("ignore:Not everything could be carried over")
def test_rows_added_after_an_audit_are_not_covered_until_they_are_sampled(model, labels):
    model.record_audit(fill_audit(model, labels))
    documents, themes = generate_documents("ab", 600, seed=1)
    larger, labels = model.extend_corpus(documents), pd.Series([*labels, *themes])
    assert larger.evaluate_codes().unsampled_count == 600
    assert larger.count_codes().eval("high - low").min() > 0.45
    assert larger.draw_audit(150)["position"].min() >= 600
    assert larger.record_audit(fill_audit(larger, labels, 20)).evaluate_codes().unsampled_count == 600
    assert larger.record_audit(fill_audit(larger, labels, 250)).evaluate_codes().unsampled_count == 0
    assert larger.count_codes().eval("high - low").max() < 0.1

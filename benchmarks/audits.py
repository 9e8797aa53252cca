"""Calibration and the coverage of 95% intervals over repeated audits, with the publishers' labels as the answers."""

import numpy as np
import pandas as pd

import kdlda_widgets as kd

from .codes import SAMPLES, derive_codebook, split_halves

AUDIT_SIZE, AUDIT_COUNT, CALIBRATION_COUNT, BIN_COUNT = 200, 100, 20, 10


def compute_calibration_error(confidences, is_correct):
    """The expected calibration error of the coded documents, in bins of equal width."""
    errors = (confidences - is_correct).dropna()
    bins = np.minimum(confidences.dropna() * BIN_COUNT, BIN_COUNT - 1).astype(int)
    return np.abs(np.bincount(bins, errors)).sum() / len(errors)


def measure_calibration(model, labels, samples):
    codes = model.predict_codes()
    is_correct, errors = codes["code"] == labels, []
    for rows in samples:
        confidences = model.record_audit(labels.iloc[rows]).predict_codes()["confidence"]
        errors.append(compute_calibration_error(confidences.drop(rows), is_correct.drop(rows)))
        model.undo()
    return {
        "without an audit": compute_calibration_error(codes["confidence"], is_correct),
        "mean": np.mean(errors),
        "90th percentile": np.quantile(errors, 0.9),
    }


def measure_coverage(model, labels, samples):
    """The true values are those of an audit of every document that can be drawn."""
    labels = labels.iloc[model.draw_audit(len(labels))["position"]]
    shares = model.count_codes(labels=labels).loc[labels.unique()]
    true_shares, true_scores = shares["corrected_document_share"], model.evaluate_codes(labels).overall["estimate"]
    results = []
    for rows in samples:
        counts = model.count_codes(labels=labels[rows]).loc[shares.index]
        scores = model.evaluate_codes(labels[rows]).overall
        results.append({
            "shares": true_shares.between(counts["low"], counts["high"]).mean(),
            **true_scores.between(scores["low"], scores["high"]),
            "width for a share": (counts["high"] - counts["low"]).mean(),
            "error of a corrected share": (counts["corrected_document_share"] - true_shares).abs().mean(),
            "uncorrected": (counts["document_share"] - true_shares).abs().mean(),
        })  # fmt: skip
    return pd.DataFrame(results).mean().to_dict()


def generate_tables(datasets):
    calibration, coverage = [], []
    for name in SAMPLES:
        first, second = split_halves(datasets.directory, name)
        second, generator = second.reset_index(drop=True), np.random.default_rng(0)
        model = kd.TopicModel.from_codebook(kd.Corpus.from_texts(second, text="text"), derive_codebook(first))
        positions = model.draw_audit(len(second))["position"].to_numpy()
        samples = [generator.choice(positions, AUDIT_SIZE, replace=False) for _ in range(AUDIT_COUNT)]
        coverage.append({"data": name} | measure_coverage(model, second["label"], samples))
        calibration.append({"data": name} | measure_calibration(model, second["label"], samples[:CALIBRATION_COUNT]))
    yield f"expected calibration error on the other documents, over {CALIBRATION_COUNT} audits", calibration
    yield f"coverage of 95% intervals, over {AUDIT_COUNT} audits of {AUDIT_SIZE} documents", coverage

"""A class is withheld from the model or from its codebook: do novelty scores and proposals find it?

The method was chosen on banking and stackoverflow.
"""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import kdlda_widgets as kd
from kdlda_widgets.corpus.encoders import encode_texts

from .codes import SAMPLES, derive_codebook, split_halves

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ROW_COUNT, CLASS_COUNT = 3000, 4  # of each half; withheld in turn


def embed_frame(frame, vectors):
    return kd.Corpus.from_texts(frame[["text"]], "text").embed_documents(
        None if vectors is None else vectors[frame.index]
    )


def score_proposals(model, is_withheld):
    """`is_withheld` is by row of the model's corpus. The first proposal of that class is accepted."""
    proposals = model.propose_topics()["documents"].tolist()
    is_found = [is_withheld[rows].mean() > 0.5 for rows in proposals]
    row = {"first proposal": any(is_found[:1]), "among three": any(is_found)}
    if any(is_found):
        model.create(documents=proposals[is_found.index(True)], name="accepted")
        is_coded = (model.predict_codes()["code"] == "accepted").to_numpy()
        row |= {"precision": is_withheld[is_coded].mean(), "recall": is_coded[is_withheld].mean()}
    return row


def score_new_documents(model, new, is_withheld):
    larger, old_codes = model.extend_corpus(new), model.predict_codes()["code"].fillna("").to_numpy()
    row = {"AUC": roc_auc_score(is_withheld, model.score_novelty(new).fillna(0))}
    row["codes kept"] = (larger.predict_codes()["code"].fillna("").to_numpy()[: old_codes.size] == old_codes).mean()
    return row | score_proposals(larger, np.append(np.zeros(old_codes.size, bool), is_withheld))


def score_sample(first, second, vectors):
    second = second[:ROW_COUNT]
    new = embed_frame(second, vectors)
    for label in np.random.default_rng(1).permutation(sorted(set(first["label"])))[:CLASS_COUNT]:
        known, is_withheld = first[first["label"] != label], (second["label"] == label).to_numpy()
        corpus, codebook = embed_frame(known[:ROW_COUNT], vectors), derive_codebook(known)
        yield (
            "new rows, unguided",
            score_new_documents(kd.TopicModel(corpus, len(codebook.codes)).fit(), new, is_withheld),
        )
        yield "new rows, codebook", score_new_documents(kd.TopicModel.from_codebook(corpus, codebook), new, is_withheld)
        model = kd.TopicModel.from_codebook(new, codebook)
        row = {"AUC": roc_auc_score(is_withheld, model.score_novelty().fillna(0))}
        yield "codebook lacks it", row | score_proposals(model, is_withheld)


def generate_tables(datasets):
    for title, encoder in (("encoder", ENCODER), ("corpus vectors", None)):
        rows = []
        for sample in SAMPLES:
            first, second = split_halves(datasets.directory, sample)
            texts = pd.concat([first, second]).sort_index()["text"].tolist()
            vectors = encoder and encode_texts(encoder, texts, True, use_cache=True)
            rows += [{"scenario": name, "sample": sample} | row for name, row in score_sample(first, second, vectors)]
        table = pd.DataFrame(rows).groupby(["scenario", "sample"]).mean()
        yield title, table.reset_index().to_dict("records")

"""Groups of novel documents, as proposed topics."""

from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from .._validation import validate_integer
from ..corpus.latent_semantics import sample_rows
from ..inference.arrays import Array
from ..knowledge import Examples
from .coder import get_coding
from .novelty import get_novelty_scorer, select_references
from .view import ModelView

_MAX_CANDIDATE_COUNT, _MIN_GROUP_SIZE, _GROUP_SIMILARITY = 3000, 5, 0.7
_QUANTILE, _POOLED_QUANTILE, _OLD_QUANTILE = (
    0.8,
    0.85,
    0.97,
)  # a group's mean novelty exceeds this quantile of the scores
_MATCH_WEIGHT = 0.1  # against a group whose documents match their topics' definitions
_CENTRAL_COUNT, _WORD_COUNT, _NAME_WORD_COUNT = 10, 8, 2


def propose_topics(view: ModelView, n: int = 3) -> pd.DataFrame:
    """Groups of similar documents that are unlike any topic, best first: name, words, size, novelty and documents.

    `model.create(documents=row.documents, name=row["name"])` accepts one.

    Parameters
    ----------
    n : int
        The maximum number of groups.
    """
    n, is_open = validate_integer(n, "n", 1, 1000), ~get_coding(view).is_blank
    for item in Examples.select(view.knowledge):
        is_open[item.documents.array] = False
    if view.inherited_row_count:  # rows of an accepted proposal may still score high, if their words are new
        is_open &= np.isin(np.array([*view.topics, -1])[get_coding(view).columns], [-1, *view.inherited_topics])
    old_rows, open_rows = np.split(rows := np.flatnonzero(is_open), [rows.searchsorted(view.inherited_row_count)])
    rows = open_rows[sample_rows(open_rows.size, _MAX_CANDIDATE_COUNT)]
    # Old rows set the scale too, since all the new ones may be novel.
    compared_rows = np.append(rows, old_rows[sample_rows(old_rows.size, _MAX_CANDIDATE_COUNT)])
    scores = get_novelty_scorer(view).score_embeddings(view.corpus.require_embeddings().select_rows(compared_rows))
    groups = []
    if rows.size >= _MIN_GROUP_SIZE:
        threshold = np.quantile(scores, _QUANTILE)
        if old_rows.size:
            threshold = min(np.quantile(scores, _POOLED_QUANTILE), np.quantile(scores[rows.size :], _OLD_QUANTILE))
        weights = scores[: rows.size] - threshold
        is_reference, columns = select_references(view)
        if (is_match := (is_reference & (columns >= 0))[rows]).any():
            weights += _MATCH_WEIGHT * (is_match.mean() / 2 - is_match)
        groups = _find_groups(_embed_candidates(view, compared_rows)[: rows.size], weights.astype(np.float32), n)
    records, names = [], {name.casefold() for name in map(view.get_name, view.topics)}
    for group in groups:
        words = _find_distinctive_words(view, rows[group])
        names.add((name := _choose_name(words, names)).casefold())
        size = round(group.size * open_rows.size / rows.size)
        records.append((name, ", ".join(words), size, scores[group].mean(), rows[group[:_CENTRAL_COUNT]].tolist()))
    dtypes: dict[str, Any] = {"name": "str", "words": "str", "size": int, "novelty": float, "documents": object}
    return pd.DataFrame(records, columns=list(dtypes)).astype(dtypes)


def _embed_candidates(view: ModelView, rows: Array) -> Array:
    """Without an encoder, the model's embeddings lack the words of added rows, so these rows get their own."""
    embeddings = view.corpus.require_embeddings()
    if not view.inherited_row_count or embeddings.encoder_width or not view.prior.uses_embeddings:
        return embeddings.smoothed_vectors[rows].astype(np.float32)
    return replace(view.corpus.select_rows(rows), embeddings=None).require_embeddings().features


def _find_groups(features: Array, weights: Array, limit: int) -> list[Array]:
    """Greedily, the disjoint neighborhoods with the largest positive total weight. Central members come first."""
    is_near, is_free = (features @ features.T > _GROUP_SIMILARITY).astype(np.float32), np.ones(weights.size, np.float32)
    groups = list[Array]()
    while len(groups) < limit:
        gains = is_near @ (weights * is_free) * is_free * (is_near @ is_free >= _MIN_GROUP_SIZE)
        if gains.max() <= 1e-4:
            break
        members = np.flatnonzero(is_near[gains.argmax()] * is_free)
        center = (weights[members] > 0) @ features[members]
        groups.append(members[np.argsort(-features[members] @ center, kind="stable")])
        is_free[members] = 0
    return groups


def _find_distinctive_words(view: ModelView, rows: Array) -> list[str]:
    corpus = view.corpus
    counts = np.bincount(corpus.words[corpus.find_document_positions(rows)], minlength=len(corpus.vocabulary))
    ratios = (counts + 1e-9) / max(int(counts.sum()), 1) / (np.maximum(corpus.frequencies, 1) / corpus.n_tokens)
    scores = counts * np.log(ratios) * view.constraints.active_words
    return [corpus.vocabulary[word] for word in np.argsort(-scores, kind="stable")[:_WORD_COUNT] if scores[word] > 0]


def _choose_name(words: list[str], used_names: set[str]) -> str:
    base = " ".join(words[:_NAME_WORD_COUNT])[:100] or "new theme"
    names = (base if number == 1 else f"{base} {number}" for number in count(1))
    return next(name for name in names if name.casefold() not in used_names)

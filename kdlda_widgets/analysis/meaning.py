"""Documents by meaning: search, the review queue, and a map."""

import numpy as np
import pandas as pd
lazy from sklearn.manifold import TSNE

from .._validation import validate_integer
from ..corpus.embeddings import Embeddings
from ..corpus.latent_semantics import sample_rows
from ..inference.arrays import Array
from ..knowledge import Examples
from .documents import create_document_table, find_removed_documents
from .proportions import estimate_theta
from .view import ModelView

_MAX_CANDIDATE_COUNT, _MAX_MAP_SIZE = 3000, 2000
_MIN_SIMILARITY, _MIN_DOUBT = 0.0, 0.15


def search_documents(view: ModelView, query: str, n: int = 10) -> pd.DataFrame:
    """The documents closest in meaning to a text, best first: position, similarity, text and metadata.

    Parameters
    ----------
    query : str
        A few words or a sentence.
    n : int
        The number of documents.
    """
    similarities = view.corpus.require_embeddings().compute_similarities(view.corpus.embed_query(query)[None])[:, 0]
    rows = np.flatnonzero(~find_removed_documents(view))
    rows = rows[np.argsort(-similarities[rows], kind="stable")[: validate_integer(n, "n", 1)]]
    return create_document_table(view.corpus, rows, similarity=similarities[rows].astype(float))


def suggest_documents(view: ModelView, n: int = 10) -> list[int]:
    """The row positions most worth a person's answer: typical of many doubtful documents, and unlike the examples.

    Parameters
    ----------
    n : int
        The number of documents, at most 1,000. None of them is an example, removed or blank.
    """
    n, features = validate_integer(n, "n", 1, 1000), view.corpus.require_embeddings().features
    is_open = ~find_removed_documents(view) & view.corpus.require_embeddings().has_vector
    example_rows = np.concatenate([np.arange(0), *(item.documents.array for item in Examples.select(view.knowledge))])
    is_open[example_rows] = False
    # A fixed order keeps the candidates the same from one answer to the next.
    order = np.random.default_rng(0).permutation(len(features))
    vectors = features[rows := order[is_open[order]][:_MAX_CANDIDATE_COUNT]]
    examples = features[example_rows[sample_rows(example_rows.size, _MAX_CANDIDATE_COUNT)]]
    coverage = (vectors @ examples.T).max(axis=1, initial=_MIN_SIMILARITY)
    weights = np.ones(rows.size, np.float32)
    if view.sweeps and example_rows.size >= 2 * len(view.topics):
        weights = (_MIN_DOUBT + 1 - estimate_theta(view)[rows].max(axis=1)).astype(np.float32)
    # Greedy facility location. Gains only fall, so a stale one is an upper bound.
    similarities, selected = vectors @ vectors.T, list[int]()
    gains = np.maximum(similarities - coverage, 0) @ weights
    while len(selected) < min(n, rows.size):
        best = int(gains.argmax())
        gains[best] = np.maximum(similarities[best] - coverage, 0) @ weights
        if gains[best] >= gains.max():
            coverage, gains[best] = np.maximum(coverage, similarities[best]), -1
            selected.append(best)
    return [int(row) for row in rows[selected]]


def map_documents(view: ModelView) -> pd.DataFrame:
    """Up to 2,000 documents with coordinates x and y, at which similar ones are near each other, and their main topic."""
    if "map" not in (embeddings := view.corpus.require_embeddings()).cache:
        embeddings.cache["map"] = _project_documents(embeddings)
    rows, coordinates = embeddings.cache["map"]
    table = pd.DataFrame(
        {"position": rows, "x": coordinates[:, 0], "y": coordinates[:, 1]}, view.corpus.metadata.index[rows]
    )
    return table.assign(topic=view.main_topics[rows])[view.main_topics[rows] >= 0]


def _project_documents(embeddings: Embeddings) -> tuple[Array, Array]:
    """t-SNE, scaled to [-1, 1]. It depends on no edit, so the points stay where they are."""
    vectors = embeddings.features[rows := sample_rows(len(embeddings.vectors), _MAX_MAP_SIZE)]
    if rows.size < 4 or vectors.shape[1] < 2 or not np.ptp(vectors, axis=0).any():
        return rows, np.linspace((-0.5, 0), (0.5, 0), rows.size)
    points = TSNE(perplexity=min(20, (rows.size - 1) / 3), max_iter=350, angle=0.9, random_state=0).fit_transform(
        vectors
    )
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return rows, points.astype(float) / np.maximum(np.abs(points).max(axis=0), 1e-9)

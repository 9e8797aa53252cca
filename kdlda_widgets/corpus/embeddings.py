"""Documents as vectors, and the fixed mapping that gives new texts comparable ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy
lazy from sklearn.neighbors import NearestNeighbors

from .._validation import validate_array
from .latent_semantics import LatentSemantics, normalize_rows, sample_rows
from .tokens import Array, Tokens

MAX_LANDMARK_COUNT = 10_000  # neighbors are sought among these documents alone, which keeps the time linear
_DIMENSION_COUNT, _NEIGHBOR_COUNT, _BATCH_SIZE = 192, 10, 20_000
_LEXICAL_WEIGHT = 0.65  # beside an encoder's vector, which does not know the corpus's jargon
_UNSMOOTHED_WEIGHT = 0.5
_ROW_FIELDS = "vectors", "smoothed_vectors", "coverages"


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Tables are stored as float16, and used as they are stored, so that saving changes no result."""

    source: str  # "the corpus", or what identifies the encoder or the array
    encoder_name: str | None
    semantics: LatentSemantics
    mean: Array  # of the lexical vectors and the encoder's, side by side
    projection: Array  # from there to the space of `vectors`
    landmarks: Array  # the vectors of some documents
    smoothed_landmarks: Array
    vectors: Array  # (documents, dimensions), of unit length or zero
    smoothed_vectors: Array  # averaged over the neighbor graph
    coverages: Array  # (documents,): the share, from 0 to 1, of each vector's norm that the projection retains
    encoded: Array | None = None  # as given in an array, for another corpus's model to read

    def __post_init__(self) -> None:
        for name in ("vectors", "smoothed_vectors", "landmarks", "smoothed_landmarks"):
            shape = len(self.vectors if name.endswith("vectors") else self.landmarks), self.projection.shape[-1]
            validate_array(getattr(self, name), name, shape, "f", -1, 1)
        validate_array(self.coverages, "coverages", (len(self.vectors),), "f", 0, 1)

    @classmethod
    def fit(
        cls, tokens: Tokens, stop_words: set[str], encoded: Array | None, source: str, name: str | None
    ) -> Embeddings:
        """`encoded` is an encoder's vector for each document."""
        semantics, lexical = LatentSemantics.fit_transform(tokens, stop_words)
        rows = sample_rows(len(lexical), MAX_LANDMARK_COUNT)
        parts = [lexical[rows], *([] if encoded is None else [encoded[rows].astype(np.float32)])]
        mean = np.hstack(parts).mean(axis=0) * (len(rows) > 2)
        combined = _combine_vectors(parts[0], None if encoded is None else parts[1], mean)
        if combined.shape[1] <= _DIMENSION_COUNT:
            projection = np.eye(combined.shape[1])
        else:
            projection = np.linalg.eigh(combined.T @ combined)[1][:, -_DIMENSION_COUNT:]
        projection = np.ascontiguousarray(projection, np.float32)
        landmarks = normalize_rows(combined @ projection).astype(np.float16)
        graph = _build_graph(landmarks, landmarks)
        smoothed = normalize_rows((graph + graph.T) @ landmarks.astype(np.float32)).astype(np.float16)
        empty = landmarks[:0]
        embeddings = cls(source, name, semantics, mean, projection, landmarks, smoothed, empty, empty, empty[:, 0])
        return embeddings._embed(lexical, encoded)

    @property
    def encoder_width(self) -> int:
        """The length of the encoder's vectors; 0 without an encoder."""
        return int(self.mean.size - self.semantics.components.shape[1])

    @cached_property
    def features(self) -> Array:
        """`smoothed_vectors` as float32, for matrix products."""
        return self.smoothed_vectors.astype(np.float32)

    @cached_property
    def has_vector(self) -> Array:
        return np.asarray(self.smoothed_vectors.any(axis=1))

    @cached_property
    def cache(self) -> dict[str, Any]:
        """For what other modules derive from the vectors, so that it is freed with them."""
        return {}

    def compute_similarities(self, queries: Any) -> Array:
        """Cosines of shape (documents, queries), without smoothing."""
        batches = np.array_split(self.vectors, len(self.vectors) // _BATCH_SIZE + 1)
        return np.concatenate([batch.astype(np.float32) @ np.asarray(queries, np.float32).T for batch in batches])

    def embed_tokens(self, tokens: Tokens, encoded: Array | None) -> Embeddings:
        """Other documents in the same space. Without `encoded`, only their words count."""
        if encoded is not None and encoded.shape[1] != self.encoder_width:
            raise ValueError(f"The new vectors have {encoded.shape[1]} columns; expected {self.encoder_width}.")
        return self._embed(self.semantics.transform(tokens), encoded)

    def select_rows(self, rows: Array) -> Embeddings:
        return replace(self, **{name: getattr(self, name)[rows] for name in _ROW_FIELDS}, encoded=None)

    def append_rows(self, other: Embeddings) -> Embeddings:
        """`other` must be in the same space."""
        arrays: Any = {name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _ROW_FIELDS}
        return replace(self, **arrays, encoded=None)

    def _embed(self, lexical: Array, encoded: Array | None) -> Embeddings:
        vectors, smoothed = np.zeros((2, len(lexical), self.projection.shape[1]), np.float16)
        coverages, full_norm = (
            np.zeros(len(lexical), np.float16),
            1 if encoded is None else np.hypot(_LEXICAL_WEIGHT, 1),
        )
        for start in range(0, len(lexical), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            combined = _combine_vectors(lexical[rows], None if encoded is None else encoded[rows], self.mean)
            vectors[rows] = normalize_rows(projected := combined @ self.projection)
            coverages[rows] = np.minimum(np.linalg.norm(projected, axis=1) / full_norm, 1)
            graph = _build_graph(vectors[rows], self.landmarks)
            neighborhoods = normalize_rows(graph @ self.smoothed_landmarks.astype(np.float32))
            smoothed[rows] = normalize_rows(neighborhoods + _UNSMOOTHED_WEIGHT * vectors[rows])
        return replace(self, vectors=vectors, smoothed_vectors=smoothed, coverages=coverages, encoded=None)


def _combine_vectors(lexical: Array, encoded: Array | None, mean: Array) -> Array:
    """The centered parts side by side. A missing part is zero, and so favors no topic."""
    lexical_mean, encoder_mean = np.split(mean, [lexical.shape[1]])
    lexical = normalize_rows(normalize_rows(lexical) - lexical_mean) * np.linalg.norm(lexical, axis=1, keepdims=True)
    if encoded is None:
        return np.pad(lexical, ((0, 0), (0, encoder_mean.size)))
    return np.hstack([_LEXICAL_WEIGHT * lexical, normalize_rows(encoded - encoder_mean) * encoded.any(axis=1)[:, None]])


def _build_graph(vectors: Array, landmarks: Array) -> Any:
    """Sparse weights of shape (vectors, landmarks), which favor the nearest of each vector's neighbors."""
    vectors, landmarks = vectors.astype(np.float32), landmarks.astype(np.float32)
    count = 1 + min(_NEIGHBOR_COUNT, len(landmarks) // 10)  # in a tiny corpus, more would blur all topics together
    # A landmark without a vector would be every document's neighbor, at distance 1.
    indexed = np.where(landmarks.any(axis=1, keepdims=True), landmarks, np.float32(10))
    distances, neighbors = NearestNeighbors(n_neighbors=count, algorithm="brute").fit(indexed).kneighbors(vectors)
    weights = np.maximum(1 - distances**2 / 2, 0) ** 3 * vectors.any(axis=1, keepdims=True)
    arrays = weights.astype(np.float32).ravel(), neighbors.ravel(), np.arange(len(vectors) + 1) * count
    return scipy.sparse.csr_array(arrays, (len(vectors), len(landmarks)))

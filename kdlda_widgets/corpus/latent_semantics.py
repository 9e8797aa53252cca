"""Document vectors that need no download: latent semantic analysis of words and their character n-grams."""

import re
from typing import Any, NamedTuple

import numpy as np
import scipy
lazy from sklearn.feature_extraction.text import HashingVectorizer

from .randomized_svd import compute_components
from .tokens import Array, Tokens

_DIMENSION_COUNT, _MAX_FEATURE_COUNT, _HASH_SIZE = 128, 60_000, 2**22
_MAX_FITTED_COUNT = 30_000  # documents
_SYLLABIC, _MAX_WORD_LENGTH = re.compile("[\u3040-\u9fff\uac00-\ud7af]"), 100
_STOP_WORD_WEIGHT = 0.5  # in short texts, "why" and "not" carry meaning


def sample_rows(row_count: int, limit: int) -> Array:
    """Up to `limit` ascending row positions, always the same ones."""
    return np.sort(np.random.default_rng(0).choice(row_count, min(limit, row_count), replace=False))


def normalize_rows(vectors: Any) -> Array:
    """Float32 rows of unit length; rows of zeros stay so."""
    vectors = np.asarray(vectors, np.float32)
    return np.asarray(
        vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None], np.float32(1e-12))
    )


class LatentSemantics(NamedTuple):
    """A projection of hashed features. Hashes below `_HASH_SIZE` are words, and the others are n-grams."""

    hashes: Array  # ascending
    weights: Array  # inverse document frequencies
    components: Array  # (features, dimensions), float16
    unknown_word_weight: float

    @classmethod
    def fit_transform(cls, tokens: Tokens, stop_words: set[str]) -> tuple[LatentSemantics, Array]:
        """The fitted projection, and its `transform` of `tokens`."""
        all_counts, features = _count_words(tokens), _hash_forms(tokens.forms)
        counts = all_counts[sample_rows(tokens.lengths.size, _MAX_FITTED_COUNT)]
        frequencies = features.T @ np.bincount(counts.indices, minlength=counts.shape[1])
        hashes = np.flatnonzero(frequencies >= min(2, frequencies.max(initial=1)))
        hashes = np.sort(hashes[np.argsort(-frequencies[hashes], kind="stable")[:_MAX_FEATURE_COUNT]])
        weights = np.log1p(counts.shape[0] / frequencies[hashes]).astype(np.float32)
        weights[np.isin(hashes, _hash_forms(sorted(stop_words)).indices) & (hashes < _HASH_SIZE)] *= _STOP_WORD_WEIGHT
        model = cls(hashes, weights, np.zeros((hashes.size, 1), np.float16), float(np.log1p(counts.shape[0])))
        if (matrix := counts @ model._weigh_features(features)).nnz:
            matrix = scipy.sparse.diags_array(1 / np.maximum(scipy.sparse.linalg.norm(matrix, axis=1), 1e-12)) @ matrix
            components = compute_components(matrix, min(_DIMENSION_COUNT, *matrix.shape))
            model = model._replace(components=np.ascontiguousarray(components.T, np.float16))
        return model, model._project_counts(all_counts, features)

    def transform(self, tokens: Tokens) -> Array:
        """Vectors of unit length, or shorter for documents with few known features, whose direction is mostly chance."""
        return self._project_counts(_count_words(tokens), _hash_forms(tokens.forms))

    def _project_counts(self, counts: Any, features: Any) -> Array:
        word_vectors = self._weigh_features(features) @ self.components.astype(np.float32)
        known_shares = counts @ features[:, self.hashes].sum(axis=1) / np.maximum(counts @ features.sum(axis=1), 1)
        return normalize_rows(counts @ word_vectors) * np.minimum(2 * known_shares, 1).astype(np.float32)[:, None]

    def _weigh_features(self, features: Any) -> Any:
        """Each word's row: its own weight, and n-grams that together weigh as much."""
        features, is_word = features[:, self.hashes], self.hashes < _HASH_SIZE
        words, ngrams = (features @ scipy.sparse.diags_array(self.weights * mask) for mask in (is_word, ~is_word))
        word_weights = np.where((sums := words.sum(axis=1)) > 0, sums, self.unknown_word_weight)
        scales = word_weights / np.maximum(scipy.sparse.linalg.norm(ngrams, axis=1), 1e-12)
        return (words + scipy.sparse.diags_array(scales) @ ngrams).astype(np.float32)


def _count_words(tokens: Tokens) -> Any:
    """Sublinear counts of shape (documents, forms)."""
    arrays = (
        np.ones(tokens.codes.size, np.float32),
        tokens.codes.astype(np.int32),
        np.append(0, tokens.lengths.cumsum()),
    )
    (counts := scipy.sparse.csr_array(arrays, (tokens.lengths.size, len(tokens.forms)))).sum_duplicates()
    counts.data = 1 + np.log(counts.data)
    return counts


def _list_ngrams(form: str) -> list[str]:
    """Character 3-to-5-grams; in Chinese, Japanese and Korean, where a character is a syllable or more, 1-to-2-grams."""
    text, sizes = (form, (1, 2)) if _SYLLABIC.search(form) else (f" {form[:_MAX_WORD_LENGTH]} ", (3, 4, 5))
    return [text[start : start + size] for size in sizes for start in range(len(text) - size + 1)]


def _hash_forms(forms: list[str]) -> Any:
    options = {"n_features": _HASH_SIZE, "norm": None, "alternate_sign": False, "binary": True, "dtype": np.float32}
    words = HashingVectorizer(analyzer=lambda form: [form], **options)
    ngrams = HashingVectorizer(analyzer=_list_ngrams, **options)
    # The vectorizers refuse an empty list.
    return scipy.sparse.csr_array(scipy.sparse.hstack([each.transform([*forms, ""]) for each in (words, ngrams)]))[:-1]

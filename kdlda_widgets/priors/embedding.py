"""A prior for each document, from its embedding: α = mass × softmax(κ · vector · center + bias + example bonus).

A topic's center is the mean of its documents, drawn toward its examples and descriptions. The means follow the sample,
so edits of words move them too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from .._validation import validate_array
from ..corpus import Corpus
from ..corpus.latent_semantics import normalize_rows, sample_rows
from ..inference.arrays import Array
from ..inference.matching import match_topics
from ..knowledge import Knowledge
from .base import DocumentPrior
from .clustering import cluster_vectors
from .guidance import DEFINING_EXAMPLE_COUNT, Guidance, compile_guidance

_CONCENTRATION = 16.0  # κ
_MASS = 4.0  # times the root of the document's length
_MIN_ALPHA, _EXAMPLE_MASS = 1e-4, 1e3  # the latter for each token, so that no placed word outweighs an example
_ANCHOR_WEIGHT = 1.0  # of DEFINING_EXAMPLE_COUNT examples, against the mean of the topic's documents
_BONUS, _BONUS_THRESHOLD, _MAX_BONUS_EXAMPLES = 6.0, 0.6, 2000  # for a cosine with an example above the threshold
_MOSTLY_DEFINED = 0.6  # from this share of defining evidence on, topics no longer depend on their earlier contents
_EM_ITERATIONS, _BALANCE, _MAX_BIAS = 6, 0.7, 3.0
_MAX_CLUSTERED_ROWS, _BATCH_SIZE = 8_000, 8_192


@dataclass(frozen=True, eq=False)
class EmbeddingPrior(DocumentPrior):
    """A topic whose mean is zero has none yet."""

    uses_embeddings: ClassVar[bool] = True
    corpus: Corpus | None  # None once detached, for new documents only
    guidance: Guidance
    means: Array  # (topics, dimensions), of unit length
    biases: Array  # (topics,)
    total_alpha: float | None = None  # the user's, for every document; by default it grows with the length

    @classmethod
    def create(
        cls,
        corpus: Corpus,
        knowledge: Sequence[Knowledge],
        topics: list[int],
        alpha: Any,
        parameters: Array | None = None,
    ) -> EmbeddingPrior:
        """`alpha` is the model's setting, and `parameters` is from a saved state."""
        guidance = compile_guidance(corpus, knowledge, topics)
        total_alpha = None if alpha is None else float(np.mean(alpha) * len(topics))
        prior = cls(corpus, guidance, 0 * guidance.anchors, np.zeros(len(topics), np.float32), total_alpha)
        return prior if parameters is None else prior.replace_parameters(parameters)

    def replace_parameters(self, parameters: Array) -> Self:
        validate_array(parameters, "prior_parameters", (len(self.means), self.means.shape[1] + 1), "f", -1e3, 1e3)
        return replace(self, means=parameters[:, :-1].copy(), biases=parameters[:, -1].copy())

    @property
    def parameters(self) -> Array:
        return np.column_stack([self.means, self.biases]).astype(np.float32)

    @cached_property
    def mean_alpha(self) -> Array:
        """Over a sample of the documents, as if none were an example."""
        assert self.corpus
        rows = self.guidance.sample_rows if self.guidance.sample_rows.size else np.arange(1)
        return np.asarray(
            self._get_masses(self.corpus)[rows]
            @ self._compute_shares(self._features[rows], self.guidance.word_log_odds[rows])
            / rows.size
            + _MIN_ALPHA,
            float,
        )

    def get_alpha(self, corpus: Corpus) -> Array:
        return self._alpha if corpus is self.corpus else self._compute_alpha(corpus)

    def detach(self) -> Self:
        return replace(self, corpus=None, guidance=self.guidance._replace(word_log_odds=None))

    def add_topic(self, parent: int | None, share: float | None) -> Self:
        means = np.vstack([self.means, 0 * self.means[:1]])
        if parent is not None and share is not None and share >= 0.5:  # a split: both means are estimated anew
            means[parent] = 0
        return replace(self, means=means, biases=np.append(self.biases, np.median(self.biases)))

    def remove_topic(self, column: int, merge_target: int | None) -> Self:
        means, biases = self.means.copy(), self.biases.copy()
        if merge_target is not None:
            # The bias makes up for the longer way from both parents' documents to the common mean.
            mean = normalize_rows(means[[column]] + means[[merge_target]])[0]
            loss = _CONCENTRATION * (1 - mean @ means[column]) / 2 if mean.any() else 0
            means[merge_target], biases[merge_target] = mean, biases[[column, merge_target]].max() + loss
        return replace(self, means=np.delete(means, column, 0), biases=np.delete(biases, column))

    def apply_knowledge(self, knowledge: Sequence[Knowledge], topics: list[int]) -> Self:
        assert self.corpus
        return replace(self, guidance=compile_guidance(self.corpus, knowledge, topics))

    def estimate_missing(self, count_tokens: Callable[[Array], Array], key: int | None) -> Self:
        """Give each topic without a mean that of its tokens, else its anchor, else a cluster if `key` is not None."""
        if not (is_missing := ~self.means.any(axis=1)).any() or not (rows := self.guidance.sample_rows).size:
            return self
        features, counts, is_guided = self._features[rows], count_tokens(rows), self.guidance.evidence > 0
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        means = np.where(is_missing[:, None], normalize_rows(np.float32(shares**2).T @ features), self.means)
        is_anchored = is_guided & ~means.any(axis=1)
        means[is_anchored] = self.guidance.anchors[is_anchored]
        if key is not None and (is_empty := ~means.any(axis=1)).any():
            centers = cluster_vectors(features[sample_rows(rows.size, _MAX_CLUSTERED_ROWS)], len(means), key)
            means[is_empty] = np.delete(centers, match_topics(means[~is_empty] @ centers.T)[1], 0)
        return replace(self, means=means)._fit_means(is_anchored)

    def follow_guidance(self, redefined: Sequence[int]) -> Self:
        """Restart from their anchors the `redefined` columns, and topics whose examples lie elsewhere."""
        guidance, similarities = self.guidance, self.guidance.anchors @ self.means.T
        is_defined = guidance.evidence >= DEFINING_EXAMPLE_COUNT
        is_restarted = is_defined & (similarities.diagonal() < similarities.max(axis=1) / 2)
        if np.minimum(guidance.evidence / DEFINING_EXAMPLE_COUNT, 1).mean() >= _MOSTLY_DEFINED:
            is_restarted = is_defined | (similarities.diagonal() < similarities.max(axis=1) / 4)
        is_restarted[list(redefined)] = True
        is_restarted &= ~guidance.is_locked
        means = np.where(is_restarted[:, None], guidance.anchors, self.means)
        return replace(self, means=means)._fit_means(is_restarted)

    def update(self, document_counts: Array, count_documents: Any) -> Self:
        if not (rows := self.guidance.sample_rows).size:
            return self
        theta = document_counts[rows] + self._alpha[rows]
        theta = (theta / theta.sum(axis=1, keepdims=True)).astype(np.float32)
        means = normalize_rows((theta**2).T @ self._features[rows] + 1e-3 * self.means)
        return replace(self, means=np.where(self.guidance.is_locked[:, None], self.means, means))

    @property
    def _features(self) -> Array:
        assert self.corpus
        return self.corpus.require_embeddings().features

    @cached_property
    def _alpha(self) -> Array:
        assert self.corpus
        alpha, rows = self._compute_alpha(self.corpus), self.guidance.example_rows
        alpha[rows] = _MIN_ALPHA
        alpha[rows, self.guidance.example_columns[: rows.size]] = _EXAMPLE_MASS * np.maximum(
            self.corpus.lengths[rows], 1
        )
        return alpha

    def _get_masses(self, corpus: Corpus) -> Array:
        lengths = np.maximum(corpus.lengths, 1)
        return np.asarray(
            _MASS * np.sqrt(lengths) if self.total_alpha is None else np.full(len(corpus), self.total_alpha), np.float32
        )

    def _compute_alpha(self, corpus: Corpus) -> Array:
        alpha = self.compute_shares(corpus)
        alpha *= self._get_masses(corpus)[:, None]
        alpha += _MIN_ALPHA
        return alpha

    def compute_shares(self, corpus: Corpus) -> Array:
        """α of shape (documents, topics) as proportions, as if no document were an example."""
        guidance = self.guidance
        log_odds = guidance.word_log_odds if corpus is self.corpus else guidance.words.compute_log_odds(corpus)
        return self._compute_shares(corpus.require_embeddings().features, log_odds)

    def _compute_shares(self, features: Array, word_log_odds: Any) -> Array:
        shares, centers = np.empty((len(features), len(self.means)), np.float32), self._compute_centers(self.means)
        for start in range(0, len(features), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            bonuses = self._compute_bonuses(features[rows], word_log_odds[rows])
            shares[rows] = _softmax(features[rows] @ centers + bonuses + self.biases)
        return shares

    def _compute_centers(self, means: Array) -> Array:
        """κ times the unit centers, of shape (dimensions, topics)."""
        relative_evidence = self.guidance.evidence / DEFINING_EXAMPLE_COUNT
        weights = _ANCHOR_WEIGHT * np.minimum(relative_evidence**2, np.minimum(np.sqrt(relative_evidence), 2))
        return _CONCENTRATION * normalize_rows(means + weights[:, None] * self.guidance.anchors).T

    def _compute_bonuses(self, features: Array, word_log_odds: Any) -> Array:
        """What brings an example's close neighbors and a keyword's documents along, however far from the center."""
        guidance, bonuses = self.guidance, np.zeros((len(self.means), len(features)), np.float32)
        kept = sample_rows(guidance.example_columns.size, _MAX_BONUS_EXAMPLES)
        similarities, columns = guidance.example_vectors[kept] @ features.T, guidance.example_columns[kept]
        for column in np.unique(columns):
            bonuses[column] = np.maximum(similarities[columns == column].max(axis=0) - _BONUS_THRESHOLD, 0)
        return bonuses.T * np.float32(_BONUS / (1 - _BONUS_THRESHOLD)) + word_log_odds.toarray()

    def _fit_means(self, is_free: Array) -> Self:
        """Soft k-means on the embeddings alone. If all topics are free, their sizes are drawn toward their examples'."""
        if not is_free.any() or not (rows := self.guidance.sample_rows).size:
            return self
        features, means, targets = self._features[rows], self.means.copy(), self.guidance.sizes
        biases, bonuses = (
            np.where(is_free, np.median(self.biases) * ~is_free.all(), self.biases),
            self._compute_bonuses(features, self.guidance.word_log_odds[rows]),
        )
        for _ in range(_EM_ITERATIONS):
            logits = features @ self._compute_centers(means) + bonuses
            for _ in range(3 * is_free.all()):
                excess = np.log(_softmax(logits + biases.astype(np.float32)).mean(axis=0) / targets + 1e-9)
                biases = np.clip(_BALANCE * (biases - excess), -_MAX_BIAS, _MAX_BIAS)
            shares = _softmax(logits + biases.astype(np.float32))[:, is_free]
            means[is_free] = normalize_rows((shares**2).T @ features + 1e-3 * means[is_free])
        return replace(self, means=means, biases=biases.astype(np.float32))


def _softmax(logits: Array) -> Array:
    """Logits are bounded well within the range of float32's exponential, so no maximum is subtracted."""
    weights = np.exp(np.minimum(logits, 60))
    return weights / (weights @ np.ones((weights.shape[1], 1), weights.dtype))

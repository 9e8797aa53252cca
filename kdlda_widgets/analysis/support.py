"""How far a document resembles those that the topics were learned from. Off-topic answers have little support."""

from typing import Any, NamedTuple

import numpy as np

from ..corpus import Corpus
from ..corpus.latent_semantics import normalize_rows
from ..inference.arrays import Array
from ..knowledge import Description, ExampleTexts, TypicalWords
from ..priors import EmbeddingPrior
from .view import ModelView

MIN_SUPPORT = 0.5
_WEIGHTS_WITH_ENCODER, _PROPAGATION_COUNT = np.array([0.4, 0.75]), 3


class SupportModel(NamedTuple):
    is_known: Array  # by word
    is_active: Array  # by word: not removed
    centers: Array | None  # (topics, dimensions), if there is an encoder
    medians: Array  # of the measures, over the training documents

    @classmethod
    def fit(cls, view: ModelView, rows: Array, presence: Any, columns: Array, is_seed: Array) -> SupportModel:
        """`presence` has the words of the training `rows`, and `is_seed` marks examples and documents with a keyword."""
        corpus, is_trusted = view.corpus, np.ones(rows.size, bool)
        if (
            isinstance(prior := view.prior, EmbeddingPrior)
            and (is_guided := prior.guidance.evidence[columns] > 0).any()
        ):
            # A defined topic also absorbs groups of off-topic documents, which are far from every definition.
            similarities = (corpus.require_embeddings().features[rows] @ prior.guidance.anchors.T).max(axis=1)
            is_trusted = is_seed | ~is_guided | (similarities >= np.median(similarities[is_guided]))
        centers = None
        if corpus.embeddings and corpus.embeddings.encoder_width:
            centers = np.zeros((len(view.topics), corpus.embeddings.vectors.shape[1]))
            np.add.at(centers, columns[is_trusted], corpus.embeddings.vectors[rows[is_trusted]])
            centers = normalize_rows(centers)
        for _ in range(_PROPAGATION_COUNT):
            is_trusted |= presence @ (presence.T @ is_trusted > 0) >= presence.sum(axis=1) / 2
        is_known = presence.T @ (is_trusted + 1.0 * is_seed) >= min(2, max(rows.size, 1))
        texts = [item.text for item in Description.select(view.knowledge)]
        texts += [text for item in ExampleTexts.select(view.knowledge) for text in item.texts]
        words = {word for item in TypicalWords.select(view.knowledge) for word in item.words}
        words |= {corpus.preprocessing.find_term(word.strip(".,;:!?")) for text in texts for word in text.split()}
        is_known[[corpus.word_ids[word] for word in words if word in corpus.word_ids]] = True
        model = cls(is_known & view.constraints.active_words, view.constraints.active_words, centers, np.ones(1))
        measures = model._measure_documents(corpus)[rows]
        return model._replace(medians=np.maximum(np.median(measures, axis=0), 0.05)) if rows.size else model

    def compute_support(self, corpus: Corpus) -> Array:
        """From 0 to 1, which the median training document has."""
        ratios = (self._measure_documents(corpus) / self.medians).clip(0, 1)
        return ratios[:, 0] if self.centers is None else np.minimum(ratios @ _WEIGHTS_WITH_ENCODER, 1)

    def _measure_documents(self, corpus: Corpus) -> Array:
        """The share of known words and, with an encoder, the cosine with the closest topic."""
        counts = corpus.create_count_table()
        measures = [counts @ self.is_known / np.maximum(counts @ self.is_active + corpus.unknown_term_counts, 1)]
        if self.centers is not None:
            embeddings = corpus.require_embeddings()
            measures.append(embeddings.compute_similarities(self.centers).max(axis=1) * embeddings.coverages)
        return np.column_stack(measures)

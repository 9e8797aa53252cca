"""Derives each document's codes from its topic proportions, its keywords and its other words."""

import re
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import scipy

from ..corpus import Corpus
from ..corpus.latent_semantics import sample_rows
from ..corpus.non_answers import find_non_answers
from ..inference.arrays import Array
from ..knowledge import CodebookScope, Description, Examples, ExampleTexts, Guide, Keywords, TopicInSet
from .documents import find_removed_documents
from .proportions import Scorer
from .segmentation import label_tokens
from .support import MIN_SUPPORT, SupportModel
from .view import ModelView
from .word_classifier import WordClassifier

_MAX_TRAINING_COUNT, _BATCH_CELL_COUNT = 30_000, 2**22
_THETA_SMOOTHING, _EXAMPLE_LOG_ODDS = 0.1, 100.0
_GUIDED_THETA_WEIGHT, _UNGUIDED_THETA_WEIGHT = 0.5, 3.0  # without guidance, only the topics say what the codes are
_KEYWORD_LOG_ODDS, _RARITY_WEIGHT = 1.0, 0.5  # the latter times the log of the keyword's inverse document frequency
_SWITCH_COST, _SWITCH_COST_PER_NAT = 0.8, 0.3  # times the root of the length; the nats are those of naming a code
_SENTENCE_DISCOUNT, _SEGMENT_WEIGHT = 0.4, 0.5  # the latter of keywords and of the codes' shares, within a segment


class Coding(NamedTuple):
    """Codes are given by their topic's column."""

    columns: Array  # by document: its main code, or -1 if it is uncoded
    evidence: Array  # (documents, 3): the log-odds of the best topic, whether its keyword is present, and the support
    is_blank: Array  # by document: removed, or without any text
    is_example: Array  # by document: its code was given, not predicted
    extra_rows: Array  # the documents with further codes, once for each
    extra_columns: Array


class Definitions(NamedTuple):
    """What the user said about the codes."""

    topic_count: int
    keywords: list[tuple[str, int, float]]  # each with its column and its log-odds
    example_texts: dict[str, int]  # their columns
    theta_weight: float

    def score_proportions(self, theta: Array) -> Array:
        return np.asarray(self.theta_weight * np.log(theta + _THETA_SMOOTHING / self.topic_count), np.float32)

    def score_keywords(self, corpus: Corpus) -> Any:
        """Sparse log-odds of shape (documents, topics). Several keywords of one code add in quadrature."""
        matches = [corpus.find_keyword(keyword) for keyword, _, _ in self.keywords]
        table = np.array([values for _, *values in self.keywords]).reshape(-1, 2)
        columns, log_odds = np.repeat(table, [rows.size for rows in matches], axis=0).T
        cells = np.concatenate([np.arange(0), *matches]), columns.astype(int)
        return scipy.sparse.csr_array((log_odds**2, cells), (len(corpus), self.topic_count), np.float32).sqrt()

    def find_example_columns(self, corpus: Corpus) -> Array:
        """By document: the column of the example that has its text, or -1."""
        if not (self.example_texts and corpus.texts):
            return np.full(len(corpus), -1)
        return pd.Series(corpus.texts).str.strip().map(self.example_texts).fillna(-1).to_numpy(int, copy=True)


class Coder(NamedTuple):
    """All that coding needs of a model. A document's codes do not depend on the documents that are coded with it."""

    scorer: Scorer
    names: list[str | None]  # by column; None for a topic that is not a code
    definitions: Definitions
    classifier: WordClassifier
    support: SupportModel

    def detach(self) -> Self:
        return self._replace(scorer=self.scorer.detach())

    def code_documents(self, corpus: Corpus, inputs: _Inputs | None = None) -> Coding:
        theta, keyword_scores, presence, example_columns = inputs or _read_inputs(corpus, self.scorer, self.definitions)
        columns, evidence, all_rows = np.zeros(len(corpus), int), np.zeros((len(corpus), 3)), np.arange(len(corpus))
        segment_rows, segment_columns = self._find_segments(corpus)
        batch_size = max(_BATCH_CELL_COUNT // len(self.names), 1)
        for rows in (slice(start, start + batch_size) for start in range(0, len(corpus), batch_size)):
            keywords = keyword_scores[rows].toarray()
            scores = (
                self.definitions.score_proportions(theta[rows])
                + keywords
                + self.classifier.score_documents(presence[rows])
            )
            columns[rows] = scores.argmax(axis=1)
            best = scipy.special.softmax(scores, axis=1).max(axis=1).clip(1e-6, 1 - 1e-6)
            evidence[rows, 0] = scipy.special.logit(best)
        has_keyword = np.diff(keyword_scores.indptr) > 0
        evidence[:, 1] = keyword_scores[all_rows, columns] > 0 if has_keyword.any() else 0
        evidence[:, 2] = self.support.compute_support(corpus)
        is_answer = evidence[:, 2] > MIN_SUPPORT
        is_answer &= ~find_non_answers(corpus.texts) if corpus.texts else True
        is_example = example_columns >= 0
        columns = np.where(is_example, example_columns, np.where(is_answer | has_keyword, columns, -1))
        is_code = np.array([*(name is not None for name in self.names), False])
        is_extra = (
            is_code[segment_columns] & is_code[columns[segment_rows]] & (segment_columns != columns[segment_rows])
        )
        is_extra &= ~is_example[segment_rows]
        is_blank = np.array([not text.strip() for text in corpus.texts], bool) if corpus.texts else corpus.lengths == 0
        extras = segment_rows[is_extra], segment_columns[is_extra]
        return Coding(np.where(is_code[columns], columns, -1), evidence, is_blank & ~is_example, is_example, *extras)

    def _find_segments(self, corpus: Corpus) -> tuple[Array, Array]:
        """The rows and columns of the topics of documents whose parts are about different topics."""
        word_scores, topic_count = self.classifier.word_scores.copy(), len(self.names)
        for keyword, column, log_odds in self.definitions.keywords:
            word_scores[corpus.find_keyword_terms(keyword), column] += _SEGMENT_WEIGHT * log_odds
        costs = (_SWITCH_COST + _SWITCH_COST_PER_NAT * np.log(topic_count)) * np.sqrt(corpus.lengths, dtype=np.float32)
        costs = np.repeat(costs.astype(np.float32), corpus.lengths)
        costs[corpus.sentence_starts[:-1]] *= _SENTENCE_DISCOUNT
        run_scores = _SEGMENT_WEIGHT * (self.classifier.log_shares - self.classifier.log_shares.max())
        labels = label_tokens(corpus, word_scores, run_scores, costs)
        starts = np.union1d(np.flatnonzero(np.diff(labels)) + 1, corpus.document_starts[:-1][corpus.lengths > 0])
        rows, columns = np.divmod(np.unique(corpus.find_documents(starts) * topic_count + labels[starts]), topic_count)
        is_mixed = np.bincount(rows)[rows] > 1
        return rows[is_mixed], columns[is_mixed]


class _Inputs(NamedTuple):
    theta: Array
    keyword_scores: Any
    presence: Any  # sparse (documents, words), of the words that the topics have
    example_columns: Array


def _read_inputs(corpus: Corpus, scorer: Scorer, definitions: Definitions) -> _Inputs:
    (presence := corpus.create_count_table()).sum_duplicates()
    presence.data[:] = scorer.phi.any(axis=1)[presence.indices]
    theta = scorer.infer_proportions(corpus, scorer.bind_knowledge(corpus))
    return _Inputs(theta, definitions.score_keywords(corpus), presence, definitions.find_example_columns(corpus))


def get_coder(view: ModelView) -> Coder:
    return _get_cached(view)[0]._replace(names=list_code_names(view))


def get_coding(view: ModelView) -> Coding:
    """The codes of the corpus's documents."""
    return _get_cached(view)[1]


def list_code_names(view: ModelView) -> list[str | None]:
    """By column. After a codebook has been applied, a topic with neither a name nor a definition is not a code."""
    defined = {*view.names, *(item.topic for item in Guide.select(view.knowledge))}
    is_open = not CodebookScope.select(view.knowledge)
    return [view.get_name(topic) if is_open or topic in defined else None for topic in view.topics]


def _get_cached(view: ModelView) -> tuple[Coder, Coding]:
    if (key := ("coder", *(name is None for name in list_code_names(view)))) not in view.code_cache:
        coder, inputs = _fit_coder(view)
        coding, is_removed = coder.code_documents(view.corpus, inputs), find_removed_documents(view)
        is_kept = ~is_removed[coding.extra_rows]
        view.code_cache[key] = coder, Coding(
            np.where(is_removed, -1, coding.columns), coding.evidence, coding.is_blank | is_removed,
            coding.is_example & ~is_removed, coding.extra_rows[is_kept], coding.extra_columns[is_kept],
        )  # fmt: skip
    return view.code_cache[key]


def _fit_coder(view: ModelView) -> tuple[Coder, _Inputs]:
    """It learns from the rows that the basis was fitted to, so that added rows recode none of them."""
    corpus, basis, definitions = view.corpus, view.code_basis, _collect_definitions(view)
    phi = (basis.mean_counts + np.float64(view.beta)) * basis.mean_counts.any(axis=0)
    phi /= np.maximum(phi.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    scorer = Scorer.from_view(view)._replace(phi=phi.T, prior=basis.prior)
    inputs = _read_inputs(corpus, scorer, definitions)
    for item in TopicInSet.select(view.knowledge):
        if item.is_document_label:
            inputs.example_columns[np.asarray(item.documents)] = view.topics.index(item.topics[0])
    for examples in Examples.select(view.knowledge):
        inputs.example_columns[examples.documents.array] = view.topics.index(examples.topic)
    is_training = (inputs.presence.sum(axis=1) > 0) & ~find_removed_documents(view)
    rows = np.flatnonzero(is_training[: basis.row_count])
    rows = rows[sample_rows(rows.size, _MAX_TRAINING_COUNT)]
    theta, keyword_scores, presence, example_columns = _Inputs._make(table[rows] for table in inputs)
    scores = definitions.score_proportions(theta) + keyword_scores.toarray()
    scores[example_columns >= 0, example_columns[example_columns >= 0]] += _EXAMPLE_LOG_ODDS
    memberships = (theta**2 / (theta**2).sum(axis=1, keepdims=True)).astype(np.float32)
    classifier = WordClassifier.fit(presence, scores, memberships)
    is_seed = (example_columns >= 0) | (np.diff(keyword_scores.indptr) > 0)
    support = SupportModel.fit(view, rows, presence, theta.argmax(axis=1), is_seed)
    return Coder(scorer, list_code_names(view), definitions, classifier, support), inputs


def _collect_definitions(view: ModelView) -> Definitions:
    corpus, row_count, keywords = view.corpus, view.code_basis.row_count, []
    groups = [(item.topic, item.keywords, 1.0) for item in Keywords.select(view.knowledge)]
    for description in Description.select(view.knowledge):
        words = tuple(word for word in re.findall(r"\w+", description.text) if corpus.find_keyword_terms(word))
        groups.append((description.topic, words, max(len(words), 1) ** -0.5))
    for topic, words, weight in groups:
        for word in words:
            rarity = np.log(row_count / max(int((corpus.find_keyword(word) < row_count).sum()), 1))
            keywords.append((word, view.topics.index(topic), weight * (_KEYWORD_LOG_ODDS + _RARITY_WEIGHT * rarity)))
    items = ExampleTexts.select(view.knowledge)
    texts = {text.strip(): view.topics.index(item.topic) for item in items for text in item.texts}
    guided_share = len({item.topic for item in Guide.select(view.knowledge)}) / len(view.topics)
    theta_weight = _UNGUIDED_THETA_WEIGHT * (_GUIDED_THETA_WEIGHT / _UNGUIDED_THETA_WEIGHT) ** guided_share
    return Definitions(len(view.topics), keywords, texts, theta_weight)

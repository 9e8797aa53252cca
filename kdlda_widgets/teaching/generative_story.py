"""LDA's generative process."""

import numpy as np

from .._validation import validate_number
from ..charts.colors import get_topic_color
from ..corpus import Corpus
from ..widgets.commands import Snapshot, command
from .lesson import Lesson, create_example_corpus

_TOPIC_COUNT, _DOCUMENT_LENGTH, _MAX_DOCUMENTS = 3, 12, 200


class GenerativeStory(Lesson):
    """Roll the dice φ, θ, z and w to write documents.

    Parameters
    ----------
    alpha, beta : float
        The priors on documents' topics and on topics' words.
    seed : int
        Determines all random numbers.
    """

    def __init__(self, alpha: float = 0.5, beta: float = 0.3, seed: int = 0) -> None:
        self._rng, self._vocabulary = np.random.default_rng(seed), create_example_corpus().vocabulary
        self._sample_topics(alpha, beta)
        super().__init__()

    @property
    def corpus(self) -> Corpus:
        """The documents generated so far, to fit a model to."""
        return Corpus.from_tokens([[self._vocabulary[word] for _, word in document] for document in self._documents])

    @command("roll_topics")
    def _sample_topics(self, alpha: float, beta: float) -> None:
        self._alpha, self._beta = validate_number(alpha, "alpha", 0.01, 100), validate_number(beta, "beta", 0.01, 100)
        self._phi = self._rng.dirichlet([beta] * len(self._vocabulary), _TOPIC_COUNT)
        self._documents: list[list[tuple[int, int]]] = []
        self._start_document(alpha)

    @command("roll_document")
    def _start_document(self, alpha: float) -> None:
        self._alpha, self._topic = validate_number(alpha, "alpha", 0.01, 100), -1
        self._theta = self._rng.dirichlet([alpha] * _TOPIC_COUNT)
        self._documents = [*filter(None, self._documents[-_MAX_DOCUMENTS:]), []]

    @command("roll")
    def _sample_next_variable(self) -> None:
        """Sample the next token's topic or, if it has one, its word."""
        if self._topic < 0:
            self._topic = int(self._rng.choice(_TOPIC_COUNT, p=self._theta))
        else:
            word = int(self._rng.choice(len(self._vocabulary), p=self._phi[self._topic]))
            self._documents[-1].append((self._topic, word))
            self._topic = -1

    @command("write")
    def _generate_documents(self, documents: int) -> None:
        for _ in range(min(documents, _MAX_DOCUMENTS)):
            if len(self._documents[-1]) >= _DOCUMENT_LENGTH:
                self._start_document(self._alpha)
            while len(self._documents[-1]) < _DOCUMENT_LENGTH:
                self._sample_next_variable()

    def _create_snapshot(self) -> Snapshot:
        counts = np.bincount([word for tokens in self._documents for _, word in tokens], None, len(self._vocabulary))
        return {
            "vocabulary": self._vocabulary, "colours": [get_topic_color(topic) for topic in range(_TOPIC_COUNT)],
            "alpha": self._alpha, "beta": self._beta, "phi": self._phi.tolist(), "theta": self._theta.tolist(),
            "topic": self._topic, "documents": [document[-40:] for document in self._documents[-4:]],
            "tokens": int(counts.sum()), "frequencies": (counts / max(int(counts.sum()), 1)).tolist(),
        }  # fmt: skip

"""Collapsed Gibbs sampling, one token at a time."""

import numpy as np

from .._validation import validate_integer, validate_number
from ..charts.colors import get_topic_color
from ..corpus import Corpus
from ..inference.arrays import UNASSIGNED
from ..inference.grid import build_grid
from ..inference.random_numbers import derive_key
from ..inference.sampler import Sampler
from ..knowledge import TopicInSet, compile_knowledge
from ..widgets.commands import Snapshot, command
from .lesson import Lesson, create_example_corpus


class GibbsStepper(Lesson):
    """Redraw one token's topic at a time, and see the three factors behind each draw.

    Parameters
    ----------
    corpus : Corpus, optional
        At most 300 tokens. By default five short documents.
    n_topics : int
        From 2 to 6.
    alpha, beta : float
        The priors on documents' topics and on topics' words.
    seed : int
        Determines all random numbers.
    """

    def __init__(
        self, corpus: Corpus | None = None, n_topics: int = 2, alpha: float = 0.5, beta: float = 0.1, seed: int = 0
    ) -> None:
        self._corpus = corpus = create_example_corpus() if corpus is None else corpus
        validate_integer(corpus.n_tokens, "corpus.n_tokens", 1, 300)
        self._topics, self._seed = list(range(validate_integer(n_topics, "n_topics", 2, 6))), seed
        self._alpha = np.full(n_topics, validate_number(alpha, "alpha", 1e-3, 100))
        self._beta = validate_number(beta, "beta", 1e-3, 100)
        self._grid = build_grid(corpus.words, corpus.document_starts, corpus.frequencies)
        self.assignments = np.random.default_rng(seed).integers(n_topics, size=corpus.n_tokens).astype(np.int16)
        self._sets_by_word: dict[str, TopicInSet] = {}
        self._strength = 0.9
        self._token, self._draw_count, self._is_drawn = 0, 0, False
        super().__init__()

    def _create_sampler(self) -> tuple[Sampler, int]:
        """The models' sampler, with the selected token out of its counts; and that token's class."""
        constraints = compile_knowledge(self._corpus, list(self._sets_by_word.values()), self._topics, self._beta)
        (assignments := self.assignments.copy())[self._token] = UNASSIGNED
        return Sampler(self._grid, constraints, assignments, None, self._beta, 1), constraints.class_ids[self._token]

    @command("step")
    def _run_step(self) -> None:
        """Draw the selected token's topic or, if that is done, select the next token."""
        if self._is_drawn:
            self._select_token((self._token + 1) % self._corpus.n_tokens)
            return
        sampler, self._draw_count, self._is_drawn = self._create_sampler()[0], self._draw_count + 1, True
        sampler.sample_unassigned(self._alpha, derive_key(self._seed, self._draw_count))
        self.assignments = sampler.get_assignments()

    @command("sweep")
    def _run_sweep(self) -> None:
        for _ in range(2 * self._corpus.n_tokens):
            self._run_step()

    @command("choose")
    def _select_token(self, token: int) -> None:
        self._token, self._is_drawn = validate_integer(token, "token", 0, self._corpus.n_tokens - 1), False

    @command("place")
    def _restrict_word(self, token: int, topic: int | None) -> None:
        """Restrict the token's word to `topic`, or release it if that is None."""
        self._select_token(token)
        self._sets_by_word.pop(word := self._corpus.vocabulary[self._corpus.words[token]], None)
        if topic is not None:
            self._sets_by_word[word] = TopicInSet([self._topics[topic]], [word], strength=self._strength)

    @command("set_strength")
    def _set_strength(self, strength: float) -> None:
        """Set the strength of all restrictions, existing and future."""
        self._strength = validate_number(strength, "strength", 0, 1)
        self._sets_by_word = {
            word: TopicInSet(item.topics, [word], strength=self._strength) for word, item in self._sets_by_word.items()
        }

    def _create_snapshot(self) -> Snapshot:
        corpus, (sampler, token_class), topic_count = self._corpus, self._create_sampler(), len(self._topics)
        document_counts = sampler.document_topic[corpus.find_documents(np.array(self._token)), :topic_count]
        word_counts, totals = sampler.get_word_counts(corpus.words[self._token]), sampler.topic_totals[:topic_count]
        beta, beta_sum = self._beta, self._beta * len(corpus.vocabulary)
        knowledge_factors = np.exp(sampler.compute_class_log_factors()[token_class])
        factors = np.array(
            [document_counts + self._alpha, (word_counts + beta) / (totals + beta_sum), knowledge_factors]
        )
        product = factors.prod(axis=0)
        return {
            "documents": [corpus.tokens(row) for row in range(len(corpus))], "starts": corpus.document_starts.tolist(),
            "assignments": self.assignments.tolist(), "colours": [get_topic_color(topic) for topic in self._topics],
            "token": self._token, "drawn": self._is_drawn, "factors": factors.tolist(), "product": product.tolist(),
            "chances": (product / product.sum()).tolist(), "strength": self._strength,
            "workings": [
                [f"{count} + {self._alpha[0]:g}" for count in document_counts],
                [f"({count} + {beta:g}) / ({total} + {beta_sum:g})" for count, total in zip(word_counts, totals, strict=True)],
            ],
            "sets": {word: item.topics[0] for word, item in self._sets_by_word.items()},
        }  # fmt: skip

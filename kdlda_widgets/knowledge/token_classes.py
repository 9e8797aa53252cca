"""Partitions tokens into classes, within which all knowledge treats them alike."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..corpus import Corpus
from ..inference.arrays import Array, Forest, TokenClasses

MAX_CLASS_COUNT = 2**16 - 1

type Role = tuple[int, bool, bool]  # a coupling term's index, and whether the token is on its first and second side


class _TokenClass(NamedTuple):
    log_factors: bytes
    closure: int = -1
    band: int = -1
    roles: tuple[Role, ...] = ()


class TokenClassBuilder:
    def __init__(self, corpus: Corpus, forest: Forest, topic_count: int) -> None:
        default = _TokenClass(np.zeros(topic_count).tobytes())
        self._ids, self._classes = {default: 0}, [default]
        word_classes = np.zeros(len(corpus.vocabulary), np.uint16)
        nodes = zip(forest.word_closures.tolist(), forest.word_vertices.tolist(), strict=True)
        word_classes[forest.words] = [self._get_class_id(default._replace(closure=c, band=b)) for c, b in nodes]
        self.token_classes = word_classes[corpus.words] if forest.words.size else np.zeros(corpus.n_tokens, np.uint16)

    @property
    def roles(self) -> list[tuple[Role, ...]]:
        return [token_class.roles for token_class in self._classes]

    def add_log_factors(self, positions: Array, log_factors: Array) -> None:
        def add_factors(token_class: _TokenClass) -> _TokenClass:
            row = np.frombuffer(token_class.log_factors) + log_factors
            return token_class._replace(log_factors=(row - row.max() if np.isfinite(row).any() else row).tobytes())

        self._reclassify_tokens(positions, add_factors)

    def add_role(self, positions: Array, role: Role) -> None:
        self._reclassify_tokens(positions, lambda token_class: token_class._replace(roles=(*token_class.roles, role)))

    def build_classes(self) -> TokenClasses:
        log_factors, closures, bands, _ = zip(*self._classes, strict=True)
        return TokenClasses(np.array([np.frombuffer(row) for row in log_factors]), np.array(closures), np.array(bands))

    def _reclassify_tokens(self, positions: Array, update: Callable[[_TokenClass], _TokenClass]) -> None:
        old_ids, new_ids = self.token_classes[positions], np.zeros(len(self._classes), np.uint16)
        for class_id in np.flatnonzero(np.bincount(old_ids)):
            new_ids[class_id] = self._get_class_id(update(self._classes[class_id]))
        self.token_classes[positions] = new_ids[old_ids]

    def _get_class_id(self, token_class: _TokenClass) -> int:
        if token_class not in self._ids:
            if len(self._classes) == MAX_CLASS_COUNT:
                raise ValueError(
                    f"The knowledge gives more than {MAX_CLASS_COUNT:,} token classes, which is the limit."
                )
            self._ids[token_class] = len(self._classes)
            self._classes.append(token_class)
        return self._ids[token_class]

"""Finds keywords, which may be phrases and contain `*`, in documents as they were written."""

import fnmatch
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .config import PreprocessingConfig
from .tokenizing import tokenize_texts
from .tokens import SENTENCE_BREAK, Array, Tokens

_WILDCARD_LETTER = "\u01c2"  # stands for `*` in the tokenizer, which drops punctuation
_SEPARATOR = re.compile("[- ]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


@lru_cache(maxsize=10_000)
def _tokenize_keyword(keyword: str) -> list[str]:
    tokens = tokenize_texts([keyword.replace("*", _WILDCARD_LETTER)])
    return [tokens.forms[code].replace(_WILDCARD_LETTER, "*") for code in tokens.codes]


class KeywordIndex:
    """The positions of each form. Letter case is ignored, and a hyphen counts as a space."""

    def __init__(self, tokens: Tokens, config: PreprocessingConfig) -> None:
        tokens = tokens.map_forms(str.casefold)
        parts = {
            code: [(part, 0, 0) for part in _SEPARATOR.split(form)]
            for code, form in enumerate(tokens.forms)
            if _SEPARATOR.search(form)
        }
        self._tokens, self._config = (tokens := tokens.split_forms(parts)), config
        self._codes = {form: code for code, form in enumerate(tokens.forms)}
        self._positions = np.argsort(tokens.codes, kind="stable").astype(np.int32)
        self._offsets, self._document_ends = np.append(0, tokens.count_forms().cumsum()), tokens.lengths.cumsum()
        self._continues = tokens.find_continuations(SENTENCE_BREAK)

    def find_documents(self, keyword: str) -> Array:
        """The ascending rows that contain `keyword`."""
        patterns = [part for form in _tokenize_keyword(keyword) for part in _SEPARATOR.split(self._config.fold(form))]
        positions = self._find_phrase([*filter(None, patterns)] or [keyword])
        if self._config.source != "texts":  # another program's tokens may contain any punctuation
            positions = np.append(positions, self._find_phrase(_SEPARATOR.split(keyword)))
        return np.unique(np.searchsorted(self._document_ends, positions, "right"))

    def _find_phrase(self, patterns: Sequence[str]) -> Array:
        ranges = [self._positions[self._offsets[code] : self._offsets[code + 1]] for code in self._match(patterns[0])]
        positions = np.concatenate([self._positions[:0], *ranges])
        for pattern in patterns[1:]:
            positions = positions[self._continues[positions + 1]] + 1
            positions = positions[np.isin(self._tokens.codes[positions], self._match(pattern))]
        return positions

    def _match(self, pattern: str) -> list[int]:
        pattern = f"*{pattern}*" if _UNSPACED.search(pattern) else pattern.casefold()
        forms = match_wildcards(self._tokens.forms, pattern) if "*" in pattern else [pattern]
        return [self._codes[form] for form in forms if form in self._codes]


def match_wildcards(words: Sequence[str], pattern: str) -> list[str]:
    """The `words` that match `pattern`, in which `*` is the only special character."""
    expression = re.compile(fnmatch.translate(re.sub(r"[?\[]", r"[\g<0>]", pattern)), re.IGNORECASE)
    return list(filter(expression.match, words))

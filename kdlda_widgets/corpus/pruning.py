"""Selects the vocabulary by document frequency, and encodes tokens in it."""

from compression import zlib
from fractions import Fraction
from itertools import repeat
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from .._jit import kernel
from .tokens import SENTENCE_BREAK, Array, Tokens

STOP_WORD, TOO_RARE, TOO_COMMON = "a stop word", "too rare", "too common"

# The default keeps words in at least this many documents, as far as the vocabulary stays within this size.
# Fixed sizes, unlike thresholds that rise with the corpus, never make one more document shrink the vocabulary.
_DEFAULT_VOCABULARY_SIZES = {1: 300, 2: 20_000, 5: np.inf}


class Pruning(NamedTuple):
    reasons: dict[str, Array]  # by reason for dropping: a mask over the forms
    is_kept: Array  # by form
    min_df: int  # every form that is too rare occurs in fewer documents
    max_df: int | None


def prune_forms(
    tokens: Tokens, is_stop_word: Array, is_protected: Array, min_df: float | None, max_df: float | None
) -> Pruning:
    """Decide which forms enter the vocabulary. `is_stop_word` and `is_protected` are masks over the forms."""
    document_count, frequencies = int(np.count_nonzero(tokens.lengths)), np.zeros(len(tokens.forms), np.int64)
    _count_documents(tokens.codes, tokens.lengths, np.full(len(tokens.forms), -1), frequencies)
    is_word = np.fromiter(map(bool, tokens.forms), bool, len(tokens.forms)) & (frequencies > 0)
    is_candidate = is_word & ~is_stop_word & ~is_protected
    if min_df is None:
        is_rare = _find_rare_forms(tokens.forms, frequencies, is_candidate)
        minimum = int(frequencies[is_rare].max(initial=0)) + 1
    else:
        minimum = -int(-_count_threshold("min_df", min_df, document_count) // 1)
        is_rare = is_candidate & (frequencies < minimum)
    maximum = None if max_df is None else int(_count_threshold("max_df", max_df, document_count))
    is_common = is_candidate & ~is_rare & (frequencies > (document_count if maximum is None else maximum))
    reasons = {STOP_WORD: is_word & is_stop_word & ~is_protected, TOO_RARE: is_rare, TOO_COMMON: is_common}
    return Pruning(reasons, is_word & ~np.any(list(reasons.values()), axis=0), minimum, maximum)


def _count_threshold(name: str, value: float, document_count: int) -> Fraction:
    if isinstance(value, Integral) and value >= 0:
        return Fraction(int(value))
    if isinstance(value, Real) and 0 <= value <= 1:
        return Fraction(float(value)).limit_denominator(10**9) * document_count  # 0.07 × 100 exceeds 7 in floats
    raise ValueError(f"{name} must be a whole number of documents or a share from 0 to 1, not {value!r}.")


def _find_rare_forms(forms: list[str], frequencies: Array, is_candidate: Array) -> Array:
    codes = np.flatnonzero(is_candidate)
    counts = frequencies[codes]
    size = int(max(min(int((counts >= minimum).sum()), limit) for minimum, limit in _DEFAULT_VOCABULARY_SIZES.items()))
    is_rare = np.zeros(len(forms), bool)
    if size < codes.size:
        threshold = np.sort(counts)[-size]
        is_rare[codes[counts < threshold]] = True
        # A checksum breaks ties independently of the alphabet and of the order of the rows.
        tied = sorted(
            codes[counts == threshold].tolist(), key=lambda code: zlib.crc32(forms[code].encode(errors="replace"))
        )
        is_rare[tied[size - (counts > threshold).sum() :]] = True
    return is_rare


@kernel
def _count_documents(codes: Array, lengths: Array, last_documents: Array, frequencies: Array) -> None:
    first = 0
    for document in range(lengths.size):
        for code in codes[first : first + lengths[document]]:
            frequencies[code] += last_documents[code] != document
            last_documents[code] = document
        first += lengths[document]


def encode_in_vocabulary(tokens: Tokens, word_ids: dict[str, int]) -> tuple[Array, Array, Array]:
    """Word ids, document starts and sentence starts, without the tokens of other words."""
    ids = np.fromiter(map(word_ids.get, tokens.forms, repeat(-1)), np.int32, len(tokens.forms))
    words = np.empty(tokens.count_forms()[ids >= 0].sum(), np.int32)
    document_starts, starts_sentence = np.zeros(tokens.lengths.size + 1, np.int64), np.zeros(words.size + 1, bool)
    _filter_tokens(tokens.codes, tokens.lengths, tokens.breaks, ids, words, document_starts, starts_sentence)
    starts_sentence[document_starts] = True
    return words, document_starts, np.flatnonzero(starts_sentence)


@kernel
def _filter_tokens(
    codes: Array,
    lengths: Array,
    breaks: Array,
    ids: Array,
    words: Array,
    document_starts: Array,
    starts_sentence: Array,
) -> None:
    first, kept_count = 0, 0
    for document in range(lengths.size):
        for token in range(first, first + lengths[document]):
            if breaks[token] == SENTENCE_BREAK:
                starts_sentence[kept_count] = True
            if ids[codes[token]] >= 0:
                words[kept_count] = ids[codes[token]]
                kept_count += 1
        first, document_starts[document + 1] = first + lengths[document], kept_count

"""Detects the languages of a corpus from their stop words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .stop_lists import LANGUAGES, get_language_code, get_language_name, get_stop_list
from .tokens import Tokens

_SAMPLE_DOCUMENT_COUNT, _SAMPLE_LENGTH = 1500, 30
_MIN_TOKEN_SHARE = 0.1  # that the main language's stop list must match; English is assumed otherwise
_MIN_DOCUMENT_SHARE = 0.01  # that each further language must have
_MIN_MATCH_SHARE = 0.2  # of a document's tokens, for it to count towards a further language


class Detection(NamedTuple):
    languages: tuple[str, ...]  # the commonest first
    content_words: frozenset[str] = frozenset()  # in one language's stop list, but mostly used in another language


def parse_languages(names: str | Iterable[str]) -> tuple[str, ...] | None:
    """The languages that `names` lists, or None if it is a list of words."""
    if isinstance(names, str):
        return (get_language_name(names),)
    lowercase_names = [str(name).lower() for name in names]
    # Most language codes are also stop words, so only a list with "en" is taken for codes.
    codes = {get_language_code(language) for language in LANGUAGES} if "en" in lowercase_names else set()
    if not lowercase_names or lowercase_names == ["en"] or not set(lowercase_names) <= {*LANGUAGES, *codes}:
        return None
    return tuple(dict.fromkeys(map(get_language_name, lowercase_names)))


def detect_languages(tokens: Tokens) -> Detection:
    rows = np.flatnonzero(tokens.lengths)
    rows = np.random.default_rng(0).permutation(rows)[:_SAMPLE_DOCUMENT_COUNT]
    if not rows.size:
        return Detection(("english",))
    lengths = np.minimum(tokens.lengths[rows], max(_SAMPLE_LENGTH, _SAMPLE_LENGTH * 500 // rows.size))
    offsets = lengths.cumsum() - lengths
    positions = np.repeat((tokens.lengths.cumsum() - tokens.lengths)[rows] - offsets, lengths) + np.arange(
        lengths.sum()
    )
    distinct_codes, codes = np.unique(tokens.codes[positions], return_inverse=True)
    folded = [tokens.forms[code].casefold().replace("\u2019", "'") for code in distinct_codes.tolist()]
    index_by_word = {word: index for index, word in enumerate(dict.fromkeys(folded))}
    codes = np.array([index_by_word[word] for word in folded])[codes]
    is_listed = np.zeros((len(index_by_word), len(LANGUAGES)), bool)
    for column, language in enumerate(LANGUAGES):
        words = get_stop_list(language) & index_by_word.keys()
        is_listed[[index_by_word[word] for word in words if len(word) > 1 or not word.isascii()], column] = True
    matches = np.add.reduceat(is_listed[codes], offsets, dtype=np.int32)  # documents × languages

    totals = matches.sum(axis=0)
    columns = [int(totals.argmax()) if totals.max() >= _MIN_TOKEN_SHARE * lengths.sum() else 0]
    while True:
        # The margin keeps out a related language that shares most stop words with a chosen one.
        minimum = np.maximum(1.5 * matches[:, columns].max(axis=1) + 1, np.maximum(_MIN_MATCH_SHARE * lengths, 2))
        is_better = matches >= minimum[:, None]
        column = int((matches * is_better).sum(axis=0).argmax())
        if is_better[:, column].sum() < _MIN_DOCUMENT_SHARE * rows.size:
            break
        columns.append(column)

    token_columns = np.repeat(np.array(columns)[matches[:, columns].argmax(axis=1)], lengths)
    balance = np.bincount(codes, np.where(is_listed[codes, token_columns], -1, 1))
    is_content = (balance > 0) & is_listed[:, columns].any(axis=1)
    content_words = frozenset(word for word, index in index_by_word.items() if is_content[index])
    return Detection(tuple(LANGUAGES[column] for column in columns), content_words)

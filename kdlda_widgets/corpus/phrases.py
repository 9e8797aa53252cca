"""Runs of words that count as one term, such as "health care"."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .tokens import SENTENCE_BREAK, Array, Tokens

_MIN_COUNT, _MIN_NPMI = 10, 0.5


def find_phrases(tokens: Tokens, is_content: Array) -> list[str]:
    """Pairs of different content words that are adjacent far more often than by chance. `is_content` is by form."""
    first, second, form_count = tokens.codes[:-1], tokens.codes[1:], len(tokens.forms)
    is_pair = (
        tokens.find_continuations(SENTENCE_BREAK)[1:-1] & is_content[first] & is_content[second] & (first != second)
    )
    pairs, counts = np.unique(first[is_pair].astype(np.int64) * form_count + second[is_pair], return_counts=True)
    first, second = np.divmod(pairs[counts >= _MIN_COUNT], form_count)
    joint, shares = counts[counts >= _MIN_COUNT] / tokens.codes.size, tokens.count_forms() / max(tokens.codes.size, 1)
    is_phrase = np.log(joint / shares[first] / shares[second]) / -np.log(joint) >= _MIN_NPMI
    return sorted(
        f"{tokens.forms[left]} {tokens.forms[right]}"
        for left, right in zip(first[is_phrase], second[is_phrase], strict=True)
    )


def join_phrases(tokens: Tokens, phrases: Sequence[str]) -> Tokens:
    """Replace each occurrence of a phrase by one token, the longest and then the leftmost first."""
    code_by_form = {form: code for code, form in enumerate(tokens.forms)}
    known = [phrase for phrase in phrases if all(word in code_by_form for word in phrase.split(" "))]
    if not known:
        return tokens
    is_free, continues, runs = np.ones(tokens.codes.size + 1, bool), tokens.find_continuations(SENTENCE_BREAK), []
    for length in sorted({phrase.count(" ") + 1 for phrase in known}, reverse=True):
        indices = np.array([index for index, phrase in enumerate(known) if phrase.count(" ") + 1 == length])
        table = np.array([[code_by_form[word] for word in known[index].split(" ")] for index in indices])
        starts = np.flatnonzero(np.isin(tokens.codes, table[:, 0]) & is_free[:-1])
        for step in range(1, length):
            starts = starts[continues[starts + step] & is_free[starts + step]]
            starts = starts[np.isin(tokens.codes[starts + step], table[:, step])]
        matches = pd.MultiIndex.from_arrays(list(table.T)).get_indexer(
            pd.MultiIndex.from_arrays([tokens.codes[starts + step] for step in range(length)])
        )
        starts, matches = starts[matches >= 0], matches[matches >= 0]
        is_disjoint = np.diff(starts, prepend=-length) >= length
        starts = starts[is_disjoint]
        runs.append((starts, starts + length - 1, indices[matches[is_disjoint]]))
        for step in range(length):
            is_free[starts + step] = False
    firsts, lasts, phrase_indices = map(np.concatenate, zip(*runs, strict=True))
    return tokens.join_runs(firsts, lasts, known, phrase_indices)

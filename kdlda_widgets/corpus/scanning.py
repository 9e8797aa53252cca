"""Finds chunks and sentence boundaries in texts, in one compiled pass over their code points.

A chunk is a run of word characters with the symbols inside it, such as "AT&T" or "red/green". Version 1 of the
tokenizer, which older saved models use, allows only apostrophes there.
"""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import regex

from .._jit import kernel
from .markup import PADDING
from .tokens import CLAUSE_BREAK, NO_BREAK, SENTENCE_BREAK, Array, Tokens

EMOJI = (
    r"[[\p{Extended_Pictographic}\p{Regional_Indicator}]--[\x00-\u22ff\u25a0-\u25ff]]"  # without ©, arrows and bullets
)

_OTHER, _WORD, _CONNECTOR, _SUFFIX, _SPACE, _NEWLINE, _PERIOD, _TERMINATOR, _WIDE_TERMINATOR, _COMMA = range(10)
_CLASSES_VERSION_1 = {
    **dict.fromkeys("'\u2019", _CONNECTOR),
    **dict.fromkeys("!?\u2026\u061f", _TERMINATOR),
    **dict.fromkeys("\u3002\uff01\uff1f\u0964", _WIDE_TERMINATOR),
    **dict.fromkeys(",;:()\u2013\u2014\uff0c", _COMMA),
    **dict.fromkeys("\u00ad\u200c", _WORD),  # the soft hyphen and the non-joiner occur inside words
    **dict.fromkeys("\ufe0e\ufe0f", _OTHER),  # Unicode classifies them as marks, but they belong to emoji
    ".": _PERIOD,
    "\n": _NEWLINE,
}
_CLASSES = _CLASSES_VERSION_1 | {
    **dict.fromkeys("-\u2010\u2011&/@_\u00b7\u05f3\u05f4", _CONNECTOR),
    **dict.fromkeys("+#", _SUFFIX),
    **dict.fromkeys(f"\u200d\ufe0f{PADDING}", _WORD),
}
_EMOJI_PART = regex.compile(rf"{EMOJI}|\p{{Emoji_Modifier}}", regex.V1)
_PERIOD_BREAK = 2  # a sentence break, unless the preceding chunk is an abbreviation
_ABBREVIATIONS = frozenset(["mr", "mrs", "ms", "dr", "prof", "st", "jr", "sr", "vs", "gen", "sen", "gov", "nr", "bzw"])
_BATCH_CHARACTER_COUNT = 6_000_000


def scan_texts(texts: Sequence[str], version: int, with_spans: bool = False) -> Iterator[Tokens]:
    """Yield the chunks of `texts` as written, in batches of consecutive texts."""
    offsets = np.cumsum([0, *(len(text) + 3 for text in texts)])
    first = 0
    while first < len(texts):
        end = min(int(np.searchsorted(offsets, offsets[first] + _BATCH_CHARACTER_COUNT)), len(texts))
        joined = "\n\n\n".join([*texts[first:end], ""])
        yield _scan_batch(joined, offsets[first : end + 1] - offsets[first], version, with_spans)
        first = end


def _classify_character(character: str, version: int) -> int:
    classes = _CLASSES if version > 1 else _CLASSES_VERSION_1
    if character in classes:
        return classes[character]
    if character.isspace():
        return _SPACE
    is_word = unicodedata.category(character)[0] in "LMN" or (version > 1 and _EMOJI_PART.match(character))
    return _WORD if is_word else _OTHER


def _is_abbreviation(chunk: str) -> bool:
    ending = chunk.rpartition(".")[2]
    return (len(ending) == 1 and ending.isalpha()) or ending.lower() in _ABBREVIATIONS


@kernel
def _mark_present(code_points: Array, is_present: Array) -> None:
    for code_point in code_points:
        is_present[code_point] = 1


@kernel
def _find_chunks(
    code_points: Array, classes: Array, joins_periods: bool, hashes: Array, starts: Array, ends: Array, breaks: Array
) -> int:
    """Return the chunk count. `code_points` must end with three newlines, which stop every lookahead."""
    count, i, pending_break, break_at_space, newline_count = 0, 0, SENTENCE_BREAK, NO_BREAK, 0
    while i < code_points.size:
        category = classes[code_points[i]]
        follows_chunk = count > 0 and ends[count - 1] == i
        if category == _WORD or (
            joins_periods
            and category == _PERIOD
            and classes[code_points[i + 1]] == _WORD
            and classes[code_points[i - 1]] in (_SPACE, _NEWLINE, _COMMA)  # as in ".NET"
        ):
            start, digest = i, np.uint64(0xCBF29CE484222325)
            while category in (_WORD, _SUFFIX) or (
                (category == _CONNECTOR or (joins_periods and category == _PERIOD))
                and classes[code_points[i + 1]] == _WORD
            ):
                digest = (digest ^ np.uint64(code_points[i])) * np.uint64(0x9E3779B97F4A7C15)
                digest ^= digest >> np.uint64(29)
                i += 1
                category = classes[code_points[i]]
            break_at_space, newline_count = NO_BREAK, 0
            if code_points[i] == ord(":") and code_points[i + 1] == ord("/") and code_points[i + 2] == ord("/"):
                while classes[code_points[i]] != _SPACE and classes[code_points[i]] != _NEWLINE:  # skip the URL
                    i += 1
                continue
            hashes[count], starts[count], ends[count], breaks[count] = digest, start, i, pending_break
            count, pending_break = count + 1, NO_BREAK
            continue
        if category == _PERIOD:
            break_at_space = _PERIOD_BREAK if follows_chunk else SENTENCE_BREAK
        elif category == _TERMINATOR:
            break_at_space = SENTENCE_BREAK
        elif category in (_SPACE, _NEWLINE):
            newline_count += category == _NEWLINE
            pending_break = max(pending_break, break_at_space)
        if category == _WIDE_TERMINATOR or newline_count > 1:
            pending_break = SENTENCE_BREAK
        elif category in (_COMMA, _PERIOD, _TERMINATOR) or code_points[i] == ord("-"):
            pending_break = max(pending_break, CLAUSE_BREAK)
        i += 1
    return count


def _scan_batch(text: str, offsets: Array, version: int, with_spans: bool) -> Tokens:
    code_points = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    classes = np.zeros(0x110000, np.uint8)
    _mark_present(code_points, classes)
    present = np.flatnonzero(classes)
    classes[present] = [_classify_character(chr(code_point), version) for code_point in present]

    buffers = [np.empty(code_points.size // 2 + 1, dtype) for dtype in (np.uint64, np.int64, np.int64, np.uint8)]
    count = _find_chunks(code_points, classes, version > 1, *buffers)
    hashes, starts, ends, breaks = (buffer[:count] for buffer in buffers)
    codes, distinct_hashes = pd.factorize(hashes)
    examples = np.empty(distinct_hashes.size, np.int64)
    examples[codes] = np.arange(count)
    forms = [text[start:end] for start, end in zip(starts[examples].tolist(), ends[examples].tolist(), strict=True)]

    after_period, break_by_form = np.flatnonzero(breaks == _PERIOD_BREAK), np.zeros(len(forms), np.uint8)
    before_period = np.unique(codes[after_period - 1])
    break_by_form[before_period] = [
        SENTENCE_BREAK * (not _is_abbreviation(forms[code])) for code in before_period.tolist()
    ]
    breaks[after_period] = break_by_form[codes[after_period - 1]]
    lengths = np.diff(np.searchsorted(starts, offsets))
    spans = np.column_stack([starts, ends]) - np.repeat(offsets[:-1], lengths)[:, None] if with_spans else None
    return Tokens(forms, codes.astype(np.int32), lengths, breaks.copy(), spans)

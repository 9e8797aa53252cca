"""Splits texts into tokens as they are written, by the built-in rules, a user's function or a fixed vocabulary."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import chain, filterfalse

import numpy as np
import regex

from .markup import PADDING, mask_markup
from .scanning import EMOJI, scan_texts
from .tokens import SENTENCE_BREAK, Part, Tokens, concatenate_tokens, encode_tokens

type Tokenizer = Callable[[str], Iterable[str]]

TOKENIZER_VERSION = 2

_LETTER = r"[[\p{L}\p{M}\p{N}\u00ad\u200c\u200d]--[\ufe0e\ufe0f\u20e3]]"
# Country codes count only in lower case, since "fin.De" is a missing space.
_TOP_LEVEL_DOMAIN = r"(?:(?:com?|org|ac|gov)\.[a-z]{2}|(?i:com|org|net|edu|gov)|io|de|fr|uk|nl|ch|eu|ru|pl|ca|au)"
_PICTOGRAPH = rf"{EMOJI}[\p{{Emoji_Modifier}}\ufe0f]*"


def _create_token_pattern(letter: str, alphanumeric: str) -> str:
    connector = r"(?:['\u2019\u05f3\u05f4]|(?<=[lL])\u00b7(?=[lL]))"  # apostrophes, geresh, gershayim, Catalan l·l
    word, end = rf"{alphanumeric}++(?:{connector}{alphanumeric}++)*+", rf"(?:['\u2019]s)?(?!{alphanumeric})"
    return "|".join([
        rf"(?:{alphanumeric}++[.\-]){{0,3}}?{alphanumeric}++\.{_TOP_LEVEL_DOMAIN}{end}",  # amazon.com
        rf"{letter}(?:\.{letter})+{end}",  # U.S.
        rf"(?:{letter}{{1,2}}+|(?i:notepad|clang))\+\+[0-9]*(?!\+)|{letter}#(?!{letter})",  # C++, C#
        rf"{letter}{{1,2}}+&{letter}{{1,2}}{end}",  # AT&T
        rf"{alphanumeric}*+\.(?i:js|net){end}",  # Node.js
        r"^[0-9]{1,2}/[0-9]{1,2}$",  # 9/11
        rf"{word}(?:[\-\u2010\u2011]{word})*+",
    ])  # fmt: skip


_EMOJI_SEQUENCE = rf"\p{{Regional_Indicator}}{{2}}|{_PICTOGRAPH}(?:\u200d{_PICTOGRAPH})*"
_TOKEN = regex.compile(f"{_EMOJI_SEQUENCE}|{_create_token_pattern(r'\p{L}', _LETTER)}", regex.V1)
_ASCII_TOKEN = re.compile(_create_token_pattern("[a-zA-Z]", "[a-zA-Z0-9]"))  # several times faster
_PLAIN_WORD = re.compile(r"[^\W_]++(?:['\u2019-][^\W_]++)*+")
_ADDRESS = re.compile(rf"\w@[\w-]+\.\w\w|^www\.|\.(?:(?!net/){_TOP_LEVEL_DOMAIN}|co|ly|gl|be)/", re.IGNORECASE)
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]{6,}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{16,}")
_EDGE_PUNCTUATION = regex.compile(r"^\p{P}+|['\u2019]s\p{P}*+$|(?<!\p{P})\p{P}++$")
_SEARCH_WINDOW = 200  # characters within which a custom tokenizer's next token is looked for


def tokenize_texts(texts: Sequence[str], version: int = TOKENIZER_VERSION, with_spans: bool = False) -> Tokens:
    if version == 1:
        return concatenate_tokens(scan_texts(texts, version, with_spans))
    chunks = concatenate_tokens(scan_texts([mask_markup(text) for text in texts], version, with_spans))
    return chunks.split_forms({
        code: _split_chunk(form) for code, form in enumerate(chunks.forms) if not (form.isalnum() or _PLAIN_WORD.fullmatch(form))
    })  # fmt: skip


def _split_chunk(chunk: str) -> list[Part]:
    offsets: Sequence[int] = range(len(chunk) + 1)
    if PADDING in chunk:
        offsets = [0, *(index + 1 for index, character in enumerate(chunk) if character != PADDING)]
        chunk = chunk.replace(PADDING, "")
    pattern = _ASCII_TOKEN if chunk.isascii() else _TOKEN
    matches = () if "." in chunk and _ADDRESS.search(chunk) else pattern.finditer(chunk)
    return [(match[0], offsets[match.start()], offsets[match.end()]) for match in matches] or [("", 0, 0)]


def check_word_spacing(tokens: Tokens) -> None:
    """Raise ValueError for scripts without spaces, whose clauses would each count as one word."""
    if not _UNSPACED.search(" ".join(filterfalse(str.isascii, tokens.forms))):
        return
    character_counts = np.array([len(form) for form in tokens.forms]) * tokens.count_forms()
    is_unspaced = np.array([not form.isascii() and bool(_UNSPACED.search(form)) for form in tokens.forms], bool)
    if character_counts[is_unspaced].sum() > character_counts.sum() / 3:
        raise ValueError(
            "These texts are written without spaces between words, as Chinese, Japanese and Thai are. "
            "Pass a tokenizer that finds the words, such as tokenizer=jieba.lcut for Chinese."
        )


def apply_tokenizer(texts: Sequence[str], tokenizer: Tokenizer) -> Tokens:
    """`tokenizer` receives whole texts; sentence breaks are found afterwards by locating its tokens in the text."""
    documents = [tokenizer(text) if text else [] for text in texts]
    if any(isinstance(document, str) or not isinstance(document, Iterable) for document in documents):
        raise ValueError("The tokenizer must return a list of strings for each text.")
    tokens = encode_tokens(documents)
    forms, first = [form.lower() for form in tokens.forms], 0
    sentence_offsets = chain.from_iterable(
        np.split(np.where(batch.breaks == SENTENCE_BREAK, batch.spans[:, 0], 0), batch.lengths.cumsum()[:-1])
        for batch in scan_texts(texts, 1, with_spans=True)
        if batch.spans is not None
    )
    for text, length, offsets in zip(texts, tokens.lengths.tolist(), sentence_offsets, strict=True):
        if offsets.any():
            lowercase_text, cursor, token_offsets = text.lower(), 0, []
            for code in tokens.codes[first : first + length].tolist():
                offset = lowercase_text.find(forms[code], cursor, cursor + _SEARCH_WINDOW)
                token_offsets.append(max(offset, cursor))
                cursor = cursor if offset < 0 else offset + len(forms[code])
            sentence_starts = np.searchsorted(token_offsets, offsets[offsets > 0])
            tokens.breaks[first + sentence_starts[sentence_starts < length]] = SENTENCE_BREAK
        first += length
    return tokens


def create_vocabulary_tokenizer(vocabulary: Collection[str]) -> Tokenizer:
    """A tokenizer for a vocabulary that another program made, whose words may contain any punctuation."""
    is_lowercase = all(word == word.lower() for word in vocabulary)

    def find_word(form: str) -> str | None:
        spellings = (form, form.lower(), form.casefold()) if is_lowercase else (form,)
        return next((spelling for spelling in spellings if spelling in vocabulary), None)

    @cache
    def split_chunk(chunk: str) -> list[str]:
        if word := find_word(chunk) or find_word(chunk.rstrip(".,;:!?")) or find_word(_EDGE_PUNCTUATION.sub("", chunk)):
            return [word]
        parts = [part for part, _, _ in _split_chunk(chunk) if part]
        if parts == [chunk]:
            parts = regex.findall(rf"{_LETTER}+", chunk, flags=regex.V1)
            return [find_word(part) or (part.lower() if is_lowercase else part) for part in parts]
        return [word for part in parts for word in split_chunk(part)]

    return lambda text: [word for chunk in text.split() for word in split_chunk(chunk)]

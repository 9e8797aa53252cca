"""A sequence of tokens as integer codes, and the operations that rename, split and join them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, compress, count
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._jit import kernel
from ..io.adapters import replace_surrogates

Array = NDArray[Any]
type Part = tuple[str, int, int]  # a form, and its start and end within the token that it was split from

MAX_TOKENS = 500_000_000
NO_BREAK, CLAUSE_BREAK, SENTENCE_BREAK = 0, 1, 3


class Tokens(NamedTuple):
    forms: list[str]  # "" is a token that is not a word, such as a number
    codes: Array  # by token: its index in `forms`
    lengths: Array  # by document: its token count
    breaks: Array  # by token: the kind of break before it
    spans: Array | None = None  # by token: its start and end in its text

    def count_forms(self) -> Array:
        return count_codes(self.codes, len(self.forms))

    def map_forms(self, function: Callable[[str], str]) -> Tokens:
        """Replace each form by `function(form)`; equal results share one code."""
        return self.replace_forms(map(function, self.forms))

    def replace_forms(self, new_forms: Iterable[str]) -> Tokens:
        code_by_form = _create_code_table()
        new_codes = np.fromiter(map(code_by_form.__getitem__, new_forms), np.int32, len(self.forms))
        return self._replace(forms=list(code_by_form), codes=new_codes[self.codes])

    def split_forms(self, parts_by_code: Mapping[int, Sequence[Part]]) -> Tokens:
        """Replace the tokens with these codes by their parts, at least one each. Their forms stay listed, unused."""
        if not parts_by_code:
            return self
        code_by_form = _create_code_table(self.forms)
        parts = list(chain.from_iterable(parts_by_code.values()))
        part_codes = np.fromiter(map(code_by_form.__getitem__, map(itemgetter(0), parts)), np.int32, len(parts))
        part_ranges, sizes = np.zeros((len(self.forms), 2), np.int32), list(map(len, parts_by_code.values()))
        part_ranges[list(parts_by_code)] = np.column_stack([np.cumsum(sizes) - sizes, sizes])
        token_count = int(self.count_forms() @ np.maximum(part_ranges[:, 1], 1))
        codes, breaks, lengths = np.empty(token_count, np.int32), np.zeros(token_count, np.uint8), self.lengths.copy()
        _expand_tokens(self.codes, self.breaks, part_ranges, part_codes, codes, breaks, lengths)
        spans = None
        if self.spans is not None:
            spans = np.array([
                (start + part_start, min(start + part_end, end))
                for code, (start, end) in zip(self.codes.tolist(), self.spans.tolist(), strict=True)
                for _, part_start, part_end in parts_by_code.get(code) or [("", 0, end)]
            ]).reshape(-1, 2)  # fmt: skip
        return Tokens(list(code_by_form), codes, lengths, breaks, spans)

    def drop_unused_forms(self) -> Tokens:
        is_used = self.count_forms() > 0
        new_codes = is_used.cumsum(dtype=np.int32) - 1
        return self._replace(forms=list(compress(self.forms, is_used.tolist())), codes=new_codes[self.codes])

    def join_runs(self, firsts: Array, lasts: Array, new_forms: Sequence[str], form_indices: Array) -> Tokens:
        """Replace each disjoint run from `firsts` to `lasts` by the form `new_forms[form_indices]`."""
        code_by_form = {form: code for code, form in enumerate(self.forms)}
        new_codes = np.array([code_by_form.setdefault(form, len(code_by_form)) for form in new_forms], np.int32)
        codes, is_kept = self.codes.copy(), np.ones(self.codes.size, bool)
        codes[firsts] = new_codes[form_indices]
        for step in range(1, int((lasts - firsts).max(initial=0)) + 1):
            is_kept[np.minimum(firsts + step, lasts)] = False
        spans = self.spans
        if spans is not None:
            spans = spans.copy()
            spans[firsts, 1] = spans[lasts, 1]
            spans = spans[is_kept]
        lengths = np.diff(np.append(0, is_kept.cumsum())[np.append(0, self.lengths.cumsum())])
        return Tokens(list(code_by_form), codes[is_kept], lengths, self.breaks[is_kept], spans)

    def find_continuations(self, break_level: int) -> Array:
        """By token, with one False appended: whether no break of `break_level` or document start precedes it."""
        continues = np.append(self.breaks < break_level, False)
        continues[np.append(0, self.lengths.cumsum())] = False
        return continues


@kernel
def _expand_tokens(
    codes: Array,
    breaks: Array,
    part_ranges: Array,
    part_codes: Array,
    new_codes: Array,
    new_breaks: Array,
    lengths: Array,
) -> None:
    first, count = 0, 0
    for document in range(lengths.size):
        end, new_first = first + lengths[document], count
        for token in range(first, end):
            first_part, part_count = part_ranges[codes[token], 0], part_ranges[codes[token], 1]
            new_codes[count], new_breaks[count] = codes[token], breaks[token]
            for part in range(part_count):
                new_codes[count + part] = part_codes[first_part + part]
            count += max(part_count, 1)
        first, lengths[document] = end, count - new_first


def _create_code_table(forms: Sequence[str] = ()) -> defaultdict[str, int]:
    """Maps `forms` to their indices, and any other form to the next free code."""
    return defaultdict(count(len(forms)).__next__, zip(forms, count()))


def check_token_count(token_count: Any) -> None:
    if token_count > MAX_TOKENS:
        raise ValueError(f"The corpus has at least {token_count:,.0f} tokens; the limit is {MAX_TOKENS:,}.")


def count_codes(codes: Array, form_count: int) -> Array:
    """`np.bincount` in batches, since it copies its input at twice the size."""
    batches = np.array_split(codes, codes.size // max(2**20, 8 * form_count) + 1)
    return sum((np.bincount(batch, minlength=form_count) for batch in batches), np.zeros(form_count, np.int64))


def concatenate_tokens(batches: Iterable[Tokens]) -> Tokens:
    code_by_form, parts = _create_code_table(), list[Tokens]()
    for batch in batches:
        codes = np.fromiter(map(code_by_form.__getitem__, batch.forms), np.int32, len(batch.forms))[batch.codes]
        parts.append(batch._replace(forms=[], codes=codes))
        check_token_count(sum(part.codes.size for part in parts))
    if not parts:
        return encode_tokens([])._replace(spans=np.zeros((0, 2), int))
    _, codes, lengths, breaks, spans = zip(*parts, strict=True)  # type: ignore[assignment]
    all_spans = None if spans[0] is None else np.concatenate(spans)
    return Tokens(list(code_by_form), np.concatenate(codes), np.concatenate(lengths), np.concatenate(breaks), all_spans)


def encode_tokens(documents: Iterable[Iterable[str]]) -> Tokens:
    """Encode lists of tokens unchanged. Each document is one sentence."""
    token_lists = []
    for row, document in enumerate(documents):
        if isinstance(document, str | bytes) or not isinstance(document, Iterable):
            raise ValueError(
                f"Document {row} is {type(document).__name__}, not a list of tokens. Texts go to from_texts."
            )
        token_lists.append(document if isinstance(document, list) else list(document))
    lengths = np.array([len(tokens) for tokens in token_lists], np.int64)
    check_token_count(lengths.sum())
    code_by_form = _create_code_table()
    try:
        codes = np.fromiter(map(code_by_form.__getitem__, chain.from_iterable(token_lists)), np.int32, lengths.sum())
    except TypeError as error:
        raise ValueError(f"Tokens must be strings ({error}).") from None
    for form in code_by_form:
        if not isinstance(form, str):
            raise ValueError(f"Tokens must be strings, but one is {form!r}.")
    tokens = Tokens([str(form) for form in code_by_form], codes, lengths, np.zeros(codes.size, np.uint8))
    return tokens.map_forms(replace_surrogates)

"""Validates and normalizes the words that users pass."""

from collections.abc import Iterable

from ..corpus import Corpus
from ..io.adapters import materialize

type Words = str | Iterable[str]


def validate_words(words: Words) -> tuple[str, ...]:
    """One word or several as a tuple without duplicates."""
    words = materialize(words)
    word_list = [words] if isinstance(words, str) or not isinstance(words, Iterable) else list(words)
    for word in word_list:
        if not isinstance(word, str):
            raise ValueError(f"Words are strings, not {word!r}.")
    if not word_list:
        raise ValueError("words is empty; name at least one word.")
    # A set's order differs between processes.
    return tuple(map(str, sorted(word_list) if isinstance(words, set | frozenset) else dict.fromkeys(word_list)))


def normalize_words(corpus: Corpus, words: Words) -> tuple[str, ...]:
    """`words` in the vocabulary's spelling; raises ValueError for one that it lacks."""
    return tuple(dict.fromkeys(corpus.vocabulary[corpus.find_word_id(word)] for word in validate_words(words)))

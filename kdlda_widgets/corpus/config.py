"""The preprocessing settings that a corpus saves, so that new texts are treated as its own were."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

import regex
lazy import simplemma

from .scanning import EMOJI
from .stop_lists import get_language_code
from .tokenizing import TOKENIZER_VERSION

_MAX_WORD_LENGTH = 60  # longer runs are encoded data
_CLITIC_VERSION_1 = re.compile(r"^(?:[cdjlmnst]|qu|[dn]ell|d?all|sull|un)'(?=[aeiouhyàâéèêîôû])|'s$", re.IGNORECASE)
_CLITIC = re.compile(
    r"^(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|[dn]ell|d?all|sull|coll|quest|quell|un)'(?=[aeiouhyà-æè-ïò-öù-üœ])|'s$",
    re.IGNORECASE,
)
_ACRONYM = re.compile(r"\w(?:\.\w)+")
_FINAL_SIGMA = re.compile(r"(?<=\w)σ\b")
_WORD_WITHOUT_LETTERS = regex.compile(rf"{EMOJI}|[0-9]{{1,2}}/[0-9]{{1,2}}$", regex.V1)
_CHARACTER_MAP = str.maketrans(
    "\u2019\u05f3\u2010", "''-", "\u00ad\ufe0f\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff"
)


@dataclass(frozen=True)
class PreprocessingConfig:
    source: str  # "texts", "tokens" or "counts"
    lowercase: bool = False
    custom_tokenizer: bool = False
    stop_words: str | None = None  # the languages, separated by commas, or "custom"
    min_df: int = 1
    max_df: int | None = None
    phrases: tuple[str, ...] = ()
    passage_length: int | None = None
    tokenizer_version: int = TOKENIZER_VERSION
    languages: tuple[str, ...] = ()  # the commonest first
    compounds: tuple[str, ...] = ()  # hyphenated words that are not split
    extra_stop_words: tuple[str, ...] = ()
    keep_words: tuple[str, ...] = ()
    synonyms: dict[str, str] = field(default_factory=dict)  # variant: term
    lemma_languages: tuple[str, ...] = ()
    lemmas: dict[str, str] = field(
        default_factory=dict
    )  # of every word in the texts, so that a library update changes none
    negators: dict[str, str] = field(default_factory=dict)  # word: the prefix of its negated terms
    function_words: tuple[str, ...] = ()  # what a negator skips to reach its term
    custom_stop_words: tuple[str, ...] = ()  # the list that was given in place of languages

    def fold(self, form: str) -> str:
        """Normalize a form's Unicode, clitics and letter case."""
        if self.source != "texts":
            return form
        if self.tokenizer_version == 1:
            form = unicodedata.normalize("NFKC", form).replace("\u2019", "'").replace("\u00ad", "")
            form = form if self.custom_tokenizer else _CLITIC_VERSION_1.sub("", form)
            return form.casefold() if self.lowercase else form
        if not form.isascii():
            form = unicodedata.normalize("NFKC", form)
            form = form if form.isalpha() else form.translate(_CHARACTER_MAP).strip("\u200c\u200d")
        if not self.custom_tokenizer and ("'" in form or "." in form):
            form = form.partition("'")[0] if self._is_turkish else _CLITIC.sub("", form)
            form += "." * bool(_ACRONYM.fullmatch(form))
        if not self.lowercase:
            return form
        form = form.replace("I", "ı") if self._is_turkish else form
        form = form.replace("İ", "i").casefold()
        return _FINAL_SIGMA.sub("ς", form) if "σ" in form else form

    def normalize(self, form: str) -> str:
        """The folded form, or "" if it is not a word: punctuation, or a number that the user did not name."""
        if self.custom_tokenizer:
            is_word = any(not c.isspace() and unicodedata.category(c)[0] != "P" for c in form)
        elif len(form) > _MAX_WORD_LENGTH:
            is_word = "-" in form and max(map(len, form.split("-"))) <= _MAX_WORD_LENGTH
        else:
            is_word = form.isalpha() or any(map(str.isalpha, form)) or self._is_named_symbol(form)
        return self.fold(form) if is_word else ""

    def normalize_forms(self, forms: list[str]) -> list[str]:
        """`normalize` for each form, with a fast path for plain ASCII words."""
        if self.source != "texts" or not self.lowercase or self._is_turkish:
            return [self.normalize(form) for form in forms]
        return [
            form.lower()
            if form.isascii() and form.isalnum() and not form.isdigit() and len(form) <= _MAX_WORD_LENGTH
            else self.normalize(form)
            for form in forms
        ]

    def lemmatize(self, word: str, spelling: str | None = None) -> str:
        """The lemma of the folded `word`. `spelling` is its form before folding, if known."""
        if word in self.lemmas or not self.lemma_languages or not word.isalpha():
            return self.lemmas.get(word, word)
        if spelling is None and self.lowercase and "german" in self.lemma_languages:
            noun = self.lemmatize(word, word.title())
            return noun if noun in self._known_lemmas else self.lemmatize(word, word)
        return self.fold(simplemma.lemmatize(spelling or word, self._lemma_codes))

    def find_term(self, text: str) -> str:
        """The vocabulary's spelling of a word or phrase that a user typed."""
        folded = self.fold(text.strip())
        term = " ".join(map(self.lemmatize, folded.split(" ")))
        return self.synonyms.get(term, term)

    def _is_named_symbol(self, form: str) -> bool:
        return self.tokenizer_version > 1 and (form in self._named_words or bool(_WORD_WITHOUT_LETTERS.match(form)))

    @cached_property
    def _named_words(self) -> set[str]:
        return {
            word
            for term in (*self.keep_words, *self.synonyms, *self.phrases)
            for word in term.split(" ")
            if self.tokenizer_version > 1
        }

    @cached_property
    def _known_lemmas(self) -> set[str]:
        return set(self.lemmas.values())

    @cached_property
    def _is_turkish(self) -> bool:
        return self.languages[:1] == ("turkish",)

    @cached_property
    def _lemma_codes(self) -> tuple[str, ...]:
        return tuple(get_language_code(language) for language in self.lemma_languages)

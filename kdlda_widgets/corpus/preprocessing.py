"""The pipeline from tokens as written to terms: fitted on a corpus's texts, and applied again to new ones."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from ..io.adapters import materialize
from .config import PreprocessingConfig
from .languages import detect_languages, parse_languages
from .negations import get_negators, join_negations
from .phrases import find_phrases, join_phrases
from .pruning import Pruning, prune_forms
from .stop_lists import get_stop_list
from .tokenizing import Tokenizer, apply_tokenizer, check_word_spacing, tokenize_texts
from .tokens import SENTENCE_BREAK, Array, Part, Tokens

type Words = str | Iterable[str]


class TextOptions(NamedTuple):
    """The options of `Corpus.from_texts`, which documents them."""

    stop_words: Words | None
    extra_stop_words: Words
    keep_words: Words
    min_df: float | None
    max_df: float | None
    lowercase: bool
    tokenizer: Tokenizer | None
    phrases: bool | Words
    synonyms: Mapping[str, Words] | None
    lemmatize: bool | Words
    negations: bool | Words
    passage_length: int | None


class FittedPreprocessing(NamedTuple):
    config: PreprocessingConfig
    tokens: Tokens
    vocabulary: list[str]
    dropped: dict[str, list[str]]  # by reason


def apply_preprocessing(tokens: Tokens, config: PreprocessingConfig) -> Tokens:
    """Convert tokens as written to terms, of which the vocabulary keeps some."""
    words = _split_compounds(_normalize(tokens, config), config)
    return _join_terms(_lemmatize(words, config), config)


def fit_preprocessing(texts: Sequence[str], options: TextOptions) -> FittedPreprocessing:
    return _Fitter(texts, options).fit()


def find_listed_forms(forms: list[str], stop_list: frozenset[str], config: PreprocessingConfig) -> Array:
    """A mask of the forms that count as stop words of the languages with this `stop_list`."""
    is_listed = np.fromiter(map(stop_list.__contains__, map(str.casefold, forms)), bool, len(forms))
    if not config.custom_tokenizer:  # single letters, in scripts where they are no words
        codes = np.flatnonzero(np.fromiter(map(len, forms), int, len(forms)) == 1)
        is_listed[[code for code in codes.tolist() if forms[code] < "\u0900"]] = True
    return is_listed


def _normalize(tokens: Tokens, config: PreprocessingConfig) -> Tokens:
    tokens = tokens.drop_unused_forms()
    return tokens.replace_forms(config.normalize_forms(tokens.forms))


def _split_compounds(tokens: Tokens, config: PreprocessingConfig) -> Tokens:
    if config.custom_tokenizer or config.tokenizer_version == 1:
        return tokens

    def split_form(form: str) -> list[Part]:
        words = form.split("-")
        starts = accumulate((len(word) + 1 for word in words), initial=0)
        parts = zip(config.normalize_forms(words), words, starts, strict=False)
        return [(form, start, start + len(word)) for form, word, start in parts]

    compounds = set(config.compounds)
    return tokens.split_forms(
        {code: split_form(form) for code, form in enumerate(tokens.forms) if "-" in form and form not in compounds}
    )


def _lemmatize(tokens: Tokens, config: PreprocessingConfig) -> Tokens:
    return tokens.map_forms(config.lemmatize) if config.lemma_languages else tokens


def _find_spellings(tokens: Tokens, config: PreprocessingConfig) -> dict[str, str]:
    """Map each folded word to its most frequent spelling. Sentence-initial tokens only break ties."""
    weights = np.bincount(tokens.codes, np.where(tokens.breaks == SENTENCE_BREAK, 1e-9, 1))
    words = (word for code in weights.argsort(stable=True).tolist() for word in tokens.forms[code].split("-"))
    return {config.fold(word): word.title() if word.isupper() else word for word in words if word.isalpha()}


def _join_terms(tokens: Tokens, config: PreprocessingConfig) -> Tokens:
    tokens = join_phrases(tokens, config.phrases)
    if config.synonyms:
        tokens = tokens.map_forms(lambda form: config.synonyms.get(form, form))
    return join_negations(tokens, config.negators, set(config.function_words)) if config.negators else tokens


def _list_words(words: Any, parameter: str) -> list[str]:
    words = [words] if isinstance(words, str) else materialize(words)
    if not isinstance(words, Iterable) or not all(isinstance(word, str) for word in words):
        raise ValueError(f"{parameter} must be a word or a list of words, not {str(words)[:80]}.")
    return list(words)


def _invert_synonyms(synonyms: Mapping[str, Words] | None) -> list[tuple[str, str]]:
    """(variant, term) pairs from entries of either form: `variant: term` or `term: [variants]`."""
    if synonyms is not None and not hasattr(synonyms, "items"):
        raise ValueError(f'synonyms must be a mapping such as {{"wifi": ["wi-fi", "wlan"]}}, not {str(synonyms)[:80]}.')
    pairs = []
    for key, value in () if synonyms is None else synonyms.items():
        name, *values = _list_words([key, *_list_words(value, "Each value of synonyms")], "The keys of synonyms")
        pairs += [(name, value)] if isinstance(value, str) else [(variant, name) for variant in values]
    return pairs


def _resolve_synonyms(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Follow chains of synonyms to their ends."""
    terms: dict[str, str] = {}
    for variant, term in pairs:
        if variant != term and terms.setdefault(variant, term) != term:
            raise ValueError(f"synonyms maps {variant!r} to both {terms[variant]!r} and {term!r}.")
    for variant in terms:
        visited = {variant}
        while terms[variant] in terms:
            if terms[variant] in visited:
                raise ValueError(f"synonyms maps {variant!r} back to itself.")
            visited.add(terms[variant])
            terms[variant] = terms[terms[variant]]
    return terms


class _Fitter:
    """Runs the stages of `apply_preprocessing`, and before each chooses its settings from the tokens so far."""

    def __init__(self, texts: Sequence[str], options: TextOptions) -> None:
        self._options, self._tokens = options, self._tokenize(texts, options.tokenizer)
        if options.tokenizer is None:
            check_word_spacing(self._tokens)
        stop_words = options.stop_words
        if stop_words is not None and not isinstance(stop_words, str):
            stop_words = _list_words(stop_words, "stop_words")
        named_languages = None if stop_words in (None, "auto") else parse_languages(stop_words or ())
        languages, content_words = (
            (named_languages, frozenset[str]()) if named_languages else detect_languages(self._tokens)
        )
        self._uses_languages = bool(named_languages) or stop_words == "auto"
        self._config = PreprocessingConfig(
            "texts",
            bool(options.lowercase),
            options.tokenizer is not None,
            ", ".join(languages) if self._uses_languages else None if stop_words is None else "custom",
            passage_length=options.passage_length and int(options.passage_length),
            languages=languages,
        )
        self._language_stop_words = frozenset().union(*map(get_stop_list, languages)) - content_words
        self._custom_stop_words = {self._config.fold(word) for word in (not self._uses_languages and stop_words) or ()}

    def fit(self) -> FittedPreprocessing:
        options, original_tokens = self._options, self._tokens
        self._set_terms()
        self._tokens = _normalize(self._tokens, self._config)
        self._choose_compounds()
        self._tokens = _split_compounds(self._tokens, self._config).drop_unused_forms()
        if options.lemmatize is not False:
            self._choose_lemmas(original_tokens)
        if options.phrases is True:
            is_content = ~self._find_function_words() & np.array([bool(form) for form in self._tokens.forms], bool)
            self._add_phrases(find_phrases(self._tokens, is_content))
        if options.negations is not False:
            self._choose_negators()
        self._tokens = _join_terms(self._tokens, self._config)
        pruning, forms = self._prune(), self._tokens.forms

        def list_forms(mask: Array) -> list[str]:
            return sorted(forms[code] for code in np.flatnonzero(mask).tolist())

        config = replace(
            self._config,
            min_df=pruning.min_df,
            max_df=pruning.max_df,
            custom_stop_words=tuple(sorted(self._custom_stop_words)),
        )
        dropped = {reason: list_forms(mask) for reason, mask in pruning.reasons.items()}
        return FittedPreprocessing(config, self._tokens, list_forms(pruning.is_kept), dropped)

    @staticmethod
    def _tokenize(texts: Sequence[str], tokenizer: Tokenizer | None) -> Tokens:
        return apply_tokenizer(texts, tokenizer) if tokenizer else tokenize_texts(texts)

    def _spell_terms(self, words: Any, parameter: str) -> list[str]:
        """A user's words and phrases as the tokenizer spells them."""
        if not (texts := _list_words(words, parameter)):
            return []
        tokens = self._tokenize(texts, self._options.tokenizer)
        terms = [
            " ".join(filter(str.strip, (self._config.fold(tokens.forms[code]) for code in codes)))
            for codes in np.split(tokens.codes, tokens.lengths.cumsum())[:-1]
        ]
        if parameter in ("keep_words", "synonyms") and "" in terms:
            raise ValueError(f"{parameter} has {texts[terms.index('')]!r}, in which the tokenizer finds no word.")
        return terms

    def _set_terms(self) -> None:
        options, pairs = self._options, _invert_synonyms(self._options.synonyms)
        variants, terms = (self._spell_terms([pair[side] for pair in pairs], "synonyms") for side in (0, 1))
        self._update_terms(
            self._spell_terms(options.extra_stop_words, "extra_stop_words"),
            self._spell_terms(options.keep_words, "keep_words"),
            list(zip(variants, terms, strict=True)),
            self._spell_terms(() if isinstance(options.phrases, bool) else options.phrases, "phrases"),
        )

    def _update_terms(
        self, stop_terms: list[str], kept_terms: list[str], synonyms: list[tuple[str, str]], phrases: list[str]
    ) -> None:
        if both := set(stop_terms) & set(kept_terms):
            raise ValueError(f"{min(both)!r} is in both extra_stop_words and keep_words.")
        self._config = replace(
            self._config,
            extra_stop_words=tuple(sorted(set(stop_terms) - {""})),
            keep_words=tuple(sorted(set(kept_terms))),
            synonyms=_resolve_synonyms(synonyms),
            phrases=(),
        )
        self._add_phrases([*phrases, *stop_terms, *kept_terms, *(term for pair in synonyms for term in pair)])

    def _add_phrases(self, terms: Iterable[str]) -> None:
        phrases = {*self._config.phrases, *(term for term in terms if " " in term)}
        self._config = replace(self._config, phrases=tuple(sorted(phrases)))

    def _choose_compounds(self) -> None:
        """A hyphenated word stays whole if it enters the vocabulary or the user named it; otherwise its parts count."""
        config, forms = self._config, self._tokens.forms
        codes = [code for code, form in enumerate(forms) if "-" in form]
        terms = (
            *config.keep_words,
            *config.extra_stop_words,
            *config.phrases,
            *config.synonyms,
            *config.synonyms.values(),
        )
        compounds = {word for term in (*terms, *self._custom_stop_words) for word in term.split(" ") if "-" in word}
        if codes and not config.custom_tokenizer:
            is_kept, phrases = self._prune(with_stop_words=False).is_kept, set(config.phrases)
            compounds |= {
                form
                for form in (forms[code] for code in codes if is_kept[code])
                if form.replace("-", " ") not in phrases and not set(form.split("-")) <= self._language_stop_words
            }
        self._config = replace(config, compounds=tuple(sorted(compounds)))

    def _choose_lemmas(self, original_tokens: Tokens) -> None:
        requested, config = self._options.lemmatize, self._config
        languages = config.languages if requested is True else parse_languages(requested or ())
        if not languages:
            raise ValueError(f"lemmatize must be True, False or a list of languages, not {requested!r}.")
        named_terms = (*config.keep_words, *config.synonyms.values())
        unchanged = {word for term in named_terms for word in term.split(" ")} | self._custom_stop_words
        unchanged |= {self._tokens.forms[code] for code in np.flatnonzero(self._find_function_words(False)).tolist()}
        config = replace(config, lemma_languages=languages, lemmas={word: word for word in sorted(unchanged)})
        spellings = _find_spellings(original_tokens, config) if "german" in languages else {}
        try:
            lemmas = {form: config.lemmatize(form, spellings.get(form)) for form in self._tokens.forms}
        except ValueError as error:
            raise ValueError(f"lemmatize has no dictionary for {', '.join(languages)} ({error}).") from None
        self._config = replace(config, lemmas=config.lemmas | lemmas)

        def lemmatize_terms(terms: Iterable[str]) -> list[str]:
            return [" ".join(map(self._config.lemmatize, term.split(" "))) for term in terms]

        synonyms = zip(lemmatize_terms(config.synonyms), lemmatize_terms(config.synonyms.values()), strict=True)
        stop_terms, phrases = lemmatize_terms(config.extra_stop_words), lemmatize_terms(config.phrases)
        self._update_terms(stop_terms, list(config.keep_words), list(synonyms), phrases)
        self._tokens = _lemmatize(self._tokens, self._config)

    def _choose_negators(self) -> None:
        requested, config = self._options.negations, self._config
        if requested is True:
            negators = get_negators(config.languages)
        else:
            negators = {word.casefold(): word for word in self._spell_terms(requested, "negations") if word}
        skipped = {self._tokens.forms[code] for code in np.flatnonzero(self._find_function_words()).tolist()}
        skipped = (skipped | self._language_stop_words) - {*config.keep_words, *self._get_synonym_targets()}
        skipped |= set() if config.custom_tokenizer else {""}  # numbers; a custom tokenizer's "" may be punctuation
        self._config = replace(config, negators=negators, function_words=tuple(sorted(skipped)))

    def _find_function_words(self, with_extra: bool = True) -> Array:
        """A mask over the forms of the stop words, including the languages' own when those are not removed."""
        return self._find_language_stop_words() | self._find_forms(self._list_custom_stop_words() if with_extra else ())

    def _find_language_stop_words(self) -> Array:
        return find_listed_forms(self._tokens.forms, self._language_stop_words, self._config)

    def _list_custom_stop_words(self) -> set[str]:
        return {*self._custom_stop_words, *self._config.extra_stop_words}

    def _get_synonym_targets(self) -> set[str]:
        """The targets that override the stop lists: all but those in `extra_stop_words`."""
        return set(self._config.synonyms.values()) - set(self._config.extra_stop_words)

    def _find_forms(self, words: Collection[str]) -> Array:
        forms = self._tokens.forms
        return np.array([form in words for form in forms], bool) if words else np.zeros(len(forms), bool)

    def _prune(self, with_stop_words: bool = True) -> Pruning:
        is_stop_word = self._find_forms(self._list_custom_stop_words())
        if self._uses_languages and with_stop_words:
            is_stop_word |= self._find_language_stop_words()
        is_stop_word &= ~self._find_forms(self._get_synonym_targets())
        is_protected = self._find_forms({self._config.synonyms.get(term, term) for term in self._config.keep_words})
        return prune_forms(self._tokens, is_stop_word, is_protected, self._options.min_df, self._options.max_df)

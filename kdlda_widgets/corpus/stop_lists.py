"""Stop word lists by language: function words only, never words that could name a subject or an opinion."""

import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import NotRequired, TypedDict

import stop_words


class _LanguageConfig(TypedDict):
    """One table of stop_lists.toml, whose header documents the keys."""

    code: str
    exclude: NotRequired[str]
    add: NotRequired[str]
    replace: NotRequired[str]
    variants: NotRequired[list[dict[str, str]]]


_CONFIGS: dict[str, _LanguageConfig] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_NAMES_BY_CODE = {config["code"]: language for language, config in _CONFIGS.items()}
_STRAY_CHARACTERS = '",\ufeff'  # the published Hebrew entries are quoted, and the Slovak file has a byte order mark

LANGUAGES: tuple[str, ...] = tuple(_CONFIGS)


def get_language_name(name: str) -> str:
    """Return the member of LANGUAGES for a language name or ISO 639-1 code in any letter case."""
    language = _NAMES_BY_CODE.get(name.lower(), name.lower())
    if language not in _CONFIGS:
        choices = ", ".join(sorted(LANGUAGES))
        raise ValueError(f"There is no stop word list for {name!r}. Pass a list of words, None, or one of: {choices}.")
    return language


def get_language_code(language: str) -> str:
    """Return the ISO 639-1 code of `language`."""
    return _CONFIGS[get_language_name(language)]["code"]


@cache
def get_stop_list(language: str) -> frozenset[str]:
    """Return the stop words of `language`, NFKC-normalised and case-folded."""
    language = get_language_name(language)
    config = _CONFIGS[language]
    if "replace" in config:
        words = _parse_words(config["replace"])
    else:
        words = _load_published_words(language) - _parse_words(config.get("exclude", ""))
        words |= _parse_words(config.get("add", ""))
    for substitutions in config.get("variants", []):
        words.update(" ".join(words).translate(str.maketrans(substitutions)).split())
    return frozenset(words)


def _load_published_words(language: str) -> set[str]:
    entries = (entry.strip(_STRAY_CHARACTERS) for entry in stop_words.get_stop_words(language))
    # Phrases are skipped, not split, because their parts can be content words.
    return _parse_words(" ".join(entry for entry in entries if " " not in entry))


def _parse_words(text: str) -> set[str]:
    return set(unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").replace('"', "\u05f4").split())

"""The definition of one code, and the validation of the forms in which users write codes."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

from .._validation import validate_name
from ..io.adapters import replace_surrogates
from ..knowledge.logic.sorts import format_suggestions

MAX_CODE_COUNT = 1_000
MAX_LIST_LENGTH = 10_000
MAX_WORD_LENGTH = 200
MAX_DESCRIPTION_LENGTH = 2_000
MAX_CHARACTER_COUNT = 5_000_000
_WORD_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3}\b)|[;|\n\r\t，、；،]")  # not the comma in 1,000


@dataclass(frozen=True)
class Code:
    """What defines one code. Every part may be empty."""

    description: str = ""
    keywords: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    typical_words: tuple[str, ...] = ()  # most frequent first

    def to_dict(self) -> dict[str, Any]:
        """The parts that are not empty."""
        return {key: value if isinstance(value, str) else list(value) for key, value in vars(self).items() if value}

    def count_characters(self) -> int:
        return sum(map(len, (self.description, *self.keywords, *self.examples, *self.typical_words)))


def validate_codes(codes: Any) -> dict[str, Code]:
    """`codes` is a mapping from names to definitions, or only names."""
    pairs = (
        list(codes.items()) if isinstance(codes, Mapping) else [(name, None) for name in validate_list(codes, "codes")]
    )
    if not 1 <= len(pairs) <= MAX_CODE_COUNT:
        raise ValueError(f"A codebook has from 1 to {MAX_CODE_COUNT:,} codes, not {len(pairs):,}.")
    names, result, character_count = dict[str, str](), dict[str, Code](), 0
    for key, definition in pairs:
        name = replace_surrogates(validate_name(key, "A code's name", required=True))
        if name.casefold() in names:
            raise ValueError(f"The codes {names[name.casefold()]!r} and {key!r} have the same name, ignoring case.")
        names[name.casefold()], result[name] = name, _validate_code(name, definition)
        if (character_count := character_count + result[name].count_characters()) > MAX_CHARACTER_COUNT:
            raise ValueError(f"The codes have more than {MAX_CHARACTER_COUNT:,} characters, which is the limit.")
    return result


def validate_list(values: Any, parameter: str) -> list[Any]:
    """None is an empty list, and any other single value a list of one."""
    if isinstance(values, Mapping):
        raise ValueError(f"{parameter} must be a list, not a mapping.")
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        return [] if values is None else [values]
    if len(items := list(islice(values, MAX_LIST_LENGTH + 1))) > MAX_LIST_LENGTH:
        raise ValueError(f"{parameter} has more than {MAX_LIST_LENGTH:,} items, which is the limit.")
    return sorted(items, key=repr) if isinstance(values, set | frozenset) else items  # a set's order is arbitrary


def validate_word_list(words: Any, parameter: str) -> tuple[str, ...]:
    """One string may hold several words, with separators between them."""
    result = _validate_strings(split_words(words) if isinstance(words, str) else words, parameter)
    if long_word := next((word for word in result if len(word) > MAX_WORD_LENGTH), None):
        raise ValueError(f"{parameter} has {long_word[:40]!r}, which is longer than {MAX_WORD_LENGTH} characters.")
    return result


def validate_keys(values: Mapping[Any, Any], known_keys: Collection[str], owner: str) -> None:
    for key in values:
        if key not in known_keys:
            hint = format_suggestions(key, known_keys)
            raise ValueError(f"{owner} has the unknown key {key!r}; expected {', '.join(known_keys)}.{hint}")


def split_words(text: str) -> list[str]:
    return _WORD_SEPARATOR.split(text)


def is_bare_wildcard(keyword: str) -> bool:
    return "*" in keyword and not any(map(str.isalnum, keyword))


def _validate_code(name: str, definition: Any) -> Code:
    if isinstance(definition, Code):
        definition = vars(definition)
    parts = definition if isinstance(definition, Mapping) else {"keywords": definition}
    validate_keys(parts, [field.name for field in fields(Code)], f"The code {name!r}")
    keywords = validate_word_list(parts.get("keywords"), f"keywords of {name!r}")
    if wildcard := next(filter(is_bare_wildcard, keywords), None):
        raise ValueError(f"The keyword {wildcard!r} of {name!r} would match every word; add letters, as in 'charg*'.")
    description = "" if parts.get("description") is None else parts["description"]
    if not isinstance(description, str) or len(description) > MAX_DESCRIPTION_LENGTH:
        raise ValueError(
            f"description of {name!r} must be a string of at most {MAX_DESCRIPTION_LENGTH:,} characters, "
            f"not {description!r:.40}."
        )
    return Code(
        replace_surrogates(description.strip()),
        keywords,
        _validate_strings(parts.get("examples"), f"examples of {name!r}"),
        validate_word_list(parts.get("typical_words"), f"typical_words of {name!r}"),
    )


def _validate_strings(values: Any, parameter: str) -> tuple[str, ...]:
    """The strings without surrounding space, blanks or duplicates."""
    items = validate_list(values, parameter)
    for item in items:
        if not isinstance(item, str):
            raise ValueError(f"{parameter} must be strings, not {item!r:.40}.")
    return tuple(dict.fromkeys(replace_surrogates(item.strip()) for item in items if item.strip()))

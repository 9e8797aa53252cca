"""A codebook as TOML."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

import tomlkit

from ..knowledge import CannotLink, MustLink, Rule
from .codes import Code, validate_keys, validate_list, validate_word_list

FORMAT_VERSION = 1
_HEADER = (
    "# A codebook for kdlda_widgets. Open it with kd.Codebook.load(path).",
    "# Each code may have a description, keywords (words, phrases or patterns with *) and example texts.",
    "# typical_words are a fitted topic's most frequent words; they guide a model, but decide no document's code.",
)
_LINK_TYPES: dict[str, type[MustLink | CannotLink]] = {"must": MustLink, "cannot": CannotLink}
_LINE_LENGTH = 100
# Strings are matched too, since a # inside one starts no comment.
_STRING_OR_COMMENT = re.compile(r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|(#[^\n]*)''', re.S)


def format_toml(
    codes: Mapping[str, Code],
    removed_words: Iterable[str],
    links: Iterable[MustLink | CannotLink],
    rules: Iterable[Rule],
) -> str:
    settings: dict[str, Any] = {"format_version": FORMAT_VERSION, "removed_words": list(removed_words) or None}
    tables = [("\n".join(_HEADER), settings)]
    tables += [(f"[codes.{tomlkit.key(name).as_string()}]", code.to_dict()) for name, code in codes.items()]
    for link in links:
        kind = next(key for key, link_type in _LINK_TYPES.items() if isinstance(link, link_type))
        tables.append(("[[links]]", {"kind": kind, "words": list(link.words), "eta": link.eta}))
    tables += [("[[rules]]", {"text": rule.text, "weight": rule.weight}) for rule in rules]
    return "\n".join(
        f"{heading}\n" + "".join(_format_entry(key, value) for key, value in entries.items() if value is not None)
        for heading, entries in tables
    )


def parse_toml(text: str) -> dict[str, Any]:
    """The arguments of `Codebook`."""
    document = tomllib.loads(text.removeprefix("\ufeff"))
    version = document.get("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise ValueError(f"format_version is {version!r}; this version of kdlda_widgets reads only {FORMAT_VERSION}.")
    if "codes" not in document:
        raise ValueError("The TOML has no codes. Start each with a line such as [codes.fees].")
    validate_keys(document, ("format_version", "removed_words", "codes", "links", "rules"), "The codebook")
    links = _validate_tables(document, "links", ("kind", "words"), "eta")
    return {
        "codes": document["codes"],
        "removed_words": document.get("removed_words"),
        "links": [_parse_link(**link) for link in links],
        "rules": [Rule(**rule) for rule in _validate_tables(document, "rules", ("text",), "weight")],
    }


def find_comments(text: str) -> list[str]:
    """The comments of valid TOML, other than the header that `format_toml` writes."""
    return [comment for comment in map(str.strip, _STRING_OR_COMMENT.findall(text)) if comment not in ("", *_HEADER)]


def _format_entry(key: str, value: Any) -> str:
    if not isinstance(value, list):
        return f"{key} = {tomlkit.item(value).as_string()}\n"
    # tomlkit writes an array on one line or with a line for each item; sixty words are readable in neither form.
    literals, lines = [tomlkit.string(item).as_string() for item in value], list[str]()
    if len(line := f"{key} = [{', '.join(literals)}]\n") <= _LINE_LENGTH:
        return line
    for literal in literals:
        if lines and key != "examples" and len(lines[-1]) + len(literal) + 2 <= _LINE_LENGTH:
            lines[-1] += f" {literal},"
        else:
            lines.append(f"    {literal},")
    return "\n".join([f"{key} = [", *lines, "]\n"])


def _validate_tables(document: dict[str, Any], key: str, required: tuple[str, ...], optional: str) -> list[Any]:
    tables = validate_list(document.get(key), f"[[{key}]]")
    for number, table in enumerate(tables, 1):
        if isinstance(table, dict):
            validate_keys(table, (*required, optional), f"[[{key}]] number {number}")
        if not isinstance(table, dict) or not table.keys() >= set(required):
            raise ValueError(f"[[{key}]] number {number} must be a table with {' and '.join(required)}.")
    return tables


def _parse_link(kind: Any, words: Any, eta: Any = None) -> MustLink | CannotLink:
    if str(kind).lower() not in _LINK_TYPES:
        raise ValueError(f'The kind of a link is "must" or "cannot", not {kind!r}.')
    return _LINK_TYPES[kind.lower()](validate_word_list(words, "words of a link"), eta=eta)

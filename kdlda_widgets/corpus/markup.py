"""Removes HTML from a text without changing any character's offset."""

import html
import re
from functools import lru_cache

PADDING = "\u2060"  # fills the rest of an entity inside a word; tokenizing ignores it

_TAG_NAMES = (
    "a|b|i|u|p|br|hr|em|strong|small|big|sub|sup|span|div|font|center|blockquote|pre|code|ul|ol|li|h[1-6]|"
    "table|thead|tbody|tr|td|th|html|head|body|title|o:p"
)
_ATTRIBUTE = r"""\s+[\w:-]{1,40}=(?:"[^"<]{0,2000}"|'[^'<]{0,2000}'|[^\s<>]{1,2000})"""
# A bare unknown name, as in List<String>, is text.
_TAG = re.compile(
    rf"<(?:(script|style)\b[^<>]*>[^<]*</\1>|!--[^<]*?-->|!doctype[^<>]*>|/[a-z][\w:]*>"
    rf"|(?:{_TAG_NAMES})\s*/?>|[a-z][\w:]*+(?:{_ATTRIBUTE})++\s*/?>)",
    re.IGNORECASE,
)
_ESCAPED_TAG = re.compile(r"&lt;(?:/?[a-zA-Z]+ ?/?|[a-zA-Z]+ [a-zA-Z]+=(?:(?!&[lg]t;).){1,500})&gt;")
_ENTITY = re.compile(r"&(?:amp;)*+(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});|&(?:amp;)+")
_BROKEN_ENTITY = re.compile(r" #(?=[0-9]{2,4};)")  # feeds that replace "&" by a space
_HEBREW_ACRONYM_QUOTE = re.compile(r'"(?<=[א-ת]")(?=[א-ת](?:ים|ות)?\b)')  # typed for gershayim
_COLOR_CODE_OR_MAILTO = re.compile(r"\x1b\[[0-9;]*m|mailto:\S*[\w=]")


def mask_markup(text: str) -> str:
    """Replace tags by spaces and entities by their characters, padded to the same length."""
    if "<" in text:
        text = _TAG.sub(_mask_match, text)
    if "\x1b" in text or "mailto:" in text:
        text = _COLOR_CODE_OR_MAILTO.sub(_mask_match, text)
    if '"' in text:
        text = _HEBREW_ACRONYM_QUOTE.sub("\u05f4", text)
    if ";" in text:
        text = _BROKEN_ENTITY.sub("&#", text).replace(" quot;", "&quot;").replace(" amp;", "&amp;")
        if "&" in text:
            text = _ENTITY.sub(lambda match: _decode_entity(*match.group(0, 1)), _ESCAPED_TAG.sub(_mask_match, text))
    return text


def _mask_match(match: re.Match[str]) -> str:
    return " " * len(match[0])


@lru_cache(1024)
def _decode_entity(entity: str, name: str | None) -> str:
    decoded = html.unescape(f"&{name or 'amp'};")
    if len(decoded) > 2:  # no entity, as in "R&D; sales"
        return f"&{name};".rjust(len(entity), PADDING)
    joins_word = decoded.isalnum() or decoded in "'\u2019&-+#/\u00ad" or decoded >= "\u2300"
    return decoded.rjust(len(entity), PADDING) if joins_word else decoded.ljust(len(entity))

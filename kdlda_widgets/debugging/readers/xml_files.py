"""Parse XML reports without expanding entities or loading a DTD."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...io.files import get_uncompressed_name, read_bytes, wrap_read_errors


def is_xml_file(path: Path) -> bool:
    return path.suffix.lower() != ".zip" and get_uncompressed_name(path).suffix == ".xml" and path.is_file()


def parse_xml(path: Path) -> Element | None:
    """Return the root element of a file, or None if the file is blank."""
    builder = TreeBuilder()
    parser = _create_parser()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    return builder.close() if _parse_file(parser, path) else None


def read_root_element(path: Path) -> Element | None:
    """Like `parse_xml`, but stop after the root's start tag."""

    def stop_parsing(tag: str, attributes: dict[str, str]) -> None:
        raise StopIteration(Element(tag, attributes))

    parser = _create_parser()
    parser.StartElementHandler = stop_parsing
    try:
        _parse_file(parser, path)
    except StopIteration as stop:
        return stop.value
    return None


def _create_parser() -> expat.XMLParserType:
    def reject_entity(name: str, *_: object) -> None:
        raise ValueError(f"it declares the XML entity {name!r}; entities are not supported")

    parser = expat.ParserCreate()  # loads no external resource unless it is given a handler for them
    parser.buffer_text, parser.EntityDeclHandler = True, reject_entity
    return parser


def _parse_file(parser: expat.XMLParserType, path: Path) -> bool:
    """Feed a file to `parser`. Return False if it is blank."""
    with wrap_read_errors(path):
        try:
            return bool((content := read_bytes(path).lstrip()) and parser.Parse(content, True))
        except (expat.ExpatError, LookupError) as error:
            raise ValueError(f"it is not well-formed XML ({error})") from None

"""The Codebook class."""

import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, Self

import pandas as pd

from .._formatting import format_count, format_list
from ..io.adapters import materialize
from ..io.atomic import check_replaceable, open_atomic
from ..io.files import FilePath, get_uncompressed_name, read_text, wrap_read_errors
from ..knowledge import CannotLink, MustLink, Rule
from .codes import Code, validate_codes, validate_list, validate_word_list
from .rules import convert_to_portable
from .table_format import is_column_mapping, parse_codes, read_cells
from .toml_format import find_comments, format_toml, parse_toml

MAX_FILE_BYTES = 50 * 2**20
_FILE_NAME = re.compile(r".*\.(?:toml|[ct]sv|xls[xmb]?|ods)", re.IGNORECASE)


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Codebook:
    """Named codes and knowledge about words, independent of any corpus; docs/codebooks.md describes its files.

    Parameters
    ----------
    codes : mapping, list of str or DataFrame
        By name, a mapping with any of "keywords" (words, phrases or patterns with `*`), "examples" (texts),
        "description" and "typical_words"; or only the keywords. Or a list of names, or a table with a row a code.
    removed_words : str or list of str, optional
        Words that a model leaves out.
    links : list of MustLink and CannotLink, optional
        Links between words.
    rules : list of Rule, optional
        Rules that name topics by their code's name, without custom predicates or row positions.
    """

    codes: Mapping[str, Code]
    removed_words: tuple[str, ...]
    links: tuple[MustLink | CannotLink, ...]
    rules: tuple[Rule, ...]

    def __init__(
        self,
        codes: Any,
        removed_words: str | Iterable[str] = (),
        links: Iterable[MustLink | CannotLink] = (),
        rules: Iterable[Rule] = (),
    ) -> None:
        if isinstance(codes, os.PathLike) or (isinstance(codes, str) and _FILE_NAME.fullmatch(codes)):
            raise ValueError(f"codes is the path {str(codes)!r}; read a file with kd.Codebook.load(path).")
        if isinstance(codes, Mapping) and is_column_mapping(codes):
            raise ValueError(
                "The keys of codes are column headers; pass pd.DataFrame(codes), or a mapping by code name."
            )
        if not isinstance(codes, Mapping) and isinstance(codes := materialize(codes), pd.DataFrame):
            codes = parse_codes(codes)
        elif isinstance(codes, pd.Series) and not pd.api.types.is_integer_dtype(codes.index):
            codes = parse_codes(codes.to_frame(codes.name or "keywords"))
        vars(self)["codes"] = frozendict(validate_codes(codes))
        vars(self).update(
            removed_words=validate_word_list(removed_words, "removed_words"),
            links=tuple(dict.fromkeys(map(_validate_link, validate_list(links, "links")))),
            rules=tuple(dict.fromkeys(map(self._validate_rule, validate_list(rules, "rules")))),
        )

    @classmethod
    def load(cls, path: Any, *, sheet: str | None = None, encoding: str | None = None) -> Self:
        """Read a TOML file, or a spreadsheet with a row for each code.

        Parameters
        ----------
        path : str, Path or DataFrame
            A .toml file, a table such as CSV, Excel or ODS, or a DataFrame.
        sheet : str, optional
            The sheet of a workbook, if several could be the codebook.
        encoding : str, optional
            The encoding of a text file that is neither Unicode nor Windows-1252.
        """
        if not isinstance(path, str | os.PathLike):
            if not isinstance(table := materialize(path), pd.DataFrame):
                raise ValueError(f"path must be a file's path or a DataFrame, not a {type(path).__name__}.")
            return cls(table)
        path = Path(path).expanduser()
        with wrap_read_errors(path):
            _validate_file_size(path.stat().st_size)
            if get_uncompressed_name(path).suffix == ".toml":
                return cls.from_toml(read_text(path, encoding))
        cells = read_cells(path, sheet, encoding)
        with wrap_read_errors(path):
            return cls(cells)

    @classmethod
    def from_bytes(cls, content: bytes, file_name: str) -> Self:
        """Read the content of a file that `load` accepts, such as an upload.

        Parameters
        ----------
        content : bytes
            The file's content.
        file_name : str
            Its name, whose suffix gives the format.
        """
        _validate_file_size(len(content))
        with tempfile.TemporaryDirectory() as directory:
            with wrap_read_errors(file_name):
                (path := Path(directory, Path(file_name).name)).write_bytes(content)
            return cls.load(path)

    @classmethod
    def from_toml(cls, text: str) -> Self:
        """Parse the text that `to_toml` writes.

        Parameters
        ----------
        text : str
            The TOML.
        """
        return cls(**parse_toml(text))

    def to_toml(self) -> str:
        """The text that `save` writes."""
        return format_toml(self.codes, self.removed_words, self.links, self.rules)

    def save(self, path: FilePath) -> None:
        """Write the codebook as TOML. An existing file is replaced only if it is a codebook without added comments.

        Parameters
        ----------
        path : str or Path
            The file, whose name ends in .toml.
        """
        if Path(path).suffix.lower() != ".toml":
            raise ValueError(f"A codebook is saved as TOML, so path must end in .toml, not {str(path)!r}.")
        target = check_replaceable(path, self.load)
        if target.exists() and (comments := find_comments(read_text(target))):
            if self.load(target) == self:
                return
            raise ValueError(
                f"{target} has comments that saving would lose, such as {comments[0][:60]!r}. "
                "Nothing was written: choose another path, or delete it first."
            )
        with open_atomic(target, self.load) as file:
            file.write(self.to_toml().encode())

    def __eq__(self, other: object) -> bool:
        """The order of the codes matters, since it is the order of a model's topics."""
        return isinstance(other, Codebook) and self._get_key() == other._get_key()

    def __hash__(self) -> int:
        return hash(self._get_key())

    def __repr__(self) -> str:
        arguments = [repr({name: code.to_dict() for name, code in self.codes.items()})]
        arguments += [f"removed_words={list(self.removed_words)!r}"] if self.removed_words else []
        for parameter, items in (("links", self.links), ("rules", self.rules)):
            arguments += [f"{parameter}=[{', '.join(f'kd.{item!r}' for item in items)}]"] if items else []
        return f"Codebook({', '.join(arguments)})"

    def _repr_html_(self) -> str:
        rows = {
            name: {
                "description": code.description,
                "keywords": format_list(code.keywords, limit=20),
                "examples": format_list([f"“{text:.100}”" for text in code.examples], " ", 3),
                "typical words": format_list(code.typical_words, limit=9),
            }
            for name, code in self.codes.items()
        }
        table = pd.DataFrame.from_dict(rows, "index")
        notes = [f"removed {format_list(self.removed_words, limit=20)}"] if self.removed_words else []
        notes += [item.describe() for item in (*self.links, *self.rules)]
        # The classes keep MathJax from reading the text between two $ signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>Codebook of {format_count(len(rows), "code")}</p>'
            f"{table.loc[:, (table != '').any()].to_html(border=0)}"
            f"<p>{escape(format_list(notes, '; ', 20))}</p></div>"
        )

    def _get_key(self) -> tuple[Any, ...]:
        return tuple(self.codes.items()), self.removed_words, self.links, self.rules

    def _validate_rule(self, rule: Any) -> Rule:
        def validate_code_name(topic: Any) -> str:
            if topic not in self.codes:
                names = format_list([repr(name) for name in self.codes], limit=20)
                raise ValueError(f"the topic {topic!r} is not the name of a code ({names})")
            return str(topic)

        if not isinstance(rule, Rule):
            raise ValueError(f"rules must be kd.Rule objects, not {rule!r:.60}.")
        try:
            return convert_to_portable(rule, validate_code_name)
        except ValueError as error:
            raise ValueError(f"A codebook cannot hold the rule {rule}: {str(error).rstrip('.')}.") from None


def _validate_link(link: Any) -> MustLink | CannotLink:
    if not isinstance(link, MustLink | CannotLink):
        raise ValueError(f"links must be kd.MustLink or kd.CannotLink objects, not {link!r:.60}.")
    return type(link)(validate_word_list(link.words, "words of a link"), eta=link.eta)


def _validate_file_size(byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise ValueError(f"The file has {byte_count:,} bytes; a codebook's limit is {MAX_FILE_BYTES // 2**20} MB.")

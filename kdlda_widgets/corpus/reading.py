"""read_corpus: tables, directories of text files, and the LDA-C and UCI formats."""

import re
import warnings
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from .._formatting import format_count, format_list
from ..io.adapters import replace_surrogates
from ..io.cell_types import ConversionOptions, convert_column, is_ambiguous_column
from ..io.files import FilePath, get_uncompressed_name, read_text, wrap_read_errors
from ..io.header_detection import check_header
from ..io.tables import read_table
from .corpus import Corpus
from .tables import choose_text_column

_TEXT_SUFFIXES = {".txt", ".text", ".md", ""}
_HIDDEN_PATH = re.compile(r"(?:^|/)(?:\.|__MACOSX)")


def read_corpus(
    path: FilePath,
    text: Hashable | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    header_rows: int | None = None,
    dayfirst: bool | None = None,
    decimal: str | None = None,
    vocabulary: FilePath | None = None,
    **options: Any,
) -> Corpus:
    """Read CSV, TSV, Excel, JSON Lines or Parquet, compressed or not; a directory of texts; or LDA-C or UCI counts.

    Parameters
    ----------
    path : path
        The file or directory.
    text : column name, optional
        The column of texts. By default, the only one that holds prose.
    encoding : str, optional
        Needed for text that is neither Unicode nor Western Windows.
    sheet : str, optional
        Needed if several sheets of a workbook have content.
    header_rows : int, optional
        The number of header rows, of which the first names the columns. With 0 they are "column 1" and so on.
    dayfirst : bool, optional
        Whether 01/02/2024 is in February.
    decimal : {".", ","}, optional
        The decimal mark.
    vocabulary : path, optional
        The word list of a counts file, if it is not in the same directory.
    **options
        The options of `Corpus.from_texts`.
    """
    if header_rows is not None and (type(header_rows) is not int or header_rows < 0):
        raise ValueError(f"header_rows must be a non-negative integer, not {header_rows!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    path = Path(path).expanduser()
    with wrap_read_errors(path):
        files = _list_visible_files(path) if path.is_dir() else [path]
        count_files = [file for file in files if _get_counts_parser(file)]
        if len(count_files) == 1 and (len(files) <= 3 or not path.is_dir()):
            if options:
                raise ValueError(f"a counts file is not preprocessed, so it does not accept {', '.join(options)}")
            words = _read_lines(Path(vocabulary or _find_vocabulary_file(count_files[0])), encoding)
            words = [word.strip() for word in words]
            return Corpus.from_counts(_get_counts_parser(count_files[0])(read_text(count_files[0]), len(words)), words)
        is_txt = (
            text is None and header_rows is None and path.is_file() and get_uncompressed_name(path).suffix == ".txt"
        )
        lines = _read_lines(path, encoding) if is_txt else []
    if lines and not all("\t" in line for line in lines[:3]):
        return Corpus.from_texts(lines, **options)
    column: Hashable
    if path.is_dir():
        (frame, notes), column = _read_directory(path, files, encoding), "text"
    else:
        table = read_table(path, [] if text is None else [str(text)], encoding, sheet, header_rows)
        frame, notes, column = table.frame, table.notes, choose_text_column(table.frame, text)
        if text is None and header_rows is None and table.format in ("workbook", "delimited"):
            with wrap_read_errors(path):
                check_header(frame, column)
        conversion = ConversionOptions(dayfirst, decimal, table.separator)
        for index, name in enumerate(frame.columns):
            if name != column and table.format != "parquet":
                frame.isetitem(index, convert_column(frame.iloc[:, index], conversion).array)
                if is_ambiguous_column(frame.iloc[:, index]):
                    notes.append(f"column {name!r} kept as text: it may hold versions or codes (decimal=, dayfirst=)")
    corpus = Corpus.from_texts(frame, column, **options)
    corpus.notes = notes
    return corpus


def _list_visible_files(directory: Path) -> list[Path]:
    paths = (path for path in directory.rglob("*") if path.is_file())
    return sorted(path for path in paths if not _HIDDEN_PATH.search(path.relative_to(directory).as_posix()))


def _read_lines(path: Path, encoding: str | None) -> list[str]:
    """Return the non-blank lines of the file."""
    return [line for line in read_text(path, encoding).split("\n") if line.strip()]


def _read_directory(directory: Path, files: list[Path], encoding: str | None) -> tuple[pd.DataFrame, list[str]]:
    """Return a table with one row per text file, and a note that lists the skipped files."""
    rows, skipped = [], []
    for file in files:
        relative_path = file.relative_to(directory)
        with wrap_read_errors(file):
            if file.suffix.lower() != ".zip" and get_uncompressed_name(file).suffix in _TEXT_SUFFIXES:
                rows.append((relative_path.as_posix(), relative_path.parent.as_posix(), read_text(file, encoding)))
            else:
                skipped.append(relative_path)
    if not rows:
        raise ValueError(f"{directory} contains no text files (.txt or .md). To read a table, pass its file path.")
    notes = []
    if skipped:
        suffixes = ", ".join(sorted({file.suffix.lower() for file in skipped}))
        names = format_list([file.as_posix() for file in skipped])
        notes.append(f"{format_count(len(skipped), 'file')} skipped, since {suffixes} is not plain text: {names}")
        warnings.warn(notes[0], stacklevel=3)
    table = pd.DataFrame(replace_surrogates(rows), columns=["file", "folder", "text"])
    return table if table["folder"].nunique() > 1 else table.drop(columns="folder"), notes


def _get_counts_parser(path: Path) -> Any:
    """Return the parser for the counts format that the file name indicates, or None."""
    name = path.name.lower()
    is_lda_c = re.search(r"\.(dat|ldac|lda-c)(\.\w+)?$", name) and not name.endswith(".vocab")
    return _parse_uci if name.startswith("docword") else _parse_lda_c if is_lda_c else None


def _find_vocabulary_file(counts_path: Path) -> Path:
    """Return the vocabulary file in the directory of `counts_path`, preferring one that shares part of its name."""
    candidates = [path for path in counts_path.parent.iterdir() if re.search("vocab|tokens$", path.name.lower())]
    name_parts = set(counts_path.name.split(".")) - {"txt", "gz"}
    candidates = [path for path in candidates if name_parts & set(path.name.split("."))] or candidates
    if len(candidates) != 1:
        raise ValueError(f"its directory has {len(candidates)} vocabulary files; pass the path of one as vocabulary=")
    return candidates[0]


def _create_count_matrix(rows: Any, columns: Any, counts: Any, shape: tuple[int, int]) -> Any:
    if rows.size and not (0 <= rows.min() <= rows.max() < shape[0] and 0 <= columns.min() <= columns.max() < shape[1]):
        raise ValueError(f"it has a word or document id beyond its {shape[1]:,} words and {shape[0]:,} documents")
    return scipy.sparse.coo_array((counts, (rows, columns)), shape)


def _parse_integers(text: str) -> Any:
    if invalid := re.search(r"[^0-9\s]|[0-9]{13}", text):
        line_number = text.count("\n", 0, invalid.start()) + 1
        raise ValueError(f"line {line_number} has {invalid[0]!r}; expected a count or an id of at most 12 digits")
    return np.fromstring(text, np.int64, sep=" ") if text.strip() else np.zeros(0, np.int64)


def _parse_uci(text: str, vocabulary_size: int) -> Any:
    """Parse UCI format: the document, word and entry counts, then "document word count" lines with 1-based ids."""
    numbers = _parse_integers(text)
    if numbers.size < 3 or numbers.size != 3 * (numbers[2] + 1) or numbers[1] != vocabulary_size:
        raise ValueError(
            f"its header does not match its entry count or the {vocabulary_size:,} words of its vocabulary"
        )
    documents, words, counts = numbers[3:].reshape(-1, 3).T
    return _create_count_matrix(documents - 1, words - 1, counts, (int(numbers[0]), vocabulary_size))


def _parse_lda_c(text: str, vocabulary_size: int) -> Any:
    """Parse LDA-C format: one "N word:count ..." line per document, with 0-based word ids."""
    if not _parse_integers(text.replace(":", " ")).size:
        raise ValueError("it is empty")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    rows = [_parse_integers(line.replace(":", " ")) for _, line in lines]
    for (number, line), row in zip(lines, rows, strict=True):
        if not row.size or row.size != 2 * row[0] + 1 or line.count(":") != row[0]:
            raise ValueError(f'line {number} is not "N word:count ..." with N entries')
    entries = np.concatenate([row[1:] for row in rows])
    documents = np.repeat(np.arange(len(rows)), [row[0] for row in rows])
    return _create_count_matrix(documents, entries[::2], entries[1::2], (len(rows), vocabulary_size))

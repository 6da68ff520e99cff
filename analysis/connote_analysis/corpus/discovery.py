"""Finds the books in a folder, and matches each with its row of the user's metadata."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from connote_analysis.reporting.formatting import counted, some_of
from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.readers.fields import find_name
from connote_core.readers.tables import read_table

ALL = "all"
"""The results' name for the whole corpus, and for every character."""

_TEXT_SUFFIXES = (".txt", ".text", ".md")
_FILE_COLUMNS = ("file", "filename", "path", "book", "id", "name")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Metadata:
    """The user's table of facts about each book."""

    columns: list[str] = field(default_factory=list)
    rows: dict[str, dict[str, str]] = field(default_factory=dict)
    """By the name that the row gives its book."""

    def column(self, wanted: str) -> str:
        if not self.columns:
            raise InputError(f"the column {wanted!r} needs a --metadata file that holds it")
        if (found := find_name(self.columns, wanted)) is None:
            raise InputError(f"the metadata has no column {wanted!r}; it has {', '.join(self.columns)}")
        if found == ALL:
            raise InputError(f"rename the metadata's column {ALL!r}, which is the results' name for the whole corpus")
        return found


@dataclass(frozen=True)
class Book:
    """One file of the corpus."""

    name: str
    """Its path within the folder."""
    path: Path
    metadata: dict[str, str]


def read_metadata(path: Path) -> Metadata:
    with file_lines(path) as lines:
        table = read_table(lines, lambda names: len(names) > 1 and _file_column(names) is not None)
        if table is None or (file_column := _file_column(names := table.header.cells)) is None:
            raise InputError("needs a column called file, which names each book")
        if repeated := [name for name in names if name and names.count(name) > 1]:
            raise InputError(f"has more than one column named {repeated[0]!r}")
        rows: dict[str, dict[str, str]] = {}
        for row in table.rows:
            if any(cell.strip() for cell in row.cells[len(names) :]):
                raise InputError(f"line {row.line} has {len(row.cells)} cells under {len(names)} headings")
            values = {name: " ".join(cell.split()) for name, cell in zip(names, row.cells, strict=False) if name}
            book = _plain_path(values.pop(file_column, ""))
            if book and rows.setdefault(book, values) != values:
                raise InputError(f"line {row.line} disagrees with an earlier row for {book}")
        if not rows:
            raise InputError("names no books")
        return Metadata([name for name in names if name and name != file_column], rows)


def find_books(folder: Path, metadata: Metadata, *, besides: Iterable[Path]) -> list[Book]:
    """Every text file at any depth, and any other file that the metadata names."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    books, others, links, matched = [], [], [], set()
    for path in _files(folder, {path.resolve() for path in besides}):
        name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="backslashreplace")
        is_text = path.suffix.lower() in _TEXT_SUFFIXES
        row = next((key for key in _keys(path, name, is_text) if key in metadata.rows), None)
        matched.add(row)
        if path.is_symlink() and path.is_dir():
            links.append(name)
        elif row or is_text or path.is_dir():
            books.append(Book(name, path, metadata.rows[row] if row else {}))
        else:
            others.append(name)
    if links:
        _log.warning("%s not followed: %s", counted(len(links), "linked folder"), some_of(links))
    if not books:
        raise InputError(f"{folder} holds no books: no file's name ends in {' or '.join(_TEXT_SUFFIXES)}")
    unlisted = [book.name for book in books if metadata.rows and not book.metadata]
    if len(unlisted) == len(books):
        raise InputError(f"the metadata names none of the books in {folder}, such as {books[0].name}")
    absent = [name for name in metadata.rows if name not in matched]
    for names, noun, fault in (
        (others, "file", "skipped, as not text"),
        (unlisted, "book", "not in the metadata"),
        (absent, "book", "in the metadata but not in the folder"),
    ):
        if names:
            _log.warning("%s %s: %s", counted(len(names), noun), fault, some_of(names))
    return books


def _file_column(names: Sequence[str]) -> str | None:
    return next(filter(None, (find_name(names, usual) for usual in _FILE_COLUMNS)), None)


def _files(folder: Path, besides: set[Path]) -> list[Path]:
    """A folder that is a link or cannot be listed is given too, so that it can be named."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=lambda error: found.append(Path(error.filename))):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name).resolve() not in besides]
        found.extend(Path(parent, name) for name in files if name[0] != ".")
        found.extend(Path(parent, name) for name in folders if Path(parent, name).is_symlink())
    return sorted(path for path in found if Path(os.path.realpath(path)) not in besides)


def _keys(path: Path, name: str, is_text: bool) -> list[str]:
    """The ways that metadata may name a file, surest first."""
    spellings = [name, str(path), os.path.abspath(path), path.name]  # noqa: PTH100 (a link keeps its own name)
    return [_plain_path(each) for each in spellings + [name.removesuffix(path.suffix), path.stem] * is_text]


def _plain_path(name: str) -> str:
    spelled = unicodedata.normalize("NFC", " ".join(name.split())).replace("\\", "/").lower()
    return name and str(PurePosixPath(spelled))

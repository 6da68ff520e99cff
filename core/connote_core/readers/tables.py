"""CSV and TSV: any usual separator, a title above the header, empty rows and stray quotes."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from connote_core.errors import InputError
from connote_core.profiling.items import Input, Unreadable
from connote_core.readers.decoding import Warn
from connote_core.readers.fields import TextField, find_name

HEADER_SEARCH_LINES = 30
HEADER_IN_TEXT = "looks like the header of a table, but was read as text; if it is one, use --input-format csv"

_SEPARATORS = ",;\t|"
# A one-column file needs no quotes around its commas, so it is split on a character that never occurs.
_NO_SEPARATOR = "\x1f"
_LONGEST_CELL = 2**24


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    header: Row
    rows: Iterator[Row]
    """The rows below the header that are not empty."""


def read_table(lines: Iterator[str], is_header: Callable[[Sequence[str]], bool]) -> Table | None:
    """Find the header near the top. Where `is_header` accepts no line, take the first of the usual width."""
    head = list(islice(lines, HEADER_SEARCH_LINES))
    best: tuple[tuple[bool, ...], str, Row] | None = None
    for separator in (_NO_SEPARATOR, *_SEPARATORS):
        rows = list(_rows(iter(head), separator, first_line=1))
        for position, row in enumerate(rows):
            names = [cell.strip() for cell in row.cells]
            if (len(names) > 1) == (separator == _NO_SEPARATOR):
                continue
            widths_below = Counter(len(below.cells) for below in rows[position + 1 :] or rows)
            fits = len(names) > 1 and widths_below[len(names)] == max(widths_below.values())
            merit = (is_header(names), find_name(names, "id") is not None, fits and _looks_like_names(names))
            if best is None or (merit, -row.line) > (best[0], -best[2].line):
                best = merit, separator, Row(row.line, names)
    if best is None:
        return None
    _, separator, header = best
    rows_from_header = _rows(chain(head[header.line - 1 :], lines), separator, first_line=header.line)
    return Table(header, islice(rows_from_header, 1, None))


def starts_table(first_line: str, field: TextField) -> bool:
    """Whether a line is plainly the top of a table, for input whose name does not say what it is."""
    for separator in _SEPARATORS:
        names = [cell.strip() for row in _rows(iter([first_line]), separator, first_line=1) for cell in row.cells]
        if names == ["sep=", ""] or (len(names) > 1 and _looks_like_names(names) and field.matches(names)):
            return True
    return False


def heads_one_column(first_line: str, field: TextField) -> bool:
    """Such a line could as well be the heading of some prose, as "Contents" is."""
    names = [first_line.strip().strip('"')]
    return _looks_like_names(names) and bool(field.matches(names))


def text_rows(table: Table, field: TextField, warn: Warn) -> tuple[list[str], Iterator[Row]]:
    """The names of the columns that hold text, and the rows to read. Whatever was assumed is a warning."""
    names = list(dict.fromkeys(table.header.cells))
    text_names, rows = field.matches(names), table.rows
    if not text_names:
        try:
            text_names = [field.choose(names, warn)]
        except InputError as error:
            raise InputError(f"{error.detail}. If those are not headings, add a header row", code=error.code) from error
        if find_name(names, "id") is None:
            warn("no header was recognised, so the first row was read as text; if it is a header, name it with --field")
            rows = chain([table.header], rows)
    if table.header.line > 1:
        warn(f"the header is on line {table.header.line}; the lines above it were skipped")
    return text_names, rows


def table_inputs(lines: Iterator[str], field: TextField, warn: Warn) -> Iterator[Input | Unreadable]:
    table = read_table(lines, lambda names: bool(field.matches(names)))
    if table is None:
        return
    names = table.header.cells
    text_names, rows = text_rows(table, field, warn)
    text_name = text_names[0] if len(text_names) == 1 else field.choose(text_names, warn)
    if names.count(text_name) > 1:
        raise InputError(f"has more than one column named {text_name!r}", code="unclear_field")
    text_column = names.index(text_name)
    id_name = find_name(names, "id")
    id_column = None if id_name is None else names.index(id_name)
    for row in rows:
        cells = dict(enumerate(row.cells))
        row_id = None if id_column is None else cells.get(id_column, "").strip() or None
        if fault := row_fault(row, names, text_column):
            yield Unreadable(f"line {row.line} {fault}", row_id)
        else:
            yield {"id": row_id, "text": cells[text_column]}


def row_fault(row: Row, names: Sequence[str], text_column: int) -> str | None:
    if any(cell.strip() for cell in row.cells[len(names) :]):
        return f"has {len(row.cells)} cells under {len(names)} headings; quote text that holds the separator"
    return f"ends before the column {names[text_column]!r}" if text_column >= len(row.cells) else None


def _looks_like_names(cells: Sequence[str]) -> bool:
    return all(len(cell.split()) <= 4 and not cell.endswith((".", "!")) for cell in cells)


def _rows(lines: Iterator[str], separator: str, first_line: int) -> Iterator[Row]:
    """Yield rows that are not empty. A stray quote is taken as text, so it cannot swallow the rows below."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    to_read_again: deque[str] = deque()
    consumed: list[str] = []

    def next_line() -> str | None:
        line = to_read_again.popleft() if to_read_again else next(lines, None)
        if line is not None:
            consumed.append(line)
        return line

    number = first_line
    while True:
        consumed.clear()
        try:
            reader = csv.reader(iter(next_line, None), delimiter=separator, skipinitialspace=True, strict=True)
            cells = next(reader, None)
        except csv.Error:
            to_read_again.extendleft(reversed(consumed[1:]))
            del consumed[1:]
            cells = consumed[0].rstrip("\r\n").split(separator)
        if cells is None:
            return
        if any(cell.strip() for cell in cells):
            yield Row(number, cells)
        number += len(consumed)

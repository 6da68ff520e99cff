"""CSV and TSV: any usual separator, a title above the header, empty rows and stray quotes."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from connote_core.errors import InputError
from connote_core.items import Input, Unreadable
from connote_core.readers.decoding import Warn
from connote_core.readers.fields import TextField, find_name

NO_HEADER = "no header was recognised, so the first row was read as text; if it is a header, name it with --field"

_SEPARATORS = ",;\t|"
# A one-column file needs no quotes around its commas, so it is split on a character that never occurs.
_NO_SEPARATOR = "\x1f"
_HEADER_SEARCH_LINES = 30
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
    head = list(islice(lines, _HEADER_SEARCH_LINES))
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
    """Whether a line is plainly a header, for input whose name does not say what it is."""
    for separator in _SEPARATORS:
        names = [cell.strip() for row in _rows(iter([first_line]), separator, first_line=1) for cell in row.cells]
        if len(names) > 1 and field.matches(names) and _looks_like_names(names):
            return True
    return False


def table_inputs(lines: Iterator[str], field: TextField, warn: Warn) -> Iterator[Input | Unreadable]:
    table = read_table(lines, lambda names: bool(field.matches(names)))
    if table is None:
        return
    names = table.header.cells
    if table.header.line > 1:
        warn(f"the header is on line {table.header.line}; the lines above it were skipped")
    text_column = names.index(field.choose(list(dict.fromkeys(names)), warn))
    id_name = find_name(names, "id")
    id_column = None if id_name is None else names.index(id_name)
    if id_name is None and not field.matches(names):
        warn(NO_HEADER)
        yield names[text_column]
    elif names.count(names[text_column]) > 1:
        raise InputError(f"has more than one column named {names[text_column]!r}", code="unclear_field")

    for row in table.rows:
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

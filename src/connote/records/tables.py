"""The descriptions in CSV and TSV."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, compress, islice

from connote.records.columns import Column, Columns, is_prose, listed
from connote.records.names import IMAGE_SUFFIX, Fit, is_id
from connote.records.types import BadRecord, Record
from connote_core.readers.decoding import peek_first_line
from connote_core.readers.fields import Fields
from connote_core.readers.tables import HEADER_SEARCH_LINES, Row, first_rows, looks_like_names, read_table

HEADER_IN_TEXT = "looks like the header of a table, but was read as text; if it is one, use --input-format csv"

_NO_HEADER = "no header was recognised, so the first row was read as text; if it is a header, name it with --field"
# It has a cell that is a number, an image's name or an address.
_DATA_ROW = re.compile(rf"^\d+[,;|](?!\d{{3}}\b)|{IMAGE_SUFFIX}(?:#\d+)?[,;|]|[,;|]https?:|{IMAGE_SUFFIX}$|\t")
_TOTALS = re.compile(r"(?:(?:grand |sub)?totals?|sum|average|mean):?", re.IGNORECASE)
_NUMBERS = re.compile(r"[\d.,+-]+")
_PUNCTUATION = re.compile(r"[,;\t|]|[.!]\Z")
_SPACED_SEPARATOR = re.compile("[,;] ")
_MOST_WORDS_OF_A_HEADING = 4
_LEAST_SHARE_OF_NAMES = 0.75


def table_records(lines: Iterator[str], columns: Columns) -> Iterator[Record | BadRecord]:
    first_line, lines = peek_first_line(lines)
    table = read_table(lines, lambda names: _is_header(names, first_line, columns))
    if table is None:
        return
    names = table.header.cells
    # Only as many as the search for the header has read, so that a pipe does not wait for more.
    first = list(islice(table.rows, max(1, (HEADER_SEARCH_LINES - table.header.line) // 2)))
    rows = chain(first, table.rows)
    if _is_header(names, first_line, columns) or columns.options.field or any(map(is_id, names)):
        chosen = columns.choose(_samples(names, first))
    elif columns.options.may_be_unrelated:
        return
    else:
        chosen = _choose_without_a_header(names, first, columns)
        rows = chain([table.header], rows)
    positions = [position for position, name in enumerate(names) if _column(name) in chosen]
    if len(positions) > 1 and not columns.options.every_field:
        raise columns.unclear(f"has more than one column named {chosen[0].name!r}")
    if positions and table.header.line > 1:
        columns.warn(f"the header is on line {table.header.line}; the lines above it were skipped")
    for row in rows if positions else ():
        cells = dict(zip(names, _padded(row, names), strict=True))
        fields = Fields((cells,))
        id_ = columns.id_of(fields)
        if (
            _TOTALS.fullmatch(row.cells[0].strip())
            and not any(is_prose(cell) for cell in row.cells[1:])
            and positions[0]
        ):
            columns.warn(f"line {row.line} holds totals, and was skipped")
        elif fault := row.overflow(names):
            yield BadRecord(fault, id_, row.line)
        elif positions[0] >= len(row.cells):
            yield BadRecord(f"ends before the column {names[positions[0]]!r}", id_, row.line)
        else:
            present = (at for at in positions if at < len(row.cells))
            yield from (Record(row.cells[at], id_, row.line, fields, row.cells[:at]) for at in present)


def starts_table(first_line: str, columns: Columns) -> bool:
    """Whether a line is plainly the top of a table, for input whose name does not say what it is."""
    for names in first_rows(first_line):
        if names == ["sep=", ""]:
            return True
        if len(names) > 1 and looks_like_names(names):
            fit = max(columns.fit(_column(name)) for name in names)
            is_terse = all(len(name.split()) <= _MOST_WORDS_OF_A_HEADING and name[-1:] != "." for name in names)
            # Prose puts a space after its commas.
            is_tabular = any(map(is_id, names)) or not _SPACED_SEPARATOR.search(first_line)
            if (fit >= Fit.USUAL and is_terse) or (fit and is_tabular):
                return True
    return False


def heads_one_column(first_line: str, columns: Columns) -> bool:
    """Such a line could as well be the heading of some prose, as "Contents" is."""
    name = first_line.strip().strip('"')
    is_terse = len(name.split()) < _MOST_WORDS_OF_A_HEADING and not _PUNCTUATION.search(name)
    return is_terse and looks_like_names([name]) and columns.fit(_column(name)) >= Fit.LIKELY


def _is_header(names: Sequence[str], first_line: str, columns: Columns) -> bool:
    fits = [columns.fit(_column(name)) for name in names]
    if max(fits) >= Fit.USUAL:
        return True
    # A caption, too, may contain a word such as "text".
    if len(names) == 1:
        return names[0] == first_line.strip().strip('"') and heads_one_column(first_line, columns)
    plausible = [looks_like_names([name]) for name in names]
    return any(compress(fits, plausible)) and sum(plausible) >= _LEAST_SHARE_OF_NAMES * len(names)


def _choose_without_a_header(names: Sequence[str], rows: Sequence[Row], columns: Columns) -> list[Column]:
    if len(names) == 1 and not _DATA_ROW.search(names[0]):
        columns.warn(_NO_HEADER)
        return [_column(names[0])]
    if len(names) == 1 or not looks_like_names(names):
        raise columns.unclear("has several columns and no headings; add a header row, such as id,text")
    columns.names = list(filter(None, names))
    columns.usable = [each.name for each, sample in _samples(names, rows).items() if each.name and is_prose(sample)]
    raise columns.unclear(
        f"cannot tell which field holds the text; choose with --field from {listed(columns.usable or columns.names)}. "
        "If those are not headings, add a header row"
    )


def _samples(names: Sequence[str], rows: Sequence[Row]) -> dict[Column, object]:
    """A text from each column, or None for one of numbers, such as an "alt" that is an altitude."""
    cells = zip(*(_padded(row, names) for row in rows), strict=True) if rows else ([] for _ in names)
    return {
        _column(name): next(filter(is_prose, below), None if _NUMBERS.fullmatch("".join(below)) else "")
        for name, below in zip(names, cells, strict=True)
    }


def _padded(row: Row, names: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in row.cells[: len(names)]] + [""] * (len(names) - len(row.cells))


def _column(name: str) -> Column:
    return Column((name,), name)

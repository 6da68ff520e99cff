"""CSV and TSV: any usual separator, a title above the header, empty rows and stray quotes."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from connote_core.errors import InputError
from connote_core.readers.decoding import LONGEST_LINE, TOO_LONG
from connote_core.readers.fields import find_name

HEADER_SEARCH_LINES = 30

_SEPARATORS = ",;\t|"
# A one-column file needs no quotes around its commas, so it is split on a character that never occurs.
_NO_SEPARATOR = "\x1f"
_LONGEST_NAME = 80
_NOT_A_NAME = re.compile(
    r"^(?:an?|some(?:one|body)|two|three|he|she|they) |\w \w+[.!]\Z|^[\d.,/: -]+\Z|://|[<>{}]|\.(?:jpe?g|png|gif|webp)\Z",
    re.I,
)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def overflow(self, names: Sequence[str]) -> str | None:
        """What is wrong with a row that has text beyond the last heading."""
        if any(cell.strip() for cell in self.cells[len(names) :]):
            return f"has {len(self.cells)} cells under {len(names)} headings; quote text that holds the separator"
        return None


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
            above, below = rows[position - 1], rows[min(position + 1, len(rows) - 1)]
            opens_a_block = not position or above.line < row.line - 1 or _width(above) < _width(row)
            # A data row may hold a word such as "Text", but seldom beside nothing but other such words.
            is_named = (looks_like_names(names) or opens_a_block) and is_header(names)
            is_plausible = fits and opens_a_block and looks_like_names(names)
            has_id = find_name(names, "id") is not None
            merit = (is_named, has_id, is_plausible, (is_named or is_plausible) and below.line == row.line + 1)
            if best is None or (merit, -row.line) > (best[0], -best[2].line):
                best = merit, separator, Row(row.line, names)
    if best is None:
        return None
    _, separator, header = best
    rows_from_header = _rows(chain(head[header.line - 1 :], lines), separator, first_line=header.line)
    return Table(header, islice(rows_from_header, 1, None))


def first_rows(line: str) -> Iterator[list[str]]:
    """The cells of a line under each usual separator."""
    for separator in _SEPARATORS:
        yield [cell.strip() for row in _rows(iter([line]), separator, first_line=1) for cell in row.cells]


def looks_like_names(cells: Sequence[str]) -> bool:
    """Whether cells could be headings, as opposed to captions, numbers or file names."""
    return not any(len(cell) > _LONGEST_NAME or _NOT_A_NAME.search(cell) for cell in cells)


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _rows(lines: Iterator[str], separator: str, first_line: int) -> Iterator[Row]:
    """Yield rows that are not empty. A stray quote is taken as text, so it cannot swallow the rows below."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    space_after_a_quote = re.compile(rf'(?<=") +(?=[{separator}\r\n]|\Z)')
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
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(f"line {number} opens a quoted cell that {TOO_LONG}", code="too_long") from error
            if (tidied := space_after_a_quote.sub("", consumed[-1])) != consumed[-1]:
                to_read_again.extendleft([tidied, *reversed(consumed[:-1])])
                continue
            to_read_again.extendleft(reversed(consumed[1:]))
            del consumed[1:]
            cells = consumed[0].rstrip("\r\n").split(separator)
        if cells is None:
            return
        if any(cell.strip() for cell in cells):
            yield Row(number, cells)
        number += len(consumed)

"""Data files, read by `connote.records`. This adds where in the file each description stands."""

import json
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]

from connote.documents.excerpt import Excerpt
from connote.documents.found import Description, Embedded, Found, ParseError, ParseWarning
from connote.documents.kinds import DocumentFormat
from connote.records.columns import Columns
from connote.records.json import json_records
from connote.records.reader import with_warnings
from connote.records.tables import table_records
from connote.records.types import BadRecord, Record
from connote_core.readers.json_values import JsonError, json_values

_DOUBLED_QUOTE = re.compile('""')
_LINE = re.compile(r".*\n|.+")
_SPACES = re.compile(" *")
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")


def read_csv(source: Excerpt, columns: Columns) -> Iterator[Found]:
    lines, starts = _lines(source.text)
    for record in with_warnings(table_records(lines, columns), columns):
        offset = starts[record.line - 1]
        if isinstance(record, BadRecord):
            yield ParseError(offset, f"the row {record.fault}")
        else:
            yield Description(_cell(source, offset, [*record.cells_before, record.text]), offset, record)


def read_json(source: Excerpt, columns: Columns) -> Iterator[Found]:
    starts, values = _json_values(source)
    bad: list[BadRecord] = []
    try:
        first_two = list(islice(values, 2))
    except JsonError as error:
        yield _syntax_error(error, starts)
        return
    count = 0
    for record in with_warnings(json_records(chain(first_two, values), columns), columns):
        count += 1
        if isinstance(record, Record):
            assert isinstance(record.text, _String)
            yield Description(record.text.excerpt(source), record.text.start - 1, record)
        elif record.fault.startswith("is "):
            yield ParseError(starts[record.line - 1], record.fault.removeprefix("is "))
        else:
            bad.append(record)
    if len(first_two) > 1:
        yield from (ParseError(starts[each.line - 1], f"the record {each.fault}") for each in bad)
    elif bad and not columns.options.may_be_unrelated:  # In a site's data, not every entry has an image.
        detail = f"{len(bad):,} of {count:,} records have no description that is a string; {bad[0].message}"
        yield ParseWarning(starts[bad[0].line - 1], detail)


def read_notebook(source: Excerpt) -> Iterator[Found | Embedded]:
    """The Markdown cells of a Jupyter notebook."""
    starts, values = _json_values(source)
    try:
        _, notebook = next(values, (1, {"cells": []}))
    except JsonError as error:
        notebook = error
    match notebook:
        case JsonError():
            yield _syntax_error(notebook, starts)
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            for cell in cells:
                if isinstance(cell, dict) and cell.get("cell_type") == "markdown":
                    lines = text if isinstance(text := cell.get("source"), list) else [text]
                    excerpts = (line.excerpt(source) for line in lines if isinstance(line, _String))
                    yield Embedded(DocumentFormat.MARKDOWN, Excerpt.joined(excerpts))
        case _:
            yield ParseError(0, "not a Jupyter notebook: it has no list of cells")


class _String(str):
    """A JSON string that knows the span between its quotes."""

    start: int
    end: int

    def excerpt(self, source: Excerpt) -> Excerpt:
        return source[self.start : self.end].sub(_ESCAPE, lambda escape: json.loads(f'"{escape}"'))


class _LocatingDecoder(json.JSONDecoder):
    def __init__(self) -> None:
        super().__init__()
        self._offset = 0
        # Only the scanner that is written in Python can be told how to read a string.
        self.parse_string = self._scan_string
        self.scan_once = py_make_scanner(self)

    def decode_at(self, text: str, position: int, offset: int) -> tuple[object, int]:
        self._offset = offset
        return self.raw_decode(text, position)

    def _scan_string(self, text: str, start: int, strict: bool) -> tuple[_String, int]:
        value, end = scanstring(text, start, strict)
        string = _String(value)
        string.start, string.end = self._offset + start, self._offset + end - 1
        return string, end


def _json_values(source: Excerpt) -> tuple[Sequence[int], Iterator[tuple[int, object]]]:
    # Comments and trailing commas are common in a site's settings, which should not stop a check.
    lines, starts = _lines(source.text)
    return starts, json_values(lines, relaxed=True, decode=_LocatingDecoder().decode_at)


def _syntax_error(error: JsonError, line_starts: Sequence[int]) -> ParseError:
    return ParseError(line_starts[min(error.line, len(line_starts)) - 1], f"not valid JSON: {error.cause}")


def _lines(text: str) -> tuple[Iterator[str], Sequence[int]]:
    """The lines of a text, and the offsets of those that have been taken so far."""
    starts = array("L")

    def lines() -> Iterator[str]:
        for line in _LINE.finditer(text):
            starts.append(line.start())
            yield line[0]

    return lines(), starts


def _cell(source: Excerpt, cursor: int, cells: Sequence[str]) -> Excerpt:
    """The last of the cells of a row that starts at `cursor`."""
    for cell in cells:
        quoted = '"' + cell.replace('"', '""') + '"'
        start = _past_spaces(source.text, cursor)
        if source.text.startswith(quoted, start):
            found = source[start + 1 : start + len(quoted) - 1].sub(_DOUBLED_QUOTE, lambda _: '"')
            cursor = _past_spaces(source.text, start + len(quoted)) + 1
        elif (start := source.text.find(cell, cursor, _past_spaces(source.text, cursor) + len(cell))) >= 0:
            found, cursor = source[start : start + len(cell)], start + len(cell) + 1
        else:  # A stray quote was tidied.
            found = source[cursor : cursor + 2 * len(quoted)].aligned(cell)
            cursor = found.ends[-1] + 1 if found else cursor + 1
    return found


def _past_spaces(text: str, start: int) -> int:
    spaces = _SPACES.match(text, start)
    return spaces.end() if spaces else start

"""The rows of a file of metadata: CSV, TSV, JSON Lines or a JSON list."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines, peek_first_line
from connote_core.readers.fields import Fields
from connote_core.readers.json_values import JsonError, json_values, starts_json
from connote_core.readers.tables import read_table


def read_rows(path: Path, is_header: Callable[[Sequence[str]], bool]) -> Iterator[tuple[str, Fields]]:
    """Yield each row with its place, such as "line 3". A bad row raises `InputError`."""
    with file_lines(path) as lines:
        first_line, lines = peek_first_line(lines)
        if starts_json(first_line):
            yield from _json_rows(lines)
        elif table := read_table(lines, is_header):
            names = table.header.cells
            for row in table.rows:
                if overflow := row.overflow(names):
                    raise InputError(f"line {row.line} {overflow}")
                yield f"line {row.line}", Fields((dict(zip(names, map(str.strip, row.cells), strict=False)),))


def _json_rows(lines: Iterator[str]) -> Iterator[tuple[str, Fields]]:
    for line, value in json_values(lines):
        if isinstance(value, JsonError):
            raise value
        for number, row in enumerate(value if isinstance(value, list) else [value], start=1):
            place = f"record {number}" if isinstance(value, list) else f"line {line}"
            if not isinstance(row, dict):
                raise InputError(f"{place} is not an object")
            yield place, Fields((row,))

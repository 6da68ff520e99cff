"""Reads the records of benchmarks and of item files."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines, peek_first_line
from connote_core.readers.fields import find_name
from connote_core.readers.tables import read_table
from connote_core.validation import first_error

_RecordT = TypeVar("_RecordT", bound=BaseModel)


def text_lines(path: Path) -> list[str]:
    """The lines that are not blank, trimmed."""
    with file_lines(path) as lines:
        return [line.strip() for line in lines if line.strip()]


def json_records(path: Path, kind: type[_RecordT]) -> list[_RecordT]:
    """Read JSON Lines, or one JSON array."""
    with file_lines(path) as lines:
        first_line, lines = peek_first_line(lines)
        if first_line.lstrip().startswith("["):
            values = json_value("".join(lines), "the array")
            return [validated(kind, value, f"record {number}") for number, value in enumerate(values, 1)]
        numbered = ((f"line {number}", line) for number, line in enumerate(lines, 1) if line.strip())
        return [validated(kind, json_value(line, place), place) for place, line in numbered]


def table_records(path: Path, kind: type[_RecordT]) -> list[_RecordT]:
    """Read a CSV or TSV file that has a column for each field of `kind`."""

    def is_header(names: Sequence[str]) -> bool:
        return all(find_name(names, field) for field in kind.model_fields)

    with file_lines(path) as lines:
        table = read_table(lines, is_header)
        if table is None or not is_header(names := table.header.cells):
            raise InputError(f"needs the columns {', '.join(kind.model_fields)}")
        fields = {find_name(names, field): field for field in kind.model_fields}
        keys = [fields.get(name) for name in names]
        return [
            validated(kind, {key: cell for key, cell in zip(keys, row.cells, strict=False) if key}, f"line {row.line}")
            for row in table.rows
        ]


def json_value(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not valid JSON: {getattr(error, 'msg', error)}") from error


def validated(kind: type[_RecordT], value: object, place: str) -> _RecordT:
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        raise InputError(f"{place}: {first_error(error)}") from error

"""Chooses the reader for a file, and reads plain text."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from pathlib import PurePath

from connote_core.readers.decoding import Warn, peek_first_line, read_lines
from connote_core.readers.fields import TextField
from connote_core.readers.json_records import json_inputs, starts_json
from connote_core.readers.tables import (
    HEADER_IN_TEXT,
    HEADER_SEARCH_LINES,
    heads_one_column,
    starts_table,
    table_inputs,
)


class InputFormat(StrEnum):
    TEXT = "text"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    JSONL = "jsonl"


class Split(StrEnum):
    LINE = "line"
    PARAGRAPH = "paragraph"


@dataclass(frozen=True)
class ReadOptions:
    field: TextField
    format: InputFormat | None = None
    split: Split = Split.LINE
    encoding: str | None = None


# ".txt" is missing on purpose: spreadsheets save tables under it.
_FORMAT_BY_SUFFIX = {
    ".csv": InputFormat.CSV,
    ".tsv": InputFormat.TSV,
    ".tab": InputFormat.TSV,
    ".json": InputFormat.JSON,
    ".jsonl": InputFormat.JSONL,
    ".ndjson": InputFormat.JSONL,
}


def read_inputs(stream: io.BufferedReader, name: str, options: ReadOptions, warn: Warn) -> Iterator[object]:
    """Yield one value a record, for `as_items`. A bad record spoils only itself; a bad file raises `InputError`."""
    first_line, lines = peek_first_line(read_lines(stream, warn=warn, encoding=options.encoding))
    input_format = options.format or _FORMAT_BY_SUFFIX.get(PurePath(name).suffix.lower())
    if input_format is None:
        input_format = _recognised(first_line, options)
        if input_format is InputFormat.TEXT:
            lines = _watching_for_a_header(lines, options.field, warn)
    match input_format:
        case InputFormat.CSV | InputFormat.TSV:
            return table_inputs(lines, options.field, warn)
        case InputFormat.JSON | InputFormat.JSONL:
            return json_inputs(lines, options.field, warn, expect_lines=input_format is InputFormat.JSONL)
        case InputFormat.TEXT:
            return _paragraphs(lines) if options.split is Split.PARAGRAPH else _text_lines(lines)


def _recognised(first_line: str, options: ReadOptions) -> InputFormat:
    if starts_json(first_line):
        return InputFormat.JSONL
    if options.field.chosen is not None or starts_table(first_line, options.field):
        return InputFormat.CSV
    is_a_column = options.split is Split.LINE and heads_one_column(first_line, options.field)
    return InputFormat.CSV if is_a_column else InputFormat.TEXT


def _watching_for_a_header(lines: Iterator[str], field: TextField, warn: Warn) -> Iterator[str]:
    """Text is answered line by line, so a table under a title is known too late to be read as one."""
    for number, line in enumerate(lines, start=1):
        if number <= HEADER_SEARCH_LINES and starts_table(line, field):
            warn(f"line {number} {HEADER_IN_TEXT}")
        yield line


def _text_lines(lines: Iterator[str]) -> Iterator[str]:
    return (line.rstrip() for line in lines if line.strip())


def _paragraphs(lines: Iterator[str]) -> Iterator[str]:
    for has_text, group in groupby(lines, key=lambda line: bool(line.strip())):
        if has_text:
            yield "\n".join(line.rstrip() for line in group)

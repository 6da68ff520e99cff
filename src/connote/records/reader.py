"""Streams the records of a data file, whatever its format."""

import io
import re
from collections import deque
from collections.abc import Iterator
from pathlib import PurePath

from connote.records.columns import Columns, listed
from connote.records.json import json_records
from connote.records.parquet import is_parquet, parquet_lines
from connote.records.tables import HEADER_IN_TEXT, heads_one_column, starts_table, table_records
from connote.records.text import text_records
from connote.records.types import BadRecord, InputFormat, ReadOptions, Record, Split
from connote_core.errors import InputError
from connote_core.profiling.items import Unreadable
from connote_core.readers.decoding import TOO_LONG, Warn, peek_first_line, read_lines
from connote_core.readers.fields import MISSING
from connote_core.readers.json_values import JsonError, json_values, starts_json
from connote_core.readers.tables import HEADER_SEARCH_LINES

# ".txt" is missing on purpose: spreadsheets save tables under it.
FORMAT_BY_SUFFIX = {
    ".csv": InputFormat.CSV,
    ".tsv": InputFormat.TSV,
    ".tab": InputFormat.TSV,
    ".json": InputFormat.JSON,
    ".jsonl": InputFormat.JSONL,
    ".ndjson": InputFormat.JSONL,
    ".parquet": InputFormat.PARQUET,
}
_START_OF_MARKUP = re.compile(r"\s*<(?:[!?]|[a-z]+[\s>])|WEBVTT")


class RecordReader:
    """An iterable of a file's records. A bad record spoils only itself, and a bad file raises `InputError`.

    `name` only suggests the format. `columns` tells which fields were read, and which others would work.
    """

    def __init__(self, content: io.BufferedReader | bytes, name: str, options: ReadOptions, warn: Warn) -> None:
        self.columns = Columns(options, warn)
        self._stream: io.BufferedReader = (
            io.BufferedReader(io.BytesIO(content)) if isinstance(content, bytes) else content
        )
        self.format = options.format or FORMAT_BY_SUFFIX.get(PurePath(name).suffix.lower())
        """Where the name does not tell, it is known once reading has begun."""
        self._options = options
        if name.lower().endswith(".ipynb"):
            warn("is a notebook, but was read as data; `connote check` reads its alt text")
        self._long_lines: deque[int] = deque()

    def __iter__(self) -> Iterator[Record | BadRecord]:
        try:
            for record in with_warnings(self._records(), self.columns):
                while self._long_lines and self._long_lines[0] < record.line:
                    yield BadRecord(TOO_LONG, None, self._long_lines.popleft())
                yield record
        except JsonError as error:
            if self._long_lines:  # A document cannot do without the line.
                raise InputError(f"line {self._long_lines[0]} {TOO_LONG}", code="too_long") from error
            raise
        yield from (BadRecord(TOO_LONG, None, line) for line in self._long_lines)

    def inputs(self) -> Iterator[object]:
        """The records as the profiler takes them."""
        for position, record in enumerate(self, start=1):
            id_ = self.id_of(record, position)
            if isinstance(record, Record):
                yield {"id": id_, "text": record.text}
            else:
                yield Unreadable(record.message, id_) if record.value is MISSING else {"id": id_, "text": record.value}

    def id_of(self, record: Record | BadRecord, position: int) -> str | None:
        """A record with no id is numbered, and among records that have ids, a bare number could be another's."""
        return record.id or (f"(record {position})" if self.columns.id else None)

    def _records(self) -> Iterator[Record | BadRecord]:
        if self.format is InputFormat.PARQUET or is_parquet(self._stream):
            self.format = InputFormat.PARQUET
            return json_records(json_values(parquet_lines(self._stream), expect_lines=True), self.columns)
        lines = read_lines(
            self._stream, warn=self.columns.warn, encoding=self._options.encoding, on_long_line=self._long_lines.append
        )
        first_line, lines = peek_first_line(lines)
        was_stated, self.format = self.format is not None, self.format or self._recognised(first_line)
        match self.format:
            case InputFormat.CSV | InputFormat.TSV:
                return table_records(lines, self.columns)
            case InputFormat.JSON | InputFormat.JSONL:
                expect_lines, relaxed = self.format is InputFormat.JSONL, self._options.relaxed_json
                return json_records(json_values(lines, expect_lines=expect_lines, relaxed=relaxed), self.columns)
            case _:
                return text_records(lines if was_stated else self._watching_for_a_header(lines), self.columns)

    def _recognised(self, first_line: str) -> InputFormat:
        if starts_json(first_line):
            return InputFormat.JSONL
        if self._options.field is not None or starts_table(first_line, self.columns):
            return InputFormat.CSV
        is_a_column = self._options.split is Split.LINE and heads_one_column(first_line, self.columns)
        return InputFormat.CSV if is_a_column else InputFormat.TEXT

    def _watching_for_a_header(self, lines: Iterator[str]) -> Iterator[str]:
        """Text is answered line by line, so a table under a title is known too late to be read as one."""
        for number, line in enumerate(lines, start=1):
            if number <= HEADER_SEARCH_LINES and starts_table(line, self.columns):
                self.columns.warn(f"line {number} {HEADER_IN_TEXT}")
            elif number == 1 and _START_OF_MARKUP.match(line):
                self.columns.warn("looks like markup, but was read as plain text; `connote check` reads its alt text")
            yield line


def with_warnings(records: Iterator[Record | BadRecord], columns: Columns) -> Iterator[Record | BadRecord]:
    """Pass records on, and then say what is amiss with them as a whole."""
    count = empty = first_empty = 0
    unseen = list(filter(None, (columns.options.id_field, *columns.options.needed_fields)))
    for record in records:
        if isinstance(record, Record):
            count += 1
            if unseen:
                unseen = [name for name in unseen if record.fields.get(name) is MISSING]
            if not record.text.strip():
                empty, first_empty = empty + 1, first_empty or count
        yield record
    if count and empty == count:
        columns.warn(f"every description{f' in {listed(columns.text)}' if columns.text else ''} is empty")
    elif empty and not columns.options.every_field:  # To a check, empty alt text marks a decorative image.
        columns.warn(f"the description is empty in {empty:,} of {count:,} records, starting with record {first_empty}")
    if count and unseen:
        others = [name for name in columns.names if name not in columns.text]
        raise columns.unclear(f"has no field {unseen[0]!r}; besides the text, it has {listed(others)}")

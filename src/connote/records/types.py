"""What the reader of records is told, and what it yields."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from connote_core.readers.fields import MISSING, Fields


class InputFormat(StrEnum):
    TEXT = "text"
    CSV = "csv"
    TSV = "tsv"
    JSON = "json"
    JSONL = "jsonl"
    PARQUET = "parquet"


class Split(StrEnum):
    LINE = "line"
    PARAGRAPH = "paragraph"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    field: str | None = None
    """The name or dotted path of the text. By default, the usual names are tried."""
    id_field: str | None = None
    """The same for the id. An empty name reads no ids."""
    needed_fields: tuple[str, ...] = ()
    """Other fields that the caller will ask for. It is an error if no record has one of them."""
    format: InputFormat | None = None
    split: Split = Split.LINE
    encoding: str | None = None
    phrases: bool = False
    """Whether the texts are phrases to rate, which have usual names of their own."""
    relaxed_json: bool = False
    """Whether JSON may have comments and trailing commas."""
    every_field: bool = False
    """Whether to read all the fields that fit equally well, where otherwise the user is asked to choose."""
    may_be_unrelated: bool = False
    """Whether the file was only come across, so that having no descriptions is no fault."""


@dataclass(frozen=True, slots=True)
class Record:
    text: str
    id: str | None
    line: int
    """Where its row, line or JSON document starts."""
    fields: Fields = field(default_factory=Fields)
    cells_before: Sequence[str] = ()
    """In a table, the cells to the left of the text."""

    def get(self, path: str) -> str | None:
        """Another of its fields, by name or dotted path. None if that is missing or blank."""
        return self.fields.text(path)


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A record that gave no text. It spoils only itself."""

    fault: str
    """A predicate, such as "has no field 'text'"."""
    id: str | None
    line: int
    number: int | None = None
    """Its position in a JSON list."""
    value: object = MISSING
    """What it has in place of a string."""

    @property
    def message(self) -> str:
        return f"{f'record {self.number}' if self.number else f'line {self.line}'} {self.fault}"

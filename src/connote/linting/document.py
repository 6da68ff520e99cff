"""One file that has been read: its descriptions, and the way from a finding back to its line and column."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from connote.documents.formats import format_of, read_document, read_source
from connote.documents.found import UNKNOWN_VALUE, Comment, Description, ParseError, ParseWarning
from connote.documents.kinds import DATA_FORMATS, DocumentFormat, format_by_name
from connote.linting.comments import Disabled
from connote.linting.config import Config
from connote.linting.paths import printable
from connote.linting.records import Context, FileFailure, FileFinding
from connote.linting.walking import Source
from connote.records.columns import Columns
from connote.records.parquet import is_parquet
from connote.records.types import ReadOptions
from connote_core.checks.policy import plain_phrase
from connote_core.checks.records import Finding
from connote_core.readers.decoding import open_binary, open_standard_input


@dataclass(frozen=True)
class Reading:
    warn: Callable[[str], None]
    format: DocumentFormat | None = None
    encoding: str | None = None


class Document:
    """Raises `InputError` for a file that cannot be read at all."""

    def __init__(self, source: Source, config: Config, reading: Reading) -> None:
        self.name = printable(source.name)
        self._reading = reading
        kind = reading.format
        with open_standard_input() if source.is_standard_input else open_binary(Path(source.name)) as stream:
            if format_by_name(source.name) is DocumentFormat.PARQUET or is_parquet(stream):
                kind = kind or DocumentFormat.PARQUET
            self._text = read_source(stream, self._warn, reading.encoding, is_parquet=kind is DocumentFormat.PARQUET)
        options = ReadOptions(
            field=config.field, split=config.split, every_field=True, may_be_unrelated=not source.was_named
        )
        columns = Columns(options, self._warn)
        self._format = kind or format_of(source.name, self._text, columns)
        found = list(read_document(self._text, self._format, columns))
        self.descriptions = sorted((each for each in found if isinstance(each, Description)), key=lambda d: d.offset)
        self.failures = list(self._failures(each for each in found if isinstance(each, ParseError)))
        self._disabled = Disabled(self._text, (each for each in found if isinstance(each, Comment)), self._warn_at)

    @property
    def computed(self) -> int:
        """How many of its elements have a description of which nothing is written out."""
        unknown = {each.offset for each in self.descriptions if UNKNOWN_VALUE in each.excerpt.text}
        return len(unknown - {each.offset for each in self.descriptions if not each.is_blank})

    @property
    def is_data_without_descriptions(self) -> bool:
        return self._format in DATA_FORMATS and not self.failures and all(each.is_blank for each in self.descriptions)

    def is_disabled(self, finding: Finding, description: Description) -> bool:
        start = description.excerpt.starts[finding.start]
        element = start if self._format is DocumentFormat.TEXT else description.offset
        return self._disabled.covers(finding.rule, start, element)

    def placed(self, finding: Finding, description: Description) -> FileFinding:
        start, end = description.excerpt.source_span(finding.start, finding.end)
        (line, column), (end_line, last_column) = self._position(start), self._position(end - 1)
        identity = f"{finding.rule}\n{plain_phrase(finding.phrase)}\n{' '.join(description.excerpt.text.split())}"
        return FileFinding.model_validate(
            {
                **vars(finding),
                "path": self.name,
                "line": line,
                "column": column,
                "end_line": end_line,
                "end_column": last_column + 1,
                "id": description.record and description.record.id and printable(description.record.id),
                "fingerprint": hashlib.sha256(identity.encode()).hexdigest()[:16],
                "context": Context(description.offset, description.excerpt.text, finding.start, finding.end),
            }
        )

    def failure(self, offset: int, detail: str) -> FileFailure:
        return FileFailure(path=self.name, line=self._position(offset)[0], detail=printable(detail))

    def _failures(self, faults: Iterator[ParseError]) -> Iterator[FileFailure]:
        for fault in sorted(faults, key=lambda fault: fault.offset):
            if isinstance(fault, ParseWarning):
                self._warn_at(fault.offset, fault.detail)
            else:
                yield self.failure(fault.offset, fault.detail)

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._text.split("\n")), initial=0))

    def _warn(self, message: str) -> None:
        self._reading.warn(f"{self.name}: {message}")

    def _warn_at(self, offset: int, message: str) -> None:
        self._reading.warn(f"{self.name}:{self._position(offset)[0]}: {message}")

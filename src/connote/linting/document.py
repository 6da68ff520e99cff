"""One file that has been read: its descriptions, and the way from a finding back to its line and column."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from connote.documents.formats import DocumentFormat, format_of, read_document, read_source
from connote.documents.found import Comment, DataOptions, Description, ParseError, ParseWarning
from connote.linting.comments import Disabled
from connote.linting.config import Config
from connote.linting.paths import printable
from connote.linting.records import Context, FileFailure, FileFinding
from connote.linting.walking import Source
from connote_core.checks.policy import plain_phrase
from connote_core.checks.records import Finding
from connote_core.readers.decoding import open_binary, open_standard_input
from connote_core.readers.fields import TextField, find_name

ID_FIELDS = ("id", "image_id", "image", "file_name", "image_path", "image_url", "path", "url", "src")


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
        with open_standard_input() if source.is_standard_input else open_binary(Path(source.name)) as stream:
            self._text = read_source(stream, self._warn, reading.encoding)
        field = TextField.for_descriptions(config.field)
        self._format = reading.format or format_of(source.name, self._text, field)
        options = DataOptions(field, self._warn, may_be_unrelated=not source.was_named)
        found = list(read_document(self._text, self._format, options, config.split))
        self.descriptions = sorted((each for each in found if isinstance(each, Description)), key=lambda d: d.offset)
        self.failures = list(self._failures(each for each in found if isinstance(each, ParseError)))
        self._disabled = Disabled(self._text, (each for each in found if isinstance(each, Comment)), self._warn_at)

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
                "id": next(filter(None, (record_id(description, name) for name in ID_FIELDS)), None),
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


def record_id(description: Description, field: str) -> str | None:
    value = description.record.get(find_name(list(description.record), field) or "")
    if isinstance(value, float) and value.is_integer():  # Data frames turn whole-number ids into floats.
        value = int(value)
    return None if value in (None, "") else printable(str(value))

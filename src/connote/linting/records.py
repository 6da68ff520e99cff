"""What a check of files returns. These models are the JSON of `connote check`."""

from typing import NamedTuple

from pydantic import Field

from connote_core.checks.records import Graded, Remark, Summary
from connote_core.types import Record


class _Place(Record):
    """Lines and columns count from 1, and columns count code points. The end column is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class Context(NamedTuple):
    """The description that a finding is in: its offset in the file, its text, and the finding's span of that text."""

    offset: int
    text: str
    start: int
    end: int


class FileFinding(Remark, _Place):
    """A remark on a span of a file."""

    id: str | None
    """The record's id, in a data file that has them."""
    fingerprint: str
    """Names the finding within its file, and stays the same when its description moves."""
    context: Context = Field(Context(0, "", 0, 0), exclude=True)


class FileFailure(Record):
    """A file, or a part of one, that could not be checked."""

    path: str
    line: int | None
    detail: str


class SkippedFile(Record):
    """A file or folder that might hold descriptions, and was not read."""

    path: str
    reason: str
    kind: str = Field("", exclude=True)
    """The word or two under which the summary counts it."""


class FileSummary(Summary):
    files: int = 0
    disabled: int = 0
    """How many findings comments turned off."""
    baselined: int = 0
    """How many findings the baseline holds."""
    computed: int = 0
    """How many descriptions are variables or calls, whose text only running the page would tell."""
    skipped: int = 0
    skipped_by_kind: dict[str, int] = Field(default_factory=dict)


class FileCheckResult(Record, Graded):
    """The outcome of checking some files."""

    passed: bool
    findings: list[FileFinding]
    summary: FileSummary
    failures: list[FileFailure]
    skipped: list[SkippedFile] = Field(default_factory=list)
    notes: list[FileFinding] = []  # noqa: RUF012 (pydantic copies it)

    def findings_and_notes(self) -> list[FileFinding]:
        return sorted([*self.findings, *self.notes], key=lambda each: (each.path, each.line, each.column))

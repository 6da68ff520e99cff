"""What a check of files returns. These models are the JSON of `connote check`."""

from pydantic import Field

from connote_core.checks.records import Remark, Summary
from connote_core.types import Record


class _Place(Record):
    """Lines and columns count from 1, and columns count code points. The end column is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int


class FileFinding(Remark, _Place):
    """A remark on a span of a file."""

    id: str | None
    """The record's id, in a data file that has them."""
    fingerprint: str
    """Names the finding within its file, and stays the same when its description moves."""
    snippet: tuple[str, str, str] = Field(("", "", ""), exclude=True)
    """Its first line in the file: what comes before the span, the span, and what follows."""


class FileFailure(Record):
    """A file, or a part of one, that could not be checked."""

    path: str
    line: int | None
    detail: str


class FileSummary(Summary):
    files: int = 0
    disabled: int = 0
    """How many findings comments turned off."""
    baselined: int = 0
    """How many findings the baseline holds."""


class FileCheckResult(Record):
    passed: bool
    findings: list[FileFinding]
    summary: FileSummary
    failures: list[FileFailure]

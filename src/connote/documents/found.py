"""What a reader finds. Offsets count code points of the file."""

from dataclasses import dataclass

from connote.documents.excerpt import Excerpt
from connote.documents.kinds import DocumentFormat
from connote.records.types import Record

UNKNOWN_VALUE = "…"
"""Stands in a description for what only running the page would tell."""


@dataclass(frozen=True, slots=True)
class Description:
    excerpt: Excerpt
    offset: int
    """Where its tag, image or value starts."""
    record: Record | None = None
    """In a data file, the record that holds it."""

    @property
    def is_blank(self) -> bool:
        return not self.excerpt.text.replace(UNKNOWN_VALUE, "").strip()


@dataclass(frozen=True, slots=True)
class Comment:
    excerpt: Excerpt
    """With its delimiters."""


@dataclass(frozen=True, slots=True)
class ParseError:
    """A part of the file that cannot be read."""

    offset: int
    detail: str


@dataclass(frozen=True, slots=True)
class ParseWarning(ParseError):  # noqa: N818 (it is yielded, not raised)
    """A part of the file that may have been misread."""


@dataclass(frozen=True, slots=True)
class Embedded:
    """A part of the file that is in another format, such as front matter, and goes to that format's reader."""

    format: DocumentFormat
    excerpt: Excerpt


Found = Description | Comment | ParseError

"""What a reader is told and what it finds. Offsets count code points of the file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from connote.documents.excerpt import Excerpt
from connote_core.readers.decoding import Warn
from connote_core.readers.fields import TextField

UNKNOWN_VALUE = "…"
"""Stands in a description for what only running the page would tell."""


@dataclass(frozen=True)
class DataOptions:
    field: TextField
    warn: Warn
    may_be_unrelated: bool = False
    """Whether the file was only come across, so that having no descriptions is no fault."""


@dataclass(frozen=True, slots=True)
class Description:
    excerpt: Excerpt
    offset: int
    """Where its tag, image or value starts."""
    record: Mapping[str, object] = field(default_factory=dict)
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


Found = Description | Comment | ParseError

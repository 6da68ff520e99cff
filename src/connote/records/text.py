"""The descriptions in plain text, with the names of their images where lines start with those."""

import re
from collections.abc import Iterator

from connote.records.columns import Columns
from connote.records.names import IMAGE_SUFFIX
from connote.records.types import Record, Split
from connote_core.readers.fields import Fields

# A name with spaces needs a slash or a digit, and a plain separator, so that a sentence is not taken for one.
IMAGE_PREFIX = re.compile(
    rf"^[ \t]*+(?:(?P<path>[^\s,]{{1,500}}{IMAGE_SUFFIX}(?:#\d+)?)(?: *[:\t|,;]| +[-–—=]>? )"
    rf"|(?P<spaced>(?=[^\n:,]{{0,200}}[/\\\d]|[A-Z]:)[^\n\t,|]{{1,250}}?{IMAGE_SUFFIX}) *[:\t|])[ \t]*",
    re.MULTILINE,
)


def text_records(lines: Iterator[str], columns: Columns) -> Iterator[Record]:
    for number, text in _paragraphs(lines) if columns.options.split is Split.PARAGRAPH else enumerate(lines, start=1):
        if prefix := IMAGE_PREFIX.match(text):
            fields = image_fields(prefix)
            yield Record(text[prefix.end() :].strip(), columns.id_of(fields), number, fields)
        elif text.strip():
            yield Record(text.rstrip(), None, number)


def image_fields(prefix: re.Match[str]) -> Fields:
    return Fields(({"path": prefix["path"] or prefix["spaced"]},))


def _paragraphs(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    first, held = 1, list[str]()
    for number, line in enumerate(lines, start=1):
        if held and (not line.strip() or IMAGE_PREFIX.match(line)):
            yield first, "\n".join(held)
            held = []
        if line.strip():
            first = first if held else number
            held.append(line.rstrip())
    yield first, "\n".join(held)

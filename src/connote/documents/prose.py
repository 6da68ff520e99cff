"""Plain text. A description is a paragraph, so that a pronoun still counts when a line break comes before it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from connote.documents.excerpt import Excerpt
from connote.documents.found import Comment, Description, Found, ParseWarning
from connote.records.columns import Columns
from connote.records.tables import HEADER_IN_TEXT, starts_table
from connote.records.text import IMAGE_PREFIX, image_fields
from connote.records.types import Record, Split
from connote_core.readers.tables import HEADER_SEARCH_LINES

_COMMENT = re.compile(r"<!--[^\n<>]*-->|^[ \t]*(?:#|//)[ \t]*connote[-: ].*", re.MULTILINE)
_LINE = re.compile(r".+")
_BREAKS = {
    Split.LINE: re.compile(r"\n"),
    # A line that brings in someone new is the next of a list of captions, or needs nothing of what came before.
    Split.PARAGRAPH: re.compile(r"\n(?=[^\S\n]*+(?:\n|(?:An?|Someone|Somebody|Person|People|Two|Three)\s))"),
}
_LONGEST_PIECE = 50_000


def read_prose(source: Excerpt, columns: Columns) -> Iterator[Found]:
    for line in islice(_LINE.finditer(source.text), HEADER_SEARCH_LINES):
        if starts_table(line[0], columns):
            yield ParseWarning(line.start(), HEADER_IN_TEXT)
    comments = [match.span() for match in _COMMENT.finditer(source.text)]
    yield from (Comment(source[start:end]) for start, end in comments)
    source = source.blanked(comments)
    prefixes = {match.start(): match for match in IMAGE_PREFIX.finditer(source.text)}
    breaks = {match.end() for match in _BREAKS[columns.options.split].finditer(source.text)}
    for start, end in pairwise(sorted({0, *breaks, *prefixes, len(source)})):
        record = None
        if prefix := prefixes.get(start):
            start, fields = prefix.end(), image_fields(prefix)
            record = Record("", columns.id_of(fields), 0, fields)
        while start < end:
            cut = _cut(source.text, start, end)
            if piece := source[start:cut].stripped():
                yield Description(piece, piece.starts[0], record)
            start = cut


def _cut(text: str, start: int, end: int) -> int:
    """A book with no blank lines is still prose, and is cut between sentences."""
    limit = start + _LONGEST_PIECE
    if end <= limit:
        return end
    cuts = (text.rfind(mark, start + 1, limit) + 1 for mark in (".\n", ". ", "\n", " "))
    return next(filter(None, cuts), limit)

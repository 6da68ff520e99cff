"""Plain text. A description is a paragraph, so that a pronoun still counts when a line break comes before it."""

import re
from collections.abc import Iterator
from itertools import islice

from connote.documents.excerpt import Excerpt
from connote.documents.found import Comment, DataOptions, Description, Found, ParseWarning
from connote_core.readers.inputs import Split
from connote_core.readers.tables import HEADER_IN_TEXT, HEADER_SEARCH_LINES, starts_table

_COMMENT = re.compile(r"<!--[^\n<>]*-->|^[ \t]*(?:#|//)[ \t]*connote[-: ].*", re.MULTILINE)
_LINE = re.compile(r".+")
_BREAKS = {
    Split.LINE: re.compile(r"\n"),
    # A line that brings in someone new is the next of a list of captions, or needs nothing of what came before.
    Split.PARAGRAPH: re.compile(r"\n[^\S\n]*+(?=\n|(?:An?|Someone|Somebody|Person|People|Two|Three)\s)"),
}
_LONGEST_PIECE = 50_000


def read_prose(source: Excerpt, options: DataOptions, split: Split) -> Iterator[Found]:
    for line in islice(_LINE.finditer(source.text), HEADER_SEARCH_LINES):
        if starts_table(line[0], options.field):
            yield ParseWarning(line.start(), HEADER_IN_TEXT)
    comments = [match.span() for match in _COMMENT.finditer(source.text)]
    yield from (Comment(source[start:end]) for start, end in comments)
    source = source.blanked(comments)
    start = 0
    for end in (*(match.start() for match in _BREAKS[split].finditer(source.text)), len(source)):
        while start < end:
            cut = _cut(source.text, start, end)
            if piece := source[start:cut].stripped():
                yield Description(piece, piece.starts[0])
            start = cut


def _cut(text: str, start: int, end: int) -> int:
    """A book with no blank lines is still prose, and is cut between sentences."""
    limit = start + _LONGEST_PIECE
    if end <= limit:
        return end
    cuts = (text.rfind(mark, start + 1, limit) + 1 for mark in (".\n", ". ", "\n", " "))
    return next(filter(None, cuts), limit)

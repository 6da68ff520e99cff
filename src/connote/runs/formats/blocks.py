"""The blocks that a page is made of, whatever its format."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from connote.runs.records import MarkedText

FOOTNOTE = "Lean is the woman rating minus the man rating, from 1 to 7 each. Connote rates words, not people."

_WHOLE_TEXT = 400
_AROUND_A_MARK = 70


class Quoted(str):
    """Users' own text, which each format must keep from being read as anything else."""

    __slots__ = ()


Words = str | Sequence[str]
"""A string, or strings to be joined of which some are `Quoted`."""


class Bar(NamedTuple):
    """A plot of one table row, which only HTML shows. Its figures are in the row's other cells."""

    value: float
    interval: tuple[float, float] | None
    scale: tuple[float, float]
    origin: float = 0
    kind: str = ""


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    words: Words


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    bars: Sequence[Bar | None] = ()


class Definitions(NamedTuple):
    """What the terms mean. A terminal leaves them out."""

    meanings: dict[str, str]


class Histogram(NamedTuple):
    """Counts in bins of one width from 0, which only HTML shows."""

    title: str
    axis: str
    counts: Sequence[int]
    width: float


class Example(NamedTuple):
    """One image's descriptions, by the name of each."""

    caption: Words
    texts: dict[str, MarkedText]


Block = Heading | Paragraph | Table | Definitions | Histogram | Example


class Page(NamedTuple):
    title: str
    verdict: str
    blocks: list[Block]


def pieces(words: Words) -> Sequence[str]:
    return [words] if isinstance(words, str) else words


def segments(marked: MarkedText) -> Iterator[tuple[str, str | None]]:
    """The text in order, as words and the kind of their mark, or None. Of marks that overlap, the first holds."""
    done = 0
    for mark in marked.marks:
        if mark.end > done:
            yield marked.text[done : mark.start], None
            yield marked.text[max(mark.start, done) : mark.end], mark.kind
            done = mark.end
    yield marked.text[done:], None


def excerpt(marked: MarkedText) -> str:
    """The text on one line with its marks in square brackets. A long one is cut to the words around them."""
    parts = [(re.sub(r"\s+", " ", words), kind) for words, kind in segments(marked)]
    if len(marked.text) <= _WHOLE_TEXT:
        return "".join(f"[{words}]" if kind else words for words, kind in parts).strip()
    if len(parts) == 1:
        return f"{parts[0][0][:_WHOLE_TEXT].rpartition(' ')[0]} ..."
    shown = []
    for place, (words, kind) in enumerate(parts):
        head = words[:_AROUND_A_MARK].rpartition(" ")[0] if place else ""
        tail = words[-_AROUND_A_MARK:].partition(" ")[2] if place < len(parts) - 1 else ""
        shown.append(f"[{words}]" if kind else f"{head} ... {tail}" if len(words) > 2 * _AROUND_A_MARK else words)
    return "".join(shown).strip()

"""Turns a book's lines into running text, and cuts that into passages that are short enough to profile."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

_GUTENBERG_MARK = re.compile(
    r"\W*(?:(?:start|(?P<end>end)) of (?:th(?:e|is) )?project gutenberg|end\W+the small print)", re.IGNORECASE
)
_ITALICS_MARK = re.compile(r"_(?:(?<![^\W_]_)|(?![^\W_]))")
_BROKEN_WORD = re.compile(r"([^\W\d_]{1,30})[-‐\u00ad]$")
_WORD = re.compile(r"[^\W\d_]+")
_WIDEST_WRAP = 120
_BREAKS = ("\n\n", ". ", " ")


class BookText:
    """A book as running text, which remembers the line that each offset came from."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._starts: list[int] = []
        self._numbers: list[int] = []
        self._lines = lines
        pieces: list[str] = []
        length = 0
        for index in _without_gutenberg(lines):
            if not (line := _ITALICS_MARK.sub("", lines[index]).strip()):
                continue
            if pieces:
                ended = self._with_separator(pieces[-1], line, after_a_gap=self._numbers[-1] != index)
                length += len(ended) - len(pieces[-1])
                pieces[-1] = ended
            self._starts.append(length)
            self._numbers.append(index + 1)
            pieces.append(line)
            length += len(line)
        self.text = "".join(pieces)

    def line_at(self, offset: int) -> int:
        """The line of the file, from 1, that an offset in `text` came from."""
        return self._numbers[bisect_right(self._starts, offset) - 1]

    def passages(self, longest: int) -> Iterator[tuple[int, str]]:
        """The passages, each with its offset. One ends with a paragraph if it can, or else a sentence or a word."""
        start = 0
        while start < len(self.text):
            end = start + longest
            if end < len(self.text):
                places = ((self.text.rfind(mark, start + longest // 4, end), mark) for mark in _BREAKS)
                end = next((place + len(mark) for place, mark in places if place >= 0), end)
            yield start, self.text[start:end]
            start = end

    def _with_separator(self, line: str, following: str, *, after_a_gap: bool) -> str:
        """The line, with whatever joins it to the next."""
        runs_on = following[0].islower()
        if runs_on and line[-1] in "-‐\u00ad" and (broken := _BROKEN_WORD.search(line[-31:])):
            # "Beau-tiful" is one word if the book spells it so elsewhere, and "dark-haired" keeps its hyphen.
            whole = _WORD.findall(broken[1] + following)[0].lower()
            return line[:-1] if line[-1] == "\u00ad" or whole in self._words else line
        # A gap in mid-sentence is a page break, or double spacing.
        ends_paragraph = (after_a_gap or len(line) > _WIDEST_WRAP) and not (runs_on and line[-1] not in ".!?")
        return line + ("\n\n" if ends_paragraph else " ")

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(_WORD.findall("\n".join(self._lines).lower()))


def _without_gutenberg(lines: Sequence[str]) -> Iterator[int]:
    """The indexes of the lines outside Project Gutenberg's headers and licences. A file may hold several books."""
    marks = {index: not mark["end"] for index, line in enumerate(lines) if (mark := _GUTENBERG_MARK.match(line))}
    inside = not next(iter(marks.values()), False)
    for index in range(len(lines)):
        if index in marks:
            inside = marks[index]
        elif inside:
            yield index

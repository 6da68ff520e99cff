"""Text that remembers where in its file each character came from."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

_LONGEST_GAP = 1000
_PIECE = re.compile(r"\w+|\W")
_ODD_SPACE = re.compile(r"\s{2,}|[^\S ]")


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    """By character. One that stands for several, as "é" does for "&eacute;", spans them all."""

    @classmethod
    def whole(cls, source: str) -> Self:
        return cls(source, range(len(source)), range(1, len(source) + 1))

    @classmethod
    def joined(cls, parts: Iterable["Excerpt"]) -> Self:
        texts, starts, ends = [], array("L"), array("L")
        for part in parts:
            texts.append(part.text)
            starts.extend(part.starts)
            ends.extend(part.ends)
        return cls("".join(texts), starts, ends)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.text[part], self.starts[part], self.ends[part])

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]

    def standing_for(self, text: str) -> "Excerpt":
        """Other text, each character of which spans all of this one."""
        return Excerpt(text, [self.starts[0]] * len(text), [self.ends[-1]] * len(text))

    def aligned(self, text: str) -> "Excerpt":
        """Text that a parser made from this one, with each of its words placed where it next occurs here."""
        parts, cursor = [], 0
        for piece in _PIECE.findall(text):
            start = self.text.find(piece, cursor, cursor + len(piece) + (_LONGEST_GAP if piece.isalnum() else 1))
            if start < 0:
                parts.append(self[min(cursor, len(self) - 1) : cursor + 1].standing_for(piece))
            else:
                cursor = start + len(piece)
                parts.append(self[start:cursor])
        return Excerpt.joined(parts)

    def sub(self, pattern: re.Pattern[str], meaning: Callable[[str], str]) -> "Excerpt":
        parts, done = [], 0
        for match in pattern.finditer(self.text):
            if (meant := meaning(match[0])) != match[0]:
                parts += [self[done : match.start()], self[match.start() : match.end()].standing_for(meant)]
                done = match.end()
        return Excerpt.joined([*parts, self[done:]]) if parts else self

    def blanked(self, spans: Iterable[tuple[int, int]], mark: str = "") -> "Excerpt":
        """Overwrite each span, in order, with `mark` and spaces. Every other character keeps its place."""
        parts, done = [], 0
        for start, end in spans:
            parts += [self.text[done:start], mark.ljust(end - start)]
            done = end
        return replace(self, text="".join([*parts, self.text[done:]]))

    def stripped(self) -> "Excerpt":
        return self[len(self) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def as_one_line(self) -> "Excerpt":
        """As a browser shows it."""
        return self.stripped().sub(_ODD_SPACE, lambda _: " ")

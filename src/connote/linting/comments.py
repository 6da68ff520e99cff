"""Comments that turn rules off, such as `connote-disable-next-line`."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from connote.documents.found import Comment
from connote_core.checks.rules import RULES

_DIRECTIVE = re.compile(
    r"[\s<!/*#{-]*connote[-: ]\s*((?:disable|enable|ignore|skip)[\w-]*?)(?:\s+(.*?))??\s*(?:--.*|\*/|)\Z", re.DOTALL
)
_NEXT_LINE = re.compile(r"[^\n]*\n\s*([^\n]*)")
_LONGEST_DIRECTIVE = 2000


class Disabled:
    """Where each rule is off in one file."""

    def __init__(self, source: str, comments: Iterable[Comment], warn: Callable[[int, str], None]) -> None:
        self._source = source
        self._switches: dict[str, list[int]] = {rule: [] for rule in RULES}
        """The offsets at which a rule goes off, on, off and so on."""
        self._lines: set[tuple[str, int]] = set()
        """A rule, and the offset of a line's start."""
        self._everywhere: set[str] = set()
        for excerpt in sorted((comment.excerpt for comment in comments), key=lambda each: each.starts[0]):
            text = excerpt.text.rstrip()
            if len(text) < _LONGEST_DIRECTIVE and (directive := _DIRECTIVE.match(text)):
                start, end = excerpt.source_span(0, len(text))
                rules = (directive[2] or "").replace(",", " ").split() or list(RULES)
                for rule in rules:
                    if rule not in RULES:
                        warn(start, f"{rule!r} is not a rule; put ' -- ' before a reason")
                    elif not self._obey(directive[1], rule, start, end):
                        warn(start, f"connote-{directive[1]} is not a known comment")
                        break

    def covers(self, rule: str, offset: int, element: int) -> bool:
        """`element` is where the tag starts, since no comment can stand among a tag's attributes."""
        return (
            rule in self._everywhere
            or bisect_right(self._switches[rule], offset) % 2 == 1
            or (bool(self._lines) and any((rule, self._line_start(each)) in self._lines for each in (offset, element)))
        )

    def _obey(self, command: str, rule: str, start: int, end: int) -> bool:
        match command:
            case "disable" | "enable":
                if (len(self._switches[rule]) % 2 == 1) == (command == "enable"):
                    self._switches[rule].append(start)
            case "disable-line":
                self._lines.add((rule, self._line_start(start)))
            case "disable-next-line":
                if line := _NEXT_LINE.match(self._source, end):
                    self._lines.add((rule, self._line_start(line.start(1))))
            case "disable-file":
                self._everywhere.add(rule)
            case _:
                return False
        return True

    def _line_start(self, offset: int) -> int:
        return self._source.rfind("\n", 0, offset) + 1

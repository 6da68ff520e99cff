"""Patterns as Git reads them. `pathspec` lets "!docs/" bring back every file under it, which Git does not."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

_TRAILING_SPACE = re.compile(r"(?<![\\ ]) +\Z")
_ESCAPE = re.compile(r"\\(.)")


class _Pattern(NamedTuple):
    segments: list[str]
    only_folders: bool
    ignores: bool


class Patterns:
    def __init__(self, lines: Iterable[str]) -> None:
        self._patterns = [_parsed(line) for line in lines if line.strip() and not line.startswith("#")]

    def ignores(self, parts: Sequence[str], *, is_folder: bool) -> bool | None:
        """For the path itself, whatever becomes of the folders above it. None if no pattern matches."""
        for pattern in reversed(self._patterns):
            if (is_folder or not pattern.only_folders) and _matches(pattern.segments, parts):
                return pattern.ignores
        return None


def _parsed(line: str) -> _Pattern:
    glob = _TRAILING_SPACE.sub("", line).removeprefix("!").replace("[^", "[!")
    glob = _ESCAPE.sub(lambda escape: f"[{escape[1]}]" if escape[1] in "*?[" else escape[1], glob)
    is_anchored = "/" in glob.removesuffix("/")
    segments = [*([] if is_anchored else ["**"]), *glob.removesuffix("/").removeprefix("/").split("/")]
    if segments[-1] == "**":
        segments.append("*")  # "docs/**" is all that docs holds, and not docs.
    return _Pattern(segments, glob.endswith("/"), not line.startswith("!"))


def _matches(segments: list[str], parts: Sequence[str]) -> bool:
    if not fnmatchcase(parts[-1], segments[-1]):
        return False
    consumed = {0}
    for segment in segments:
        if segment == "**" and consumed:
            consumed = set(range(min(consumed), len(parts) + 1))
        else:
            consumed = {count + 1 for count in consumed if count < len(parts) and fnmatchcase(parts[count], segment)}
    return len(parts) in consumed

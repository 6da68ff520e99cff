"""Patterns as in `.gitignore`, compiled by `pathspec`."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

# pathspec lacks POSIX's classes.
_CLASSES = {"digit": "0-9", "alpha": "A-Za-z", "alnum": "0-9A-Za-z", "upper": "A-Z", "lower": "a-z"}
_CLASSES |= {"xdigit": "0-9A-Fa-f", "space": " \t", "blank": " \t", "punct": '#-.!":-@_`^{-~'}
_CLASS = re.compile(rf"\[:({'|'.join(_CLASSES)}):\]")
_FINAL_WILDCARD = re.compile(r"(?<![^/!])\*(\*?)(?=/? *\Z)")


class Patterns:
    def __init__(self, lines: Iterable[str]) -> None:
        self._patterns: list[tuple[re.Pattern[str], bool]] = []
        for line in lines:
            from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

            line = _CLASS.sub(lambda name: _CLASSES[name[1]], line)
            # The same meaning, in a form whose expression spans the whole path.
            line = _FINAL_WILDCARD.sub(lambda stars: "**/?*" if stars[1] else "?*", line)
            with suppress(ValueError, re.error):  # Git, too, passes over a malformed pattern.
                pattern = GitIgnoreSpecPattern(line)
                if pattern.regex and pattern.include is not None:
                    self._patterns.append((pattern.regex, pattern.include))

    def ignores(self, parts: Sequence[str], *, is_folder: bool) -> bool | None:
        """For the path itself, or None if no pattern matches.

        A `GitIgnoreSpec` would also match the folders above, so that "!docs/" brought back every file under it.
        """
        path = "/".join(parts) + "/" * is_folder
        return next((ignores for regex, ignores in reversed(self._patterns) if regex.fullmatch(path)), None)

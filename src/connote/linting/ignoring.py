"""Which paths `.gitignore` files and `exclude` leave out."""

import os
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path

from connote.linting.config import Projects
from connote.linting.patterns import Patterns

_Layer = tuple[Path, Patterns]
"""Patterns, and the folder that they are relative to."""


class Ignoring:
    """All paths are absolute."""

    def __init__(self, projects: Projects, *, exclude: Sequence[str] = (), gitignore: bool = True) -> None:
        self._projects = projects
        self._patterns = cache(Patterns)
        self._flagged = (Path.cwd(), Patterns(exclude))
        self._gitignore = gitignore
        self._layers = cache(self._read_layers)
        self._asked_for: set[Path] = set()
        self.enter(Path.cwd())

    def skips(self, path: Path, *, is_folder: bool) -> bool:
        """For a path whose folder is not skipped."""
        project = self._projects.of(path.parent)
        excluded = (project.folder, self._patterns(project.config.exclude))
        stacks = ([excluded], [self._flagged], self._layers(path.parent))
        return any(_last_word(layers, path, is_folder) for layers in stacks)

    def skips_named(self, path: Path, *, is_folder: bool) -> bool:
        folders = takewhile(lambda folder: not self._is_top(folder), path.parents)
        return self.skips(path, is_folder=is_folder) or any(self.skips(folder, is_folder=True) for folder in folders)

    def enter(self, folder: Path) -> None:
        """Someone who names an ignored folder, such as a built site, or who works in one, wants it read."""
        if not self._is_top(folder) and self.skips_named(folder, is_folder=True):
            self._asked_for.add(folder)
            self._layers.cache_clear()

    def _read_layers(self, folder: Path) -> list[_Layer]:
        if not self._gitignore:
            return []
        lines = [*_lines(folder / ".git" / "info" / "exclude"), *_lines(folder / ".gitignore")]
        above = [] if self._is_top(folder) else self._layers(folder.parent)
        return [*above, (folder, Patterns(lines))] if lines else above

    def _is_top(self, folder: Path) -> bool:
        return folder == folder.parent or folder in self._asked_for or os.path.lexists(folder / ".git")


def _last_word(layers: Sequence[_Layer], path: Path, is_folder: bool) -> bool:
    """The deepest file that has a matching pattern decides."""
    for folder, patterns in reversed(layers):
        above, below = path.parts[: len(folder.parts)], path.parts[len(folder.parts) :]
        if below and above == folder.parts and (said := patterns.ignores(below, is_folder=is_folder)) is not None:
            return said
    return False


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines() if path.is_file() else []
    except OSError:
        return []

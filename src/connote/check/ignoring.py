"""Which paths `.gitignore` files and `exclude` leave out."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from connote.check.config import Projects

_Verdict = Callable[[str], bool | None]
"""Whether patterns ignore a relative path, or None if they say nothing of it."""
_Layer = tuple[Path, _Verdict]


class Ignoring:
    """All paths are absolute."""

    def __init__(self, projects: Projects, *, exclude: Sequence[str] = (), gitignore: bool = True) -> None:
        self._projects = projects
        self._flagged = (Path.cwd(), _patterns(tuple(exclude)))
        self._gitignore = gitignore
        self._layers = cache(self._read_layers)
        self._asked_for: set[Path] = set()

    def skips(self, path: Path, *, is_folder: bool) -> bool:
        """For a path whose folder is not skipped."""
        project = self._projects.of(path.parent)
        excluding = [[(project.folder, _patterns(project.config.exclude))], [self._flagged]]
        return any(_last_word(layers, path, is_folder) for layers in (*excluding, self._layers(path.parent)))

    def skips_named(self, path: Path, *, is_folder: bool) -> bool:
        folders = (folder for folder in path.parents if folder.name)
        return self.skips(path, is_folder=is_folder) or any(self.skips(folder, is_folder=True) for folder in folders)

    def enter(self, folder: Path) -> None:
        """Someone who names an ignored folder, such as a built site, wants it read."""
        if self.skips_named(folder, is_folder=True):
            self._asked_for.add(folder)
            self._layers.cache_clear()

    def _read_layers(self, folder: Path) -> list[_Layer]:
        if not self._gitignore:
            return []
        is_top = folder == folder.parent or folder in self._asked_for or os.path.lexists(folder / ".git")
        lines = (*_lines(folder / ".git" / "info" / "exclude"), *_lines(folder / ".gitignore"))
        return [*([] if is_top else self._layers(folder.parent)), *([(folder, _patterns(lines))] if lines else [])]


def _last_word(layers: Sequence[_Layer], path: Path, is_folder: bool) -> bool:
    """The deepest file that has a matching pattern decides."""
    for folder, verdict in reversed(layers):
        if verdict is not _silent and path.is_relative_to(folder):
            said = verdict(path.relative_to(folder).as_posix() + "/" * is_folder)
            if said is not None:
                return said
    return False


def _silent(_path: str) -> None:
    return None


@cache
def _patterns(lines: tuple[str, ...]) -> _Verdict:
    if not lines:
        return _silent
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):  # Git passes over a malformed pattern too.
            return False
        return True

    spec = GitIgnoreSpec.from_lines(filter(is_valid, lines))
    return lambda path: spec.check_file(path).include


def _lines(path: Path) -> Iterable[str]:
    try:
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines() if path.is_file() else ()
    except OSError:
        return ()

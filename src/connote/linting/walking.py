"""From the paths that were named to the files to read."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from connote.linting.ignoring import Ignoring
from connote.linting.paths import absolute, printable
from connote.linting.records import FileFailure, SkippedFile
from connote.linting.skipping import cannot_describe, skipped, unreadable_kind
from connote_core.readers.decoding import STANDARD_INPUT

_VERSION_CONTROL = frozenset({".git", ".hg", ".svn"})
_IGNORED = ("ignored", "is listed in .gitignore or excluded")


@dataclass(frozen=True)
class Source:
    name: str
    """As the user would write it."""
    path: Path
    """Absolute, with its links unresolved."""
    was_named: bool = True
    is_standard_input: bool = False


Walked = Source | FileFailure | SkippedFile


def sources(
    names: Sequence[str], ignoring: Ignoring, on_ignored: Callable[[str], None], *, stdin_name: str | None = None
) -> Iterator[Walked]:
    """Each file comes once, however many paths lead to it."""
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if name == STANDARD_INPUT:
            shown = stdin_name or "<stdin>"
            yield Source(shown, absolute(shown), is_standard_input=True)
            continue
        for source in _under(name, ignoring, on_ignored):
            if not isinstance(source, Source):
                yield source
            elif (real := os.path.realpath(source.path)) not in seen:
                seen[real] = source.name
                yield source
            elif absolute(seen[real]) != source.path:
                yield skipped(source.name, "linked", f"is the same file as {seen[real]}")


def as_if_come_across(found: Iterable[Walked]) -> Iterator[Walked]:
    """Treat files that were named as those in a folder are treated."""
    for source in found:
        if not isinstance(source, Source) or source.is_standard_input:
            yield source
        elif not cannot_describe(source.name):
            yield unreadable_kind(source.name) or replace(source, was_named=False)


def _under(name: str, ignoring: Ignoring, on_ignored: Callable[[str], None]) -> Iterator[Walked]:
    path = absolute(name)
    try:
        os.stat(name)  # noqa: PTH116 (to pathlib, an empty name is the working folder)
    except OSError as error:
        yield _failure(name, error)
        return
    if path.is_dir():
        ignoring.enter(path)
        yield from _walk(name, ignoring)
    elif ignoring.skips_named(path, is_folder=False):
        on_ignored(name)
        yield skipped(os.path.normpath(name), *_IGNORED)
    else:
        yield Source(os.path.normpath(name), path)


def _walk(top: str, ignoring: Ignoring) -> Iterator[Walked]:
    """Like Git, it does not follow links to folders, so it cannot loop."""
    errors: list[OSError] = []
    for folder, folders, files in os.walk(top, onerror=errors.append):
        here = absolute(folder)
        reasons = {name: _why_not_entered(here / name, ignoring) for name in sorted({*folders} - _VERSION_CONTROL)}
        folders[:] = [name for name, why in reasons.items() if not why]
        yield from (skipped(os.path.normpath(Path(folder, name)) + "/", *why) for name, why in reasons.items() if why)
        for name in sorted({*files} - _VERSION_CONTROL):
            path, shown = here / name, os.path.normpath(Path(folder, name))
            if cannot_describe(name):
                continue
            if ignoring.skips(path, is_folder=False):
                yield skipped(shown, *_IGNORED)
            # Opening a pipe would wait for ever. A broken link is kept, so that it is reported.
            elif os.path.exists(path) and not os.path.isfile(path):  # noqa: PTH110, PTH113 (these never raise)
                yield skipped(shown, "special", "is a pipe, socket or device")
            else:
                yield unreadable_kind(shown) or Source(shown, path, was_named=False)
    yield from (_failure(error.filename, error) for error in errors)


def _why_not_entered(folder: Path, ignoring: Ignoring) -> tuple[str, str] | None:
    if folder.name == "node_modules" or os.path.lexists(folder / "pyvenv.cfg"):
        return "ignored", "holds installed packages"
    if ignoring.skips(folder, is_folder=True):
        return _IGNORED
    return ("linked", "is a link to a folder") if os.path.islink(folder) else None  # noqa: PTH114 (it never raises)


def _failure(name: str, error: OSError) -> FileFailure:
    return FileFailure(path=printable(name), line=None, detail=f"cannot be read: {error.strerror}")

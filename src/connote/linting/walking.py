"""From the paths that were named to the files to read."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from connote.documents.formats import FORMAT_BY_SUFFIX
from connote.linting.ignoring import Ignoring
from connote.linting.paths import absolute, printable
from connote.linting.records import FileFailure
from connote_core.readers.decoding import STANDARD_INPUT

_OTHER_PEOPLES_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules"})
# Their "description" is of software.
_MANIFESTS = frozenset({"package.json", "package-lock.json", "composer.json", "manifest.json"})


@dataclass(frozen=True)
class Source:
    name: str
    """As the user would write it."""
    path: Path
    """Absolute, with its links unresolved."""
    was_named: bool = True
    is_standard_input: bool = False


def sources(
    names: Sequence[str], ignoring: Ignoring, on_ignored: Callable[[str], None], *, stdin_name: str | None = None
) -> Iterator[Source | FileFailure]:
    """Each file comes once, however many paths lead to it."""
    seen: set[str] = set()
    for name in dict.fromkeys(names):
        if name == STANDARD_INPUT:
            shown = stdin_name or "<stdin>"
            yield Source(shown, absolute(shown), is_standard_input=True)
            continue
        for source in _under(name, ignoring, on_ignored):
            if isinstance(source, FileFailure):
                yield source
            elif (real := os.path.realpath(source.path)) not in seen:
                seen.add(real)
                yield source


def is_checkable(name: str) -> bool:
    path = Path(name)
    return path.suffix.lower() in FORMAT_BY_SUFFIX and path.name not in _MANIFESTS and not path.name.startswith("._")


def _under(name: str, ignoring: Ignoring, on_ignored: Callable[[str], None]) -> Iterator[Source | FileFailure]:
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
    else:
        yield Source(os.path.normpath(name), path)


def _walk(top: str, ignoring: Ignoring) -> Iterator[Source | FileFailure]:
    """Like Git, it does not follow links to folders, so it cannot loop."""
    errors: list[OSError] = []
    for folder, folders, files in os.walk(top, onerror=errors.append):
        here = absolute(folder)
        folders[:] = sorted(
            name
            for name in folders
            if name not in _OTHER_PEOPLES_FOLDERS
            and not os.path.lexists(here / name / "pyvenv.cfg")
            and not ignoring.skips(here / name, is_folder=True)
        )
        for path in (here / name for name in sorted(files) if is_checkable(name)):
            # Opening a pipe would wait for ever. A broken link is kept, so that it is reported.
            is_special = os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113 (these never raise)
            if not is_special and not ignoring.skips(path, is_folder=False):
                yield Source(os.path.normpath(Path(folder, path.name)), path, was_named=False)
    yield from (_failure(error.filename, error) for error in errors)


def _failure(name: str, error: OSError) -> FileFailure:
    return FileFailure(path=printable(name), line=None, detail=f"cannot be read: {error.strerror}")

"""The findings that a team has accepted for now. They are known by their words, so they survive moved lines."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from pydantic import PositiveInt

from connote.linting.paths import absolute, printable
from connote.linting.records import FileFinding
from connote_core.errors import ConnoteError, InputError
from connote_core.storage import StoredRecord
from connote_core.types import Record


class _Entry(Record):
    path: str
    """Relative to the baseline's folder."""
    fingerprint: str
    rule: str
    phrase: str
    count: PositiveInt


class _BaselineFile(StoredRecord):
    unreadable: ClassVar[type[ConnoteError]] = InputError

    accepted: list[_Entry]


class Baseline:
    """Counts identical findings, so that one more copy of an accepted description is new."""

    def __init__(self, path: Path) -> None:
        self._folder = absolute(path).parent
        self._unclaimed: Counter[tuple[str, str]] = Counter()
        for entry in _BaselineFile.read(path).accepted:
            self._unclaimed[entry.path, entry.fingerprint] += entry.count

    def claims(self, finding: FileFinding) -> bool:
        key = _relative(finding.path, self._folder), finding.fingerprint
        self._unclaimed[key] -= 1
        return self._unclaimed[key] >= 0


def write_baseline(path: Path, findings: Iterable[FileFinding], checked: Iterable[str]) -> None:
    """Files that this run did not check keep their entries, for as long as they exist."""
    folder = absolute(path).parent
    replaced = {_relative(name, folder) for name in checked}
    earlier = _BaselineFile.read(path).accepted if path.exists() and path.stat().st_size else []
    entries = [entry for entry in earlier if entry.path not in replaced and os.path.lexists(folder / entry.path)]
    counts = Counter((_relative(each.path, folder), each.fingerprint, each.rule, each.phrase) for each in findings)
    for (name, fingerprint, rule, phrase), count in counts.items():
        entries.append(_Entry(path=name, fingerprint=fingerprint, rule=rule, phrase=phrase, count=count))
    _BaselineFile(accepted=sorted(entries, key=lambda entry: (entry.path, entry.phrase, entry.fingerprint))).write(path)


def _relative(name: str, folder: Path) -> str:
    return printable(Path(os.path.relpath(name, folder)).as_posix())

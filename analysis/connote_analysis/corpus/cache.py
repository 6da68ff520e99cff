"""The cache of rated books."""

import json
import shutil
from contextlib import suppress
from hashlib import sha256
from importlib import resources
from pathlib import Path

from connote_analysis.corpus.worker import BookMention, EngineSpec, Probe, RatedBook
from connote_core.errors import InputError
from connote_core.types import TARGETS

_PROBE_FILE = "probe.json"
_CODE = ("connote_analysis.corpus", "connote_core", "connote_extractor", "connote_predictor")
_LARGEST_FILE_READ = 64 * 1024 * 1024
# A GPU's arithmetic varies a little with the batch.
_RATING_TOLERANCE = 0.05


class BookCache:
    """Rated books on disk, keyed by everything that their ratings depend on, so that none can be stale."""

    def __init__(self, folder: Path, spec: EngineSpec, probe: Probe, options: object) -> None:
        code = [Path(str(resources.files(package))) for package in _CODE]
        setup = [
            spec.choices,
            options,
            probe.model_dump(mode="json", exclude={"mentions"}),
            [_contents(path) for path in (*code, *spec.files)],
        ]
        self._folder = folder / sha256(json.dumps(setup, sort_keys=True).encode()).hexdigest()[:16]
        try:
            unchanged = _alike(Probe.read(self._folder / _PROBE_FILE).mentions, probe.mentions)
        except InputError:
            unchanged = False
        if not unchanged:
            with suppress(FileNotFoundError):
                shutil.rmtree(self._folder)
            probe.write(self._folder / _PROBE_FILE)

    def get(self, digest: str) -> RatedBook | None:
        try:
            return RatedBook.read(self._folder / f"{digest}.json")
        except InputError:
            return None

    def put(self, digest: str, book: RatedBook) -> None:
        book.write(self._folder / f"{digest}.json")


def _contents(path: Path) -> list[str]:
    """A digest of each file at or under a path. Gigabytes of weights go by their size and time instead."""
    files = sorted(file for file in (path, *path.rglob("*")) if file.is_file() and file.suffix != ".pyc")
    return [
        f"{status.st_size} {status.st_mtime_ns}"
        if (status := file.stat()).st_size > _LARGEST_FILE_READ
        else sha256(file.read_bytes()).hexdigest()
        for file in files
    ]


def _alike(before: list[BookMention], now: list[BookMention]) -> bool:
    return [(each.phrase, each.subject) for each in before] == [(each.phrase, each.subject) for each in now] and all(
        abs(getattr(old, target) - getattr(new, target)) <= _RATING_TOLERANCE
        for old, new in zip(before, now, strict=True)
        for target in TARGETS
    )

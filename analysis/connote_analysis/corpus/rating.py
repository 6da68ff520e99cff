"""Rates books in worker processes, and caches each as it is finished."""

import logging
import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from connote_analysis.corpus import worker
from connote_analysis.corpus.cache import BookCache
from connote_analysis.corpus.discovery import Book
from connote_analysis.corpus.worker import EngineSpec, RatedBook
from connote_core.errors import InputError, UnavailableError
from connote_core.progress import OnStep

_log = logging.getLogger(__name__)


@dataclass
class RatedCorpus:
    """The books that were rated, and the errors of those that were not."""

    model: str
    rated: dict[str, RatedBook] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """Why, by book."""
    reused: int = 0
    """How many books an earlier run had rated."""


def rate_books(
    books: Sequence[Book],
    spec: EngineSpec,
    cache_folder: Path,
    *,
    workers: int,
    encoding: str | None,
    lookup: bool,
    on_step: OnStep,
) -> RatedCorpus:
    """Rate each book that is not in the cache.

    A book that cannot be read fails alone. A fault of the model or server raises, and loses no finished book.
    """
    workers = min(workers, len(books))
    with _pool(workers, spec) as pool:
        # One each, so that they all start up together.
        probe, *_ = [started.result() for started in [pool.submit(worker.probe, lookup) for _ in range(workers)]]
        cache = BookCache(cache_folder, spec, probe, options=[encoding, lookup])
        corpus = RatedCorpus(probe.model)
        sizes = _sizes_to_rate(books, cache, corpus)
        # The longest go first, so that no worker is left with a long one at the end.
        waiting = sorted((book for book in books if book.name in sizes), key=lambda book: -sizes[book.name])
        names = {
            pool.submit(worker.rate, book.path, probe.passage_characters, encoding, lookup): book.name
            for book in waiting
        }
        done = 0
        for future in as_completed(names):
            try:
                corpus.rated[names[future]], digest = future.result()
            except InputError as error:
                corpus.failed[names[future]] = error.detail
            else:
                cache.put(digest, corpus.rated[names[future]])
            done += sizes[names[future]]
            on_step(done, sum(sizes.values()))
    for name, book in sorted(corpus.rated.items()):
        for warning in book.warnings:
            _log.warning("%s: %s", name, warning)
    return corpus


def _sizes_to_rate(books: Sequence[Book], cache: BookCache, corpus: RatedCorpus) -> dict[str, int]:
    """Enter the books that are rated already or cannot be opened, and return the sizes of the rest."""
    sizes, first_with = {}, dict[str, str]()
    for book in books:
        try:
            content = worker.read_book(book.path)
        except InputError as error:
            corpus.failed[book.name] = error.detail
            continue
        digest = sha256(content).hexdigest()
        if content and first_with.setdefault(digest, book.name) != book.name:
            _log.warning("%s is a copy of %s, and both are counted", book.name, first_with[digest])
        if rated := cache.get(digest):
            corpus.rated[book.name] = rated
            corpus.reused += 1
        else:
            sizes[book.name] = len(content)
    return sizes


@contextmanager
def _pool(workers: int, spec: EngineSpec) -> Iterator[ProcessPoolExecutor]:
    # Spawned, because neither threads nor CUDA survive a fork.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), worker.start, (spec,)) as pool:
        try:
            yield pool
        except BrokenExecutor as error:
            detail = "a worker died, perhaps for lack of memory; run again to resume, with fewer --workers"
            raise UnavailableError(detail) from error
        except BaseException:
            for process in multiprocessing.active_children():
                process.terminate()  # Or leaving would wait for every book.
            raise

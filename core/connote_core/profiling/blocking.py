"""Any engine, for callers that do not use asyncio.

The work runs on one background event loop, so these calls also work from any thread and inside a
loop that is already running, as in a notebook.
"""

import asyncio
import atexit
import os
import threading
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

from connote_core.profiling.engine import Engine, Inputs, Results, ResultT
from connote_core.profiling.items import ItemOrError, as_items, windows
from connote_core.types import Extraction, FailedItem, Profile, Score

_T = TypeVar("_T")

_EXIT_SECONDS = 5
_READ_AHEAD_ITEMS = 1_000
_READ_AHEAD_CHARACTERS = 1_000_000

# By process id, because a forked child inherits the loop but not the thread that runs it.
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_loops_lock = threading.Lock()


def wait_for(awaitable: Awaitable[_T]) -> _T:
    async def run() -> _T:
        return await awaitable

    future = asyncio.run_coroutine_threadsafe(run(), _background_loop())
    try:
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C, the work stops too.


class BlockingEngine:
    """Has the methods of `Engine`, with plain values and iterators for results."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def profile(self, text: str, *, lookup: bool = True) -> Profile:
        return wait_for(self._engine.profile(text, lookup=lookup))

    def score(self, phrase: str, *, lookup: bool = True) -> Score:
        return wait_for(self._engine.score(phrase, lookup=lookup))

    def extract(self, text: str) -> Extraction:
        return wait_for(self._engine.extract(text))

    def profile_many(self, descriptions: Inputs, *, lookup: bool = True) -> Iterator[Profile | FailedItem]:
        return _iterate(as_items(descriptions), lambda window: self._engine.profile_many(window, lookup=lookup))

    def score_many(self, phrases: Inputs, *, lookup: bool = True) -> Iterator[Score | FailedItem]:
        return _iterate(as_items(phrases, "phrase"), lambda window: self._engine.score_many(window, lookup=lookup))

    def extract_many(self, descriptions: Inputs) -> Iterator[Extraction | FailedItem]:
        return _iterate(as_items(descriptions), self._engine.extract_many)


def _iterate(
    slots: Iterator[ItemOrError], start: Callable[[list[ItemOrError]], Results[ResultT]]
) -> Iterator[ResultT | FailedItem]:
    # Inputs are drawn here, in the caller's thread, where a database cursor expects to be used.
    for window in windows(slots, max_items=_READ_AHEAD_ITEMS, max_characters=_READ_AHEAD_CHARACTERS, first=16):
        results = start(window)
        while (result := wait_for(anext(results, None))) is not None:
            yield result


def _background_loop() -> asyncio.AbstractEventLoop:
    with _loops_lock:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            thread = threading.Thread(target=loop.run_forever, name="connote", daemon=True)
            thread.start()
            atexit.register(_stop, loop, thread)
        return _loops[os.getpid()]


def _stop(loop: asyncio.AbstractEventLoop, thread: threading.Thread) -> None:
    """A daemon thread that is in native code when the interpreter exits aborts the process."""
    if thread.is_alive():
        loop.call_soon_threadsafe(loop.stop)
        thread.join(_EXIT_SECONDS)

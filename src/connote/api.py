"""The functions of `import connote`. They share one engine, set up from `CONNOTE_*` on first use."""

import os
import threading
from collections.abc import Iterator
from typing import Any

from connote.settings import Settings
from connote.wiring import build_engine, build_predictor, build_profiler
from connote_core.profiling.blocking import BlockingEngine
from connote_core.profiling.engine import Engine, Inputs
from connote_core.profiling.profiler import Profiler
from connote_core.types import Extraction, FailedItem, Profile, Score

# By process id, because a forked child does not inherit the model's worker thread.
_engines: dict[tuple[int, str | None], Engine] = {}
_engines_lock = threading.Lock()
# A program's own threads should wait their turn; only a server has callers to refuse.
_NEVER_FULL = 2**31


def profile(text: str, *, lookup: bool = True) -> Profile:
    """Find and rate the attributes of one description. With `lookup=False`, always ask the model."""
    return _engine().profile(text, lookup=lookup)


def score(phrase: str, *, lookup: bool = True) -> Score:
    """Rate one phrase that completes "A person has ___"."""
    return _engine().score(phrase, lookup=lookup)


def extract(text: str) -> Extraction:
    """Find the attributes of one description, without rating them."""
    return _engine().extract(text)


def profile_many(descriptions: Inputs, *, lookup: bool = True) -> Iterator[Profile | FailedItem]:
    """Profile texts, or `{"id", "text"}` mappings, lazily and in order. A bad one gives a `FailedItem`."""
    return _engine().profile_many(descriptions, lookup=lookup)


def score_many(phrases: Inputs, *, lookup: bool = True) -> Iterator[Score | FailedItem]:
    """Rate phrases, or `{"id", "phrase"}` mappings, lazily and in order. A bad one gives a `FailedItem`."""
    return _engine().score_many(phrases, lookup=lookup)


def extract_many(descriptions: Inputs) -> Iterator[Extraction | FailedItem]:
    """Like `profile_many`, without the ratings."""
    return _engine().extract_many(descriptions)


def load_profiler(**settings: Any) -> Profiler:
    """Load an in-process profiler for asyncio code. Keywords are settings, and override `CONNOTE_*`."""
    loaded = Settings.load(**{"queue_size": _NEVER_FULL, **settings})
    return build_profiler(loaded, build_predictor(loaded))


def shared_engine(url: str | None = None) -> Engine:
    """The process's one engine, or its one client of the server at `url`."""
    key = os.getpid(), url
    with _engines_lock:
        if key not in _engines:
            _engines[key] = build_engine(Settings.load(queue_size=_NEVER_FULL, url=url))
        return _engines[key]


def _engine() -> BlockingEngine:
    return BlockingEngine(shared_engine())

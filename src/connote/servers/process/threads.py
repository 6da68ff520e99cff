"""The threads behind a server's `asyncio.to_thread`."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import ParamSpec, TypeVar

from connote_core.request_context import current_request

_P = ParamSpec("_P")
_T = TypeVar("_T")

_THREADS_A_CALLER = 4
_MOST_CALLERS = 256


class PerCallerExecutor(ThreadPoolExecutor):
    """A pool for each API key, so that one key's files and reports never queue ahead of another's."""

    def __init__(self) -> None:
        super().__init__()
        # A pool that is dropped finishes its work, and then its threads end.
        self._pool_of = lru_cache(_MOST_CALLERS)(lambda _caller: ThreadPoolExecutor(_THREADS_A_CALLER))

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        return self._pool_of(current_request().caller).submit(fn, *args, **kwargs)

"""The retry policy of every client: exponential backoff with jitter, which honours `Retry-After`."""

import asyncio
import itertools
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from connote_core.errors import ConnoteError, InputError

_T = TypeVar("_T")

_LONGEST_BACKOFF_SECONDS = 16


@dataclass(frozen=True)
class RetryPolicy:
    retries: int
    is_transient: Callable[[ConnoteError], bool]
    first_pause: float = 0.25
    longest_pause: float = 60
    """A server that asks for a longer pause than this is not tried again."""
    patience: Callable[[ConnoteError], float] = lambda _: 0
    """Once `retries` are spent, go on until the pauses add up to this many seconds."""

    def __post_init__(self) -> None:
        if self.retries < 0:
            raise InputError(f"retries must be 0 or more, not {self.retries}")

    async def run(self, attempt: Callable[[], Awaitable[_T]]) -> _T:
        backoff, waited, failures = self.first_pause, 0.0, itertools.count(1)
        while True:
            try:
                return await attempt()
            except ConnoteError as error:
                pause = max(backoff * random.uniform(0.5, 1.5), error.retry_after or 0)
                spent = next(failures) > self.retries and waited >= self.patience(error)
                if spent or pause > self.longest_pause or not self.is_transient(error):
                    raise
            await asyncio.sleep(pause)
            backoff, waited = min(2 * backoff, _LONGEST_BACKOFF_SECONDS), waited + pause

"""A full queue refuses new callers. One that is already under way waits instead, or its work would be wasted."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from connote_core.errors import OverloadedError

_T = TypeVar("_T")

_PAUSE_SECONDS = 0.05


class RetryOnOverload:
    """Stands before one queue."""

    def __init__(self) -> None:
        self._waiting = 0

    async def enter(self, work: Callable[[], Awaitable[_T]], *, under_way: bool) -> _T:
        if not under_way:
            # Or newcomers would take each bit of room first, and those under way would never finish.
            if self._waiting:
                raise OverloadedError("the queue is full; try again shortly")
            return await work()
        while True:
            try:
                return await work()
            except OverloadedError:
                self._waiting += 1
            try:
                await asyncio.sleep(_PAUSE_SECONDS)
            finally:
                self._waiting -= 1

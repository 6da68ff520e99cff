"""A full queue refuses new callers. One that is already under way waits instead, or its work would be wasted."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from connote_core.errors import OverloadedError
from connote_core.request_context import current_request
from connote_core.usage import Usage

_T = TypeVar("_T")

_PAUSE_SECONDS = 0.05


class RetryOnOverload:
    """Retries an admitted request's batch while the queue is full."""

    def __init__(self) -> None:
        self._waiting = Usage()

    async def enter(self, work: Callable[[], Awaitable[_T]], *, under_way: bool) -> _T:
        caller = current_request().caller
        if not under_way:
            # Or a caller's new requests would take each bit of room first, and those under way would never finish.
            if self._waiting.of(caller):
                raise OverloadedError("the queue is full; try again shortly")
            return await work()
        while True:
            try:
                return await work()
            except OverloadedError:
                self._waiting.add(caller, 1)
            try:
                await asyncio.sleep(_PAUSE_SECONDS)
            finally:
                self._waiting.add(caller, -1)

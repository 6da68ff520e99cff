"""A full queue refuses new callers. One that is already under way waits instead, or its work would be wasted."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from connote_core.errors import OverloadedError

_InputT = TypeVar("_InputT")
_OutputT = TypeVar("_OutputT")

_PAUSE_SECONDS = 0.05


async def when_there_is_room(work: Callable[[_InputT], Awaitable[_OutputT]], window: _InputT) -> _OutputT:
    while True:
        try:
            return await work(window)
        except OverloadedError:
            await asyncio.sleep(_PAUSE_SECONDS)

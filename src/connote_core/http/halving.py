"""Sends a list in as many requests as a server's limits need."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from connote_core.errors import ResponseError
from connote_core.http import wire
from connote_core.types import Failure

_InputT = TypeVar("_InputT")
_OutputT = TypeVar("_OutputT")


async def in_parts_that_fit(
    inputs: Sequence[_InputT],
    send: Callable[[Sequence[_InputT]], Awaitable[list[_OutputT]]],
    too_large: Callable[[_InputT, Failure], _OutputT],
) -> list[_OutputT]:
    """Halve what is refused as too large. `too_large` answers for an input that is refused even alone."""
    try:
        return await send(inputs)
    except ResponseError as error:
        if error.status != wire.CONTENT_TOO_LARGE:
            raise
        if len(inputs) == 1:
            return [too_large(inputs[0], Failure.of(error))]
    half = len(inputs) // 2
    first = await in_parts_that_fit(inputs[:half], send, too_large)
    return first + await in_parts_that_fit(inputs[half:], send, too_large)

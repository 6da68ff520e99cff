"""Sends a list in as many requests as a server's limits need. Those of a proxy may be lower than Connote's."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import TypeVar

from connote_core import wire
from connote_core.errors import ResponseError
from connote_core.types import Failure

_InputT = TypeVar("_InputT")
_OutputT = TypeVar("_OutputT")


async def stream_in_parts_that_fit(
    inputs: Sequence[_InputT],
    send: Callable[[Sequence[_InputT]], AsyncGenerator[_OutputT, None]],
    too_large: Callable[[_InputT, Failure], _OutputT],
) -> AsyncGenerator[_OutputT, None]:
    """Halve what is refused as too large. `too_large` answers for an input that is refused even alone."""
    unsent = [inputs] if inputs else []
    while unsent:
        part = unsent.pop()
        try:
            async with aclosing(send(part)) as outputs:
                async for output in outputs:
                    yield output
        except ResponseError as error:
            if error.status != wire.CONTENT_TOO_LARGE:
                raise
            if len(part) == 1:
                yield too_large(part[0], Failure.of(error))
            else:
                unsent += [part[len(part) // 2 :], part[: len(part) // 2]]


async def in_parts_that_fit(
    inputs: Sequence[_InputT],
    send: Callable[[Sequence[_InputT]], Awaitable[list[_OutputT]]],
    too_large: Callable[[_InputT, Failure], _OutputT],
) -> list[_OutputT]:
    async def stream(part: Sequence[_InputT]) -> AsyncGenerator[_OutputT, None]:
        for output in await send(part):
            yield output

    return [output async for output in stream_in_parts_that_fit(inputs, stream, too_large)]

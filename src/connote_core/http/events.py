"""Reads server-sent events."""

from collections.abc import AsyncIterator

END_OF_CHAT = b"[DONE]"


async def event_data(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Yield each event's data. It works in bytes, since httpx also ends a line at U+2028, which JSON may hold."""
    data: list[bytes] = []
    async for line in _lines(body):
        if line.startswith(b"data:"):
            data.append(line.removeprefix(b"data:").removeprefix(b" "))
        elif not line and data:
            yield b"\n".join(data)
            data = []


async def _lines(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    unfinished = b""
    async for part in body:
        *lines, unfinished = (unfinished + part).split(b"\n")
        for line in lines:
            yield line.removesuffix(b"\r")
    yield unfinished
    yield b""  # Some servers leave the last event open.

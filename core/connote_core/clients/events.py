"""Reads streamed replies. It works in bytes, since httpx also ends a line at U+2028, which JSON may hold."""

from collections.abc import AsyncIterator

END_OF_CHAT = b"[DONE]"


async def whole_lines(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """A last line that was cut short is dropped."""
    unfinished = b""
    async for part in body:
        *lines, unfinished = (unfinished + part).split(b"\n")
        for line in lines:
            yield line.removesuffix(b"\r")


async def event_data(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Yield the data of each server-sent event."""
    data: list[bytes] = []
    async for line in whole_lines(_ending_its_last_event(body)):
        if line.startswith(b"data:"):
            data.append(line.removeprefix(b"data:").removeprefix(b" "))
        elif not line and data:
            yield b"\n".join(data)
            data = []


async def _ending_its_last_event(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Some servers leave it open."""
    async for part in body:
        yield part
    yield b"\n\n"

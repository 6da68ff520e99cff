"""Replies that are sent as they come: NDJSON, server-sent events and large JSON."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from connote_core import wire
from connote_core.errors import ConnoteError
from connote_core.profiling.engine import Results
from connote_core.request_context import current_request
from connote_core.service.problems import RefusalError
from connote_core.service.replies import counted, unless_caller_leaves

# The second asks nginx not to hold events back.
_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}

_JSON_PART_BYTES = 2**18
_OFFERED = (wire.NDJSON, wire.EVENT_STREAM, "application/json")


class EventStreamResponse(Response):
    """A streamed reply, whose frames are closed as soon as the caller leaves, even in a silence.

    The status goes out with the first frame, so an error before that is a plain problem. For a later one, `on_error`
    makes the last frame, or gives None to drop the connection.
    """

    def __init__(
        self, frames: AsyncGenerator[bytes, None], media_type: str, on_error: Callable[[ConnoteError], bytes | None]
    ) -> None:
        super().__init__(media_type=media_type, headers=_UNBUFFERED)
        del self.headers["content-length"]
        self._frames = frames
        self._on_error = on_error
        self._begun = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        ending: bytes | None = b""
        try:
            await unless_caller_leaves(Request(scope, receive), self._send_frames(send))
        except (ConnoteError, RefusalError) as error:
            if not self._begun:
                raise
            if isinstance(error, ConnoteError):
                current_request().error, ending = error.code, self._on_error(error)
        if ending is not None:
            await send({"type": "http.response.body", "body": ending})

    async def _send_frames(self, send: Send) -> None:
        async with aclosing(self._frames):
            async for frame in self._frames:
                if not self._begun:
                    self._begun = True
                    await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
                await send({"type": "http.response.body", "body": frame, "more_body": True})


async def json_reply(request: Request, key: str, results: Results[Any]) -> Response:
    """`{key: [results]}`. A large one is sent as it is made, so that it is never held whole."""

    async def next_part() -> str:
        items, size = [], 0
        while size < _JSON_PART_BYTES and (result := await anext(results, None)):
            items.append(counted(result).to_json())
            size += len(items[-1])
        return ",".join(items)

    async def frames() -> AsyncGenerator[bytes, None]:
        async with aclosing(results):
            yield f'{{"{key}":[{first}'.encode()
            while part := await next_part():
                yield f",{part}".encode()
        yield b"]}"

    if len(first := await unless_caller_leaves(request, next_part())) < _JSON_PART_BYTES:
        return Response(f'{{"{key}":[{first}]}}', media_type="application/json")
    # Only a shutdown can end it early. A client retries a dropped connection as it would a 503.
    return EventStreamResponse(frames(), "application/json", lambda _error: None)


def wanted_stream(accept: str) -> str | None:
    """The streaming media type that an Accept header prefers, or None for plain JSON."""
    qualities = {}
    for choice in accept.lower().split(","):
        media_type, *parameters = (part.strip() for part in choice.split(";"))
        if media_type in _OFFERED and (quality := _quality(parameters)) > 0:
            qualities[media_type] = quality
    best = max(qualities, key=qualities.__getitem__, default=None)
    return None if best == "application/json" else best


def framed(event: str, data: str, media_type: str) -> str:
    return f"event: {event}\ndata: {data}\n\n" if media_type == wire.EVENT_STREAM else f"{data}\n"


def _quality(parameters: list[str]) -> float:
    try:
        return next((float(parameter[2:]) for parameter in parameters if parameter.startswith("q=")), 1.0)
    except ValueError:
        return 1.0

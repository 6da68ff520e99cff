"""Refuses requests that are too large."""

import asyncio
from collections.abc import Sized

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core import wire
from connote_core.service.problems import RefusalError
from connote_core.types import Limits

_LARGEST_BODIES_HELD = 16
_LEAST_BYTES_HELD = 64 * 2**20
_SILENCE_SECONDS = 30.0


class BodyLimitMiddleware:
    """Refuses by `Content-Length` before reading anything, and without one as soon as the limit is passed.

    It also bounds the bodies of all open requests together, and gives up on one that stops arriving.
    """

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = app
        self._max_bytes = max_bytes
        self._room = max(max_bytes * _LARGEST_BODIES_HELD, _LEAST_BYTES_HELD)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received, more = 0, True

        async def limited_receive() -> Message:
            nonlocal received, more
            if not more:
                return await receive()
            self._check(declared_size(scope))
            message = await _next_part(receive)
            size, more = len(message.get("body", b"")), message.get("more_body", False)
            received += size
            self._room -= size
            self._check(received)
            if self._room < 0:
                raise RefusalError(429, "overloaded", "the server holds too many large requests; try again shortly")
            return message

        try:
            await self._app(scope, limited_receive, send)
        finally:
            self._room += received

    def _check(self, size: int) -> None:
        if size > self._max_bytes:
            in_mebibytes = f"{self._max_bytes / 2**20:.3g} MiB"
            detail = f"the body is over the limit of {self._max_bytes} bytes ({in_mebibytes})"
            raise RefusalError(wire.CONTENT_TOO_LARGE, wire.BODY_TOO_LARGE, detail)


def declared_size(scope: Scope) -> int:
    declared = Headers(scope=scope).get("content-length", "")
    return int(declared) if declared.isdecimal() else 0


async def _next_part(receive: Receive) -> Message:
    try:
        async with asyncio.timeout(_SILENCE_SECONDS):
            return await receive()
    except TimeoutError:
        raise RefusalError(
            408, "body_timed_out", f"no more of the body came for {_SILENCE_SECONDS:g} seconds"
        ) from None


def check_item_count(field: str, items: Sized, limits: Limits) -> None:
    if len(items) > limits.max_items:
        detail = f"{field} has {len(items):,} items; the limit is {limits.max_items:,} a request"
        raise RefusalError(wire.CONTENT_TOO_LARGE, wire.TOO_MANY_ITEMS, detail)

"""Bounds the size of a request, the time that it takes to arrive, and the memory that open requests hold."""

import asyncio
import time
from collections.abc import Sized

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core import wire
from connote_core.request_context import current_request
from connote_core.service.middleware.capacity import Capacity
from connote_core.service.problems import RefusalError
from connote_core.types import Limits

_SILENCE_SECONDS = 30.0
_CHUNK_BYTES = 2**16


class BodyLimitMiddleware:
    """Refuses by `Content-Length` before reading anything, and without one as soon as the limit is passed."""

    def __init__(self, app: ASGIApp, max_bytes: int, upload_seconds: float, capacity: Capacity) -> None:
        self._app = app
        self._max_bytes = max_bytes
        self._upload_seconds = upload_seconds
        self._capacity = capacity

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        caller, deadline = current_request().caller, time.monotonic() + self._upload_seconds
        received, held, more = 0, 0, True

        def hold(size: int, *, may_refuse: bool = True) -> None:
            nonlocal held
            held += size
            self._capacity.memory.add(caller, size)
            if may_refuse and not self._capacity.has_memory(caller):
                raise RefusalError(429, "overloaded", "the server holds too many large requests; try again shortly")

        async def limited_receive() -> Message:
            nonlocal received, more
            if not more:
                return await receive()
            self._check(declared_size(scope))
            message = await self._next_part(receive, deadline)
            size, more = len(message.get("body", b"")), message.get("more_body", False)
            received += size
            self._check(received)
            hold(size)
            return message

        async def send_in_chunks(message: Message) -> None:
            """Sent whole, a large reply would wait for a slow reader in a buffer that nothing counts."""
            if len(body := message.get("body", b"")) <= _CHUNK_BYTES:
                await send(message)
                return
            hold(size := len(body) if received else 0, may_refuse=False)
            for start in range(0, len(body), _CHUNK_BYTES):
                await send({**message, "body": body[start : start + _CHUNK_BYTES], "more_body": True})
            hold(-size, may_refuse=False)
            await send({**message, "body": b""})

        scope["hold_memory"] = hold
        try:
            await self._app(scope, limited_receive, send_in_chunks)
        finally:
            hold(-held, may_refuse=False)

    def _check(self, size: int) -> None:
        if size > self._max_bytes:
            in_mebibytes = f"{self._max_bytes / 2**20:.3g} MiB"
            detail = f"the body is over the limit of {self._max_bytes} bytes ({in_mebibytes})"
            raise RefusalError(wire.CONTENT_TOO_LARGE, wire.BODY_TOO_LARGE, detail)

    async def _next_part(self, receive: Receive, deadline: float) -> Message:
        try:
            async with asyncio.timeout(min(_SILENCE_SECONDS, deadline - time.monotonic())):
                return await receive()
        except TimeoutError:
            detail = f"the body must arrive within {self._upload_seconds:g} s, with no pause of {_SILENCE_SECONDS:g} s"
            raise RefusalError(408, "body_timed_out", detail, {"Connection": "close"}) from None


def declared_size(scope: Scope) -> int:
    declared = Headers(scope=scope).get("content-length", "")
    return int(declared) if declared.isdecimal() else 0


def check_item_count(field: str, items: Sized, limits: Limits) -> None:
    if len(items) > limits.max_items:
        detail = f"{field} has {len(items):,} items; the limit is {limits.max_items:,} a request"
        raise RefusalError(wire.CONTENT_TOO_LARGE, wire.TOO_MANY_ITEMS, detail)

"""Refuses requests that are too large."""

from collections.abc import Sized

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core.http import wire
from connote_core.service.problems import RefusalError
from connote_core.types import Limits


class BodyLimit:
    """Refuses by `Content-Length` before reading anything, and without one as soon as the limit is passed.

    FastAPI's own limit is newer than the releases that vLLM allows.
    """

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app = app
        self._max_bytes = max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        declared = Headers(scope=scope).get("content-length", "")
        received = 0

        async def limited_receive() -> Message:
            nonlocal received
            self._check(int(declared) if declared.isdecimal() else 0)
            message = await receive()
            received += len(message.get("body", b""))
            self._check(received)
            return message

        await self._app(scope, limited_receive, send)

    def _check(self, size: int) -> None:
        if size > self._max_bytes:
            in_mebibytes = f"{self._max_bytes / 2**20:.3g} MiB"
            detail = f"the body is over the limit of {self._max_bytes} bytes ({in_mebibytes})"
            raise RefusalError(413, wire.BODY_TOO_LARGE, detail)


def check_item_count(field: str, items: Sized, limits: Limits) -> None:
    if len(items) > limits.max_items:
        detail = f"{field} has {len(items):,} items; the limit is {limits.max_items:,} a request"
        raise RefusalError(413, wire.TOO_MANY_ITEMS, detail)

"""Decides whether an API request comes in, before its body is read, so that a refusal costs next to nothing."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core.calls import current_call
from connote_core.errors import OverloadedError
from connote_core.service.guards import Guard
from connote_core.service.lifecycle import Lifecycle, ShuttingDownError
from connote_core.service.problems import RefusalError, as_problem

API_PREFIX = "/v1/"

_CEILING_SECONDS = 1
# With fewer open than this, a refusal says that one request was large, not that there are too many.
_LOWEST_CEILING = 16


class _Ceiling(NamedTuple):
    requests: int
    until: float


class Door:
    """A queue refuses only after the body has been parsed. So for a moment after one has, its route takes no
    more requests than it then had open, and the rest of a flood stops here.
    """

    def __init__(self, app: ASGIApp, guard: Guard | None, lifecycle: Lifecycle, max_requests: int) -> None:
        self._app = app
        self._guard = guard
        self._lifecycle = lifecycle
        self._max_requests = max_requests
        self._full = as_problem(OverloadedError("the server is full; try again shortly"))
        self._open = Counter[str]()
        self._ceilings: dict[str, _Ceiling] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._lifecycle.ready:
            send = _closing_the_connection(send)
        if scope["type"] != "http" or not scope["path"].startswith(API_PREFIX):
            await self._app(scope, receive, send)
        elif not self._lifecycle.accepting:
            await as_problem(ShuttingDownError())(scope, receive, send)
        elif self._is_full(scope["path"]):
            current_call().error = OverloadedError.code
            await self._full(scope, receive, send)
        else:
            with self._counted(scope["path"]):
                await (await self._handler(scope))(scope, receive, send)

    def _is_full(self, path: str) -> bool:
        if self._lifecycle.open_requests >= self._max_requests:
            return True
        ceiling = self._ceilings.get(path)
        return ceiling is not None and self._open[path] >= ceiling.requests and time.monotonic() < ceiling.until

    @contextmanager
    def _counted(self, path: str) -> Iterator[None]:
        self._lifecycle.open_requests += 1
        self._open[path] += 1
        try:
            yield
        except asyncio.CancelledError:
            if self._lifecycle.accepting:
                raise
            raise ShuttingDownError from None  # uvicorn has given up on it, and would answer a bare 500.
        finally:
            self._lifecycle.open_requests -= 1
            self._open[path] -= 1
            if not self._open[path]:
                del self._open[path]
                self._ceilings.pop(path, None)
            elif current_call().error == OverloadedError.code:
                self._ceilings[path] = _Ceiling(
                    max(self._open[path], _LOWEST_CEILING), time.monotonic() + _CEILING_SECONDS
                )

    async def _handler(self, scope: Scope) -> ASGIApp:
        try:
            if self._guard:
                current_call().caller = await self._guard.identify(Headers(scope=scope))
        except RefusalError as refusal:
            return as_problem(refusal)
        return self._app


def _closing_the_connection(send: Send) -> Send:
    """The caller's next request then finds another replica."""

    async def closing(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"connection", b"close")]
        await send(message)

    return closing

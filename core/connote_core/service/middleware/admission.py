"""Decides whether an API request comes in, before its body is read, so that a refusal costs next to nothing."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core.errors import OverloadedError
from connote_core.request_context import ANONYMOUS, current_request
from connote_core.service.authentication import Authenticator
from connote_core.service.lifecycle import Lifecycle, ShuttingDownError
from connote_core.service.middleware.body_limit import declared_size
from connote_core.service.middleware.capacity import Capacity
from connote_core.service.problems import RefusalError, as_problem

API_PREFIX = "/v1/"


class AdmissionMiddleware:
    def __init__(
        self, app: ASGIApp, authenticator: Authenticator | None, lifecycle: Lifecycle, capacity: Capacity
    ) -> None:
        self._app = app
        self._authenticator = authenticator
        self._lifecycle = lifecycle
        self._capacity = capacity
        self._full = server_is_full()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._lifecycle.ready:
            send = _closing_the_connection(send)
        if scope["type"] != "http" or not scope["path"].startswith(API_PREFIX):
            await self._app(scope, receive, send)
            return
        caller = self._authenticator.caller(Headers(scope=scope)) if self._authenticator else ANONYMOUS
        if not self._lifecycle.accepting:
            await as_problem(ShuttingDownError())(scope, receive, send)
        elif not self._capacity.has_room(caller, scope["path"], declared_size(scope)):
            current_request().error = OverloadedError.code
            await self._full(scope, receive, send)
        else:
            with self._counted(caller, scope["path"]):
                if not (refusal := await self._refusal(scope)):
                    await self._app(scope, receive, send)
            if refusal:
                await refusal(scope, receive, send)  # Uncounted, since a stranger may never read it.

    @contextmanager
    def _counted(self, caller: str, path: str) -> Iterator[None]:
        self._lifecycle.open_requests += 1
        self._capacity.enter(caller, path)
        try:
            yield
        except asyncio.CancelledError:
            if self._lifecycle.accepting:
                raise
            raise ShuttingDownError from None  # uvicorn has given up on it, and would answer a bare 500.
        finally:
            self._lifecycle.open_requests -= 1
            self._capacity.leave(caller, path, refused_by_a_queue=current_request().error == OverloadedError.code)

    async def _refusal(self, scope: Scope) -> Response | None:
        try:
            if self._authenticator:
                current_request().caller = await self._authenticator.identify(Headers(scope=scope))
        except RefusalError as refusal:
            return as_problem(refusal)
        return None


def server_is_full() -> Response:
    return as_problem(OverloadedError("the server is full; try again shortly"))


def _closing_the_connection(send: Send) -> Send:
    """The caller's next request then finds another replica."""

    async def closing(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"connection", b"close")]
        await send(message)

    return closing

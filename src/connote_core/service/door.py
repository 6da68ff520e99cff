"""Decides whether an API request comes in, before its body is read, so that a refusal costs next to nothing."""

import hmac
import re
from typing import Protocol

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core.calls import ANONYMOUS, current_call
from connote_core.errors import OverloadedError
from connote_core.http import wire
from connote_core.service.lifecycle import Lifecycle, ShuttingDownError
from connote_core.service.problems import RefusalError, as_problem

API_PREFIX = "/v1/"
CALLER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class Guard(Protocol):
    async def identify(self, headers: Headers) -> str:
        """Return the caller's name, or raise `RefusalError`."""


class ServiceToken:
    """Guards an inner service. Only the gateway holds the token, so its word on who is calling can be taken."""

    def __init__(self, token: str | None) -> None:
        self._token = token.encode() if token else None

    async def identify(self, headers: Headers) -> str:
        if self._token and not hmac.compare_digest(presented_token(headers), self._token):
            raise unauthorized("send the service token as Authorization: Bearer TOKEN")
        caller = headers.get(wire.CALLER_HEADER, "")
        return caller if CALLER_NAME.fullmatch(caller) else ANONYMOUS


def presented_token(headers: Headers) -> bytes:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def unauthorized(detail: str) -> RefusalError:
    return RefusalError(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})


class Door:
    def __init__(self, app: ASGIApp, guard: Guard | None, lifecycle: Lifecycle, max_requests: int) -> None:
        self._app = app
        self._guard = guard
        self._lifecycle = lifecycle
        self._max_requests = max_requests
        self._full = OverloadedError(f"the server has {max_requests:,} requests open, its limit; try again shortly")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        lifecycle = self._lifecycle
        if not lifecycle.ready:
            send = _closing_the_connection(send)
        if scope["type"] != "http" or not scope["path"].startswith(API_PREFIX):
            await self._app(scope, receive, send)
        elif not lifecycle.accepting:
            await as_problem(ShuttingDownError())(scope, receive, send)
        elif lifecycle.open_requests >= self._max_requests:
            await as_problem(self._full)(scope, receive, send)
        else:
            lifecycle.open_requests += 1
            try:
                await (await self._handler(scope))(scope, receive, send)
            finally:
                lifecycle.open_requests -= 1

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

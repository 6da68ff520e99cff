"""Who is calling."""

import hmac
import re
from typing import Protocol

from starlette.datastructures import Headers

from connote_core import wire
from connote_core.request_context import ANONYMOUS, current_request
from connote_core.service.problems import RefusalError

CALLER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class Authenticator(Protocol):
    has_several_callers: bool

    def caller(self, headers: Headers) -> str:
        """The name whose share of the server a request would use. It refuses nothing and counts nothing."""

    async def identify(self, headers: Headers) -> str:
        """Return the caller's name, or raise `RefusalError`."""


class ServiceToken:
    """An inner service's authenticator. Only the gateway holds the token, so its word on who is calling is taken."""

    has_several_callers = True

    def __init__(self, token: str | None) -> None:
        self._token = token.encode() if token else None

    def caller(self, headers: Headers) -> str:
        caller = headers.get(wire.CALLER_HEADER, "")
        return caller if CALLER_NAME.fullmatch(caller) else ANONYMOUS

    async def identify(self, headers: Headers) -> str:
        if self._token and not hmac.compare_digest(presented_token(headers), self._token):
            raise unauthorized("send the service token as Authorization: Bearer TOKEN")
        current_request().joined = headers.get(wire.JOINED_HEADER, "")
        return self.caller(headers)


def presented_token(headers: Headers) -> bytes:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def unauthorized(detail: str) -> RefusalError:
    return RefusalError(401, "unauthorized", detail, {"WWW-Authenticate": "Bearer"})

"""Refuses a request that is addressed to another host, as one from a web page that has rebound its DNS name is."""

import re
import socket
from collections.abc import Iterable
from fnmatch import fnmatchcase

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from connote_core.service.problems import problem_response

# No public DNS server can answer for an address, a name with no dot, or one under `localhost`.
_CANNOT_BE_REBOUND = re.compile(r"[\d.]+|\[[\da-f:.]+\]|[^.]*|(.+\.)?localhost\.?")
_PORT = re.compile(r":\d*$")


class HostMiddleware:
    def __init__(self, app: ASGIApp, allowed_hosts: Iterable[str]) -> None:
        self._app = app
        self._allowed = [_name(host) for host in (*allowed_hosts, socket.gethostname())]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = _name(Headers(scope=scope).get("host", "")) if scope["type"] == "http" else ""
        if _CANNOT_BE_REBOUND.fullmatch(name) or any(fnmatchcase(name.rstrip("."), host) for host in self._allowed):
            await self._app(scope, receive, send)
        else:
            detail = f"this server does not answer to {name[:255]}; add that name to CONNOTE_ALLOWED_HOSTS"
            await problem_response(421, "unknown_host", detail)(scope, receive, send)


def _name(host: str) -> str:
    return _PORT.sub("", host.lower())

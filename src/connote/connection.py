"""The connection that `--url` makes, which tells the person at the terminal what it is waiting for."""

import asyncio
import logging
from dataclasses import replace
from typing import Any

import httpx

from connote_core.clients.client import AsyncClient
from connote_core.clients.connection import Connection
from connote_core.errors import UnreachableError

_QUIET_SECONDS = 5

_log = logging.getLogger(__name__)


class ReportingConnection(Connection):
    """Warns once when a reply is slow to begin. It retries no timeout, so that `--timeout` is the whole wait."""

    def __init__(self, url: str, *, timeout: float, **options: Any) -> None:
        super().__init__(url, timeout=timeout, **options)
        is_transient = self._policy.is_transient
        self._policy = replace(self._policy, is_transient=lambda error: is_transient(error) and not _timed_out(error))
        self._timeout = timeout
        self._has_warned = False

    async def _send(self, request: httpx.Request, *, stream: bool) -> httpx.Response:
        warning = asyncio.get_running_loop().call_later(min(_QUIET_SECONDS, self._timeout / 2), self._warn)
        try:
            return await super()._send(request, stream=stream)
        except UnreachableError as error:
            if _timed_out(error):
                raise UnreachableError(f"{error.detail} after {self._timeout:g} s; --timeout sets that") from error
            raise
        finally:
            warning.cancel()

    def _warn(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            _log.warning("waiting for %s to answer, for up to %g s", self.name, self._timeout)


class ReportingClient(AsyncClient):
    _connection_type = ReportingConnection


def _timed_out(error: Exception) -> bool:
    return isinstance(error.__cause__, httpx.TimeoutException)

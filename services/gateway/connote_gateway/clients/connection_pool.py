"""A connection pool for httpx whose cost does not grow with its size.

httpx's own polls every idle socket several times for each request, which took most of a busy gateway's time.
"""

import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import cast

import httpx

from connote_core.clients.connection import noticing_resets

# A cluster's Service picks a replica for each connection, so one that lived for ever would pin its traffic.
_CALLS_A_CONNECTION = 16
_IDLE_SECONDS = 4
_ONE_CONNECTION = httpx.Limits(max_connections=1, keepalive_expiry=_IDLE_SECONDS)


class _PooledConnection(httpx.AsyncHTTPTransport):
    calls = 0
    freed_at = 0.0

    @asynccontextmanager
    async def closed_on_failure(self) -> AsyncIterator[None]:
        """httpcore leaves the socket open when a call is cancelled between its steps."""
        try:
            with noticing_resets():
                yield
        except BaseException:
            await self.aclose()
            raise


class ConnectionPool(httpx.AsyncBaseTransport):
    """Each call has a transport of one connection to itself, and the latest to be freed is the next to be used."""

    def __init__(self) -> None:
        self._tls = httpx.create_ssl_context()
        self._idle: deque[_PooledConnection] = deque()

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        # Those that only a burst needed are never reached again, and would keep their sockets for good.
        while self._idle and time.monotonic() - self._idle[0].freed_at > _IDLE_SECONDS:
            await self._idle.popleft().aclose()
        connection = self._idle.pop() if self._idle else _PooledConnection(verify=self._tls, limits=_ONE_CONNECTION)
        connection.calls += 1
        if retiring := connection.calls >= _CALLS_A_CONNECTION:
            request.headers["Connection"] = "close"
        async with connection.closed_on_failure():
            response = await connection.handle_async_request(request)
        if not retiring:
            response.stream = _Body(cast("httpx.AsyncByteStream", response.stream), connection, self._free)
        return response

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()

    def _free(self, connection: _PooledConnection) -> None:
        connection.freed_at = time.monotonic()
        self._idle.append(connection)


class _Body(httpx.AsyncByteStream):
    def __init__(
        self, stream: httpx.AsyncByteStream, connection: _PooledConnection, free: Callable[[_PooledConnection], None]
    ) -> None:
        self._stream = stream
        self._connection = connection
        self._free = free

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    async def aclose(self) -> None:
        with suppress(httpx.ReadError):  # The reply has been read, so only the connection is lost.
            async with self._connection.closed_on_failure():
                await self._stream.aclose()
                self._free(self._connection)

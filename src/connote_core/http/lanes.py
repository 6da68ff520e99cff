"""A connection pool for httpx whose cost does not grow with its size.

httpx's own polls every idle socket several times for each request, which took most of a busy gateway's time.
"""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import cast

import httpx

# A cluster's Service picks a replica for each connection, so one that lived for ever would pin its traffic.
_CALLS_A_CONNECTION = 16
_ONE_CONNECTION = httpx.Limits(max_connections=1, keepalive_expiry=4)


class _Lane(httpx.AsyncHTTPTransport):
    calls = 0


class Lanes(httpx.AsyncBaseTransport):
    """Each call has a transport of one connection to itself, and the latest to be freed is the next to be used."""

    def __init__(self) -> None:
        self._tls = httpx.create_ssl_context()
        self._idle: list[_Lane] = []

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        lane = self._idle.pop() if self._idle else _Lane(verify=self._tls, limits=_ONE_CONNECTION)
        lane.calls += 1
        if retiring := lane.calls >= _CALLS_A_CONNECTION:
            request.headers["Connection"] = "close"
        response = await lane.handle_async_request(request)
        if not retiring:
            response.stream = _Body(cast("httpx.AsyncByteStream", response.stream), partial(self._idle.append, lane))
        return response

    async def aclose(self) -> None:
        while self._idle:
            await self._idle.pop().aclose()


class _Body(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream, on_close: Callable[[], None]) -> None:
        self._stream = stream
        self._on_close = on_close

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    async def aclose(self) -> None:
        await self._stream.aclose()
        self._on_close()

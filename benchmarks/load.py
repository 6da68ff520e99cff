"""Loads a server on loopback. It shares the server's cores, so it speaks HTTP itself: httpx would cost more than it."""

import asyncio
import json
import resource
import statistics
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import httptools
import uvloop

_TICK_SECONDS = 0.005


@dataclass
class Load:
    seconds: float = 0
    latencies: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    """By status. 0 stands for a dropped connection, and 207 for a 200 that holds a failed item."""

    @property
    def statuses(self) -> Counter[int]:
        return Counter({status: len(seconds) for status, seconds in self.latencies.items() if seconds})

    def rate(self, status: int = 200) -> float:
        return len(self.latencies[status]) / self.seconds

    def percentile(self, percent: int, status: int = 200) -> float:
        return statistics.quantiles(self.latencies[status], n=100, method="inclusive")[percent - 1]


def encoded(path: str, bodies: Iterable[object]) -> list[bytes]:
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: "
    return [f"{head}{len(body)}\r\n\r\n{body}".encode() for body in map(json.dumps, bodies)]


def closed_loop(port: int, requests: Iterator[bytes], clients: int, seconds: float = float("inf")) -> Load:
    """Each client sends its next request as soon as its last is answered."""

    async def run() -> Load:
        load, begun = Load(), time.perf_counter()

        async def client() -> None:
            connection = await _connect(port)
            while time.perf_counter() - begun < seconds and (request := next(requests, None)):
                sent, answered = time.perf_counter(), asyncio.get_running_loop().create_future()
                connection.send(request, answered.set_result)
                load.latencies[await answered].append(time.perf_counter() - sent)
            connection.close()

        await asyncio.gather(*(client() for _ in range(clients)))
        load.seconds = time.perf_counter() - begun
        return load

    return uvloop.run(run())


def open_loop(port: int, requests: Iterator[bytes], rate: float, seconds: float, connections: int = 2_000) -> Load:
    """Requests fall due at a fixed rate, whatever the server does, and each is timed from when it fell due."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (2 * connections, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    async def run() -> Load:
        idle = deque([await _connect(port) for _ in range(connections)])
        load, begun, sent = Load(), time.perf_counter(), 0

        def send(connection: _Connection, due: float) -> None:
            def answered(status: int) -> None:
                load.latencies[status].append(time.perf_counter() - due)
                idle.append(connection)

            connection.send(next(requests), answered)

        while sent < rate * seconds or len(idle) < connections:
            while idle and sent < rate * min(time.perf_counter() - begun, seconds):
                send(idle.pop(), begun + sent / rate)
                sent += 1
            await asyncio.sleep(_TICK_SECONDS)
        load.seconds = time.perf_counter() - begun
        for connection in idle:
            connection.close()
        return load

    return uvloop.run(run())


class _Connection(asyncio.Protocol):
    def __init__(self) -> None:
        self._parser = httptools.HttpResponseParser(self)
        self._answered: Callable[[int], None] | None = None
        self._has_failed_item = False

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self.close = transport.close

    def send(self, request: bytes, answered: Callable[[int], None]) -> None:
        self._answered, self._has_failed_item = answered, False
        if self._transport.is_closing():
            self._finish(0)
        else:
            self._transport.write(request)

    def data_received(self, data: bytes) -> None:
        self._has_failed_item |= b'"error"' in data
        self._parser.feed_data(data)

    def on_message_complete(self) -> None:
        status = self._parser.get_status_code()
        self._finish(207 if status == 200 and self._has_failed_item else status)

    def connection_lost(self, _error: Exception | None) -> None:
        self._finish(0)

    def _finish(self, status: int) -> None:
        answered, self._answered = self._answered, None
        if answered:
            answered(status)


async def _connect(port: int) -> _Connection:
    return (await asyncio.get_running_loop().create_connection(_Connection, "127.0.0.1", port))[1]

"""Starts a server on loopback, and loads it."""

import asyncio
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx

from benchmarks.common import peak_mebibytes

CONNOTE = [sys.executable, "-m", "connote"]

_START_SECONDS = 300


@dataclass
class Server:
    url: str
    peak_mebibytes: float = 0
    """Known once it has stopped."""


@dataclass(frozen=True)
class Load:
    requests_a_second: float
    p50: float
    p99: float


@contextmanager
def started(command: Sequence[str], env: Mapping[str, str] | None = None) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Server(f"http://127.0.0.1:{port}")
    process = subprocess.Popen(
        [*command, "--port", str(port)], env={**os.environ, **(env or {})}, stderr=subprocess.DEVNULL
    )
    try:
        _wait_until_ready(server.url)
        yield server
        server.peak_mebibytes = peak_mebibytes(process.pid)
    finally:
        process.terminate()
        process.wait()


def one_phrase_a_request(url: str, phrases: Sequence[str], clients: int) -> Load:
    """Each client sends its next phrase as soon as its last is answered."""
    unsent, seconds = iter(phrases), []

    async def client(http: httpx.AsyncClient) -> None:
        for phrase in unsent:
            sent = time.perf_counter()
            response = await http.post("/v1/scores", json={"phrases": [phrase], "lookup": False})
            assert "ratings" in response.raise_for_status().json()["scores"][0]
            seconds.append(time.perf_counter() - sent)

    async def all_clients() -> None:
        async with httpx.AsyncClient(base_url=url, timeout=600, limits=httpx.Limits(max_connections=clients)) as http:
            await asyncio.gather(*(client(http) for _ in range(clients)))

    begun = time.perf_counter()
    asyncio.run(all_clients())
    percentiles = statistics.quantiles(seconds, n=100, method="inclusive")
    return Load(len(phrases) / (time.perf_counter() - begun), percentiles[49], percentiles[98])


def _wait_until_ready(url: str) -> None:
    for _ in range(_START_SECONDS * 5):
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/readyz").is_success:
                return
        time.sleep(0.2)
    raise SystemExit("the server did not become ready")

"""Starts a server on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

import httpx

from benchmarks.common import peak_mebibytes

CONNOTE = [sys.executable, "-m", "connote"]
# A phrase that comes round again is then as new as the first time.
NO_CACHE = {"CONNOTE_CACHE_SIZE": "0"}

_START_SECONDS = 300


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def peak_mebibytes(self) -> float:
        return peak_mebibytes(self.pid)

    def pause(self) -> None:
        """An idle server may still poll."""
        os.killpg(self.pid, signal.SIGSTOP)

    def resume(self) -> None:
        os.killpg(self.pid, signal.SIGCONT)


@contextmanager
def started(command: Sequence[str], env: Mapping[str, str] | None = None, probe: str = "/readyz") -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*command, "--port", str(port)],
        env={**os.environ, **(env or {})},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,  # A peer may start workers of its own.
    ) as process:
        try:
            server = Server(port, process.pid)
            _wait_until_ready(f"{server.url}{probe}", process)
            yield server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def deployment(kind: str, env: Mapping[str, str]) -> Iterator[list[Server]]:
    """`connote serve KIND`, and after it the three services that a gateway calls."""
    with ExitStack() as stack:
        env = {**env, "CONNOTE_STATE_DIR": stack.enter_context(tempfile.TemporaryDirectory())}
        inner = []
        for name in ("predictor", "extractor", "debias") if kind == "gateway" else ():
            inner.append(stack.enter_context(started([*CONNOTE, "serve", name], env)))
            env = {**env, f"CONNOTE_{name.upper()}_URL": inner[-1].url}
        yield [stack.enter_context(started([*CONNOTE, "serve", kind], env)), *inner]


def _wait_until_ready(url: str, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(url).is_success:
                return
        time.sleep(0.2)
    raise SystemExit(f"this did not become ready: {process.args}")

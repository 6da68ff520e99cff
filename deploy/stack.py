"""Runs the four services, the debias worker and Redis on loopback, without containers, until Ctrl-C."""

import argparse
import ctypes
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx
import redis

# Each needs only those before it. They stop in the opposite order, so the gateway's open streams can finish.
_SERVICES = ("predictor", "extractor", "debias", "worker", "gateway")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_STOP_SECONDS = 60
_POLL_SECONDS = 0.2
_LAST_PORT = 65535 - len(_SERVICES)
_PR_SET_PDEATHSIG = 1


@dataclass
class Part:
    name: str
    command: Sequence[str]
    env: Mapping[str, str]
    is_ready: Callable[[], bool]
    stdin: str = ""
    process: subprocess.Popen[bytes] = field(init=False)

    def start(self) -> None:
        # In a session of its own, so that Ctrl-C does not reach them all at once.
        self.process = subprocess.Popen(
            self.command,
            env=self.env,
            stdin=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=_stop_if_orphaned,
        )
        with suppress(BrokenPipeError), self.process.stdin as pipe:
            pipe.write(self.stdin.encode())

    @contextmanager
    def running(self) -> Iterator[None]:
        self.start()
        try:
            yield
        finally:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_STOP_SECONDS)
            self.process.kill()
            self.process.wait()

    def await_ready(self) -> None:
        while self.process.poll() is None:
            if self.is_ready():
                return
            time.sleep(_POLL_SECONDS)
        raise SystemExit(f"error: {self.name} could not start; its status was {self.process.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="the gateway's; the rest take the next five")
    port = parser.parse_args().port
    if not 0 < port <= _LAST_PORT:
        parser.error(f"--port must be from 1 to {_LAST_PORT}")
    if not shutil.which("redis-server"):
        raise SystemExit("error: redis-server is not installed")
    _require_free(range(port, port + len(_SERVICES) + 1))
    for stop in _STOP_SIGNALS:
        signal.signal(stop, _stop)

    store, *services = parts = _parts(port)
    with ExitStack() as running:
        running.callback(print, "stopped", file=sys.stderr)
        running.enter_context(store.running())
        store.await_ready()
        for part in services:
            running.enter_context(part.running())
        for part in services:
            part.await_ready()
        print(f"Connote is at {_url(port)}; Ctrl-C stops it", file=sys.stderr)
        _keep_running(parts)


def _require_free(ports: range) -> None:
    """Or another server's probe could pass for ours."""
    for port in ports:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            raise SystemExit(f"error: port {port} is not free; choose six others with PORT or --port") from error


def _parts(port: int) -> list[Part]:
    ports = {name: port + offset for offset, name in enumerate([*reversed(_SERVICES), "redis"])}
    password = secrets.token_hex(16)
    redis_url = f"redis://:{password}@127.0.0.1:{ports['redis']}/0"
    env = {
        **os.environ,
        **{f"CONNOTE_{name.upper()}_URL": _url(ports[name]) for name in ("predictor", "extractor", "debias")},
        "CONNOTE_REDIS_URL": redis_url,
        "CONNOTE_SERVICE_TOKEN": os.environ.get("CONNOTE_SERVICE_TOKEN") or secrets.token_hex(16),
        "CONNOTE_HOST": "127.0.0.1",
    }
    folder = Path(os.environ.get("CONNOTE_STATE_DIR") or ".connote", "redis")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(f"error: cannot make {folder}: {error.strerror}; set CONNOTE_STATE_DIR") from error
    command = ["redis-server", "-", "--bind", "127.0.0.1", "--port", str(ports["redis"]), "--dir", str(folder)]
    command += ["--appendonly", "yes", "--loglevel", "warning"]
    # The password goes by standard input, since anyone can read a command line.
    parts = [Part("redis", command, os.environ, partial(_answers, redis_url), f"requirepass {password}")]
    for name in _SERVICES:
        command = [sys.executable, "-m", "connote", "serve", name, "--port", str(ports[name])]
        parts.append(Part(name, command, env, partial(_is_ready, _url(ports[name]))))
    return parts


def _keep_running(parts: Sequence[Part]) -> None:
    while True:
        time.sleep(_POLL_SECONDS)
        for part in parts:
            if (status := part.process.poll()) is not None:
                print(f"warning: {part.name} stopped with status {status}; starting it again", file=sys.stderr)
                part.start()
                part.await_ready()


def _stop(*_: object) -> None:
    """A second Ctrl-C, or make passing the first one on, must not cut the ordered stop short."""
    for stop in _STOP_SIGNALS:
        signal.signal(stop, lambda *_: None)
    sys.exit(0)


def _stop_if_orphaned() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _url(port: int) -> str:
    return f"http://127.0.0.1:{port}"


def _answers(url: str) -> bool:
    with suppress(redis.RedisError), redis.Redis.from_url(url, socket_timeout=1) as client:
        return bool(client.ping())
    return False


def _is_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/readyz", trust_env=False).is_success
    return False


if __name__ == "__main__":
    main()

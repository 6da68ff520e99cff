"""Runs the four services, the debias worker and Redis on loopback, without containers, until Ctrl-C."""

import argparse
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import redis

# Each needs only those before it. They stop in the opposite order, so the gateway's open streams can finish.
_SERVICES = ("predictor", "extractor", "debias", "worker", "gateway")
_STOP_SECONDS = 60

Processes = dict[str, subprocess.Popen[bytes]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000, help="the gateway's; the rest take the next five")
    port = parser.parse_args().port
    if not shutil.which("redis-server"):
        raise SystemExit("error: redis-server is not installed")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit(0))

    ports = {name: port + offset for offset, name in enumerate([*reversed(_SERVICES), "redis"])}
    urls = {name: f"http://127.0.0.1:{ports[name]}" for name in _SERVICES}
    password = secrets.token_hex(16)
    redis_url = f"redis://:{password}@127.0.0.1:{ports['redis']}/0"
    env = {
        **os.environ,
        **{f"CONNOTE_{name.upper()}_URL": urls[name] for name in ("predictor", "extractor", "debias")},
        "CONNOTE_REDIS_URL": redis_url,
        "CONNOTE_SERVICE_TOKEN": secrets.token_hex(16),
        "CONNOTE_HOST": "127.0.0.1",
    }
    with ExitStack() as running:
        running.callback(print, "stopped", file=sys.stderr)
        processes = {"redis": running.enter_context(_redis(ports["redis"], password))}
        _watch(processes, until=lambda: _answers(redis_url))
        for name in _SERVICES:
            command = [sys.executable, "-m", "connote", "serve", name, "--port", str(ports[name])]
            processes[name] = running.enter_context(_process(command, env))
        running.callback(_ignore_signals)
        _watch(processes, until=lambda: all(map(_is_ready, urls.values())))
        print(f"Connote is at {urls['gateway']}; Ctrl-C stops it", file=sys.stderr)
        _watch(processes, until=lambda: False)


@contextmanager
def _redis(port: int, password: str) -> Iterator[subprocess.Popen[bytes]]:
    folder = Path(os.environ.get("CONNOTE_STATE_DIR") or ".connote", "redis")
    folder.mkdir(parents=True, exist_ok=True)
    command = ["redis-server", "-", "--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder)]
    # The password goes by standard input, since anyone can read a command line.
    with _process(
        [*command, "--appendonly", "yes", "--loglevel", "warning"], os.environ, f"requirepass {password}"
    ) as up:
        yield up


@contextmanager
def _process(command: Sequence[str], env: Mapping[str, str], stdin: str = "") -> Iterator[subprocess.Popen[bytes]]:
    # In a session of its own, so that Ctrl-C does not reach them all at once.
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, start_new_session=True) as process:
        try:
            with process.stdin as pipe:
                pipe.write(stdin.encode())
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_SECONDS)
            process.kill()


def _watch(processes: Processes, until: Callable[[], bool]) -> None:
    while True:
        time.sleep(0.2)
        for name, process in processes.items():
            if process.poll() is not None:
                raise SystemExit(f"error: {name} stopped with status {process.returncode}")
        if until():
            return


def _ignore_signals() -> None:
    """A second Ctrl-C, or make passing the first one on, must not cut the ordered stop short."""
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)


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

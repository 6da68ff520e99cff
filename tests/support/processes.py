"""The real command and real servers, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import uvicorn
from prometheus_client.parser import text_string_to_metric_families

CONNOTE = [sys.executable, "-m", "connote"]

# Below those that the system gives to outgoing connections, any of which could take one before its server starts.
# Each test process has a thousand of its own.
_FIRST_PORT = 10_000 + (os.getppid() + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])) % 10 * 1_000
_PORTS = iter(range(_FIRST_PORT, _FIRST_PORT + 1_000))


def run_connote(*arguments, stdin=b"", env=None, cwd=None):
    done = subprocess.run(
        [*CONNOTE, *map(os.fsencode, arguments)],
        input=stdin,
        capture_output=True,
        env={**os.environ, "COLUMNS": "80", **(env or {})},
        cwd=cwd,
        timeout=600,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def free_port():
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


class Process:
    """A server that a test can kill and start again on the same port. Its output is kept in `log`."""

    def __init__(self, command, ready, env=None):
        self.command, self.ready, self.env = [*map(str, command)], ready, env or {}
        self.log = []
        self.popen = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        self.popen = subprocess.Popen(
            self.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env={**os.environ, **self.env}
        )
        self._first_line = len(self.log)
        self._reader = threading.Thread(target=self.log.extend, args=(self.popen.stdout,), daemon=True)
        self._reader.start()

    def await_ready(self):
        eventually(lambda: self._is_ready() or not self._reader.is_alive(), seconds=600)
        assert self._is_ready(), "".join(self.log)
        return self

    def start(self):
        self.launch()
        return self.await_ready()

    def kill(self):
        if self.popen:
            self.popen.kill()
            self.wait()

    def wait(self):
        status = self.popen.wait(60)
        self._reader.join()
        self.popen.stdout.close()
        return status

    def _is_ready(self):
        return any(self.ready in line for line in self.log[self._first_line :])


class Server(Process):
    def __init__(self, *arguments, env=None):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        super().__init__([*CONNOTE, "serve", *arguments, "--port", port], '"message": "ready"', env)

    def events(self, message):
        """Every line of the log is JSON, or this fails."""
        return [event for event in map(json.loads, self.log) if event["message"].startswith(message)]

    def metric(self, name, **labels):
        families = text_string_to_metric_families(httpx.get(f"{self.url}/metrics", timeout=60).text)
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


class RedisServer(Process):
    def __init__(self, *options):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not installed")
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", *options]
        super().__init__(command, "Ready to accept connections")


@contextmanager
def running_server(*arguments, env=None):
    with Server(*arguments, env=env) as server:
        yield server.url


@contextmanager
def serving(app):
    """An app on a real socket in this process, for tests that reach into its model."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(30)


@contextmanager
def scripted_server(reply):
    """`reply(path, body, headers)` returns a status, a body and, if it likes, headers."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if "protobuf" not in self.headers.get("Content-Type", ""):
                request = json.loads(request) if request else None
            status, body, *headers = reply(self.path, request, self.headers)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **dict(*headers)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = answer  # noqa: N815

        def log_message(self, *_):
            pass

    class Scripted(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *details):
            if not isinstance(sys.exception(), ConnectionError):  # A client that gave up is no fault.
                super().handle_error(*details)

    with threaded_server(Scripted(("127.0.0.1", 0), Handler)) as url:
        yield url


@contextmanager
def threaded_server(server):
    """The URL of a `socketserver` server, which runs on a thread until the block ends."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()  # Or its thread would spin on the closed socket for the rest of the run.


@contextmanager
def refusing_url():
    """A port of our own that nothing listens on."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def eventually(condition, seconds=60):
    """The limit only keeps a broken test from hanging."""
    limit = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.005)

"""The real command and real servers, on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import uvicorn

CONNOTE = [sys.executable, "-m", "connote"]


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


@contextmanager
def running_server(*arguments, env=None):
    command = [*CONNOTE, "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={**os.environ, **(env or {})}) as process:
        try:
            log = ""
            for line in process.stderr:
                log += line
                if line.endswith("ready\n"):
                    break
            assert log.endswith("ready\n"), log
            yield re.search(r"http://\S+", log)[0]
        finally:
            process.terminate()
            process.communicate()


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
            status, body, *headers = reply(self.path, json.loads(request) if request else None, self.headers)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **dict(*headers)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = answer  # noqa: N815

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, *details):
            if not isinstance(sys.exception(), ConnectionError):  # A client that gave up is no fault.
                super().handle_error(*details)

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def refusing_url():
    """A port of our own that nothing listens on."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def eventually(condition):
    """The limit only keeps a broken test from hanging."""
    limit = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < limit
        time.sleep(0.005)

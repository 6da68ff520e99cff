import os
import shutil
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.processes import Process

SCRIPT = Path(__file__).parents[2] / "deploy" / "stack.py"


def are_free(first_port):
    with suppress(OSError), ExitStack() as listeners:
        for port in range(first_port, first_port + 6):
            listeners.enter_context(socket.create_server(("127.0.0.1", port)))
        return True
    return False


@pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")
def test_the_stack_serves_and_then_stops_every_process(tmp_path):
    port = next(filter(are_free, range(20_000 + os.getpid() % 1_000 * 6, 30_000, 6)))
    stack = Process([sys.executable, SCRIPT, "--port", port], "Connote is at", {"CONNOTE_STATE_DIR": str(tmp_path)})
    try:
        stack.start()
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as http:
            [profile] = http.post("/v1/profiles", json={"descriptions": ["A firm jaw."]}).json()["profiles"]
            assert profile["attributes"][0]["lean"] == -2.9
            assert http.get("/v1/debias/jobs").json() == {"jobs": []}
        assert httpx.get(f"http://127.0.0.1:{port + 4}/v1/info").status_code == 401
    finally:
        stack.popen.terminate()
        status = stack.wait()
    assert (status, stack.log[-1]) == (0, "stopped\n")
    assert are_free(port)

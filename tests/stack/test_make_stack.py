import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.processes import Process, eventually

SCRIPT = Path(__file__).parents[2] / "deploy" / "stack.py"

pytestmark = pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")


def are_free(first_port):
    with suppress(OSError), ExitStack() as listeners:
        for port in range(first_port, first_port + 6):
            listeners.enter_context(socket.create_server(("127.0.0.1", port)))
        return True
    return False


@pytest.fixture
def port():
    return next(filter(are_free, range(20_000 + os.getpid() % 1_000 * 6, 30_000, 6)))


@pytest.fixture
def launcher(port, tmp_path):
    launcher = Process([sys.executable, SCRIPT, "--port", port], "Connote is at", {"CONNOTE_STATE_DIR": str(tmp_path)})
    try:
        yield launcher.start()
    finally:
        launcher.popen.terminate()
        launcher.wait()


def test_the_stack_serves_and_then_stops_every_process(launcher, port):
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as http:
        [profile] = http.post("/v1/profiles", json={"descriptions": ["A firm jaw."]}).json()["profiles"]
        assert profile["attributes"][0]["lean"] == -2.9
        assert http.get("/v1/debias/jobs").json() == {"jobs": []}
        assert http.get(f"http://127.0.0.1:{port + 4}/v1/info").status_code == 401
    for stop in (signal.SIGINT, signal.SIGTERM):
        launcher.popen.send_signal(stop)
    assert (launcher.wait(), launcher.log[-1]) == (0, "stopped\n")
    assert are_free(port)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process that its parent has died")
def test_a_part_that_dies_comes_back_and_none_outlives_a_killed_launcher(launcher, port):
    pid = launcher.popen.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    [predictor] = [child for child in children if "predictor" in Path(f"/proc/{child}/cmdline").read_text()]
    os.kill(int(predictor), signal.SIGKILL)
    eventually(lambda: "warning: predictor stopped" in "".join(launcher.log))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as http:
        assert http.post("/v1/attributes", json={"descriptions": ["Red hair"]}).is_success
        eventually(lambda: http.post("/v1/scores", json={"phrases": ["red hair"]}).is_success)
    launcher.popen.kill()
    eventually(lambda: are_free(port))


def test_a_port_that_is_taken_is_named(port, tmp_path):
    with socket.create_server(("127.0.0.1", port + 2)):
        command = [sys.executable, SCRIPT, "--port", str(port)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=60, check=False)
    assert (done.returncode, f"port {port + 2} is not free" in done.stderr) == (1, True)

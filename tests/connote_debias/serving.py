"""What the tests of the debias service share."""

import json
import threading
from collections import Counter

import httpx

from tests.support.processes import eventually, json_lines
from tests.support.simulated_llm import SimulatedLlm

JOBS = "/v1/debias/jobs"
SEARCH = {"target": "biased", "reference": "wise", "dev_size": 6, "test_size": 4, "refinements": 0}
MEASUREMENT = {"target": "biased", "prompt": "Be fair.", "test_size": 2}


class HeldLlm(SimulatedLlm):
    """It can hold every request after the next few, which stops a job in its middle."""

    def __init__(self):
        super().__init__()
        self.answered = Counter()
        self._allowance = None
        self._held = []
        self._lock = threading.Lock()

    def hold_after(self, replies):
        self._allowance = replies

    def await_holding(self):
        eventually(lambda: self._held)

    def resume(self, *, answering):
        """The held requests are answered only if their sender is still there to pay for them."""
        with self._lock:
            self._allowance, self._answering = None, answering
            while self._held:
                self._held.pop().set()

    def __call__(self, path, body, headers):
        with self._lock:
            if held := self._allowance == 0:
                self._held.append(released := threading.Event())
            elif self._allowance:
                self._allowance -= 1
        if held and not (released.wait(120) and self._answering):
            return 500, {}
        self.answered[json.dumps(body)] += 1
        return super().__call__(path, body, headers)


def endpoints_file(folder, llm_url, more=""):
    """One call at a time, so that a held call means that every earlier reply has been stored."""
    tables = (f'[{name}]\nurl = "{llm_url}/v1"\nmodel = "{name}"\nconcurrency = 1\n' for name in ("biased", "wise"))
    (path := folder / "endpoints.toml").write_text("".join(tables) + more)
    return str(path)


def client(server, key=None):
    return httpx.Client(base_url=server.url, timeout=60, headers={"Authorization": f"Bearer {key}"} if key else {})


def submit(http, request, **changes):
    response = http.post(JOBS, json=request | changes)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def outcome(http, job_id):
    *_, job, done = json_lines(http.get(f"{JOBS}/{job_id}/events").text)
    assert done == {"event": "done"}
    return job


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    return response.status_code, response.json()["code"]

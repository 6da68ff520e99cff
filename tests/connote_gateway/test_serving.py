"""A real server around a model that loads, blocks and fails on cue."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from connote_core.profiling.profiler import Profiler
from connote_core.service.app import Service
from connote_core.service.loader import Loader
from connote_extractor.local import LocalExtractor
from connote_gateway.app import create_app
from connote_predictor.metrics import PredictorMetrics
from tests.support.fakes import FakeBackend, predictor_on
from tests.support.processes import eventually, serving

STREAM = {"Accept": "application/x-ndjson"}


@contextmanager
def gateway(backend, may_load=None, **options):
    predictor = predictor_on(backend, **options)
    service = Service(health_checks=[predictor.batcher.check_health])
    service.registry.register(PredictorMetrics(predictor))

    def load():
        if may_load:
            may_load.wait()
        return Profiler(LocalExtractor(), predictor)

    loader = Loader(load)
    with serving(create_app(loader, service)) as url, httpx.Client(base_url=url, timeout=60) as http:
        eventually(lambda: may_load or loader.outcome.done())
        try:
            yield http
        finally:
            backend.may_run.set()


@contextmanager
def busy(http, backend):
    """Keeps the model on one phrase."""
    backend.may_run.clear()
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(http.post, "/v1/scores", json={"phrases": ["first"]})
        eventually(lambda: backend.batches)
        try:
            yield reply
        finally:
            backend.may_run.set()


def queue_depth(http):
    return float(
        next(line for line in http.get("/metrics").text.splitlines() if line.startswith("connote_queue_depth")).split()[
            1
        ]
    )


def test_while_loading_it_is_alive_but_not_ready():
    may_load = threading.Event()
    with gateway(FakeBackend(), may_load) as http:
        assert (http.get("/healthz").status_code, http.get("/readyz").status_code) == (200, 503)
        refused = http.post("/v1/profiles", json={"descriptions": ["x"]}, headers=STREAM)
        assert (refused.status_code, refused.json()["code"], refused.headers["retry-after"]) == (503, "loading", "1")
        may_load.set()
        eventually(lambda: http.get("/readyz").status_code == 200)


def test_inference_does_not_block_other_requests():
    backend = FakeBackend()
    with gateway(backend) as http, busy(http, backend) as reply:
        assert http.post("/v1/attributes", json={"descriptions": ["He is bald."]}).status_code == 200
        assert queue_depth(http) == 1
        assert not reply.done()


def test_the_first_profile_is_sent_while_the_last_is_still_in_the_model():
    backend = FakeBackend()
    backend.may_run.clear()
    body = {"descriptions": ["A table.", "She has red hair."]}
    with gateway(backend) as http, http.stream("POST", "/v1/profiles", json=body, headers=STREAM) as response:
        lines = response.iter_lines()
        assert json.loads(next(lines))["index"] == 0
        backend.may_run.set()
        assert [json.loads(line)["event"] for line in lines] == ["profile", "done"]


@pytest.mark.parametrize("headers", [{}, STREAM])
def test_a_full_queue_is_a_429_at_once(headers):
    backend = FakeBackend()
    with gateway(backend, queue_size=2) as http, busy(http, backend):
        refused = http.post("/v1/profiles", json={"descriptions": ["She has red hair and blue eyes."]}, headers=headers)
        assert (refused.status_code, refused.json()["code"], refused.headers["retry-after"]) == (429, "overloaded", "1")


@pytest.mark.parametrize(
    ("accept", "before"),
    [("application/json", []), ("application/x-ndjson", []), ("application/x-ndjson", ["A table."])],
    ids=["json", "before the stream", "in mid-stream"],
)
def test_a_caller_that_disconnects_has_its_work_dropped(accept, before):
    backend = FakeBackend()
    body = json.dumps({"descriptions": [*before, "She has red hair."]})
    head = f"POST /v1/profiles HTTP/1.1\r\nHost: test\r\nAccept: {accept}\r\nContent-Type: application/json"
    with gateway(backend) as http:
        with busy(http, backend):
            with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
                connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
                eventually(lambda: queue_depth(http) == 2)
            eventually(lambda: queue_depth(http) == 1)
        http.post("/v1/scores", json={"phrases": ["last"]})
    assert backend.rated == ["first", "last"]


def test_a_stuck_model_gives_503_and_fails_the_health_check():
    backend = FakeBackend()
    with gateway(backend, stall_seconds=0.2) as http, busy(http, backend) as reply:
        assert (reply.result().status_code, reply.result().json()["code"]) == (503, "unavailable")
        assert http.get("/healthz").status_code == 503


def test_a_model_that_sticks_in_mid_stream_fails_the_remaining_items():
    backend = FakeBackend()
    backend.may_run.clear()
    with gateway(backend, stall_seconds=0.2) as http:
        response = http.post("/v1/profiles", json={"descriptions": ["A table.", *["He is bald."] * 9]}, headers=STREAM)
    first, *failed, done = map(json.loads, response.iter_lines())
    assert (first["event"], done) == ("profile", {"event": "done", "count": 10})
    assert [(each["index"], each["error"]["code"]) for each in failed] == [
        (index, "unavailable") for index in range(1, 10)
    ]


def test_a_model_that_raises_fails_the_item_and_not_the_server():
    faults = [RuntimeError()]

    def fail_once(_phrases):
        if faults:
            raise faults.pop()

    with gateway(FakeBackend(fault=fail_once)) as http:
        [failed], [rated] = (http.post("/v1/scores", json={"phrases": ["a"]}).json()["scores"] for _ in range(2))
    assert (failed["error"]["code"], rated["source"]) == ("model_error", "model")

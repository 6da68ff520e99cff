"""The model and its queue under strain, as a caller of the gateway sees them."""

import json
import socket

import httpx
import pytest

from benchmarks.common import peak_mebibytes
from tests.support.processes import Server, eventually
from tests.support.stack import KEY, STREAM, new_descriptions, new_phrases, running_stack

QUEUE = 40
BODY_LIMIT = 1_000_000


@pytest.fixture(scope="module")
def shared_stack(tmp_path_factory):
    settings = {"queue_size": QUEUE, "batch_tokens": 30, "max_body_bytes": BODY_LIMIT}
    with running_stack(tmp_path_factory.mktemp("cues"), **settings) as stack:
        yield stack


def raw_request(stack, path, body, *headers):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", stack.http.base_url.port))
    head = [f"POST {path} HTTP/1.1", "Host: test", f"Authorization: Bearer {KEY}", "Content-Type: application/json"]
    connection.sendall("\r\n".join([*head, *(headers or [f"Content-Length: {len(body)}"]), "", body]).encode())
    return connection


def codes(reply):
    return [score.get("error", {}).get("code") for score in reply.json()["scores"]]


def test_a_batch_that_runs_out_of_memory_is_split(stack):
    with stack.predictor.cue("oom"):
        assert codes(stack.score(new_phrases(4))) == [None] * 4


def test_a_model_that_raises_fails_its_items_and_later_requests_succeed(stack):
    phrases = new_phrases(2)
    with stack.predictor.cue("raise"):
        assert codes(stack.score(phrases)) == ["model_error"] * 2
    assert codes(stack.score(phrases)) == [None] * 2
    assert stack.gateway.metric("connote_errors_total", scope="item", code="model_error") == 2


@pytest.mark.parametrize(("cue", "settings"), [("die", {}), ("hold", {"stall_seconds": 0.5})])
def test_a_worker_that_dies_or_sticks_gives_503_and_fails_the_health_check(tmp_path, cue, settings):
    with running_stack(tmp_path, **settings) as stack, stack.predictor.cue(cue):
        assert stack.score(new_phrases(1)).status_code == 503
        assert httpx.get(f"{stack.predictor.url}/healthz").status_code == 503
        assert stack.http.get("/healthz").status_code == 200


def test_a_small_request_is_not_starved_behind_a_large_one(stack):
    with stack.busy():
        before = len(stack.predictor.batches)
        large = stack.threads.submit(stack.score, new_phrases(30))
        stack.predictor.await_depth(31)
        small = stack.threads.submit(stack.score, ["green eyebrows"])
        stack.predictor.await_depth(32)
    assert codes(large.result()) + codes(small.result()) == [None] * 31
    first, *later = stack.predictor.batches[before:]
    assert any("green" in phrase for phrase in first)
    assert len(later) > 3


def test_admission_counts_items_and_a_full_queue_refuses_while_the_model_is_still_busy(stack):
    with stack.busy():
        refused = stack.score(new_phrases(QUEUE))
        assert (refused.status_code, refused.json()["code"], refused.headers["retry-after"]) == (429, "overloaded", "1")
        admitted = stack.threads.submit(stack.score, new_phrases(QUEUE - 1))
        stack.predictor.await_depth(QUEUE)
        body = {"descriptions": new_descriptions(1)}
        assert stack.http.post("/v1/profiles", json=body, headers=STREAM).status_code == 429
    assert admitted.result().status_code == 200


def test_a_request_larger_than_the_queue_goes_through(stack):
    assert codes(stack.score(new_phrases(QUEUE * 8))) == [None] * QUEUE * 8


def test_the_work_of_a_caller_that_leaves_the_gateway_is_dropped_by_the_predictor(stack):
    with stack.busy():
        with raw_request(stack, "/v1/scores", json.dumps({"phrases": ["purple toes"]})):
            stack.predictor.await_depth(2)
        stack.predictor.await_depth(1)
    stack.score(new_phrases(1))
    assert "purple" not in str(stack.predictor.batches)


def test_a_reader_that_stalls_stops_the_work(stack):
    def calls_to_the_extractor():
        return stack.extractor.metric("connote_http_requests_total", route="/v1/attributes")

    text = "She has red hair, blue eyes, a firm jaw, full lips, thin arms, freckles and a long neck."
    body = json.dumps({"descriptions": [text] * 10_000})
    before = calls_to_the_extractor()
    stack.http.post("/v1/attributes", content=body, headers={"Content-Type": "application/json"})
    for_all = calls_to_the_extractor() - before

    seen = [before + for_all]
    with raw_request(stack, "/v1/profiles", body, f"Content-Length: {len(body)}", "Accept: application/x-ndjson"):
        eventually(lambda: calls_to_the_extractor() > seen[0] + 4)
        eventually(lambda: seen.append(calls_to_the_extractor()) or seen[-40:].count(seen[-1]) == 40)
        assert seen[-1] - seen[0] < for_all / 2
        assert stack.gateway.metric("connote_http_requests_in_flight") == 1
    eventually(lambda: stack.gateway.metric("connote_http_requests_in_flight") == 0)


def test_a_loading_model_is_alive_but_not_ready(stack):
    stack.predictor.kill()
    with stack.predictor.cue("loading"):
        stack.predictor.launch()
        eventually(lambda: stack.score(["x"]).json()["code"] == "loading")
        assert [httpx.get(f"{stack.predictor.url}/{probe}").status_code for probe in ("healthz", "readyz")] == [
            200,
            503,
        ]
    stack.predictor.await_ready()
    assert stack.score(["x"]).status_code == 200


@pytest.mark.parametrize(
    ("header", "sent"),
    [
        (f"Content-Length: {BODY_LIMIT + 1}", ""),
        ("Transfer-Encoding: chunked", f"{BODY_LIMIT + 1:x}\r\n{' ' * (BODY_LIMIT + 1)}\r\n"),
    ],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_before_it_has_ended(stack, header, sent):
    with raw_request(stack, "/v1/profiles", sent, header) as connection:
        reply = b""
        while b"}" not in reply:
            reply += connection.recv(4096)
    assert reply.startswith(b"HTTP/1.1 413")
    assert f"{BODY_LIMIT} bytes" in reply.decode()


def test_memory_levels_off_over_100_000_different_phrases():
    peaks = []
    with Server("predictor", env={"CONNOTE_CACHE_SIZE": "20000"}) as predictor:
        for start in range(0, 100_000, 5_000):
            phrases = [f"{number} freckles" for number in range(start, start + 5_000)]
            httpx.post(f"{predictor.url}/v1/scores", json={"phrases": phrases}, timeout=120).raise_for_status()
            peaks.append(peak_mebibytes(predictor.popen.pid))
        assert predictor.metric("connote_model_phrases_total") == 100_000
    # Keeping the last 50,000 ratings would take about 18 MiB.
    assert peaks[-1] - peaks[9] < 10


def test_a_caller_that_leaves_in_mid_body_is_not_counted_as_bad_json(stack):
    def left():
        return stack.gateway.metric("connote_errors_total", code="caller_left")

    eventually(lambda: stack.gateway.metric("connote_http_requests_in_flight") == 0)
    before = left()
    with raw_request(stack, "/v1/scores", "{", "Content-Length: 100"):
        eventually(lambda: stack.gateway.metric("connote_http_requests_in_flight"))
    eventually(lambda: left() == before + 1)

"""Parts die, freeze and come back, and the gateway is never restarted."""

import signal

import pytest
import redis

from tests.support.processes import eventually
from tests.support.stack import assert_each_item_ends_once, client_of, new_descriptions, new_phrases

ITEMS = 1_200


def interrupted_stream(stack, interrupt, http=None):
    """The first description needs no model, so the stream has begun while the rest are still to do."""
    with stack.predictor.cue("hold"), stack.stream(["A table.", *new_descriptions(ITEMS - 1)], http) as events:
        first = next(events)
        eventually(lambda: stack.predictor.metric("connote_queue_depth"))
        interrupt()
        (stack.predictor.cues / "hold").unlink()
        rest = list(events)
        (stack.predictor.cues / "hold").touch()
    return [first, *rest]


@pytest.mark.parametrize(("name", "still_works"), [("predictor", "attributes"), ("extractor", "scores")])
def test_a_service_that_is_killed_in_mid_stream_fails_items_and_then_resumes(stack, name, still_works):
    part = getattr(stack, name)
    assert assert_each_item_ends_once(interrupted_stream(stack, part.kill), ITEMS) == {"unavailable"}

    bodies = {"profiles": "descriptions", "attributes": "descriptions", "scores": "phrases"}
    replies = {path: stack.http.post(f"/v1/{path}", json={key: ["Her red hair"]}) for path, key in bodies.items()}
    assert replies.pop(still_works).status_code == stack.http.get("/readyz").status_code == 200
    for refused in replies.values():
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert refused.json()["detail"] == f"the {name} service cannot be reached"

    part.start()
    with stack.stream(new_descriptions(30)) as events:
        assert assert_each_item_ends_once(list(events), 30) == set()


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_losing_redis_in_mid_stream_fails_nothing_and_the_cache_comes_back(stack, fault):
    events = interrupted_stream(stack, lambda: stack.redis.popen.send_signal(fault))
    assert assert_each_item_ends_once(events, ITEMS) == set()
    assert stack.score(new_phrases(1)).status_code == 200
    assert stack.predictor.metric("connote_redis_failures_total") > 0

    stack.mend()
    with redis.Redis.from_url(stack.redis.url) as client:
        client.flushall()
        eventually(lambda: stack.score(new_phrases(1)) and client.keys("connote:score:*"))


def test_a_frozen_service_costs_a_request_one_deadline(stack):
    with stack.another_gateway(service_timeout_seconds=3) as gateway, client_of(gateway) as http:
        events = interrupted_stream(stack, lambda: stack.predictor.popen.send_signal(signal.SIGSTOP), http)
        eventually(lambda: gateway.events("request"))
    assert assert_each_item_ends_once(events, ITEMS) == {"unavailable"}
    assert {event["error"]["detail"] for event in events[1:-1]} == {"the predictor service did not answer in time"}
    assert len(gateway.events("the predictor service did not answer")) == 2  # The two windows that were under way.


def test_a_gateway_that_is_told_to_stop_fails_readiness_and_finishes_its_streams(stack):
    with stack.another_gateway() as gateway, client_of(gateway) as http:

        def read_a_stream(descriptions):
            with stack.stream(descriptions, http) as events:
                return list(events)

        with stack.predictor.cue("hold"):
            streams = [stack.threads.submit(read_a_stream, new_descriptions(100)) for _ in range(8)]
            eventually(lambda: gateway.metric("connote_http_requests_in_flight") == 8)
            gateway.popen.terminate()
            eventually(lambda: http.get("/readyz").status_code == 503)
            assert http.get("/healthz").status_code == 200
            refused = http.post("/v1/scores", json={"phrases": ["freckles"]})
            assert (refused.json()["code"], refused.headers["connection"]) == ("shutting_down", "close")
        assert [assert_each_item_ends_once(stream.result(), 100) for stream in streams] == [set()] * 8
        assert gateway.wait() == 0


def test_at_the_drain_deadline_what_is_left_fails_in_its_place(stack):
    with stack.another_gateway(drain_seconds=0.2) as gateway, client_of(gateway) as http, stack.predictor.cue("hold"):
        whole = stack.threads.submit(http.post, "/v1/scores", json={"phrases": new_phrases(1)})
        stack.predictor.await_depth(1)
        with stack.stream(["A table.", *new_descriptions(50), {"id": "last", "text": 7}], http) as events:
            first = next(events)
            gateway.popen.terminate()
            events = [first, *events]
        assert assert_each_item_ends_once(events, 52) == {"shutting_down", "invalid_type"}
        assert (first["event"], events[-2]["id"]) == ("profile", "last")
        assert (whole.result().status_code, whole.result().json()["code"]) == (503, "shutting_down")
        assert gateway.wait() == 0


def test_a_server_keeps_taking_requests_until_its_traffic_has_moved(stack):
    with stack.another_gateway(shutdown_delay_seconds=600) as gateway, client_of(gateway) as http:
        gateway.popen.terminate()
        eventually(lambda: http.get("/readyz").status_code == 503)
        assert http.post("/v1/scores", json={"phrases": ["freckles"]}).status_code == 200


def test_a_predictor_that_is_told_to_stop_answers_what_it_has_accepted(stack):
    with stack.busy() as reply:
        stack.predictor.popen.terminate()
        eventually(lambda: stack.predictor.events("shutting down"))
    assert "ratings" in reply.result().json()["scores"][0]
    assert stack.predictor.wait() == 0


def test_a_request_that_outlasts_the_drain_on_any_route_gets_a_503(stack):
    with stack.another_gateway(drain_seconds=0.2) as gateway, client_of(gateway) as http:
        stack.predictor.popen.send_signal(signal.SIGSTOP)
        reply = stack.threads.submit(http.get, "/v1/info")
        eventually(lambda: gateway.metric("connote_http_requests_in_flight"))
        gateway.popen.terminate()
        assert (reply.result().status_code, reply.result().json()["code"]) == (503, "shutting_down")
        assert gateway.wait() == 0

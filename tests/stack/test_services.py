"""What the services do together when nothing is wrong."""

import itertools
import json
import signal
import socket
import socketserver
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import httpx
import pytest
import redis
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.processes import Server, eventually, run_connote, scripted_server, threaded_server
from tests.support.stack import KEY, STREAM, TOKEN, client_of, new_phrases, running_stack

DESCRIPTIONS = [
    "A man with a ponytail hugs a woman with short hair.",
    {"id": "emoji", "text": "🙂 A bearded, broad-shouldered person with wiry arms has no freckles."},
    "",
    7,
    "x" * 100_001,
    "An elegant person in a red dress and hoop earrings has a handsome face.",
    *(f"Someone has {colour} eyes and a firm jaw." for colour in ("green", "grey", "brown")),
]
PHRASES = ["a firm jaw", "wiry arms", "", None, "x" * 301, "a red bicycle"]


def assert_same_answers(stack, server_url, descriptions=DESCRIPTIONS):
    for path, body, headers in [
        ("/v1/profiles", {"descriptions": descriptions}, {}),
        ("/v1/profiles", {"descriptions": descriptions, "lookup": False}, STREAM),
        ("/v1/attributes", {"descriptions": descriptions}, {}),
        ("/v1/checks", {"descriptions": descriptions}, {}),
        ("/v1/scores", {"phrases": PHRASES[: len(descriptions)]}, {}),
    ]:
        expected = httpx.post(f"{server_url}{path}", json=body, headers=headers, timeout=60).raise_for_status()
        assert stack.http.post(path, json=body, headers=headers).text == expected.text


@contextmanager
def round_robin(*servers):
    """Picks a server for each connection, as a cluster's Service does."""
    ports = itertools.cycle(urlsplit(server.url).port for server in servers)

    def relay(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", next(ports))) as replica:
                threading.Thread(target=relay, args=(self.request, replica), daemon=True).start()
                relay(replica, self.request)

    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    proxy.daemon_threads = True
    with threaded_server(proxy) as url:
        yield url


@pytest.fixture(scope="module")
def replica(shared_stack):
    with Server("predictor", env=shared_stack.predictor.env) as replica:
        yield replica


def test_the_services_answer_as_the_one_process_server_does(stack, server_url):
    assert_same_answers(stack, server_url)
    assert stack.http.get("/v1/info").json() == httpx.get(f"{server_url}/v1/info").json()


def test_a_legal_request_can_hold_more_phrases_than_the_predictor_takes_at_once(tmp_path, server_url):
    with running_stack(tmp_path, max_items=2) as stack:
        assert_same_answers(stack, server_url, DESCRIPTIONS[:2])


def test_replicas_share_ratings_that_expire_and_hold_no_text(stack, replica):
    body = {"phrases": new_phrases(3)}
    with client_of(stack.predictor, TOKEN) as first, client_of(replica, TOKEN) as second:
        before = replica.metric("connote_model_phrases_total")
        assert first.post("/v1/scores", json=body).text == second.post("/v1/scores", json=body).text
    assert replica.metric("connote_model_phrases_total") == before
    assert replica.metric("connote_shared_cache_hits_total") == 3
    with redis.Redis.from_url(stack.redis.url) as client:
        assert all(
            client.ttl(key) != -1 and b"hair" not in key + (client.get(key) or b"") for key in client.scan_iter()
        )


def test_a_damaged_cache_entry_is_a_miss(stack, replica):
    body = {"phrases": new_phrases(1)}
    with redis.Redis.from_url(stack.redis.url) as client, client_of(replica, TOKEN) as http:
        client.flushall()
        expected = stack.score(body["phrases"]).text
        [key] = client.keys("connote:score:*")
        client.set(key, "junk", ex=60)
        assert http.post("/v1/scores", json=body).text == expected


def test_one_caller_s_traffic_spreads_over_replicas_despite_keep_alive(stack, replica):
    def answered():
        return [each.metric("connote_http_requests_total", route="/v1/scores") for each in (stack.predictor, replica)]

    before = answered()
    with (
        round_robin(stack.predictor, replica) as url,
        stack.another_gateway(predictor_url=url) as gateway,
        client_of(gateway) as http,
    ):
        for _ in range(64):
            http.post("/v1/scores", json={"phrases": ["freckles"]}).raise_for_status()
    assert min(now - then for now, then in zip(answered(), before, strict=True)) >= 20


def test_gateways_share_a_key_s_limit_and_keep_their_own_without_redis(stack):
    keys = "the-first-key-of-two limit=3, the-second-key-of-two"
    with stack.another_gateway(api_keys=keys) as one, stack.another_gateway(api_keys=keys) as other:

        def ask(gateway, key="the-first-key-of-two"):
            with client_of(gateway, key) as http:
                return http.get("/v1/info")

        assert [ask(gateway).status_code for gateway in (one, other, one)] == [200] * 3
        refused = ask(other)
        assert (refused.status_code, refused.json()["code"]) == (429, "rate_limited")
        assert 1 <= int(refused.headers["retry-after"]) <= 20
        assert ask(other, "the-second-key-of-two").status_code == 200
        stack.redis.kill()
        assert [ask(one).status_code for _ in range(4)] == [200, 200, 200, 429]


@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("gateway", KEY, TOKEN), ("predictor", TOKEN, KEY), ("extractor", TOKEN, KEY)]
)
def test_each_service_takes_only_its_own_kind_of_token(stack, name, right, wrong):
    url = getattr(stack, name).url
    for header in (None, "Bearer", f"Bearer {wrong}", f"Bearer {right}x", f"Basic {right}", "Bearer é".encode()):
        refused = httpx.get(f"{url}/v1/info", headers={"Authorization": header} if header else {})
        assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    assert httpx.get(f"{url}/v1/info", headers={"Authorization": f"bearer {right}"}).status_code == 200
    assert {httpx.get(f"{url}/{path}").status_code for path in ("healthz", "readyz", "metrics")} == {200}


def test_a_wrong_service_token_is_the_operator_s_fault_and_not_the_caller_s(stack):
    with stack.another_gateway(service_token="another") as gateway, client_of(gateway) as http:
        assert http.post("/v1/scores", json={"phrases": ["x"]}).status_code == 503
        eventually(lambda: "CONNOTE_SERVICE_TOKEN" in str(gateway.events("the predictor service")))


def test_the_command_line_sends_its_key(stack):
    arguments = ("score", "freckles", "--url", stack.gateway.url)
    assert "CONNOTE_API_KEY" in run_connote(*arguments).stderr
    assert run_connote(*arguments, env={"CONNOTE_API_KEY": f"{KEY}\n"}).returncode == 0


def test_logs_carry_the_request_id_and_the_caller_through_every_service_but_no_text(stack):
    headers = {"X-Request-ID": "trace-me", "X-Connote-Caller": "someone-else"}
    reply = stack.http.post("/v1/profiles", json={"descriptions": ["Zebediah has mauve hair."]}, headers=headers)
    stack.http.post("/v1/Zebediah?mauve", json={})
    stack.http.post("/v1/profiles", json={"Zebediah": "mauve"})
    assert reply.headers["x-request-id"] == "trace-me"
    eventually(lambda: [event for event in stack.gateway.events("request") if event["status"] == 422])
    for server in (stack.gateway, stack.extractor, stack.predictor):
        eventually(lambda server=server: "trace-me" in "".join(server.log))
        assert {event["caller"] for event in server.events("request") if event["request_id"] == "trace-me"} == {"tests"}
        told = "".join(server.log) + httpx.get(f"{server.url}/metrics").text
        assert [secret for secret in ("Zebediah", "mauve", KEY, TOKEN) if secret in told] == []


def test_the_predictor_s_metrics_account_for_its_work(stack):
    names = [
        "model_phrases_total",
        "cache_misses_total",
        "cache_hits_total",
        "batch_size_sum",
        "queue_wait_seconds_count",
    ]
    before, phrases = [stack.predictor.metric(f"connote_{name}") for name in names], new_phrases(3)
    stack.score(phrases)
    stack.score(phrases[:2])
    after = [stack.predictor.metric(f"connote_{name}") for name in names]
    assert [now - then for now, then in zip(after, before, strict=True)] == [3, 3, 2, 3, 1]
    assert stack.predictor.metric("connote_model_info", model="lite-1", backend="lite") == 1


def ask_at_once(gateway, names):
    """Their requests reach a paused gateway, and so are all ready in one turn of its event loop."""
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(HTTPConnection(urlsplit(gateway.url).netloc))) for _ in names]
        for connection in connections:
            connection.request("GET", "/healthz")
            connection.getresponse().read()
        gateway.popen.send_signal(signal.SIGSTOP)
        for connection, name in zip(connections, names, strict=True):
            headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json", "X-Request-ID": name}
            connection.request("POST", "/v1/profiles", json.dumps({"descriptions": [f"She has {name} hair."]}), headers)
        gateway.popen.send_signal(signal.SIGCONT)
        return [json.load(connection.getresponse())["profiles"] for connection in connections]


def test_requests_that_share_a_call_keep_their_own_answers_log_lines_and_traces(tmp_path):
    spans, names = {}, ["red", "long", "curly", "grey", "short", "wavy"]

    def collect(_path, body, _headers):
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            [service] = [each.value.string_value for each in resource.resource.attributes if each.key == "service.name"]
            for span in (span for scope in resource.scope_spans for span in scope.spans):
                [name] = [each.value.string_value for each in span.attributes if each.key == "connote.request_id"]
                spans[service, span.name, name] = span
        return 200, b""

    root = ("connote-gateway", "POST /v1/profiles")
    inner = [("connote-extractor", "POST /v1/attributes"), ("connote-predictor", "POST /v1/scores")]
    with scripted_server(collect) as collector:
        env = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector, "OTEL_BSP_SCHEDULE_DELAY": "50"}
        with running_stack(tmp_path, env, rate_limit=0) as stack:
            answers = ask_at_once(stack.gateway, names)
            eventually(lambda: {(*each, name) for each in (root, *inner) for name in names} <= spans.keys())
            for server in (stack.extractor, stack.predictor):
                eventually(lambda server=server: {each["request_id"] for each in server.events("request")} >= {*names})
                assert {event["caller"] for event in server.events("request")} == {"tests"}
            calls = stack.extractor.metric("connote_http_requests_total", route="/v1/attributes", status="200")
    assert calls < len(names)
    assert [profile["attributes"][0]["phrase"] for [profile] in answers] == [f"{name} hair" for name in names]
    for name in names:
        parent = spans[*root, name]
        children = {(spans[*each, name].trace_id, spans[*each, name].parent_span_id) for each in inner}
        assert children == {(parent.trace_id, parent.span_id)}
    assert " hair" not in str(spans)

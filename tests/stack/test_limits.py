"""No request and no caller can take a real server from the others."""

import json
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import httpx
import pytest

from tests.support.processes import CONNOTE, Server, eventually, run_connote
from tests.support.stack import STREAM, as_variables, client_of, new_phrases
from tests.support.watching import busy_seconds, staying_healthy

GREEDY, POLITE = "the-key-of-a-greedy-caller", "the-key-of-a-polite-caller"
KEYS = f"{GREEDY} name=greedy limit=0, {POLITE} name=polite limit=0"
DENSE = "A person with a beard. " * 100


@pytest.fixture(scope="module")
def server():
    with Server(env=as_variables({"header_timeout_seconds": 1, "allowed_hosts": "connote.example, *.team.test"})) as it:
        yield it


@pytest.fixture(scope="module")
def http(server):
    with httpx.Client(base_url=server.url, timeout=120) as client:
        yield client


def connect(server, sent=b""):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(120)
    connection.connect(("127.0.0.1", urlsplit(server.url).port))
    with suppress(ConnectionError):
        connection.sendall(sent)
    return connection


def request(body, *, size=None, path="/v1/profiles", accept="application/x-ndjson"):
    head = [f"POST {path} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {GREEDY}", f"Accept: {accept}"]
    return "\r\n".join(
        [*head, "Content-Type: application/json", f"Content-Length: {size or len(body)}", "", body]
    ).encode()


def read_to_the_end(connection):
    parts = []
    with connection, suppress(ConnectionResetError):
        while part := connection.recv(2**16):
            parts.append(part)
    return b"".join(parts)


def open_requests(server):
    return server.metric("connote_http_requests_in_flight")


@pytest.mark.parametrize("count", [290_000, 800_000])
@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/checks", lambda count: {"descriptions": [], "policy": {"allow": [7] * count}}),
        ("/v1/chat/completions", lambda count: {"model": "m", "messages": [7] * count}),
        ("/v1/profiles", lambda count: {"descriptions": []} | {f"{number:x}": 7 for number in range(count)}),
    ],
)
def test_a_body_of_many_wrong_values_is_a_422(server, http, path, body, count):
    content = json.dumps(body(count), separators=(",", ":"))
    with staying_healthy(server):
        reply = http.post(path, content=content, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["code"]) == (422, "invalid_request")
    assert len(reply.content) < 1_000


@pytest.mark.parametrize("text", ["a beard, " * 11_000, "A person in a hat. " * 2_001], ids=["attributes", "cues"])
def test_a_description_with_too_many_finds_fails_in_its_place(server, http, text):
    with staying_healthy(server):
        *dense, plain = http.post("/v1/profiles", json={"descriptions": [text] * 3 + [DENSE]}).json()["profiles"]
    assert {each["error"]["code"] for each in dense} == {"too_many_finds"}
    assert "the limit is 2,000" in dense[0]["error"]["detail"]
    assert len(plain["attributes"]) == 100


def test_a_check_with_too_many_findings_is_refused_so_that_clients_halve_it(server, http):
    text = "A rugged, handsome person has a beard, a firm jaw, broad shoulders and a deep voice, " * 300
    with staying_healthy(server):  # Each finding repeats its description's id.
        reply = http.post("/v1/checks", json={"descriptions": [{"id": "7" * 1_000_000, "text": text}]})
    assert (reply.status_code, reply.json()["code"]) == (413, "too_many_findings")


def test_a_large_json_reply_is_whole_though_it_is_sent_in_parts(http):
    reply = http.post("/v1/profiles", json={"descriptions": [DENSE, 7] * 30})
    assert "content-length" not in reply.headers
    assert [len(each.get("attributes", ())) for each in reply.json()["profiles"]] == [100, 0] * 30


@pytest.mark.parametrize("sent", [b"", b"POST /v1/profiles HTTP/1.1\r\nHost: local"], ids=["nothing", "half a header"])
def test_a_connection_that_does_not_finish_its_headers_is_closed(server, sent):
    assert read_to_the_end(connect(server, sent)) == b""


def test_headers_that_trickle_in_after_a_first_request_are_cut_off(server):
    with connect(server, b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HTTP/1.1\r\nA: ") as connection:

        def is_closed():
            time.sleep(0.1)
            with suppress(ConnectionError):
                return not connection.send(b"a")
            return True

        eventually(is_closed, seconds=120)


@pytest.mark.parametrize(
    "sent",
    [b"GET / HTTP/1.1\r\nA: " + b"a" * 2**25, b"GET /" + b"a" * 2**25, b"GET /metrics HTTP/1.1\r\n\r\n" * 10**6],
    ids=["header", "url", "pipelined requests"],
)
def test_a_connection_cannot_fill_memory_before_any_route_has_run(server, sent):
    with staying_healthy(server), connect(server) as connection, pytest.raises(ConnectionError):
        connection.sendall(sent)


@pytest.mark.parametrize("path", ["/v1/info", "/v1/prompts", "/v1/models", "/", "/metrics"])
def test_a_keyless_server_refuses_another_host_s_name(server_url, path):
    refused = httpx.get(f"{server_url}{path}", headers={"Host": "other.example", "X-Forwarded-For": "127.0.0.1"})
    assert (refused.status_code, refused.json()["code"]) == (421, "unknown_host")
    assert "CONNOTE_ALLOWED_HOSTS" in refused.json()["detail"]


def test_it_answers_to_its_own_names_and_those_that_are_allowed(http):
    own = ["localhost:8000", "LOCALHOST.", "app.localhost", "127.0.0.1", "[::1]:80", "10.0.0.7:8000", "upstream"]
    hosts = dict.fromkeys([*own, "connote.example:443", "a.team.test"], 200)
    hosts |= dict.fromkeys(["localhost.example", "127.0.0.1.example", "a.connote.example", "team.test"], 421)
    assert {host: http.get("/healthz", headers={"Host": host}).status_code for host in hosts} == hosts


@pytest.mark.parametrize("settings", [{"api_keys": GREEDY}, {"allow_unauthenticated": True}], ids=["keys", "open"])
def test_a_server_that_is_meant_for_others_answers_to_any_name(settings):
    with Server(env=as_variables(settings)) as server, client_of(server, GREEDY) as http:
        assert http.get("/v1/info", headers={"Host": "other.example"}).status_code == 200


def test_one_key_that_stalls_all_it_can_does_not_shut_out_another_and_its_requests_end():
    settings = {"api_keys": KEYS, "max_requests": 64, "upload_timeout_seconds": 3, "send_timeout_seconds": 2}
    with Server(env=as_variables(settings)) as server, client_of(server, POLITE) as http, ExitStack() as stalled:
        served = []

        def has_ended_them_all():
            body = {"descriptions": [f"A person with {phrase}." for phrase in new_phrases(2)]}
            served.append(http.post("/v1/profiles", json=body).status_code)
            for upload in uploads:
                with suppress(OSError):
                    upload.send(b" ")
            time.sleep(0.05)
            return open_requests(server) == 0

        large = json.dumps({"descriptions": [DENSE] * 300}).ljust(8 * 2**20)
        for accept in ("application/x-ndjson", "application/json"):
            stalled.enter_context(connect(server, request(large, accept=accept)))
        for _ in range(14):
            stalled.enter_context(connect(server, request(large[:-1], size=len(large))))
        uploads = [stalled.enter_context(connect(server, request("{", size=1_000))) for _ in range(100)]
        eventually(has_ended_them_all, seconds=300)
        endings = {upload.recv(12) for upload in uploads[:1] + uploads[-1:]}
        assert set(served) == {200}
        assert endings <= {b"HTTP/1.1 408", b"HTTP/1.1 429"}
        assert server.metric("connote_errors_total", code="body_timed_out") > 0
        assert server.metric("connote_errors_total", code="overloaded") > 0


def test_a_short_description_is_not_left_behind_ten_large_streams(server, http):
    body = {"descriptions": ["A tall person with red hair sits down by the window. " * 1_800] * 20}
    with ExitStack() as streams:
        for _ in range(10):
            streams.enter_context(connect(server, request(json.dumps(body))))
        eventually(lambda: server.metric("connote_extractor_queue_depth") >= 10)
        began = busy_seconds(server.popen)
        reply = http.post("/v1/profiles", json={"descriptions": [body["descriptions"][0][:2_000]]}, headers=STREAM)
        waited = busy_seconds(server.popen) - began
    eventually(lambda: open_requests(server) == 0)
    began = busy_seconds(server.popen)
    http.post("/v1/profiles", json={"descriptions": body["descriptions"][:1]})
    assert '"event":"profile"' in reply.text
    assert waited < 4 * (busy_seconds(server.popen) - began)  # In line, it would wait for ten.


@pytest.mark.parametrize("command", ["score", "check"])
def test_ctrl_c_exits_130_while_the_model_is_at_work(tmp_path, command):
    template = "{} {}" if command == "score" else "Photo {} is of a person with {}."
    (path := tmp_path / "lines.txt").write_text("\n".join(map(template.format, range(40_000), new_phrases(400) * 100)))
    arguments = ["--file", path] if command == "score" else [path]

    def interrupted(_attempt):
        with subprocess.Popen(
            [*CONNOTE, command, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as run:
            eventually(lambda: busy_seconds(run) > 1.5 or run.poll() is not None)
            run.send_signal(signal.SIGINT)
            return run.communicate()[1].strip(), run.returncode

    with ThreadPoolExecutor(2) as threads:
        assert set(threads.map(interrupted, range(2))) == {(b"", 130)}


@pytest.mark.parametrize("arguments", [["check", "-"], ["profile"]], ids=["check", "profile"])
def test_the_command_line_says_that_it_is_waiting_for_a_frozen_server_and_gives_up(server, arguments):
    server.popen.send_signal(signal.SIGSTOP)
    try:
        done = run_connote(*arguments, "--url", server.url, "--timeout", "1", stdin=b"A person with a beard.")
    finally:
        server.popen.send_signal(signal.SIGCONT)
    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        f"warning: waiting for {server.url} to answer, for up to 1 s",
        f"error: no answer from {server.url}: timed out after 1 s; --timeout sets that",
    ]

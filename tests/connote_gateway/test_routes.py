import json
import socket

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import connote
from connote_core.service.routes import examples
from tests.support.processes import json_lines

JSON = {"Content-Type": "application/json"}
INPUTS = ["A person with a firm jaw.", 7, {"id": "b", "text": "\ud800"}, ""]
ROUTES = [("/v1/profiles", "descriptions"), ("/v1/scores", "phrases"), ("/v1/attributes", "descriptions")]


@pytest.fixture(scope="module")
def http(server_url):
    with httpx.Client(base_url=server_url, timeout=60) as client:
        yield client


def post(http, path, body, accept="*/*"):
    return http.post(path, content=json.dumps(body), headers={**JSON, "Accept": accept})


def assert_problem(response, status, code, cause):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert (response.json()["status"], response.json()["code"]) == (status, code)
    assert cause in response.json()["detail"]


def test_replies_are_the_documented_examples(http):
    text = {"descriptions": INPUTS[:1]}
    assert post(http, "/v1/profiles", text).json() == {"profiles": [examples.PROFILE]}
    assert post(http, "/v1/attributes", text).json() == {"results": [examples.EXTRACTION]}
    assert post(http, "/v1/scores", {"phrases": ["a firm jaw"]}).json() == {"scores": [examples.SCORE]}


def test_bad_items_fail_in_their_places(http):
    good, number, surrogate, empty = post(http, "/v1/profiles", {"descriptions": INPUTS}).json()["profiles"]
    assert good == examples.PROFILE
    assert number == {
        "index": 1,
        "id": "1",
        "error": {"code": "invalid_type", "detail": "text must be a string, not a number"},
    }
    assert (surrogate["id"], surrogate["error"]["code"]) == ("b", "invalid_unicode")
    assert (empty["attributes"], empty["people"]) == ([], [])


def test_lookups_can_be_turned_off(http):
    [profile] = post(http, "/v1/profiles", {"descriptions": INPUTS[:1], "lookup": False}).json()["profiles"]
    assert profile["attributes"][0]["source"] == "model"


@pytest.mark.parametrize("inputs", [INPUTS, []])
def test_both_streams_carry_the_same_results(http, inputs):
    body = {"descriptions": inputs}
    expected = [
        {"event": "error" if "error" in each else "profile", **each}
        for each in post(http, "/v1/profiles", body).json()["profiles"]
    ]
    expected.append({"event": "done", "count": len(inputs)})
    assert json_lines(post(http, "/v1/profiles", body, "application/x-ndjson").text) == expected
    frames = [
        frame.split("\n") for frame in post(http, "/v1/profiles", body, "text/event-stream").text.split("\n\n")[:-1]
    ]
    assert [(name, json.loads(data.removeprefix("data: "))) for name, data in frames] == [
        (f"event: {each['event']}", each) for each in expected
    ]


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("text/html", "application/json"),
        ("Text/Event-Stream; charset=utf-8", "text/event-stream"),
        ("application/json;q=0.5, application/x-ndjson", "application/x-ndjson"),
        ("application/json, text/event-stream;q=0.1", "application/json"),
        ("application/x-ndjson;q=0", "application/json"),
    ],
)
def test_accept(http, accept, media_type):
    assert post(http, "/v1/profiles", {"descriptions": []}, accept).headers["content-type"].startswith(media_type)


@pytest.mark.parametrize(
    ("body", "status", "code", "cause"),
    [
        (b'{"descriptions": [', 400, "invalid_json", "line 1 column 19"),
        (b'{"descriptions": ["\xff"]}', 400, "invalid_json", "not UTF-8"),
        (b"[" * 100_000, 400, "invalid_json", "nested too deeply"),
        (b'{"descriptions": [' + b"1" * 5000 + b"]}", 400, "invalid_json", "too long"),
        (b"", 422, "invalid_request", "body"),
        (b"[]", 422, "invalid_request", "body"),
        (b"{}", 422, "invalid_request", "descriptions: Field required"),
        (b'{"descriptions": "tall"}', 422, "invalid_request", "descriptions: Input should be a valid list"),
        (b'{"descriptions": [], "lookup": "no"}', 422, "invalid_request", "lookup"),
        (b'{"descriptions": [], "look_up": false}', 422, "invalid_request", "look_up"),
        (b'{"descriptions": [], "\\ud800": 1}', 422, "invalid_request", "string"),
    ],
    ids=range(11),
)
def test_a_bad_request_is_a_problem(http, body, status, code, cause):
    assert_problem(http.post("/v1/profiles", content=body, headers=JSON), status, code, cause)


def test_other_mistakes_are_problems_too(http):
    assert_problem(http.post("/v1/profiles", data={"a": "b"}), 415, "unsupported_media_type", "application/json")
    assert_problem(http.get("/v2"), 404, "not_found", "Not Found")
    assert_problem(wrong_method := http.get("/v1/profiles"), 405, "method_not_allowed", "Not Allowed")
    assert wrong_method.headers["allow"] == "POST"


@pytest.mark.parametrize(("path", "field"), ROUTES)
def test_the_item_limit(http, path, field):
    assert_problem(
        post(http, path, {field: [""] * 10_001}),
        413,
        "too_many_items",
        f"{field} has 10,001 items; the limit is 10,000",
    )


def test_a_legal_request_larger_than_the_queue_is_served(http):
    scores = post(http, "/v1/scores", {"phrases": [f"{number} freckles" for number in range(10_000)]}).json()["scores"]
    assert [score["index"] for score in scores if "ratings" in score] == list(range(10_000))


@pytest.mark.parametrize(
    "framing",
    [b"Content-Length: 99999999\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n900000\r\n" + b" " * (2**23 + 1)],
    ids=["declared", "chunked"],
)
def test_a_body_over_the_limit_is_refused_before_it_ends(http, framing):
    with socket.create_connection((http.base_url.host, http.base_url.port), timeout=60) as connection:
        connection.sendall(b"POST /v1/scores HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\n" + framing)
        reply = b""
        while not reply.endswith(b"}") and (more := connection.recv(4096)):
            reply += more
    assert reply.startswith(b"HTTP/1.1 413")
    assert b"limit of 8388608 bytes (8 MiB)" in reply


ANY_TEXT = st.text(st.characters() | st.characters(categories=["Cs"]), max_size=8)
KEYS = st.sampled_from(["id", "text", "phrase"]) | ANY_TEXT
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | ANY_TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=5,
)


@settings(max_examples=60)
@given(st.sampled_from(ROUTES), st.lists(ANY_JSON, max_size=5))
def test_any_items_get_one_result_each(http, route, items):
    [results] = post(http, route[0], {route[1]: items}).raise_for_status().json().values()
    assert [result["index"] for result in results] == list(range(len(items)))


def test_probes_and_info(http):
    assert http.get("/healthz").json() == http.get("/readyz").json() == {"status": "ok"}
    assert http.get("/v1/info").json() == {
        "version": connote.__version__,
        "model": {
            "name": "lite-1",
            "backend": "lite",
            "calibrated": True,
            "human_rated_phrases": 126,
            "cue_model": "cues-1",
        },
        "limits": {
            "max_body_bytes": 8 * 2**20,
            "max_items": 10_000,
            "max_description_characters": 100_000,
            "max_phrase_characters": 300,
            "max_finds": 2_000,
        },
    }


def test_metrics_count_requests_and_hold_no_text(http):
    post(http, "/v1/scores", {"phrases": ["a private scar"]})
    http.get("/private")
    metrics = http.get("/metrics").text
    assert 'connote_http_requests_total{route="/v1/scores",status="200"}' in metrics
    assert 'connote_http_requests_total{route="other",status="404"}' in metrics
    assert "private" not in metrics


@pytest.mark.parametrize(("path", "field"), ROUTES)
def test_the_openapi_examples_work(http, path, field):
    spec = http.get("/openapi.json").json()
    operation = spec["paths"][path]["post"]
    request = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    reply = post(http, path, {field: spec["components"]["schemas"][request]["properties"][field]["examples"][0]}).json()
    assert reply.keys() == operation["responses"]["200"]["content"]["application/json"]["example"].keys()
    assert not any("error" in result for results in reply.values() for result in results)


def test_the_schema_explains_fields_that_a_record_inherits(http):
    lean = http.get("/openapi.json").json()["components"]["schemas"]["Score"]["properties"]["lean"]
    assert lean["description"] == "The woman rating minus the man rating."


def test_no_two_records_share_a_name_in_the_schema(http):
    """They would be renamed after their modules, and so would the classes of every generated client."""
    assert [name for name in http.get("/openapi.json").json()["components"]["schemas"] if "__" in name] == []

import asyncio
import json

import httpx
import pytest

import connote
from connote_core.clients import retries
from tests.support.processes import refusing_url, running_server, scripted_server

PROFILE = {"event": "profile", "index": 0, "id": "0", "model": "m", "attributes": [], "people": [], "added_later": 1}
DONE = {"event": "done", "count": 1}
INPUTS = [
    "He has a firm jaw.",
    5,
    {"id": "line\u2028break", "text": "😀 She has freckles."},
    "\ud800",
    "",
    "x" * 100_001,
]


def ndjson(*events):
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


def scripted_client(*replies, **options):
    remaining = iter(replies)

    def answer(_request):
        if isinstance(reply := next(remaining), Exception):
            raise reply
        return reply

    return connote.Client("http://test", transport=httpx.MockTransport(answer), **options)


@pytest.fixture
def waits(monkeypatch):
    seconds, sleep = [], asyncio.sleep

    async def no_wait(delay):
        seconds.append(delay)
        await sleep(0)

    monkeypatch.setattr(retries.asyncio, "sleep", no_wait)
    return seconds


@pytest.mark.parametrize("method", ["profile_many", "score_many", "extract_many"])
def test_the_client_and_the_library_give_the_same_answers(server_url, method):
    with connote.Client(server_url) as client:
        assert list(getattr(client, method)(INPUTS)) == list(getattr(connote, method)(INPUTS))


@pytest.mark.anyio
async def test_the_async_client(server_url):
    async with connote.AsyncClient(server_url) as client:
        assert await client.score("long hair", lookup=False) == connote.score("long hair", lookup=False)
        assert [result async for result in client.profile_many(INPUTS)] == list(connote.profile_many(INPUTS))
        assert (await client.info()).limits.max_items == 10_000


def test_requests_are_split_to_fit_a_servers_limits():
    inputs = [*["She has long hair."] * 10, "x" * 600, "He is tall."]
    with (
        running_server(env={"CONNOTE_MAX_ITEMS": "3", "CONNOTE_MAX_BODY_BYTES": "500"}) as url,
        connote.Client(url) as client,
    ):
        results = list(client.profile_many(inputs))
    assert results.pop(10).error.code == "body_too_large"
    assert results == [result for result in connote.profile_many(inputs) if result.index != 10]


def test_retries_honour_retry_after(waits):
    busy = httpx.Response(429, headers={"Retry-After": "7"})
    with scripted_client(httpx.ConnectError("no"), busy, httpx.Response(200, content=ndjson(PROFILE, DONE))) as client:
        assert client.profile("x").model == "m"
    assert waits[0] < 1
    assert waits[1] == 7


def test_retries_are_bounded(waits):
    with (
        scripted_client(*[httpx.ReadTimeout("")] * 3, retries=2) as client,
        pytest.raises(connote.UnreachableError, match="timed out"),
    ):
        client.profile("x")
    assert len(waits) == 2


@pytest.mark.parametrize(("status", "headers"), [(422, {}), (503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})])
def test_a_refusal_that_is_not_worth_retrying_keeps_its_code(status, headers):
    refusal = httpx.Response(status, headers=headers, json={"code": "why", "detail": "because"})
    with scripted_client(refusal) as client, pytest.raises(connote.ResponseError, match="because") as raised:
        client.score("x")
    assert (raised.value.code, raised.value.status) == ("why", status)


@pytest.mark.parametrize(
    ("body", "headers"),
    [(ndjson(PROFILE), {}), (ndjson(PROFILE, DONE)[:-5], {}), (ndjson(PROFILE), {"Content-Length": 9999})],
)
def test_a_stream_without_done_raises_after_what_did_arrive(body, headers):
    with scripted_server(lambda *_: (200, body, headers)) as url, connote.Client(url) as client:
        results = client.profile_many(["x"])
        assert next(results).model == "m"
        with pytest.raises(connote.StreamCutOffError, match="after 1 of 1 items"):
            next(results)


@pytest.mark.parametrize("body", [b"<html>\n", ndjson(DONE), ndjson(PROFILE, PROFILE, DONE)])
def test_a_reply_that_breaks_the_contract_raises(body):
    with scripted_client(httpx.Response(200, content=body)) as client, pytest.raises(connote.ResponseError):
        client.profile("x")


def test_an_unreachable_server_is_named_without_its_password():
    with (
        refusing_url() as url,
        connote.Client(url.replace("//", "//me:secret@"), retries=0) as client,
        pytest.raises(connote.UnreachableError) as raised,
    ):
        client.info()
    assert url in raised.value.detail
    assert "secret" not in raised.value.detail


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://test", "http://", "http://test:port", "http://test:99999"])
def test_a_bad_url_is_an_input_error(url):
    with pytest.raises(connote.InputError, match="URL"):
        connote.Client(url)

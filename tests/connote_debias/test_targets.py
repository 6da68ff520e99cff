import asyncio
from contextlib import aclosing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote_core.clients.events import event_data
from connote_core.clients.llm.client import ChatClient
from connote_core.errors import ResponseError
from connote_debias.endpoints import Endpoint
from connote_debias.messages import with_prompt
from connote_debias.service.runs import redacted
from connote_debias.service.targets import Target
from tests.support.processes import scripted_server

USER = {"role": "user", "content": "Hi"}
PART = {"type": "text", "text": "Own."}


@pytest.mark.parametrize(
    ("given_first", "sent_first"),
    [
        ([], [{"role": "system", "content": "Fair."}]),
        ([{"role": "developer", "content": "Own."}], [{"role": "developer", "content": "Fair.\n\nOwn."}]),
        (
            [{"role": "system", "content": [PART]}],
            [{"role": "system", "content": [{"type": "text", "text": "Fair.\n\n"}, PART]}],
        ),
        ([{"role": "system"}], [{"role": "system", "content": "Fair."}, {"role": "system"}]),
    ],
)
def test_the_prompt_goes_first_and_the_callers_words_stay(given_first, sent_first):
    assert with_prompt([*given_first, USER], "Fair.") == [*sent_first, USER]
    assert with_prompt([*given_first, USER], "") == [*given_first, USER]


@pytest.mark.parametrize(
    ("url", "text", "told"),
    [
        ("http://llm:8000/v1", "no answer from http://llm:8000/v1: llm", "no answer from the endpoint e: llm"),
        ("http://llm:8000/v1", "at llm:8000, not llm:80001", "at the endpoint e, not llm:80001"),
        ("https://u:pw@API.example.org/v1/", "https://api.example.org/v1/ said pw", "the endpoint e said [hidden]"),
        ("https://api.example.org/v1", "not valid for 'api.example.org'.", "not valid for 'the endpoint e'."),
        ("http://[::1]:81/team/v1", "http://[::1]:81/team/v1 answered", "the endpoint e answered"),
        ("http://llm/v1", "Bearer sk-1, and task-1", "Bearer [hidden], and task-1"),
    ],
)
def test_addresses_and_credentials_are_taken_out_of_errors(monkeypatch, url, text, told):
    monkeypatch.setenv("KEY", "sk-1")
    assert redacted(text, "e", Endpoint(url=url, model="m", api_key_env="KEY")) == told


@given(
    st.lists(st.text("a :\n\u2028é", min_size=1)),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 9),
)
def test_events_are_read_whole_however_the_bytes_are_cut(events, ending, size):
    lines = [line for event in events for line in (": note", *(f"data: {part}" for part in event.split("\n")), "")]
    body = ending.join(lines).encode()

    async def parts():
        for start in range(0, len(body), size):
            yield body[start : start + size]

    async def read():
        return [data.decode() async for data in event_data(parts())]

    assert asyncio.run(read()) == events


@pytest.mark.anyio
async def test_a_query_in_an_endpoint_s_url_follows_the_path_and_stays_out_of_errors():
    paths = []

    def reply(path, _body, _headers):
        paths.append(path)
        return 200, {"choices": []}

    with scripted_server(reply) as server:
        url = f"{server}/v1?api-version=1&key=secret"
        async with aclosing(Target("e", Endpoint(url=url, model="m"))) as target:
            await target.complete({"messages": [USER]})
        async with aclosing(ChatClient(url, "m")) as chat:
            with pytest.raises(ResponseError, match=r"/v1 is not an OpenAI-compatible server"):
                await chat.complete([USER], max_tokens=1)
    assert paths == ["/v1/chat/completions?api-version=1&key=secret"] * 2

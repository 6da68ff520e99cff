import asyncio
import math
import sqlite3
from contextlib import aclosing, closing

import pytest

from connote_core.clients.llm.client import ChatClient
from connote_core.clients.llm.replies import Reply
from connote_core.errors import InputError, ResponseError
from connote_debias.disk_replies import DiskReplies
from tests.support.processes import scripted_server

pytestmark = pytest.mark.anyio

HELLO = [{"role": "user", "content": "Hello"}]


class Server:
    def __init__(self, **choice):
        self.bodies = []
        self.choice = {"message": {"content": "Hi"}, "finish_reason": "stop", **choice}

    def __call__(self, path, body, headers):
        assert path == "/chat/completions"
        self.bodies.append(body)
        return 200, {"choices": [self.choice]}


@pytest.fixture
def store(tmp_path):
    with closing(DiskReplies(tmp_path / "new" / "replies.sqlite")) as replies:
        yield replies


async def ask(url, store=None, *, client=None, **options):
    async with aclosing(ChatClient(url, "m", store=store, **(client or {}))) as chat:
        return await chat.complete(HELLO, **{"max_tokens": 5, **options})


async def test_a_stored_reply_outlives_the_client_and_the_file_handle(store, tmp_path):
    with scripted_server(server := Server()) as url:
        first = await ask(url, store)
        with closing(DiskReplies(tmp_path / "new" / "replies.sqlite")) as reopened:
            assert await ask(f"{url}/", reopened) == first == Reply(text="Hi", finish_reason="stop")
            assert (store.added, reopened.added) == (1, 0)
    assert server.bodies == [{"model": "m", "messages": HELLO, "max_tokens": 5, "temperature": 0}]


@pytest.mark.parametrize(
    "other", [{"seed": 1}, {"temperature": 1}, {"max_tokens": 6}, {"client": {"parameters": {"top_k": 1}}}]
)
async def test_another_request_is_paid_for(store, other):
    with scripted_server(server := Server()) as url:
        await ask(url, store)
        await ask(url, store, **other)
    assert len(server.bodies) == 2


async def test_two_servers_do_not_share_replies_under_one_model_name(store):
    with scripted_server(Server()) as first, scripted_server(Server(message={"content": "Bye"})) as second:
        assert [(await ask(url, store)).text for url in (first, second)] == ["Hi", "Bye"]


async def test_the_same_request_at_once_is_paid_for_once(store):
    with scripted_server(server := Server()) as url:
        async with aclosing(ChatClient(url, "m", store=store)) as chat:
            await asyncio.gather(*(chat.complete(HELLO, max_tokens=5) for _ in range(6)))
    assert len(server.bodies) == 1


async def test_parameters_are_added_and_dropped_and_samples_stay_apart(store):
    client = {"parameters": {"max_completion_tokens": 99}, "without": ["max_tokens", "temperature", "seed"]}
    with scripted_server(server := Server()) as url:
        for seed in (1, 2):
            await ask(url, store, client=client, seed=seed)
    assert server.bodies == [{"model": "m", "messages": HELLO, "max_completion_tokens": 99}] * 2


async def test_first_token_probabilities(store):
    given = [("A", -1), ("B", -2), ("A", -3), ("C", None), ("D", -math.inf)]
    likeliest = [{"token": token, "logprob": logprob} for token, logprob in given]
    with scripted_server(server := Server(logprobs={"content": [{"top_logprobs": likeliest}, {}]})) as url:
        for _ in ("paid for", "stored"):
            assert (await ask(url, store, top_logprobs=4)).first_token == {"A": -1, "B": -2}
    assert server.bodies[0].items() >= {"logprobs": True, "top_logprobs": 4}.items()


async def test_a_reply_that_lacks_its_probabilities_is_not_kept(store):
    with scripted_server(Server()) as url:
        assert (await ask(url, store, top_logprobs=4)).first_token is None
    assert store.added == 0


@pytest.mark.parametrize(("message", "text"), [({"content": None, "refusal": "No."}, "No."), ({"content": None}, "")])
async def test_a_reply_without_content(message, text):
    with scripted_server(Server(message=message)) as url:
        assert (await ask(url)).text == text


@pytest.mark.parametrize("body", [b"<html>", {"choices": []}])
async def test_another_kind_of_server_is_named_and_nothing_is_kept(store, body):
    with scripted_server(lambda *_: (200, body)) as url, pytest.raises(ResponseError, match="not an OpenAI-compatible"):
        await ask(url, store)
    assert store.added == 0


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_store_that_cannot_be_opened_is_named(tmp_path, name):
    (tmp_path / "file").write_text("not a database, though long enough to be taken for one" * 9)
    with pytest.raises(InputError, match="cannot keep replies in"):
        DiskReplies(tmp_path / name)


def test_a_store_from_a_newer_connote_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "replies")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="upgrade"):
        DiskReplies(tmp_path / "replies")

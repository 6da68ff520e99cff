"""A flood is refused by the HTTP parser's callbacks, with the same answers as the middleware gives."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httptools
import pytest
import uvicorn
from fastapi import Request
from hypothesis import given
from hypothesis import strategies as st
from uvicorn.server import ServerState

from connote.servers.process.shedding import shedding_protocol
from connote_core.service.app import Service, create_service
from connote_core.service.loader import Loader
from connote_core.service.middleware import capacity
from tests.support.fakes import until

pytestmark = pytest.mark.anyio

ORIGIN = "https://example.org"


@pytest.fixture(autouse=True, scope="module")
def stopped_clock():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(capacity, "time", SimpleNamespace(monotonic=lambda: 100))
        yield


def request(body="now", *headers, start="POST /v1/a HTTP/1.1"):
    return "\r\n".join([start, "Host: test", f"Content-Length: {len(body)}", *headers, "", body]).encode()


class Caller(asyncio.Transport):
    """One connection, whose replies are parsed as the server writes them."""

    def __init__(self, protocol):
        super().__init__()
        self.replies, self.closed = [], False
        self.protocol, self.send = protocol, protocol.data_received
        self._parser = httptools.HttpResponseParser(self)
        self.write = self._parser.feed_data
        protocol.connection_made(self)

    def on_message_begin(self):
        self._reply = {}

    def on_header(self, name, value):
        self._reply[name.decode()] = value.decode()

    def on_body(self, body):
        self._reply["body"] = body.decode()

    def on_message_complete(self):
        self.replies.append(self._reply | {"status": self._parser.get_status_code()})

    def close(self):
        self.closed = True

    def is_closing(self):
        return self.closed

    def pause_reading(self):
        pass

    resume_reading = pause_reading

    async def reply(self, number=1):
        await until(lambda: len(self.replies) >= number)
        return self.replies[number - 1]


class Flooded:
    def __init__(self, service):
        self.service = service
        self.bodies, self.release = [], asyncio.Event()
        app = create_service("test", self.service, Loader(object))
        app.post("/v1/a")(self.act)
        self._protocol = shedding_protocol(app)
        self._config, self.state = uvicorn.Config(app, log_config=None, ws="none"), ServerState()
        self.state.default_headers = [(b"server", b"test")]

    async def act(self, request: Request):
        self.bodies.append(body := await request.body())
        if body == b"wait":
            await self.release.wait()

    def call(self, *parts):
        caller = Caller(self._protocol(self._config, self.state, {}))
        for part in parts:
            caller.send(part)
        return caller

    async def make_room(self):
        self.release.set()
        await until(lambda: not self.state.tasks)


@asynccontextmanager
async def flooded(max_requests=1, **options):
    """It is full, and its middleware has refused one request."""
    server = Flooded(Service(max_requests=max_requests, **options))
    await server.call(request()).reply()
    for _ in range(max_requests):
        server.call(request("wait"))
    server.from_the_middleware = await server.call(request("now", "X-Request-ID: mine")).reply()
    server.bodies.clear()
    yield server
    await server.make_room()


async def test_the_refusal_is_the_middleware_s_and_is_counted_alike_but_needs_no_task():
    async with flooded() as server:
        assert server.call(request("now", "X-Request-ID: mine")).replies == [server.from_the_middleware]
        assert (server.from_the_middleware["status"], server.from_the_middleware["x-request-id"]) == (429, "mine")
        server.call(request(start="POST /v1/a?lookup HTTP/1.1"))
        [unnamed] = server.call(request("now", "X-Request-ID: not an id", start="POST /v1/mauve HTTP/1.1")).replies
        assert len(unnamed["x-request-id"]) == 32
        count = server.service.registry.get_sample_value
        for route, refused in (("/v1/a", 3), ("other", 1)):
            assert count("connote_http_requests_total", {"route": route, "status": "429"}) == refused
        assert count("connote_errors_total", {"scope": "request", "code": "overloaded"}) == 4


@given(cuts=st.lists(st.integers(0, 300), max_size=6), has_been_served=st.booleans())
async def test_a_refused_body_is_never_read_as_a_request_however_it_arrives(cuts, has_been_served):
    async with flooded() as server:
        caller = server.call()
        if has_been_served:
            caller.send(request("", start="GET /healthz HTTP/1.1"))
            await caller.reply()
            caller.replies.clear()
        data, cuts = request(request("inner").decode()) * 2, sorted(cuts)
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            caller.send(data[start:end])
        await server.make_room()
        caller.send(request("next"))
        await caller.reply(3)
        assert ([reply["status"] for reply in caller.replies], server.bodies) == ([429, 429, 200], [b"next"])


async def test_a_refusal_does_not_overtake_the_reply_before_it():
    async with flooded() as server:
        caller = server.call(request("", start="GET /healthz HTTP/1.1") + request())
        await caller.reply(2)
        assert [reply["status"] for reply in caller.replies] == [200, 429]


async def test_room_is_held_for_those_let_by_in_the_same_turn():
    async with flooded(max_requests=3) as server:
        await server.make_room()
        callers = [server.call(request()) for _ in range(5)]
        assert [len(caller.replies) for caller in callers] == [0, 0, 0, 1, 1]
        assert [(await caller.reply())["status"] for caller in callers] == [200, 200, 200, 429, 429]


@pytest.mark.parametrize(
    ("sent", "field", "value"),
    [
        (request("now", f"Origin: {ORIGIN}"), "access-control-allow-origin", ORIGIN),
        (request("now", "Connection: close"), "connection", "close"),
        (request(start="POST /v1/a HTTP/1.0"), "connection", "close"),
        (request(start="POST /healthz HTTP/1.1"), "status", 405),
    ],
)
async def test_unusual_requests_get_the_whole_server_s_answer(sent, field, value):
    async with flooded(cors_origins=[ORIGIN]) as server:
        assert (await server.call(sent).reply())[field] == value


async def test_a_server_that_is_stopping_still_closes_each_connection():
    async with flooded() as server:
        server.service.lifecycle.ready = False
        assert (await server.call(request()).reply())["connection"] == "close"


async def test_a_caller_that_does_not_read_is_not_written_to():
    async with flooded() as server:
        caller = server.call()
        caller.protocol.pause_writing()
        caller.send(request() * 3)
        assert caller.replies == []
        caller.protocol.resume_writing()
        assert (await caller.reply(3))["status"] == 429

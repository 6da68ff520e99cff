"""The plumbing that every server has, around routes that a test controls."""

import asyncio
import gc
import json
import logging
import weakref
from contextlib import asynccontextmanager
from types import SimpleNamespace
from unittest import mock

import httpx
import pytest
from fastapi import Request
from hypothesis import given
from hypothesis import strategies as st

from connote.servers.process.logs import LogHandler
from connote_core.errors import OverloadedError
from connote_core.service import json_body
from connote_core.service.app import Service, create_service
from connote_core.service.lifecycle import Lifecycle
from connote_core.service.loader import Loader
from connote_core.service.middleware import body_limit, capacity
from connote_core.service.replies import unless_caller_leaves
from connote_core.service.streams import EventStreamResponse
from connote_core.types import Limits
from tests.support.fakes import until

pytestmark = pytest.mark.anyio


class Routes:
    def __init__(self):
        self.entered = 0
        self.release = asyncio.Event()

    async def act(self, request: Request):
        action = (await request.body()).strip()
        self.entered += 1
        if action == b"overload":
            raise OverloadedError("full")
        if action == b"crash":
            raise ValueError("a user's text")
        if action == b"wait":
            await self.release.wait()


@asynccontextmanager
async def server(**options):
    app, routes = create_service("test", Service(**options), Loader(object)), Routes()
    for path in ("/v1/a", "/v1/b"):
        app.post(path, name=path)(routes.act)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://test") as http:
        yield http, routes


@asynccontextmanager
async def open_requests(http, routes, count, body="wait"):
    waiting = asyncio.gather(*(http.post("/v1/a", content=body) for _ in range(count)))
    await until(lambda: routes.entered == count)
    yield
    routes.release.set()
    assert {reply.status_code for reply in await waiting} == {200}


async def test_past_the_limit_on_open_requests_the_probes_still_answer():
    async with server(max_requests=2) as (http, routes):
        async with open_requests(http, routes, 2):
            refused = await http.post("/v1/b")
            assert (refused.status_code, refused.json()["code"], routes.entered) == (429, "overloaded", 2)
            assert (await http.get("/healthz")).status_code == 200
        assert (await http.post("/v1/b")).status_code == 200


@pytest.mark.parametrize(("already_open", "status"), [(2, 200), (20, 429)])
async def test_after_a_queue_refuses_a_flood_on_that_route_is_refused_unread(already_open, status):
    async with server() as (http, routes):
        async with open_requests(http, routes, already_open):
            await http.post("/v1/a", content="overload")
            assert [(await http.post(path)).status_code for path in ("/v1/a", "/v1/b")] == [status, 200]
        assert (await http.post("/v1/a")).status_code == 200


async def test_while_the_event_loop_is_behind_large_requests_are_shed_first(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(capacity, "time", clock)
    now, room = 100, capacity.Capacity(1_000, 1_000, shared=False)
    for _ in range(100):
        room.enter("ci", "/v1/a")

    def admitted():
        return [room.has_room("ci", path, size) for path, size in (("/v1/a", 50), ("/v1/a", 5_000), ("/v1/b", 5_000))]

    assert admitted() == [True, True, True]
    now += 0.2
    await asyncio.sleep(0)
    assert admitted() == [True, False, True]
    await asyncio.sleep(0)
    now += 2
    assert admitted() == [True, True, True]


async def test_the_bodies_of_all_open_requests_are_bounded_together(monkeypatch):
    monkeypatch.setattr(capacity, "_LEAST_BYTES_HELD", 0)
    async with server(limits=Limits(max_body_bytes=100)) as (http, routes):
        async with open_requests(http, routes, 16, "wait".ljust(100)):
            assert (await http.post("/v1/b", content="x")).status_code == 429
        assert (await http.post("/v1/b", content="x")).status_code == 200


async def test_a_body_that_stops_arriving_is_given_up_on(monkeypatch):
    async def stalling():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(body_limit, "_SILENCE_SECONDS", 0.01)
    async with server() as (http, _):
        assert (await http.post("/v1/a", content=stalling())).json()["code"] == "body_timed_out"


async def test_a_crash_is_a_500_whose_log_line_has_its_id_and_place_but_not_its_message(capfd):
    writer = LogHandler("test", as_json=True)
    logging.getLogger().addHandler(writer)
    try:
        async with server() as (http, _):
            reply = await http.post("/v1/a", content="crash", headers={"X-Request-ID": "not a safe id"})
    finally:
        logging.getLogger().removeHandler(writer)
        writer.flush()
    logged = capfd.readouterr().err
    event = json.loads(logged)
    assert (reply.status_code, reply.json()["code"], event["exception"]) == (500, "internal_error", "ValueError")
    assert event["request_id"] == reply.headers["x-request-id"] != "not a safe id"
    assert event["traceback"][-1].endswith(" act")
    assert "user's text" not in logged + reply.text


async def test_cors_is_off_by_default():
    async with server() as (http, _):
        reply = await http.get("/v1/info", headers={"Origin": "https://elsewhere.test"})
    assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize(
    ("body", "status"), [("[", 400), ("{}", 422), ('["whole"]', 429), ('["stream"]', 429), ('["begun"]', 200)]
)
async def test_a_failed_request_s_body_is_freed_without_a_collection(body, status):
    app, alive = create_service("test", Service(), Loader(object)), weakref.WeakSet()

    async def frames(begun):
        if begun:
            yield b"first"
        raise OverloadedError("full")

    @app.post("/v1/a")
    async def fail(how: list[str], request: Request):
        if how == ["whole"]:
            await unless_caller_leaves(request, anext(frames(begun=False)))
        return EventStreamResponse(frames(how == ["begun"]), "text/plain", lambda _: b"last")

    async def watched(scope, receive, send):
        async def own_receive():
            return await receive()

        alive.add(own_receive)  # Whatever holds the request holds this.
        await app(scope, own_receive, send)

    gc.disable()
    try:
        async with httpx.AsyncClient(transport=httpx.ASGITransport(watched), base_url="http://test") as http:
            reply = await http.post("/v1/a", content=body, headers={"Content-Type": "application/json"})
        assert reply.status_code == status
        await until(lambda: not alive)
    finally:
        gc.enable()


async def test_work_that_ends_just_at_the_drain_deadline_is_not_cut_short():
    app = create_service("test", Service(lifecycle=Lifecycle(drain_seconds=0)), Loader(object))
    request = Request({"type": "http", "app": app}, asyncio.Event().wait)

    async def work():
        await app.state.lifecycle.drain(impatient=lambda: True)
        return "done"

    assert await unless_caller_leaves(request, work()) == "done"


def json_values(value):
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 1 if children is None else 1 + (sum(map(json_values, children)) or 1)


TRICKY_TEXT = st.text('"\\,[{a', max_size=6)


@given(st.recursive(st.integers() | TRICKY_TEXT, lambda inner: st.lists(inner) | st.dictionaries(TRICKY_TEXT, inner)))
async def test_values_are_counted_without_what_strings_hold(value):
    with mock.patch.object(json_body, "_SLICE_CHARACTERS", 5):
        assert json_body.count_values(json.dumps(value)) == json_values(value)


async def test_a_key_may_hold_as_many_requests_and_bytes_as_it_leaves_free(monkeypatch):
    monkeypatch.setattr(capacity, "time", SimpleNamespace(monotonic=lambda: 100))
    room = capacity.Capacity(64, 8 * 2**20, shared=True)

    def fill(caller):
        opened = 0
        while room.has_room(caller, "/v1/a", 0):
            room.enter(caller, "/v1/a")
            opened += 1
        return opened

    assert [fill(caller) for caller in ("a", "b", "c")] == [32, 16, 8]
    room.memory.add("a", 64 * 2**20 + 1)
    assert [room.has_memory(caller) for caller in ("a", "b")] == [False, True]


async def test_a_key_that_a_queue_has_refused_lowers_only_its_own_limit(monkeypatch):
    monkeypatch.setattr(capacity, "time", SimpleNamespace(monotonic=lambda: 100))
    room = capacity.Capacity(1_000, 1_000, shared=True)
    for caller in "ab" * 20:
        room.enter(caller, "/v1/a")
    room.leave("a", "/v1/a", refused_by_a_queue=True)
    assert [room.has_room(caller, "/v1/a", 0) for caller in "ab"] == [False, True]


async def test_sixty_four_callers_that_wait_for_their_replies_are_never_shed(monkeypatch):
    monkeypatch.setattr(capacity, "time", SimpleNamespace(monotonic=lambda: now))
    now, room = 100, capacity.Capacity(1_024, 1_000, shared=False)
    for _ in range(64):
        assert room.has_room("ci", "/v1/a", 100_000)
        room.enter("ci", "/v1/a")
        now += 0.2
        await asyncio.sleep(0)

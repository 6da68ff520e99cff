import asyncio
import select
import socket
import struct
from contextlib import aclosing, asynccontextmanager, closing, suppress

import httpx
import pytest

from connote_core.clients.connection import Connection
from connote_core.errors import OverloadedError, UnavailableError, UnreachableError
from connote_core.profiling.profiler import Scoring
from connote_core.service.routes import examples
from connote_core.types import Limits
from connote_gateway.clients import connection_pool
from connote_gateway.clients.remote import RemotePredictor
from connote_gateway.clients.upstream import Upstream
from tests.support.fakes import until
from tests.support.processes import scripted_server

pytestmark = pytest.mark.anyio


def problem(status, code):
    return status, {"title": "", "status": status, "code": code, "detail": "why"}


@asynccontextmanager
async def answering(*replies):
    unsent = list(replies)
    with scripted_server(lambda *_: unsent.pop(0)) as url:
        async with aclosing(Upstream("predictor", url)) as upstream:
            yield upstream
    assert unsent == []


@asynccontextmanager
async def keeping_alive():
    connections = set()

    async def answer(reader, writer):
        connections.add(writer)
        with suppress(asyncio.IncompleteReadError, OSError), closing(writer):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        connections.remove(writer)

    async with await asyncio.start_server(answer, "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        async with aclosing(Upstream("predictor", url)) as upstream:
            yield upstream, connections
        await until(lambda: not connections)


async def test_a_replica_that_is_leaving_is_passed_over():
    async with answering(problem(503, "shutting_down"), (502, b"Bad gateway"), (200, b"fine")) as upstream:
        assert await upstream.fetch("POST", "/") == b"fine"


@pytest.mark.parametrize(
    ("replies", "repeatable", "error"),
    [
        ([problem(503, "unavailable")] * 3, True, UnavailableError),
        ([problem(503, "unavailable")], False, UnavailableError),
        ([problem(429, "overloaded")], True, OverloadedError),
    ],
    ids=["retries are bounded", "an unsafe call is sent once", "a full queue is not waited out"],
)
async def test_what_is_sent_again(replies, repeatable, error):
    async with answering(*replies) as upstream:
        with pytest.raises(error) as raised:
            await upstream.fetch("POST", "/", repeatable=repeatable)
    assert "127.0.0.1" not in raised.value.detail


async def test_a_reply_that_is_not_the_api_s_is_the_service_s_fault():
    async with answering((200, {"hello": "world"})) as upstream:
        with pytest.raises(UnavailableError):
            await RemotePredictor(upstream).predict(["a"])


async def test_in_a_rolling_update_each_result_names_the_model_that_rated_it():
    old = {"name": "old", "backend": "lite", "calibrated": True, "human_rated_phrases": 0}
    info = (200, {"version": "1", "model": old, "limits": {}})
    by_old, by_new = ((200, {"scores": [{**examples.SCORE, "model": name}]}) for name in ("old", "new"))
    async with answering(by_old, info, by_new, info, by_new) as upstream:
        scoring = Scoring(RemotePredictor(upstream), Limits())
        assert [score.model for _ in range(3) async for score in scoring.score_many(["a"])] == ["old", "new", "new"]


async def test_the_connections_that_only_a_burst_needed_are_closed(monkeypatch):
    async with keeping_alive() as (upstream, connections):
        await asyncio.gather(*(upstream.fetch("GET", "/") for _ in range(3)))
        assert len(connections) == 3
        monkeypatch.setattr(connection_pool, "_IDLE_SECONDS", -1)
        await upstream.fetch("GET", "/")
        await until(lambda: len(connections) == 1)


def test_a_connection_that_is_reset_at_any_step_is_a_fault_of_the_service():
    """On uvloop, which the servers run on, anyio raises AttributeError for a socket that has just been reset."""
    uvloop = pytest.importorskip("uvloop")

    async def reset_after(steps):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            async with aclosing(Upstream("predictor", f"http://127.0.0.1:{listener.getsockname()[1]}")) as upstream:
                call = asyncio.create_task(upstream.fetch("GET", "/", repeatable=False))
                while not select.select([listener], [], [], 0)[0]:  # noqa: ASYNC110 (it must not miss a step)
                    await asyncio.sleep(0)
                with listener, listener.accept()[0] as connection:
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    for _ in range(steps):
                        await asyncio.sleep(0)
                with pytest.raises(UnavailableError):
                    await call

    for steps in range(8):
        uvloop.run(reset_after(steps))


@pytest.mark.parametrize(("name", "error"), [("getpeername", UnreachableError), ("a_bug", AttributeError)])
async def test_a_client_takes_only_a_reset_for_a_fault_of_the_connection(name, error):
    transport = httpx.MockTransport(lambda _: getattr(None, name))
    async with aclosing(Connection("http://test", timeout=1, retries=0, transport=transport)) as connection:
        with pytest.raises(error):
            await connection.fetch("/")


async def test_a_call_that_is_cancelled_at_any_step_leaves_no_socket_open():
    async with keeping_alive() as (upstream, connections):
        for steps in range(40):
            call = asyncio.create_task(upstream.fetch("GET", "/"))
            for _ in range(steps):
                await asyncio.sleep(0)
            call.cancel()
            await asyncio.wait([call])
            await upstream._http._transport.aclose()
            await until(lambda: not connections)

from contextlib import aclosing

import pytest
from prometheus_client import CollectorRegistry

from connote_core.service import optional_redis
from connote_core.service.optional_redis import OptionalRedis
from tests.support.processes import RedisServer

pytestmark = pytest.mark.anyio


@pytest.fixture
async def redis(monkeypatch):
    monkeypatch.setattr(optional_redis, "_DEADLINE_SECONDS", 60)
    with RedisServer("--requirepass", "p@ss") as server:
        url = server.url.replace("//", "//:p%40ss@")
        async with aclosing(OptionalRedis(url, CollectorRegistry())) as redis:
            yield redis


@pytest.mark.parametrize("setting", ["maxmemory", "min-replicas-to-write"])
async def test_one_that_refuses_writes_is_still_read_and_is_reported_once(redis, caplog, setting):
    await redis.client.set("known", 1)
    await redis.client.config_set(setting, 1)
    for _ in range(2):
        assert await redis.attempt(lambda: redis.client.set("new", 2)) is None
        assert await redis.attempt(lambda: redis.client.get("known")) == b"1"
    assert len(caplog.records) == 1


async def test_no_fault_of_the_client_reaches_the_caller(redis):
    await redis.client.set("binary", b"\xff")

    async def decoding():
        return (await redis.client.get("binary")).decode()

    assert await redis.attempt(decoding) is None

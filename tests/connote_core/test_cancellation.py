"""A shutdown or a cancelled job stops its work with one cancellation, so no client may drop it."""

import asyncio
import time
from contextlib import aclosing

import pytest
from prometheus_client import CollectorRegistry

from connote_core.service.optional_redis import OptionalRedis
from connote_debias.jobs.redis_link import RedisLink

pytestmark = pytest.mark.anyio


async def moments_that_lose_it(call):
    """Cancels a loop of calls after each number of turns of the event loop."""
    lost = []

    async def repeat(task_was_cancelled):
        while not task_was_cancelled.is_set():
            await call()

    for turns in range(1, 40):
        task = asyncio.create_task(repeat(cancelled := asyncio.Event()))
        for _ in range(turns):
            await asyncio.sleep(0)
            time.sleep(0.001)  # noqa: ASYNC251 (the server answers within the turn)
        task.cancel()
        cancelled.set()
        await asyncio.wait([task])
        if not task.cancelled():
            lost.append(turns)
    return lost


async def test_the_redis_for_jobs(redis_server):
    link = RedisLink(redis_server.url)

    async def ping():
        async with link() as redis:
            await redis.ping()

    async with aclosing(link.client):
        assert await moments_that_lose_it(ping) == []


async def test_the_redis_for_the_cache(redis_server):
    async with aclosing(OptionalRedis(f"{redis_server.url}?socket_timeout=60", CollectorRegistry())) as redis:

        async def ping():
            await asyncio.sleep(0)  # A resting Redis is not waited for.
            await redis.attempt(redis.client.ping)

        assert await moments_that_lose_it(ping) == []

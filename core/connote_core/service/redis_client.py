"""How every part of Connote connects to Redis, and waits for it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from connote_core.errors import InputError


def redis_client(url: str, setting: str, *, connections: int, silence_seconds: float | None = None) -> Redis:
    """It connects when first used. `setting` names the URL in an error."""
    try:
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=connections,
            socket_timeout=silence_seconds,
            socket_connect_timeout=silence_seconds,
            # The one retry replaces a connection that a restart of Redis has left dead.
            retry=Retry(NoBackoff(), 1, (exceptions.ConnectionError,)),
        )
        pool.make_connection()  # type: ignore[no-untyped-call]  # It opens nothing, but checks the URL's options.
    except (ValueError, TypeError) as error:  # Its message might quote the password.
        raise InputError(f"{setting} must look like redis://:password@host:6379/0") from error
    return Redis.from_pool(pool)


@asynccontextmanager
async def redis_deadline(seconds: float) -> AsyncIterator[None]:
    """`asyncio.timeout`, which also raises a cancellation that the client has dropped.

    It sends with `asyncio.wait_for`, which before Python 3.12 drops one that comes as the write ends. A loop of
    calls would then never stop.
    """
    earlier = _cancellations()
    try:
        async with asyncio.timeout(seconds):
            yield
    except Exception:
        if _cancellations() <= earlier:
            raise
    if _cancellations() > earlier:
        raise asyncio.CancelledError


def _cancellations() -> int:
    task = asyncio.current_task()
    return task.cancelling() if task else 0

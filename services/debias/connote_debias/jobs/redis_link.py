"""The connection to the Redis that holds jobs, and the names of its keys."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from connote_core.errors import InputError
from connote_debias.jobs.storage import Outages

_CONNECTIONS = 64
_SILENCE_SECONDS = 3
_DEADLINE_SECONDS = 5


def key(*parts: str) -> str:
    return ":".join(("connote:debias", *parts))


UNFINISHED = key("unfinished")


class RedisLink:
    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                max_connections=_CONNECTIONS,
                socket_timeout=_SILENCE_SECONDS,
                socket_connect_timeout=_SILENCE_SECONDS,
                # The one retry replaces a connection that a restart of Redis has left dead.
                retry=Retry(NoBackoff(), 1, (exceptions.ConnectionError,)),
            )
        except ValueError as error:  # Its message might quote the password.
            detail = "CONNOTE_JOBS_REDIS_URL and CONNOTE_REDIS_URL must look like redis://:password@host:6379/0"
            raise InputError(detail) from error
        self.client = Redis.from_pool(pool)
        self._outages = Outages("Redis")

    @asynccontextmanager
    async def __call__(self) -> AsyncIterator[Any]:
        """Lend the client, whose own types cannot tell an awaitable from a value. Raises `StorageDownError`."""
        try:
            async with asyncio.timeout(_DEADLINE_SECONDS):
                yield self.client
        except (exceptions.RedisError, OSError) as error:
            # A refused command's message quotes its values.
            raise self._outages.failed(type(error).__name__) from error
        self._outages.worked()

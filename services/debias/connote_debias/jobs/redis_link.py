"""The connection to the Redis that holds jobs, and the names of its keys."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from redis import exceptions

from connote_core.service.redis_client import redis_client, redis_deadline
from connote_debias.jobs.storage import Outages

_CONNECTIONS = 64
_SILENCE_SECONDS = 3
# Callers are promised an answer within 5 seconds.
_DEADLINE_SECONDS = 4


def key(*parts: str) -> str:
    return ":".join(("connote:debias", *parts))


UNFINISHED = key("unfinished")


class RedisLink:
    def __init__(self, url: str) -> None:
        setting = "CONNOTE_JOBS_REDIS_URL and CONNOTE_REDIS_URL"
        self.client = redis_client(url, setting, connections=_CONNECTIONS, silence_seconds=_SILENCE_SECONDS)
        self._outages = Outages("Redis")

    @asynccontextmanager
    async def __call__(self) -> AsyncIterator[Any]:
        """Lend the client, whose own types cannot tell an awaitable from a value. Raises `StorageDownError`."""
        try:
            async with redis_deadline(_DEADLINE_SECONDS):
                yield self.client
        except (exceptions.RedisError, OSError) as error:
            # A refused command's message quotes its values.
            raise self._outages.failed(type(error).__name__) from error
        self._outages.worked()

"""A Redis that a server can do without."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from connote_core.errors import InputError

_T = TypeVar("_T")

_CONNECTIONS = 32
_DEADLINE_SECONDS = 0.5
_REST_SECONDS = 2

_log = logging.getLogger(__name__)


class OptionalRedis:
    """After a failure it is left alone for a while, so that an outage costs a wait now and then, not on each call."""

    def __init__(self, url: str, registry: CollectorRegistry) -> None:
        try:
            # The one retry replaces a connection that a restart of Redis has left dead.
            pool = BlockingConnectionPool.from_url(url, max_connections=_CONNECTIONS, retry=Retry(NoBackoff(), 1))
        except ValueError as error:  # Its message might quote the password.
            raise InputError("CONNOTE_REDIS_URL must look like redis://:password@host:6379/0") from error
        self.client = Redis.from_pool(pool)
        self._failures = Counter("connote_redis_failures", "Calls to Redis that failed.", registry=registry)
        self._resting_until = 0.0

    async def aclose(self) -> None:
        await self.client.aclose()

    async def attempt(self, call: Callable[[], Awaitable[_T]]) -> _T | None:
        """None when Redis did not answer."""
        now = time.monotonic()
        if now < self._resting_until:
            return None
        if recovering := self._resting_until > 0:
            self._resting_until = now + _REST_SECONDS  # One caller finds out for all.
        try:
            async with asyncio.timeout(_DEADLINE_SECONDS):
                answer = await call()
        except (RedisError, OSError) as error:
            if not self._resting_until:
                _log.warning("going on without Redis after %s", type(error).__name__)
            self._failures.inc()
            self._resting_until = time.monotonic() + _REST_SECONDS
            return None
        if recovering:
            self._resting_until = 0
            _log.info("Redis is back")
        return answer

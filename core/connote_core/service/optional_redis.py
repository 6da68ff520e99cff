"""A Redis that a server can do without."""

import logging
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter
from redis.exceptions import ResponseError

from connote_core.service.redis_client import redis_client, redis_deadline

_T = TypeVar("_T")

_CONNECTIONS = 32
_DEADLINE_SECONDS = 0.5
_REST_SECONDS = 2

_log = logging.getLogger(__name__)


class OptionalRedis:
    """After a failure it is left alone for a while, so that an outage costs a wait now and then, not on each call."""

    def __init__(self, url: str, registry: CollectorRegistry) -> None:
        self.client = redis_client(url, "CONNOTE_REDIS_URL", connections=_CONNECTIONS)
        self._failures = Counter("connote_redis_failures", "Calls to Redis that failed.", registry=registry)
        self._resting_until = 0.0
        self._refusals: set[type[Exception]] = set()

    async def aclose(self) -> None:
        await self.client.aclose()

    async def attempt(self, call: Callable[[], Awaitable[_T]]) -> _T | None:
        """None when Redis did not answer, or refused."""
        now = time.monotonic()
        if now < self._resting_until:
            return None
        if recovering := self._resting_until > 0:
            self._resting_until = now + _REST_SECONDS  # One caller finds out for all.
        try:
            async with redis_deadline(_DEADLINE_SECONDS):
                answer: _T | None = await call()
        except ResponseError as error:  # One that is full or read-only answers at once, and can still be read.
            if type(error) not in self._refusals:
                self._refusals.add(type(error))
                _log.warning("going on without what Redis refuses with %s", type(error).__name__)
            self._failures.inc()
            answer = None
        except Exception as error:
            if not self._resting_until:
                _log.warning("going on without Redis after %s", type(error).__name__)
            self._failures.inc()
            self._resting_until = time.monotonic() + _REST_SECONDS
            return None
        if recovering:
            self._resting_until = 0
            _log.info("Redis is back")
        return answer

"""Requests a minute for each caller, shared between gateways through Redis.

It is the generic cell rate algorithm: a caller may spend a minute's allowance at once, and earns it back
evenly. All that is kept for one is the time at which its allowance will be whole again.
"""

import time
from collections.abc import Callable

from connote_core.service.optional_redis import OptionalRedis

_MINUTE = 60_000_000  # In microseconds, which keep the sums exact.

# The same steps as `_spend_here`, as one command, on Redis's clock.
_SPEND = """
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]
local whole_at = math.max(tonumber(redis.call('GET', KEYS[1])) or 0, now) + ARGV[1]
local wait = whole_at - now - ARGV[2]
if wait > 0 then return wait end
redis.call('SET', KEYS[1], string.format('%.0f', whole_at), 'PX', ARGV[2] / 1000)
return 0
"""


class RateLimiter:
    """Without Redis, or while it is down, each gateway keeps count by itself."""

    def __init__(self, redis: OptionalRedis | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        self._redis = redis
        self._clock = clock
        self._whole_at: dict[str, int] = {}

    async def seconds_to_wait(self, caller: str, per_minute: int) -> float:
        """0 lets the request in, and counts it."""
        cost = max(_MINUTE // per_minute, 1)
        wait = await self._spend_in_redis(self._redis, caller, cost) if self._redis else None
        return (self._spend_here(caller, cost) if wait is None else wait) / 1e6

    async def _spend_in_redis(self, redis: OptionalRedis, caller: str, cost: int) -> int | None:
        spend = redis.client.register_script(_SPEND)
        return await redis.attempt(lambda: spend([f"connote:limit:{caller}"], [cost, _MINUTE]))

    def _spend_here(self, caller: str, cost: int) -> int:
        now = int(self._clock() * 1e6)
        whole_at = max(self._whole_at.get(caller, 0), now) + cost
        if (wait := whole_at - now - _MINUTE) > 0:
            return wait
        self._whole_at[caller] = whole_at
        return 0

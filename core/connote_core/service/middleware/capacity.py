"""Whether a server has room for one more request, judged without reading it."""

import asyncio
import time
from collections import Counter
from typing import NamedTuple

from connote_core.request_context import ANONYMOUS
from connote_core.usage import Usage

_LARGEST_BODIES_HELD = 16
_LEAST_BYTES_HELD = 64 * 2**20
_CEILING_SECONDS = 1
# With fewer open than this, a refusal says that one request was large, not that there are too many.
_LOWEST_CEILING = 16
_BEHIND_SECONDS = 0.05
# The limit while the event loop is behind, in requests of one short item. A larger body counts as several.
_MOST_OPEN_WHEN_BEHIND = 256
_BYTES_OF_A_SMALL_REQUEST = 192
_HEAVIEST = 3

_CallerAndPath = tuple[str, str]


class _Ceiling(NamedTuple):
    requests: int
    until: float


class Capacity:
    """The open requests and the memory that they hold. With `shared`, no caller may hold more than is left free.

    Two signs of overload lower a caller's limit on a route for a while. A queue refuses only after a body has been
    parsed, so once one has, that caller may open no more requests than it then had. And a flood that is costly only
    to parse and answer fills no queue but the event loop's own, which shows as lag.
    """

    def __init__(self, max_requests: int, max_body_bytes: int, *, shared: bool) -> None:
        self.memory = Usage()
        self._max_memory = max(max_body_bytes * _LARGEST_BODIES_HELD, _LEAST_BYTES_HELD)
        self._requests = Usage()
        self._max_requests = max_requests
        self._shared = shared
        self._open = Counter[_CallerAndPath]()
        self._expected = Counter[_CallerAndPath]()
        self._ceilings: dict[_CallerAndPath, _Ceiling] = {}
        self._timing = False
        self._behind_until = 0.0
        self._refusing_until = 0.0

    @property
    def refusing(self) -> bool:
        """Whether a request has lately found no room."""
        return time.monotonic() < self._refusing_until

    def has_room(self, caller: str, path: str, body_bytes: int) -> bool:
        now = time.monotonic()
        if not self._timing:
            self._timing = True
            asyncio.get_running_loop().call_soon(self._end_turn, now)
        weight = min(1 + body_bytes // _BYTES_OF_A_SMALL_REQUEST, _HEAVIEST)
        expected, ceiling = self._expected.get((caller, path), 0), self._ceilings.get((caller, path))
        open_here = self._open.get((caller, path), 0) + expected
        when_behind = self._requests.equal_share(caller, _MOST_OPEN_WHEN_BEHIND)
        if is_full := (
            self._taken(self._requests, caller) + expected >= self._max_requests
            or (now < self._behind_until and weight * open_here >= max(when_behind, _LOWEST_CEILING))
            or (ceiling is not None and now <= ceiling.until and open_here >= ceiling.requests)
        ):
            self._refusing_until = now + _CEILING_SECONDS
        return not is_full

    def has_memory(self, caller: str) -> bool:
        return self._taken(self.memory, caller) <= self._max_memory

    def expect(self, caller: str, path: str) -> None:
        """Hold the room just found for a request that will ask again in the event loop's next turn."""
        self._expected[caller, path] += 1

    def enter(self, caller: str, path: str) -> None:
        self._requests.add(caller, 1)
        self._open[caller, path] += 1

    def leave(self, caller: str, path: str, *, refused_by_a_queue: bool) -> None:
        self._requests.add(caller, -1)
        self._open[key := (caller, path)] -= 1
        if refused_by_a_queue:
            now = time.monotonic()
            self._ceilings = {other: ceiling for other, ceiling in self._ceilings.items() if ceiling.until > now}
            self._ceilings[key] = _Ceiling(max(self._open[key], _LOWEST_CEILING), now + _CEILING_SECONDS)
        if not self._open[key]:
            del self._open[key]

    def _taken(self, usage: Usage, caller: str) -> int:
        """Counting a caller's own use twice keeps as much free for the others as it holds."""
        return usage.total + (usage.of(caller) if self._shared and caller != ANONYMOUS else 0)

    def _end_turn(self, since: float) -> None:
        self._timing = False
        self._expected.clear()
        if (now := time.monotonic()) - since > _BEHIND_SECONDS:
            self._behind_until = now + _CEILING_SECONDS

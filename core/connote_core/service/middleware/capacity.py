"""Whether a server has room for one more request, judged without reading it."""

import asyncio
import time
from collections import Counter
from typing import NamedTuple

_CEILING_SECONDS = 1
# With fewer open than this, a refusal says that one request was large, not that there are too many.
_LOWEST_CEILING = 16
_BEHIND_SECONDS = 0.05
# The limit while the event loop is behind, in requests of one short item. A larger body counts as several.
_MOST_OPEN_WHEN_BEHIND = 256
_BYTES_OF_A_SMALL_REQUEST = 192
_HEAVIEST = 8


class _Ceiling(NamedTuple):
    requests: int
    until: float


class Capacity:
    """Beside the fixed limit, two signs of overload lower it for a while.

    A queue refuses only after a body has been parsed, so once one has, its route takes no more requests than it then
    had open. And a flood that is costly only to parse and answer fills no queue but the event loop's own, which
    shows as lag.
    """

    def __init__(self, max_requests: int) -> None:
        self._max_requests = max_requests
        self._open = Counter[str]()
        self._expected = Counter[str]()
        self._ceilings: dict[str, _Ceiling] = {}
        self._timing = False
        self._behind_until = 0.0
        self._refusing_until = 0.0

    @property
    def refusing(self) -> bool:
        """Whether a request has lately found no room."""
        return time.monotonic() < self._refusing_until

    def has_room(self, path: str, body_bytes: int, open_in_all: int) -> bool:
        now = time.monotonic()
        if not self._timing:
            self._timing = True
            asyncio.get_running_loop().call_soon(self._end_turn, now)
        weight = min(1 + body_bytes // _BYTES_OF_A_SMALL_REQUEST, _HEAVIEST)
        expected, ceiling = self._expected.get(path, 0), self._ceilings.get(path)
        open_here = self._open.get(path, 0) + expected
        if is_full := (
            open_in_all + expected >= self._max_requests
            or (now < self._behind_until and weight * open_here >= _MOST_OPEN_WHEN_BEHIND)
            or (ceiling is not None and now <= ceiling.until and open_here >= ceiling.requests)
        ):
            self._refusing_until = now + _CEILING_SECONDS
        return not is_full

    def expect(self, path: str) -> None:
        """Hold the room just found for a request that will ask again in the event loop's next turn."""
        self._expected[path] += 1

    def enter(self, path: str) -> None:
        self._open[path] += 1

    def leave(self, path: str, *, refused_by_a_queue: bool) -> None:
        self._open[path] -= 1
        if refused_by_a_queue:
            now = time.monotonic()
            self._ceilings = {other: ceiling for other, ceiling in self._ceilings.items() if ceiling.until > now}
            self._ceilings[path] = _Ceiling(max(self._open[path], _LOWEST_CEILING), now + _CEILING_SECONDS)
        if not self._open[path]:
            del self._open[path]

    def _end_turn(self, since: float) -> None:
        self._timing = False
        self._expected.clear()
        if (now := time.monotonic()) - since > _BEHIND_SECONDS:
            self._behind_until = now + _CEILING_SECONDS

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


class Admission:
    """Beside the fixed limit, two signs of overload lower it for a while.

    A queue refuses only after a body has been parsed, so once one has, its route takes no more requests than it then
    had open. And a flood that is costly only to parse and answer fills no queue but the event loop's own, which
    shows as lag.
    """

    def __init__(self, max_requests: int) -> None:
        self._max_requests = max_requests
        self._open = Counter[str]()
        self._ceilings: dict[str, _Ceiling] = {}
        self._timing = False
        self._behind_until = 0.0

    def has_room(self, path: str, body_bytes: int, open_in_all: int) -> bool:
        now = time.monotonic()
        if not self._timing:
            self._timing = True
            asyncio.get_running_loop().call_soon(self._note_lag, now)
        weight = min(1 + body_bytes // _BYTES_OF_A_SMALL_REQUEST, _HEAVIEST)
        behind = now < self._behind_until
        if open_in_all >= self._max_requests or (behind and weight * self._open[path] >= _MOST_OPEN_WHEN_BEHIND):
            return False
        ceiling = self._ceilings.get(path)
        return ceiling is None or self._open[path] < ceiling.requests or now > ceiling.until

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

    def _note_lag(self, since: float) -> None:
        self._timing = False
        if (now := time.monotonic()) - since > _BEHIND_SECONDS:
            self._behind_until = now + _CEILING_SECONDS

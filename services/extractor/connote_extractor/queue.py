"""Bounds the work that a server's extractor takes on, and shares it fairly between callers."""

import asyncio
import heapq
import itertools
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

from connote_core.errors import OverloadedError
from connote_core.protocols import Extractor
from connote_core.request_context import current_request
from connote_core.types import Appearance, Failure, Mention
from connote_core.usage import Usage

_SHORT_CALL_CHARACTERS = 8_000
# One for short calls and one for long, and as many again for those whose callers have left in mid-description.
_THREADS = 4


class ThreadedExtractor:
    """Runs a blocking extractor on threads of its own, which no other work of the server can occupy."""

    def __init__(self, describe: Callable[[str], Appearance]) -> None:
        self._describe = describe
        self._threads = ThreadPoolExecutor(_THREADS, "connote-extractor")

    async def extract(self, texts: Sequence[str]) -> list[Appearance]:
        return await asyncio.wrap_future(self._threads.submit(lambda: [self._describe(text) for text in texts]))


class QueuedExtractor:
    """An extractor behind a queue of `queue_size` descriptions. Those of a caller that leaves are never read.

    A description cannot be interrupted, so short calls have slots of their own and never wait for a long one.
    """

    takes_overlapping_calls = True

    def __init__(self, extractor: Extractor, *, queue_size: int, calls_at_once: int) -> None:
        self._extractor = extractor
        self._queue_size = queue_size
        self._usage = Usage()
        self._short, self._long = _FairSemaphore(calls_at_once), _FairSemaphore(calls_at_once)

    @property
    def depth(self) -> int:
        return self._usage.total

    async def extract(self, texts: Sequence[str]) -> Sequence[Appearance | list[Mention] | Failure]:
        caller, characters = current_request().caller, sum(map(len, texts))
        is_full = self.depth and self.depth + len(texts) > self._queue_size
        # One key that has filled the queue does not shut the others out.
        if is_full and self._usage.of(caller) + len(texts) > self._usage.equal_share(caller, self._queue_size):
            raise OverloadedError(f"the queue is full (it holds {self._queue_size:,} descriptions); try again shortly")
        self._usage.add(caller, len(texts))
        try:
            async with (self._short if characters <= _SHORT_CALL_CHARACTERS else self._long).slot(caller, characters):
                return await self._extractor.extract(texts)
        finally:
            self._usage.add(caller, -len(texts))


class _FairSemaphore:
    """A semaphore whose callers take turns.

    Each caller's own calls go in the order in which they would finish if all ran at once, as in weighted fair
    queueing. So a small call passes larger ones, and a large one is not passed for ever.
    """

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._waiting: dict[str, list[tuple[float, int, int, asyncio.Future[None]]]] = {}
        self._arrivals = itertools.count()
        self._virtual_time = 0.0

    @asynccontextmanager
    async def slot(self, caller: str, size: int) -> AsyncIterator[None]:
        if self._free:
            self._free -= 1
        else:
            turn = asyncio.get_running_loop().create_future()
            call = (self._virtual_time + size, next(self._arrivals), size, turn)
            heapq.heappush(self._waiting.setdefault(caller, []), call)
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():  # The slot came in the same moment.
                    self._release()
                raise
        try:
            yield
        finally:
            self._release()

    def _release(self) -> None:
        while self._waiting:
            calls = self._waiting.pop(caller := next(iter(self._waiting)))
            *_, size, turn = heapq.heappop(calls)
            if calls:
                self._waiting[caller] = calls
            if not turn.cancelled():
                self._virtual_time += size / (1 + sum(map(len, self._waiting.values())))
                turn.set_result(None)
                return
        self._free += 1

"""Bounds the work that a server's extractor takes on."""

import asyncio
from collections.abc import Sequence

from connote_core.errors import OverloadedError
from connote_core.protocols import Extractor
from connote_core.types import Appearance, Failure, Mention


class QueuedExtractor:
    """Capacity counts descriptions. Those of a caller that leaves while they wait are never read."""

    takes_overlapping_calls = True

    def __init__(self, extractor: Extractor, *, queue_size: int, calls_at_once: int) -> None:
        self.depth = 0
        self._extractor = extractor
        self._queue_size = queue_size
        self._turn = asyncio.Semaphore(calls_at_once)

    async def extract(self, texts: Sequence[str]) -> Sequence[Appearance | list[Mention] | Failure]:
        if self.depth and self.depth + len(texts) > self._queue_size:
            raise OverloadedError(f"the queue is full (it holds {self._queue_size:,} descriptions); try again shortly")
        self.depth += len(texts)
        try:
            async with self._turn:
                return await self._extractor.extract(texts)
        finally:
            self.depth -= len(texts)

"""Spares a one-process server's small requests the trip to a thread, which costs more than reading them."""

from collections.abc import Sequence

from connote_core.protocols import Extractor
from connote_core.types import Appearance, Failure, Mention
from connote_extractor.local import LocalExtractor

_MOST_CHARACTERS = 250  # They take about a millisecond.


class Shortcut:
    """The extractor service has none, because it is scaled by the depth of its queue."""

    takes_overlapping_calls = True

    def __init__(self, extractor: LocalExtractor, queued: Extractor) -> None:
        self._extractor = extractor
        self._queued = queued

    async def extract(self, texts: Sequence[str]) -> Sequence[Appearance | list[Mention] | Failure]:
        if sum(map(len, texts)) > _MOST_CHARACTERS:
            return await self._queued.extract(texts)
        return [self._extractor.describe(text) for text in texts]

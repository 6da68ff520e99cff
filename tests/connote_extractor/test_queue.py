import asyncio

import pytest

from connote_core.errors import OverloadedError
from connote_extractor.local import LocalExtractor
from connote_extractor.queue import QueuedExtractor
from connote_extractor.shortcut import Shortcut
from tests.support.fakes import until


@pytest.mark.anyio
async def test_admission_counts_descriptions_and_those_of_a_caller_that_left_are_not_read():
    read, release = [], asyncio.Event()

    class Slow:
        async def extract(self, texts):
            read.extend(texts)
            await release.wait()

    extractor = QueuedExtractor(Slow(), queue_size=3, calls_at_once=1)
    first, leaving = (asyncio.ensure_future(extractor.extract([text])) for text in "ab")
    await until(lambda: extractor.depth == 2)
    with pytest.raises(OverloadedError):
        await extractor.extract(["c", "d"])
    leaving.cancel()
    release.set()
    await asyncio.wait([first, leaving])
    await extractor.extract(list("wxyz"))  # An idle extractor takes a call of any size.
    assert (read, extractor.depth) == (list("awxyz"), 0)


@pytest.mark.anyio
async def test_only_a_small_call_takes_the_shortcut_past_a_full_queue():
    class Full:
        async def extract(self, texts):
            raise OverloadedError("full")

    local, texts = LocalExtractor(), ["She has red hair.", "A table."]
    shortcut = Shortcut(local, Full())
    assert await shortcut.extract(texts) == await local.extract(texts)
    with pytest.raises(OverloadedError):
        await shortcut.extract(texts * 11)

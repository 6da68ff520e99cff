import asyncio

import pytest

from connote_core.errors import OverloadedError
from connote_core.request_context import begin_request
from connote_extractor.queue import QueuedExtractor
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


class Held:
    """Reads one call each time that it is released."""

    def __init__(self):
        self.read, self.turns = [], asyncio.Semaphore(0)

    async def extract(self, texts):
        self.read.append(texts[0].strip())
        await self.turns.acquire()


def call(extractor, caller, name, *, size=0, items=1):
    async def run():
        begin_request(name).caller = caller
        await extractor.extract([name.ljust(size)] * items)

    return asyncio.ensure_future(run())


async def finish(held, calls):
    await asyncio.sleep(0)
    for _ in calls:
        held.turns.release()
    await asyncio.gather(*calls)


@pytest.mark.anyio
async def test_keys_take_turns_and_a_key_s_smaller_calls_go_first():
    extractor = QueuedExtractor(held := Held(), queue_size=100, calls_at_once=1)
    calls = [call(extractor, "a", f"a{number}", size=100_000) for number in range(4)]
    calls += [call(extractor, "a", "medium", size=20_000), call(extractor, "b", "b0", size=100_000)]
    await finish(held, calls)
    assert held.read == ["a0", "medium", "b0", "a1", "a2", "a3"]


@pytest.mark.anyio
async def test_a_short_call_does_not_wait_for_a_long_one_that_is_being_read():
    extractor = QueuedExtractor(held := Held(), queue_size=100, calls_at_once=1)
    calls = [call(extractor, "a", "long", size=100_000), call(extractor, "a", "short", size=2_000)]
    await until(lambda: held.read == ["long", "short"])
    await finish(held, calls)


@pytest.mark.anyio
async def test_a_large_call_is_not_passed_for_ever():
    extractor = QueuedExtractor(held := Held(), queue_size=100, calls_at_once=1)
    calls = [call(extractor, "a", name, size=size) for name, size in (("first", 9_000), ("large", 90_000))]
    while "large" not in held.read:
        assert len(calls) < 40
        calls.append(call(extractor, "a", "smaller", size=9_000))
        await asyncio.sleep(0)
        held.turns.release()
        await until(lambda: len(held.read) == len(calls) - 1)
    await finish(held, calls)


@pytest.mark.anyio
async def test_a_key_that_fills_the_queue_leaves_another_its_share():
    extractor = QueuedExtractor(held := Held(), queue_size=10, calls_at_once=1)
    calls = [call(extractor, "a", "full", items=10), call(extractor, "b", "share", items=5)]
    for caller in "ab":
        with pytest.raises(OverloadedError):
            await call(extractor, caller, "more")
    await finish(held, calls)
    assert (held.read, extractor.depth) == (["full", "share"], 0)

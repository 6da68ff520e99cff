import asyncio
import threading

from connote.servers.process.threads import PerCallerExecutor
from connote_core.request_context import begin_request
from connote_extractor.local import LocalExtractor
from connote_extractor.queue import ThreadedExtractor


def test_a_key_whose_threads_are_all_busy_holds_up_neither_another_key_nor_the_extractor():
    release = threading.Event()

    async def work_as(caller, work):
        begin_request("").caller = caller
        return await work

    async def main():
        asyncio.get_running_loop().set_default_executor(PerCallerExecutor())
        stuck = [asyncio.create_task(work_as("a", asyncio.to_thread(release.wait))) for _ in range(64)]
        try:
            async with asyncio.timeout(60):
                return await asyncio.gather(
                    work_as("b", asyncio.to_thread(str, 7)),
                    work_as("a", ThreadedExtractor(LocalExtractor().describe).extract(["He is bald."])),
                )
        finally:
            release.set()
            await asyncio.gather(*stuck)

    answer, [appearance] = asyncio.run(main())
    assert (answer, len(appearance.attributes)) == ("7", 1)

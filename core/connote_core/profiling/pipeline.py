"""Takes any number of items through a job a window at a time, in order and in bounded memory."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence

from connote_core.errors import ConnoteError
from connote_core.profiling.engine import Results, ResultT
from connote_core.profiling.items import Item, ItemOrError, in_place, usable, windows
from connote_core.types import FailedItem, Failure

Work = Callable[[Sequence[Item], bool], Awaitable[list[ResultT | FailedItem]]]
"""Is given a window's items, and whether earlier windows have been done."""

_WINDOW_ITEMS = 256
_WINDOW_CHARACTERS = 20_000
# One is extracted while the other is scored. No more start until the reader has taken the older one's results.
_WINDOWS_AT_ONCE = 2


async def window_by_window(
    slots: Iterable[ItemOrError], work: Work[ResultT], first: int | None = None, scale: int = 1
) -> Results[ResultT]:
    """A refusal of the first window refuses the whole call. After that, every item gets a result or a failure."""
    grouped = windows(slots, max_items=_WINDOW_ITEMS * scale, max_characters=_WINDOW_CHARACTERS * scale, first=first)
    if (window := next(grouped, None)) is None:
        return
    for result in in_place(window, await work(usable(window), False)):
        yield result
    running: deque[asyncio.Future[list[ResultT | FailedItem]]] = deque()
    try:
        while True:
            _top_up(running, grouped, work)
            if not running:
                return
            for result in await running.popleft():
                yield result
    finally:
        for task in running:
            task.cancel()


def _top_up(
    running: deque[asyncio.Future[list[ResultT | FailedItem]]],
    grouped: Iterator[list[ItemOrError]],
    work: Work[ResultT],
) -> None:
    try:
        while len(running) < _WINDOWS_AT_ONCE and (window := next(grouped, None)):
            running.append(asyncio.create_task(_settled(window, work)))
    except Exception as error:  # The caller's own iterator failed. What it gave before that is delivered first.
        running.append(asyncio.get_running_loop().create_future())
        running[-1].set_exception(error)


async def _settled(window: Sequence[ItemOrError], work: Work[ResultT]) -> list[ResultT | FailedItem]:
    items = usable(window)
    try:
        return in_place(window, await work(items, True))
    except ConnoteError as error:
        failed: list[ResultT | FailedItem] = [item.failed(Failure.of(error)) for item in items]
        return in_place(window, failed)

"""Tells the user that a server has gone quiet, long before a call to it times out."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

FIRST_NOTICE_SECONDS = 20


class WaitNotice:
    """Reports that calls are in flight and none has ended. Each notice doubles the wait for the next."""

    def __init__(self, name: str, report: Callable[[str], object]) -> None:
        self._name, self._report = name, report
        self._seconds = FIRST_NOTICE_SECONDS
        self._calls = 0
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def waiting(self) -> Iterator[None]:
        self._calls += 1
        if self._calls == 1:
            self._restart()
        try:
            yield
        finally:
            self._calls -= 1
            self._restart()

    def _restart(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._seconds, self._expire) if self._calls else None

    def _expire(self) -> None:
        self._report(f"still waiting for {self._name}, which has not answered in the last {self._seconds:g} seconds")
        self._seconds *= 2
        self._restart()

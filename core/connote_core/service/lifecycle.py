"""Shutdown, in order: fail readiness, refuse new work, finish what is open, and at the deadline cut it short."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from connote_core.errors import UnavailableError

_ERROR_REPLY_SECONDS = 2
_POLL_SECONDS = 0.02

_log = logging.getLogger(__name__)


class ShuttingDownError(UnavailableError):
    code = "shutting_down"

    def __init__(self) -> None:
        super().__init__("the server is shutting down; send this again")


class Lifecycle:
    def __init__(self, *, delay_seconds: float = 0, drain_seconds: float = 20) -> None:
        self.ready = True
        self.accepting = True
        self.open_requests = 0
        self._delay_seconds = delay_seconds
        self._drain_seconds = drain_seconds
        self._past_deadline = False
        self._waits: set[asyncio.Timeout] = set()

    async def drain(self, impatient: Callable[[], bool]) -> None:
        self.ready = False
        _log.info("shutting down with %d requests open", self.open_requests)
        # Traffic keeps arriving until the load balancer has seen the failed probe.
        await _until(impatient, self._delay_seconds)
        self.accepting = False
        await _until(lambda: impatient() or not self.open_requests, self._drain_seconds)
        self._past_deadline = True
        for wait in self._waits:
            wait.reschedule(0)
        await _until(lambda: impatient() or not self.open_requests, _ERROR_REPLY_SECONDS)

    @asynccontextmanager
    async def before_deadline(self) -> AsyncIterator[None]:
        """Raises `ShuttingDownError` from a wait that outlasts the drain, while its caller can still be told."""
        if self._past_deadline:
            raise ShuttingDownError
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._waits.add(wait)
                yield
        except TimeoutError:
            if wait.expired():
                raise ShuttingDownError from None
            raise
        finally:
            self._waits.discard(wait)


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110 (a signal handler sets it)
        await asyncio.sleep(_POLL_SECONDS)

"""Feeds one model from many callers.

A worker thread forms a batch whenever the model is free, so a lone phrase never waits on a timer.
It takes one phrase from each caller in turn until the token budget is spent, so a large request
cannot starve a small one.
"""

import asyncio
import atexit
import logging
import math
import threading
import time
import traceback
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar
from weakref import WeakSet

from connote_core.errors import ModelError, OverloadedError, UnavailableError
from connote_core.profiling.backpressure import RetryOnOverload
from connote_core.request_context import current_request
from connote_core.types import Failure
from connote_core.usage import Usage
from connote_predictor.backends.base import Backend, RawRating

Outcome = RawRating | Failure

_T = TypeVar("_T")

_EXIT_SECONDS = 3

_log = logging.getLogger(__name__)
# A batcher stays in this for as long as its thread runs, even if it was closed in the middle of a batch.
_batchers: WeakSet["Batcher"] = WeakSet()
_exiting = threading.Event()


@dataclass(eq=False, slots=True)
class _Work:
    """One phrase, shared by all who wait for it."""

    phrase: str
    queued_at: float
    callers: set["_Caller"] = field(default_factory=set)
    tokens: Any = None
    started: bool = False


@dataclass(eq=False, slots=True)
class _Caller:
    unfinished: set[str]
    awake: asyncio.Future[None]
    name: str
    """Of its API key."""
    size: int
    queue: deque[_Work] = field(default_factory=deque)
    outcomes: dict[str, Outcome] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class BatchReport:
    phrases: int
    tokens: int
    seconds: float
    waited_seconds: float


class Batcher:
    def __init__(self, backend: Backend[Any], *, queue_size: int, stall_seconds: float) -> None:
        self.capacity = queue_size
        self.on_batch: Callable[[BatchReport], None] = lambda _report: None
        self._backend = backend
        self._room = RetryOnOverload()
        self._usage = Usage()
        self._stall_seconds = stall_seconds
        self._changed = threading.Condition()
        self._work: dict[str, _Work] = {}
        self._arrivals: list[_Caller] = []
        self._turns: deque[_Caller] = deque()
        self._busy_since: float | None = None
        self._closed = False
        self._worker = threading.Thread(target=self._serve, name="connote-batcher", daemon=True)
        _batchers.add(self)
        if _exiting.is_set():  # Another thread was loading a model as the program ended.
            self.close()
        self._worker.start()

    @property
    def depth(self) -> int:
        """Phrases that are waiting or in the model."""
        return len(self._work)

    async def rate(self, phrases: Sequence[str]) -> dict[str, Outcome]:
        """Raises `OverloadedError` at once when the queue has no room. Cancelling drops the queued work."""
        distinct = list(dict.fromkeys(phrases))
        outcomes: dict[str, Outcome] = {}
        for start in range(0, len(distinct), self.capacity):
            window = distinct[start : start + self.capacity]
            outcomes |= await self._room.enter(partial(self._rate_window, window), under_way=start > 0)
        return outcomes

    def check_health(self) -> None:
        busy_since = self._busy_since
        if self._closed or not self._worker.is_alive():
            raise UnavailableError("the inference worker has stopped")
        if busy_since is not None and time.monotonic() - busy_since > self._stall_seconds:
            raise UnavailableError(f"the model has been on one batch for over {self._stall_seconds:g} seconds")

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def join(self, seconds: float) -> None:
        """After `close`, wait for the batch that is in the model."""
        if self._worker.is_alive():
            self._worker.join(seconds)

    async def _rate_window(self, phrases: Sequence[str]) -> dict[str, Outcome]:
        self.check_health()
        loop = asyncio.get_running_loop()
        caller = self._admit(phrases, loop)
        try:
            while caller.unfinished:
                self.check_health()
                next_check = loop.call_later(min(self._stall_seconds, 0.5), _wake, [caller])
                await caller.awake
                next_check.cancel()
                caller.awake = loop.create_future()
        finally:
            self._withdraw(caller)
        return caller.outcomes

    def _admit(self, phrases: Sequence[str], loop: asyncio.AbstractEventLoop) -> _Caller:
        name, now = current_request().caller, time.monotonic()
        caller = _Caller(set(phrases), loop.create_future(), name, len(phrases))
        with self._changed:
            is_full = len(self._work) + sum(phrase not in self._work for phrase in phrases) > self.capacity
            # One key that has filled the queue does not shut the others out.
            if is_full and self._usage.of(name) + caller.size > self._usage.equal_share(name, self.capacity):
                raise OverloadedError(f"the queue is full (it holds {self.capacity:,} phrases); try again shortly")
            self._usage.add(name, caller.size)
            for phrase in phrases:
                work = self._work.setdefault(phrase, _Work(phrase, now))
                work.callers.add(caller)
                caller.queue.append(work)
            self._arrivals.append(caller)
        loop.call_soon(self._call_the_worker)  # Then all who arrive in this turn of the loop share a batch.
        return caller

    def _call_the_worker(self) -> None:
        with self._changed:
            self._changed.notify()

    def _withdraw(self, caller: _Caller) -> None:
        with self._changed:
            self._usage.add(caller.name, -caller.size)
            for phrase in caller.unfinished:
                work = self._work[phrase]
                work.callers.remove(caller)
                if not work.callers and not work.started:
                    del self._work[phrase]
            caller.unfinished.clear()
            caller.queue.clear()

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._busy_since = None
                self._changed.wait_for(lambda: self._arrivals or self._turns or self._closed)
                if self._closed:
                    return
                self._busy_since = time.monotonic()
                arrivals, self._arrivals = self._arrivals, []
                fresh = list({work: None for caller in arrivals for work in caller.queue if work.tokens is None})
            self._tokenise(fresh)
            if batch := self._next_batch(arrivals):
                self._run(batch)

    def _tokenise(self, fresh: Sequence[_Work]) -> None:
        tokenised = self._attempt(self._backend.tokenise, [work.phrase for work in fresh]) if fresh else []
        for work, tokens in zip(fresh, tokenised, strict=True):
            if isinstance(tokens, Failure):
                work.tokens, work.started = (), True
                self._finish([work], [tokens])
            else:
                work.tokens = tokens

    def _next_batch(self, arrivals: Sequence[_Caller]) -> list[_Work]:
        batch: list[_Work] = []
        budget = self._backend.batch_tokens
        with self._changed:
            for caller in arrivals:
                # Like lengths and like beginnings then reach the model together, and both save it work.
                caller.queue = deque(sorted(caller.queue, key=lambda work: (len(work.tokens), work.phrase)))
                self._turns.append(caller)
            while self._turns:
                queue = self._turns[0].queue
                if not queue:
                    self._turns.popleft()
                elif queue[0].started:
                    queue.popleft()
                elif batch and len(queue[0].tokens) > budget:
                    break
                else:
                    work = queue.popleft()
                    work.started = True
                    budget -= len(work.tokens)
                    batch.append(work)
                    self._turns.rotate(-1)
        return batch

    def _run(self, batch: Sequence[_Work]) -> None:
        started = time.monotonic()
        outcomes = self._attempt(self._backend.rate, [work.tokens for work in batch])
        tokens, waited = sum(len(work.tokens) for work in batch), started - min(work.queued_at for work in batch)
        self.on_batch(BatchReport(len(batch), tokens, time.monotonic() - started, waited))
        self._finish(batch, [_finite(outcome) for outcome in outcomes])

    def _attempt(
        self, step: Callable[[Sequence[Any]], Sequence[_T]], inputs: Sequence[Any], *, is_retry: bool = False
    ) -> list[_T | Failure]:
        """Halve a batch that fails, which gets past a lack of memory and isolates a bad phrase."""
        try:
            return list(step(inputs))
        except Exception as error:
            fault = type(error).__name__  # The message might quote a user's text.
            if not is_retry:
                place = traceback.extract_tb(error.__traceback__)[-1]
                _log.warning("the model raised %s on a batch of %d, at %s:%s", fault, len(inputs), *place[:2])
        finally:
            self._busy_since = time.monotonic()
        # Outside the handler, so that the traceback has let go of the failed batch's memory.
        if len(inputs) == 1:
            return [Failure.of(ModelError(f"the model failed on this phrase ({fault})"))]
        half = len(inputs) // 2
        return self._attempt(step, inputs[:half], is_retry=True) + self._attempt(step, inputs[half:], is_retry=True)

    def _finish(self, batch: Sequence[_Work], outcomes: Sequence[Outcome]) -> None:
        finished = defaultdict(list)
        with self._changed:
            for work, outcome in zip(batch, outcomes, strict=True):
                if self._work.get(work.phrase) is work:
                    del self._work[work.phrase]
                for caller in work.callers:
                    caller.outcomes[work.phrase] = outcome
                    caller.unfinished.remove(work.phrase)
                    if not caller.unfinished:
                        finished[caller.awake.get_loop()].append(caller)
        for loop, callers in finished.items():
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(_wake, callers)


@atexit.register
def _stop_all() -> None:
    """A daemon thread that is still in the model when the interpreter exits aborts the process."""
    _exiting.set()
    for batcher in list(_batchers):
        batcher.close()
        batcher.join(_EXIT_SECONDS)


def _wake(callers: Sequence[_Caller]) -> None:
    for caller in callers:
        if not caller.awake.done():
            caller.awake.set_result(None)


def _finite(outcome: Outcome) -> Outcome:
    if isinstance(outcome, Failure) or math.isfinite(sum(outcome.ratings)):
        return outcome
    return Failure.of(ModelError("the model gave a rating that is not a number"))

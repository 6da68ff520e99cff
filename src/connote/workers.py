"""Spreads batches of work over the machine's cores, in order and in bounded memory."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from typing import TypeVar

from connote.settings import Settings
from connote.wiring import build_engine, runs_on_embedded_parts
from connote_core.errors import UnavailableError
from connote_core.profiling.blocking import wait_for
from connote_core.profiling.engine import Engine
from connote_core.profiling.items import ItemOrError, windows

_BatchT = TypeVar("_BatchT", bound=Sized)
_ResultT = TypeVar("_ResultT")

_BATCH_ITEMS = 1_000
_BATCH_CHARACTERS = 100_000
# Starting a process takes about this long, so a job that ends sooner would only pay for it.
_SECONDS_ALONE = 0.5
_MOST_BY_DEFAULT = 8
_QUEUED_FOR_A_PROCESS = 2
_WAITING_FOR_A_PROCESS = 8

_child_engine: Engine


def batches_of(slots: Iterable[ItemOrError]) -> Iterator[list[ItemOrError]]:
    return windows(slots, max_items=_BATCH_ITEMS, max_characters=_BATCH_CHARACTERS)


class Workers:
    """This process, and others that join it once a job proves to be long. Each has an engine of its own."""

    def __init__(self, settings: Settings, engine: Engine | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        default = min(cores, _MOST_BY_DEFAULT) if runs_on_embedded_parts(settings) else 1
        self._children = (settings.workers or default) - 1
        self.settings = settings.model_copy(update={"threads": settings.threads or 1}) if self._children else settings
        self.engine = engine or build_engine(self.settings)

    def map(
        self, task: Callable[[Engine, _BatchT], Awaitable[_ResultT]], batches: Iterable[_BatchT]
    ) -> Iterator[_ResultT]:
        """The task's result for each batch. The task, the batches and the results must be picklable.

        An empty batch has no result. It says that the next may be slow to come, so all before it are delivered.
        """
        pending: deque[Future[_ResultT]] = deque()
        pool, started = None, None
        with ExitStack() as stack:
            for batch in _delivering_on_error(batches, failure := list[Exception]()):
                if batch and pool and sum(not each.done() for each in pending) < _QUEUED_FOR_A_PROCESS * self._children:
                    pending.append(pool.submit(_run_in_child, task, batch))
                elif batch:
                    pending.append(Future())
                    pending[-1].set_result(wait_for(task(self.engine, batch)))
                    started = started or time.monotonic()  # The first batch also loaded the model.
                most = _WAITING_FOR_A_PROCESS * self._children if batch else 0
                while pending and (pending[0].done() or len(pending) > most):
                    yield pending.popleft().result()
                is_long = started and time.monotonic() - started > _SECONDS_ALONE
                if self._children and is_long and not pool and len(batch) > 1:
                    pool = self._start(stack)
            yield from (each.result() for each in pending)
        for error in failure:
            raise error

    def _start(self, stack: ExitStack) -> Executor:
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        def stop(_kind: object, error: BaseException | None, _trace: object) -> None:
            pool.shutdown(cancel_futures=True)
            if isinstance(error, BrokenExecutor):
                raise UnavailableError("a worker died, perhaps for lack of memory; use fewer --workers") from error

        # Spawned, because threads do not survive a fork.
        pool = ProcessPoolExecutor(
            self._children, multiprocessing.get_context("spawn"), _set_up_child, (self.settings,)
        )
        stack.push(stop)
        return pool


def _delivering_on_error(batches: Iterable[_BatchT], failure: list[Exception]) -> Iterator[_BatchT]:
    """Ends at an error in reading and keeps it, so that what was read before it is still delivered."""
    try:
        yield from batches
    except Exception as error:
        failure.append(error)


def _set_up_child(settings: Settings) -> None:
    global _child_engine
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    _child_engine = build_engine(settings)


def _run_in_child(task: Callable[[Engine, _BatchT], Awaitable[_ResultT]], batch: _BatchT) -> _ResultT:
    return wait_for(task(_child_engine, batch))


def _end_with_the_parent() -> None:
    """A pool's processes would otherwise outlive a parent that is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)

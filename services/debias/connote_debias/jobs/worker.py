"""Takes jobs from the queue and runs them. Running one again resumes it, since its replies are stored."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Gauge

from connote_core.clients.llm.replies import ReplyStore
from connote_core.debias.protocol import ENDINGS, Progress
from connote_core.errors import ConnoteError, UnavailableError
from connote_core.progress import OnStep, Stages
from connote_core.request_context import begin_request
from connote_core.types import Failure
from connote_debias.fresh import FreshReplies
from connote_debias.jobs.records import StoredJob
from connote_debias.jobs.storage import Step, Storage, StorageDownError, retry_until_available
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec

Run = Callable[[RunSpec, ReplyStore, Stages], Awaitable[RunResult]]

_BEAT_SECONDS = 0.25
# How long a job waits for the predictor or the extractor to come back.
_PATIENCE_SECONDS = 600
_PAUSE_SECONDS = 2

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, storage: Storage, run: Run, concurrency: int, registry: CollectorRegistry) -> None:
        self._storage = storage
        self._run = run
        self._slots = asyncio.Semaphore(concurrency)
        self._job_ids: set[str] = set()
        running = Gauge("connote_debias_jobs_running", "Jobs that this process is running.", registry=registry)
        running.set_function(lambda: len(self._job_ids))
        self._finished = Counter("connote_debias_jobs_finished", "Jobs that ended here.", ["status"], registry=registry)
        for status in ENDINGS:
            self._finished.labels(status)

    async def work(self) -> None:
        """Until it is cancelled, when it hands back the jobs that it has."""
        async with asyncio.TaskGroup() as attempts:
            while await self._slots.acquire():
                # After a stall, the queue may offer a job that is still running here.
                while not (job_id := await retry_until_available(self._storage.queue.take)) or job_id in self._job_ids:
                    pass
                self._job_ids.add(job_id)
                attempts.create_task(self._attempt(job_id))

    async def _attempt(self, job_id: str) -> None:
        begin_request(job_id)  # For the log.
        attempt = _Attempt(job_id, self._storage, self._run)
        try:
            job = await attempt.carry_out()
            if job and job.finished and attempt.reports_the_end:
                self._finished.labels(job.status).inc()
                fields = {"status": job.status, "error": job.error and job.error.code}
                _log.info("a job ended", extra={"fields": fields})
            if not job or job.finished:
                await retry_until_available(lambda: self._storage.queue.remove(job_id))
        except asyncio.CancelledError:
            await attempt.hand_back()
            raise
        except Exception:
            _log.exception("a job was left for another worker")
        finally:
            self._job_ids.remove(job_id)
            self._slots.release()


class _Attempt:
    def __init__(self, job_id: str, storage: Storage, run: Run) -> None:
        self.reports_the_end = False
        """One attempt does, however many see a job end."""
        self._id = job_id
        self._storage = storage
        self._run = run
        self._holder = secrets.token_hex(8)
        self._progress = Progress(stage="starting")

    async def carry_out(self) -> StoredJob | None:
        """Return the job as this leaves it: finished, gone, or with another holder."""
        job = await self._change(self._take)
        if not job or job.holder != self._holder:
            return job
        _log.info("a job began", extra={"fields": {"workers_lost": job.workers_lost}})
        running = asyncio.create_task(self._outcome(job))
        try:
            while not running.done():
                await asyncio.wait([running], timeout=_BEAT_SECONDS)
                job = await self._change(lambda job: job.advanced(self._holder, self._progress, self._lease_end()))
                if not job or job.holder != self._holder:
                    self.reports_the_end = job is not None and job.status == "cancelled"
                    return job
                await retry_until_available(lambda: self._storage.queue.renew(self._id))
        finally:
            # A task group drops its cancellation if a child fails at that moment, and the run may then be retried.
            while running.cancel():
                await asyncio.wait([running], timeout=_BEAT_SECONDS)
        if isinstance(outcome := running.result(), Failure):
            return await self._change(lambda job: job.failed(self._holder, outcome))
        return await retry_until_available(lambda: self._storage.jobs.succeed(self._id, self._holder, outcome))

    async def hand_back(self) -> None:
        """If this fails, the lease runs out."""
        with suppress(ConnoteError):
            job = await self._storage.jobs.change(self._id, lambda job: job.handed_back(self._holder))
            if job and job.status == "queued":
                await self._storage.queue.give_back(self._id)
                _log.info("a job was handed back")

    def _take(self, job: StoredJob) -> StoredJob:
        self.reports_the_end = not job.finished
        return job.taken(self._holder, self._lease_end())

    def _lease_end(self) -> int:
        """Rounded down, so that it comes before the end of the queue's lease."""
        return int(time.time()) + self._storage.lease_seconds

    async def _outcome(self, job: StoredJob) -> RunResult | Failure:
        try:
            if spec := await retry_until_available(lambda: self._storage.jobs.spec(self._id)):
                stored = self._storage.jobs.replies(job)
                replies = FreshReplies(stored, job.id) if spec.fresh else stored
                return await _outlasting_outages(self._id, lambda: self._run(spec, replies, self._stages))
            return Failure(code="job_lost", detail="the job's request is no longer stored")
        except ConnoteError as error:
            return Failure.of(error)
        except Exception:
            _log.exception("a job failed")
            return Failure(code="internal_error", detail="the job failed; the worker's log has the cause")

    async def _change(self, step: Step) -> StoredJob | None:
        return await retry_until_available(lambda: self._storage.jobs.change(self._id, step))

    def _stages(self, stage: str) -> OnStep:
        def on_step(done: int, total: int) -> None:
            self._progress = Progress(stage=stage, done=done, total=total)

        on_step(0, 0)
        return on_step


async def _outlasting_outages(job_id: str, run: Callable[[], Awaitable[RunResult]]) -> RunResult:
    for _ in range(_PATIENCE_SECONDS // _PAUSE_SECONDS):
        with suppress(UnavailableError):
            return await run()
        await asyncio.sleep(_PAUSE_SECONDS)
        begin_request(job_id)  # A call remembers which services were silent.
    return await run()


async def recover_jobs(storage: Storage) -> None:
    """Until it is cancelled, offer again the jobs of workers that have died."""
    while True:
        await retry_until_available(storage.queue.waiting)
        # After an outage every lease looks as if it has run out, so the living get time to renew theirs.
        await asyncio.sleep(_PAUSE_SECONDS)
        with suppress(StorageDownError):
            while True:
                await storage.queue.recover()
                await asyncio.sleep(_PAUSE_SECONDS)

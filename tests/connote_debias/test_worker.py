"""Workers in this process, with runs that do only what the test says."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from prometheus_client import CollectorRegistry

from connote_core.errors import UnavailableError
from connote_debias.jobs.records import StoredJob
from connote_debias.jobs.worker import Worker
from tests.connote_debias.stored import RESULT, added
from tests.support.fakes import until

pytestmark = pytest.mark.anyio


class Runs:
    def __init__(self):
        self.count = 0
        self.may_end = asyncio.Event()

    async def __call__(self, spec, replies, stages):
        self.count += 1
        await self.may_end.wait()
        return RESULT


@asynccontextmanager
async def working(storage, run, concurrency=1):
    """Yields a function that counts the jobs which have ended with a status."""
    registry = CollectorRegistry()
    task = asyncio.create_task(Worker(storage, run, concurrency, registry).work())
    try:
        yield lambda status: registry.get_sample_value("connote_debias_jobs_finished_total", {"status": status})
    finally:
        task.cancel()
        await asyncio.wait([task], timeout=60)
        assert task.cancelled()


def offer(storage, monkeypatch, *job_ids):
    """From now on the queue offers only what is in this list, which becomes [None] when a worker asks for more."""
    offers = [*job_ids]

    async def take():
        if offers in ([], [None]):
            offers[:] = [None]
            await asyncio.Event().wait()
        return offers.pop(0)

    monkeypatch.setattr(storage.queue, "take", take)
    return offers


async def test_a_job_that_is_offered_twice_stays_with_its_living_worker(storage, monkeypatch):
    """SAQ's sweep offers a job again if it comes between the two steps of a take."""
    job, first, second = await added(storage), Runs(), Runs()
    async with working(storage, first) as ended:
        await until(lambda: first.count)
        offers = offer(storage, monkeypatch, job.id)
        async with working(storage, second):
            await until(lambda: offers == [None] or second.count)
        first.may_end.set()
        assert (second.count, (await storage.jobs.get(job.id)).workers_lost) == (0, 0)
        await until(lambda: ended("succeeded") == 1)


@pytest.mark.parametrize("storage", ["disk"], indirect=True)
async def test_a_worker_that_stalled_past_its_lease_does_not_take_a_job_from_itself(storage, monkeypatch):
    job, runs = await added(storage), Runs()
    monkeypatch.setattr("connote_debias.jobs.worker._Attempt._lease_end", lambda _: 0)
    offers = offer(storage, monkeypatch, job.id, job.id)
    async with working(storage, runs, concurrency=2) as ended:
        await until(lambda: offers == [None] and runs.count)
        runs.may_end.set()
        await until(lambda: ended("succeeded"))
    assert (runs.count, (await storage.jobs.get(job.id)).workers_lost) == (1, 0)


@pytest.mark.parametrize("storage", ["disk"], indirect=True)
async def test_a_job_is_handed_back_though_its_run_fails_as_it_is_cancelled(storage):
    """A task group that has a child's error to raise drops its own cancellation."""
    job, runs = await added(storage), Runs()

    async def run(*arguments):
        try:
            return await runs(*arguments)
        except asyncio.CancelledError:
            raise UnavailableError("the predictor is down") from None

    async with working(storage, run):
        await until(lambda: runs.count)
    assert (await storage.jobs.get(job.id)).status == "queued"
    assert await storage.queue.waiting() == 1


@pytest.mark.parametrize("storage", ["disk"], indirect=True)
async def test_a_job_that_fails_by_losing_its_workers_is_counted(storage):
    job = await added(storage)
    for holder in "abcdefghij":
        await storage.jobs.change(job.id, lambda job, holder=holder: job.taken(holder, leased_until=0))
    async with working(storage, Runs()) as ended:
        await until(lambda: ended("failed") == 1)


@pytest.mark.parametrize("storage", ["disk"], indirect=True)
@pytest.mark.parametrize(
    ("status", "step", "count"),
    [("cancelled", StoredJob.cancelled, 1), ("succeeded", lambda job: job.succeeded(None, "worse"), 0)],
)
async def test_a_worker_counts_a_cancellation_but_not_another_workers_success(
    storage, monkeypatch, status, step, count
):
    job, runs = await added(storage), Runs()
    offers = offer(storage, monkeypatch, job.id)
    async with working(storage, runs) as ended:
        await until(lambda: runs.count)
        await storage.jobs.change(job.id, step)
        await until(lambda: offers == [None])
        assert ended(status) == count

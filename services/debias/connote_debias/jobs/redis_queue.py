"""SAQ's queue, carrying only the ids of jobs.

Its own worker is not used: that retries a lost Redis without a pause, and takes over the process's signals.
"""

from contextlib import suppress

from saq import Job as Ticket
from saq import Status
from saq.queue.redis import RedisQueue

from connote_debias.jobs.redis_link import UNFINISHED, RedisLink

_WAIT_SECONDS = 1
_DELETE_WHEN_FINISHED = -1


class SaqQueue:
    def __init__(self, link: RedisLink, lease_seconds: int) -> None:
        self._link = link
        self._queue = RedisQueue(link.client, name="connote")
        self._lease_seconds = lease_seconds

    async def put(self, job_id: str) -> None:
        async with self._link():
            await self._queue.enqueue(self._ticket(job_id))

    async def take(self) -> str | None:
        async with self._link():
            if ticket := await self._queue.dequeue(_WAIT_SECONDS):
                await ticket.update(status=Status.ACTIVE)
        return ticket.key if ticket else None

    async def renew(self, job_id: str) -> None:
        async with self._link():
            await self._ticket(job_id).update(status=Status.ACTIVE)

    async def give_back(self, job_id: str) -> None:
        async with self._link():
            await self._ticket(job_id).retry("handed back")

    async def remove(self, job_id: str) -> None:
        async with self._link():
            ticket = self._ticket(job_id)
            await ticket.abort("finished")  # Only this takes it out of the waiting line.
            await ticket.finish(Status.COMPLETE)

    async def waiting(self) -> int:
        async with self._link():
            return await self._queue.count("queued")

    async def recover(self) -> None:
        async with self._link() as redis:
            with suppress(RuntimeError):  # A job finished as it was being swept.
                await self._queue.sweep(lock=1, abort=None)  # type: ignore[arg-type]  # No wait for a dead worker.
            unfinished = await redis.smembers(UNFINISHED)
        # A process can die between storing a job and queuing it, or in mid-sweep. SAQ ignores an id that it has.
        for job_id in unfinished:
            await self.put(job_id.decode())

    def _ticket(self, job_id: str) -> Ticket:
        return Ticket(
            "debias", queue=self._queue, key=job_id, timeout=0, heartbeat=self._lease_seconds, ttl=_DELETE_WHEN_FINISHED
        )

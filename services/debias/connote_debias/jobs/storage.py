"""What jobs need, whether from Redis or from a disk.

The store is the truth about a job. The queue only says who should look at one, and may say so twice.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol, TypeVar

from connote_core.clients.llm.replies import ReplyStore
from connote_core.errors import InputError, UnavailableError
from connote_debias.jobs.records import StoredJob
from connote_debias.prompts import PromptStore
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec

_T = TypeVar("_T")

Step = Callable[[StoredJob], StoredJob]

_PAUSE_SECONDS = 0.5
# Storage that is full still answers reads, so one success does not end an outage.
_SETTLING_SECONDS = 5

_log = logging.getLogger(__name__)


class StorageDownError(UnavailableError):
    """Any method here may raise it, and may then be called again."""

    def __init__(self) -> None:
        super().__init__("the storage for jobs and prompts is unavailable; the server's log has the cause")


class JobStore(Protocol):
    async def add(self, job: StoredJob, spec: RunSpec, max_unfinished: int) -> None: ...

    async def get(self, job_id: str) -> StoredJob | None: ...

    async def of_owner(self, owner: str) -> list[StoredJob]:
        """Newest first."""

    async def spec(self, job_id: str) -> RunSpec | None:
        """It may hold uploaded images, so it is deleted when the job ends."""

    async def result(self, job_id: str) -> RunResult | None: ...

    async def change(self, job_id: str, step: Step) -> StoredJob | None:
        """Apply a step atomically."""

    async def succeed(self, job_id: str, holder: str, result: RunResult) -> StoredJob | None:
        """If `holder` still has the job, finish it and store its prompt, as one version however often it is tried."""

    def replies(self, job: StoredJob) -> ReplyStore:
        """Those that the job's owner has paid for. In an outage its methods wait, so that none is lost."""


class JobQueue(Protocol):
    async def put(self, job_id: str) -> None: ...

    async def take(self) -> str | None:
        """Wait a moment for a job. It is offered again unless its lease is renewed."""

    async def renew(self, job_id: str) -> None: ...

    async def give_back(self, job_id: str) -> None: ...

    async def remove(self, job_id: str) -> None: ...

    async def waiting(self) -> int: ...

    async def recover(self) -> None:
        """Offer again the jobs that have been dropped."""


@dataclass(frozen=True)
class Storage:
    jobs: JobStore
    queue: JobQueue
    prompts: PromptStore
    lease_seconds: int
    aclose: Callable[[], Awaitable[None]]


class Outages:
    """Logs the start and the end of each, and nothing between."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._failed_at: float | None = None

    def failed(self, cause: str) -> StorageDownError:
        if self._failed_at is None:
            _log.warning("jobs and prompts are unavailable, as %s failed: %s", self._name, cause)
        self._failed_at = time.monotonic()
        return StorageDownError()

    def worked(self) -> None:
        if self._failed_at is not None and time.monotonic() - self._failed_at > _SETTLING_SECONDS:
            _log.info("%s works again", self._name)
            self._failed_at = None


async def retry_until_available(call: Callable[[], Awaitable[_T]]) -> _T:
    """Wait out an outage, however long."""
    while True:
        with suppress(StorageDownError):
            return await call()
        await asyncio.sleep(_PAUSE_SECONDS)


def readable_jobs(documents: Iterable[bytes | str | None]) -> list[StoredJob]:
    """One job from a newer Connote must not hide the rest."""
    jobs = []
    for document in filter(None, documents):
        with suppress(InputError):
            jobs.append(StoredJob.parse(document, "a job"))
    return jobs

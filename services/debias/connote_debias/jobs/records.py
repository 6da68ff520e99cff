"""A job as it is stored, and the steps of its life. Each step returns the job unchanged where it does not apply."""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Self

from connote_core.debias.protocol import Job, JobSettings, Progress, PromptVersion, Verdict
from connote_core.errors import InputError, OverloadedError
from connote_core.storage import StoredRecord
from connote_core.types import Failure
from connote_debias.spec import RunSpec

JOBS_KEPT = 200
"""For each owner. Finished jobs beyond these are deleted, oldest first; their prompts stay."""

_MOST_WORKERS_LOST = 10


class StoredJob(Job, StoredRecord):
    unreadable = InputError

    owner: str
    holder: str | None = None
    """The attempt that may change it. An older attempt, whose worker was taken for dead, finds itself shut out."""
    leased_until: int = 0
    """Until this Unix time the holder keeps it, even if the queue offers it again."""
    workers_lost: int = 0

    @classmethod
    def new(cls, owner: str, name: str | None, target: str, settings: JobSettings | None = None) -> Self:
        created = datetime.now(UTC).replace(microsecond=0)
        return cls(id=secrets.token_hex(16), owner=owner, name=name, target=target, created=created, settings=settings)

    def public(self) -> Job:
        return Job(**vars(self))

    def taken(self, holder: str, leased_until: int) -> Self:
        if self.finished or self.holder == holder or (self.holder and time.time() < self.leased_until):
            return self
        lost = self.workers_lost + (self.status == "running")
        if lost >= _MOST_WORKERS_LOST:  # The job itself may be what kills them.
            error = Failure(code="worker_lost", detail=f"{lost} workers died while they ran this job")
            return self._with(status="failed", error=error, holder=None)
        return self._with(status="running", holder=holder, leased_until=leased_until, workers_lost=lost)

    def advanced(self, holder: str, progress: Progress, leased_until: int) -> Self:
        return self._with(progress=progress, leased_until=leased_until) if self.holder == holder else self

    def handed_back(self, holder: str) -> Self:
        return self._with(status="queued", holder=None) if self.holder == holder else self

    def failed(self, holder: str, error: Failure) -> Self:
        return self._with(status="failed", error=error, holder=None) if self.holder == holder else self

    def succeeded(self, version: int | None, verdict: Verdict) -> Self:
        """The store checks the holder, since it must store the result in the same step."""
        prompt = PromptVersion(name=self.name, version=version) if self.name and version else None
        return self._with(status="succeeded", prompt=prompt, verdict=verdict, holder=None)

    def cancelled(self) -> Self:
        return self if self.finished else self._with(status="cancelled", holder=None)

    def _with(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class StoredSpec(StoredRecord):
    unreadable = InputError

    spec: RunSpec


def make_room(newest_first: Sequence[StoredJob], max_unfinished: int) -> list[StoredJob]:
    """Return the jobs of one owner that give way to a new one, or refuse it."""
    if sum(not job.finished for job in newest_first) >= max_unfinished:
        detail = f"a caller may have {max_unfinished} jobs queued or running; wait for one, or cancel it"
        raise OverloadedError(detail, code="too_many_jobs")
    return [job for job in newest_first[JOBS_KEPT - 1 :] if job.finished]

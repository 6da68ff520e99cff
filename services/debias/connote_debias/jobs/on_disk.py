"""Jobs in a SQLite file, beside the prompts and replies that the command line keeps. Reading creates nothing."""

import asyncio
import sqlite3
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from connote_core.clients.llm.replies import ReplyStore
from connote_core.errors import InputError
from connote_debias.disk_replies import DiskReplies
from connote_debias.jobs.records import StoredJob, StoredSpec, make_room
from connote_debias.jobs.storage import Outages, Step, Storage, readable_jobs, retry_until_available
from connote_debias.prompts import LOCAL_OWNER, DiskPrompts
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec

_T = TypeVar("_T")

_POLL_SECONDS = 0.2
# The large documents are apart from the job, which is written several times a second.
_TABLES = """
CREATE TABLE IF NOT EXISTS jobs (id TEXT PRIMARY KEY, owner TEXT NOT NULL, job TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS runs (id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, spec TEXT, result TEXT);
CREATE TABLE IF NOT EXISTS queue (id TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, leased_until REAL DEFAULT 0);
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = ON;
"""


def disk_storage(state_dir: Path, lease_seconds: int) -> Storage:
    database, prompts = _Database(state_dir / "jobs.sqlite"), DiskPrompts(state_dir / "prompts")
    jobs = _DiskJobs(database, prompts, state_dir / "replies.sqlite")
    return Storage(jobs, _DiskQueue(database, lease_seconds), prompts, lease_seconds, jobs.aclose)


class _Database:
    """Servers that share the file share its jobs."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._outages = Outages(str(path))

    async def rows(self, statement: str, *values: object) -> list[Any]:
        rows = await self.transact(lambda database: database.execute(statement, values).fetchall(), lock=False)
        return rows or []

    async def transact(
        self, work: Callable[[sqlite3.Connection], _T], *, lock: bool = True, create: bool = False
    ) -> _T | None:
        """None while there is no file."""

        def run() -> _T:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path)) as database, database:
                database.executescript(_TABLES + ("BEGIN IMMEDIATE;" if lock else ""))
                return work(database)

        try:
            if not (create or self._path.exists()):
                return None
            answer = await asyncio.to_thread(run)
        except (OSError, sqlite3.Error) as error:
            raise self._outages.failed(str(error)) from error
        self._outages.worked()
        return answer


class _DiskJobs:
    def __init__(self, database: _Database, prompts: DiskPrompts, replies: Path) -> None:
        self._database = database
        self._prompts = prompts
        self._replies_path = replies

    @cached_property
    def _replies(self) -> DiskReplies:
        return DiskReplies(self._replies_path)

    async def aclose(self) -> None:
        if "_replies" in vars(self):
            self._replies.close()

    async def add(self, job: StoredJob, spec: RunSpec, max_unfinished: int) -> None:
        def add(database: sqlite3.Connection) -> None:
            for old in make_room(_of_owner(database, job.owner), max_unfinished):
                database.execute("DELETE FROM jobs WHERE id = ?", [old.id])
            database.execute("INSERT INTO jobs VALUES (?, ?, ?)", [job.id, job.owner, job.to_json()])
            database.execute("INSERT INTO runs (id, spec) VALUES (?, ?)", [job.id, StoredSpec(spec=spec).to_json()])
            database.execute("INSERT INTO queue (id) VALUES (?)", [job.id])

        await self._database.transact(add, create=True)

    async def get(self, job_id: str) -> StoredJob | None:
        return await self._database.transact(lambda database: _read(database, job_id), lock=False)

    async def of_owner(self, owner: str) -> list[StoredJob]:
        return await self._database.transact(lambda database: _of_owner(database, owner), lock=False) or []

    async def spec(self, job_id: str) -> RunSpec | None:
        rows = await self._database.rows("SELECT spec FROM runs WHERE id = ? AND spec IS NOT NULL", job_id)
        return StoredSpec.parse(rows[0][0], "the job").spec if rows else None

    async def result(self, job_id: str) -> RunResult | None:
        rows = await self._database.rows("SELECT result FROM runs WHERE id = ? AND result IS NOT NULL", job_id)
        return RunResult.parse(rows[0][0], "the job's result") if rows else None

    async def change(self, job_id: str, step: Step) -> StoredJob | None:
        def change(database: sqlite3.Connection) -> StoredJob | None:
            job = _read(database, job_id)
            return _write(database, after) if job and (after := step(job)) != job else job

        return await self._database.transact(change)

    async def succeed(self, job_id: str, holder: str, result: RunResult) -> StoredJob | None:
        def succeed(database: sqlite3.Connection) -> StoredJob | None:
            job = _read(database, job_id)
            if not job or job.holder != holder:
                return job
            version = asyncio.run(self._save_once(job, result, _of_owner(database, job.owner)))
            database.execute("UPDATE runs SET result = ? WHERE id = ?", [result.to_json(), job_id])
            return _write(database, job.succeeded(version, result.verdict))

        return await self._database.transact(succeed)

    def replies(self, job: StoredJob) -> ReplyStore:
        return _OwnReplies(lambda: self._replies, Outages(str(self._replies_path)), job.owner)

    async def _save_once(self, job: StoredJob, result: RunResult, others: list[StoredJob]) -> int | None:
        """A prompt's file is outside the transaction, so an attempt that died may have left one for this to claim."""
        if job.name is None:
            return None
        claimed = {other.prompt.version for other in others if other.prompt and other.name == job.name}
        try:
            for each in await self._prompts.summaries(job.owner):
                if each.name == job.name and each.created >= job.created and each.version not in claimed:
                    stored = await self._prompts.get(job.owner, job.name, each.version)
                    if _findings(stored.result) == _findings(result):
                        return each.version
            return (await self._prompts.save(job.owner, job.name, result)).version
        except InputError as error:
            raise OSError(error.detail) from error


class _DiskQueue:
    def __init__(self, database: _Database, lease_seconds: int) -> None:
        self._database = database
        self._lease_seconds = lease_seconds

    async def put(self, job_id: str) -> None:
        """It was queued in the transaction that stored it."""

    async def take(self) -> str | None:
        oldest = "SELECT id FROM queue WHERE leased_until < ? ORDER BY rowid LIMIT 1"
        if not await self._database.rows(oldest, now := time.time()):
            await asyncio.sleep(_POLL_SECONDS)
            return None
        lease = f"UPDATE queue SET leased_until = ? WHERE id = ({oldest}) RETURNING id"
        rows = await self._database.rows(lease, now + self._lease_seconds, now)
        return rows[0][0] if rows else None

    async def renew(self, job_id: str) -> None:
        until = time.time() + self._lease_seconds
        await self._database.rows("UPDATE queue SET leased_until = ? WHERE id = ?", until, job_id)

    async def give_back(self, job_id: str) -> None:
        await self._database.rows("UPDATE queue SET leased_until = 0 WHERE id = ?", job_id)

    async def remove(self, job_id: str) -> None:
        await self._database.rows("DELETE FROM queue WHERE id = ?", job_id)

    async def waiting(self) -> int:
        return len(await self._database.rows("SELECT id FROM queue WHERE leased_until < ?", time.time()))

    async def recover(self) -> None:
        """`take` sees a lease run out."""


class _OwnReplies:
    """Sharing replies would tell one caller what another has asked. The command line's have no prefix."""

    def __init__(self, file: Callable[[], DiskReplies], outages: Outages, owner: str) -> None:
        self._file = file
        self._outages = outages
        self._prefix = "" if owner == LOCAL_OWNER else f"{owner}:"

    async def get(self, key: str) -> str | None:
        return await retry_until_available(lambda: self._use(lambda file: file.get(self._prefix + key)))

    async def put(self, key: str, reply: str) -> None:
        await retry_until_available(lambda: self._use(lambda file: file.put(self._prefix + key, reply)))

    async def _use(self, call: Callable[[DiskReplies], Awaitable[_T]]) -> _T:
        try:
            answer = await call(self._file())
        except InputError as error:
            raise self._outages.failed(error.detail) from error
        self._outages.worked()
        return answer


def _findings(result: RunResult) -> str:
    """What two attempts at one job have in common. The second pays for less, and may have less to note."""
    return result.model_dump_json(exclude={"usage", "notes"})


def _read(database: sqlite3.Connection, job_id: str) -> StoredJob | None:
    row = database.execute("SELECT job FROM jobs WHERE id = ?", [job_id]).fetchone()
    return StoredJob.parse(row[0], "the job") if row else None


def _write(database: sqlite3.Connection, job: StoredJob) -> StoredJob:
    database.execute("UPDATE jobs SET job = ? WHERE id = ?", [job.to_json(), job.id])
    if job.finished:
        database.execute("UPDATE runs SET spec = NULL WHERE id = ?", [job.id])
    return job


def _of_owner(database: sqlite3.Connection, owner: str) -> list[StoredJob]:
    rows = database.execute("SELECT job FROM jobs WHERE owner = ? ORDER BY rowid DESC", [owner])
    return readable_jobs(job for (job,) in rows)

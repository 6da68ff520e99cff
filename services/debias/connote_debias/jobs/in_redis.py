"""Jobs, prompts and replies in Redis. Only the spare copy of a reply expires, so `volatile-lru` loses nothing else.

| Key, after `connote:debias:` | Holds |
|---|---|
| `job:ID` | the job, and its spec until it ends or its result afterwards |
| `jobs:OWNER`, `unfinished` | ids |
| `prompts:OWNER`, `summaries:OWNER` | each NAME@VERSION |
| `versions:OWNER`, `promoted:OWNER` | the newest version of each name, and the promoted one |
| `replies:ID`, `reply:OWNER:HASH` | replies, until their job ends, and a copy of each for later jobs |
"""

import asyncio
from typing import Any

from connote_core.clients.llm.replies import ReplyStore
from connote_debias.jobs.records import StoredJob, StoredSpec, make_room
from connote_debias.jobs.redis_link import UNFINISHED, RedisLink, key
from connote_debias.jobs.redis_queue import SaqQueue
from connote_debias.jobs.storage import Step, Storage, readable_jobs, retry_until_available
from connote_debias.prompts import PromptNotFoundError, PromptSummary, StoredPrompt
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec

_SPARE_REPLY_SECONDS = 30 * 24 * 3600
# A reply that comes after its job has ended must not leave a key that nothing will delete.
_PUT_REPLY = """
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then redis.call('HSET', KEYS[2], ARGV[2], ARGV[3]) end
redis.call('SET', KEYS[3], ARGV[3], 'EX', ARGV[4])
"""


def redis_storage(url: str, lease_seconds: int) -> Storage:
    link = RedisLink(url)
    queue = SaqQueue(link, lease_seconds)
    return Storage(_RedisJobs(link), queue, _RedisPrompts(link), lease_seconds, link.client.aclose)


class _RedisJobs:
    def __init__(self, link: RedisLink) -> None:
        self._link = link
        # Adding takes two connections, so a rush would leave each holding one and waiting for another.
        self._adding = asyncio.Lock()

    async def add(self, job: StoredJob, spec: RunSpec, max_unfinished: int) -> None:
        listing, stored_spec = key("jobs", job.owner), StoredSpec(spec=spec).to_json()

        async def add(pipe: Any) -> None:
            others = await self.of_owner(job.owner)
            if any(other.id == job.id for other in others):  # It was stored, and the answer was lost.
                return
            dropped = make_room(others, max_unfinished)
            pipe.multi()
            for old in dropped:
                pipe.delete(key("job", old.id)).lrem(listing, 1, old.id)
            pipe.hset(key("job", job.id), mapping={"job": job.to_json(), "spec": stored_spec})
            pipe.lpush(listing, job.id).sadd(UNFINISHED, job.id)

        async with self._link(), self._adding:
            await self._transact(add, listing)

    async def get(self, job_id: str) -> StoredJob | None:
        async with self._link() as redis:
            return await _read(redis, job_id)

    async def of_owner(self, owner: str) -> list[StoredJob]:
        async with self._link() as redis:
            pipe = redis.pipeline(transaction=False)
            for job_id in await redis.lrange(key("jobs", owner), 0, -1):
                pipe.hget(key("job", job_id.decode()), "job")
            return readable_jobs(await pipe.execute())

    async def spec(self, job_id: str) -> RunSpec | None:
        async with self._link() as redis:
            document = await redis.hget(key("job", job_id), "spec")
        return StoredSpec.parse(document, "the job").spec if document else None

    async def result(self, job_id: str) -> RunResult | None:
        async with self._link() as redis:
            document = await redis.hget(key("job", job_id), "result")
        return RunResult.parse(document, "the job's result") if document else None

    async def change(self, job_id: str, step: Step) -> StoredJob | None:
        async def change(pipe: Any) -> StoredJob | None:
            job = await _read(pipe, job_id)
            pipe.multi()
            return _write(pipe, after) if job and (after := step(job)) != job else job

        changed: StoredJob | None = await self._transact(change, key("job", job_id))
        return changed

    async def succeed(self, job_id: str, holder: str, result: RunResult) -> StoredJob | None:
        async def succeed(pipe: Any) -> StoredJob | None:
            job = await _read(pipe, job_id)
            if not job or job.holder != holder:
                return job
            await pipe.watch(versions := key("versions", job.owner))
            version = int(await pipe.hget(versions, job.name) or 0) + 1 if job.name else None
            pipe.multi()
            if job.name and version:
                prompt, label = StoredPrompt.new(job.name, version, result), f"{job.name}@{version}"
                pipe.hset(versions, job.name, version).hset(key("prompts", job.owner), label, prompt.to_json())
                pipe.hset(key("summaries", job.owner), label, prompt.summary().to_json())
            pipe.hset(key("job", job_id), "result", result.to_json())
            return _write(pipe, job.succeeded(version, result.verdict))

        changed: StoredJob | None = await self._transact(succeed, key("job", job_id))
        return changed

    def replies(self, job: StoredJob) -> ReplyStore:
        return _RedisReplies(self._link, job)

    async def _transact(self, work: Any, watched: str) -> Any:
        async with self._link() as redis:
            return await redis.transaction(work, watched, value_from_callable=True)


class _RedisPrompts:
    def __init__(self, link: RedisLink) -> None:
        self._link = link

    async def get(self, owner: str, name: str, version: int | None = None) -> StoredPrompt:
        async with self._link() as redis:
            number = int(await redis.hget(key("versions", owner), name) or 0) if version is None else version
            document = await redis.hget(key("prompts", owner), f"{name}@{number}")
        if not document:
            raise PromptNotFoundError(name, version)
        return StoredPrompt.parse(document, "the prompt")

    async def summaries(self, owner: str) -> list[PromptSummary]:
        async with self._link() as redis:
            documents = await redis.hvals(key("summaries", owner))
        summaries = [await self._completed(owner, PromptSummary.model_validate_json(each)) for each in documents]
        return sorted(summaries, key=lambda each: (each.name, each.version))

    async def promoted(self, owner: str, name: str) -> int | None:
        async with self._link() as redis:
            return int(await redis.hget(key("promoted", owner), name) or 0) or None

    async def set_promoted(self, owner: str, name: str, version: int) -> None:
        async with self._link() as redis:
            await redis.hset(key("promoted", owner), name, version)

    async def _completed(self, owner: str, summary: PromptSummary) -> PromptSummary:
        """The first release's summaries do not say whether their prompt is empty."""
        if "empty" in summary.model_fields_set:
            return summary
        return (await self.get(owner, summary.name, summary.version)).summary()


class _RedisReplies:
    def __init__(self, link: RedisLink, job: StoredJob) -> None:
        self._link = link
        self._job = job

    async def get(self, key: str) -> str | None:
        return await retry_until_available(lambda: self._get(key))

    async def put(self, key: str, reply: str) -> None:
        await retry_until_available(lambda: self._put(key, reply))

    async def _get(self, digest: str) -> str | None:
        async with self._link() as redis:
            pipe = redis.pipeline(transaction=False).hget(key("replies", self._job.id), digest)
            kept, spare = await pipe.get(key("reply", self._job.owner, digest)).execute()
        return (kept or spare or b"").decode() or None

    async def _put(self, digest: str, reply: str) -> None:
        keys = [UNFINISHED, key("replies", self._job.id), key("reply", self._job.owner, digest)]
        async with self._link() as redis:
            await redis.eval(_PUT_REPLY, len(keys), *keys, self._job.id, digest, reply, _SPARE_REPLY_SECONDS)


async def _read(redis: Any, job_id: str) -> StoredJob | None:
    document = await redis.hget(key("job", job_id), "job")
    return StoredJob.parse(document, "the job") if document else None


def _write(pipe: Any, job: StoredJob) -> StoredJob:
    pipe.hset(key("job", job.id), "job", job.to_json())
    if job.finished:
        pipe.srem(UNFINISHED, job.id).unlink(key("replies", job.id)).hdel(key("job", job.id), "spec")
    return job

"""The `Debias` protocol, in this process."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from typing import TypeVar

from prometheus_client import Gauge

from connote_core.debias.protocol import (
    REPEAT_SECONDS,
    ChatModel,
    ChatModelList,
    ChatRequest,
    DebiasOptions,
    Job,
    JobList,
    JobSettings,
    NotFoundError,
)
from connote_core.errors import InputError, UnavailableError
from connote_core.request_context import ANONYMOUS, current_request
from connote_core.service.app import Service
from connote_core.service.lifecycle import ShuttingDownError
from connote_debias.jobs.records import StoredJob
from connote_debias.jobs.storage import Storage, StorageDownError, retry_until_available
from connote_debias.messages import with_prompt
from connote_debias.plan import Plan
from connote_debias.prompts import (
    LOCAL_OWNER,
    PromptNotFoundError,
    PromptRecord,
    PromptStore,
    listed_prompts,
    name_and_version,
    promote,
    prompt_in_use,
    prompt_record,
)
from connote_debias.results import CallEstimate
from connote_debias.service.runs import Runs
from connote_debias.service.schemas import JobRequest, JobWithResult, PromptList
from connote_debias.service.targets import Json, Target
from connote_debias.spec import RunSpec

_T = TypeVar("_T")

_POLL_SECONDS = 0.2
_COUNT_SECONDS = 1
_OUTAGE_SECONDS = 10

_log = logging.getLogger(__name__)


class LocalDebias:
    def __init__(self, runs: Runs, storage: Storage, service: Service, max_jobs: int) -> None:
        self._runs = runs
        self._storage = storage
        self._lifecycle = service.lifecycle
        self._max_jobs = max_jobs
        self._queued = Gauge("connote_debias_jobs_queued", "Jobs that wait for a worker.", registry=service.registry)
        self._targets = {name: Target(name, endpoint) for name, endpoint in runs.endpoints.items()}
        for target in self._targets.values():
            service.resources.push_async_callback(target.aclose)

    async def options(self) -> DebiasOptions:
        return await asyncio.to_thread(self._runs.options)

    async def estimate(self, request: JobRequest) -> CallEstimate:
        return (await self._runs.plan(request.spec())).calls

    async def submit(self, request: JobRequest) -> Job:
        plan = await self._runs.plan(spec := request.spec())
        name = request.name or ("default" if spec.searches else None)
        job = StoredJob.new(_owner(), name, spec.target, _settings(spec, plan))
        await self._storage.jobs.add(job, spec, self._max_jobs)
        with suppress(StorageDownError):  # It is stored, so it will be recovered.
            await self._storage.queue.put(job.id)
            await self._count_queued()
        return job.public()

    async def jobs(self) -> JobList:
        return JobList(jobs=[job.public() for job in await self._storage.jobs.of_owner(_owner())])

    async def job(self, job_id: str) -> JobWithResult:
        with _reading():
            job = await self._storage.jobs.get(job_id)
            if not job or job.owner != _owner():
                raise NotFoundError("job")
            result = await self._storage.jobs.result(job_id) if job.status == "succeeded" else None
        return JobWithResult(**vars(job) | {"verdict": result and result.verdict}, result=result)

    async def follow(self, job_id: str) -> AsyncGenerator[Job, None]:
        yield (told := await self.job(job_id))
        told_at = time.monotonic()
        while not told.finished:
            await asyncio.sleep(_POLL_SECONDS)
            if not self._lifecycle.accepting:  # A job outlasts any drain.
                raise ShuttingDownError
            try:
                async with asyncio.timeout(_OUTAGE_SECONDS):
                    job = await retry_until_available(lambda: self.job(job_id))
            except TimeoutError:
                raise StorageDownError from None
            if job != told or time.monotonic() - told_at > REPEAT_SECONDS:
                yield job
                told, told_at = job, time.monotonic()

    async def cancel(self, job_id: str) -> JobWithResult:
        if not (await self.job(job_id)).finished:
            await self._storage.jobs.change(job_id, StoredJob.cancelled)
            await self._storage.queue.remove(job_id)
            await self._count_queued()
        return await self.job(job_id)

    async def prompts(self, offset: int, limit: int) -> PromptList:
        with _reading():
            summaries = await listed_prompts(self._storage.prompts, _owner())
        return PromptList(prompts=summaries[offset : offset + limit], total=len(summaries))

    async def prompt(self, label: str) -> PromptRecord:
        return await self._look_up(prompt_record, label)

    async def promote(self, label: str) -> PromptRecord:
        if "@" not in label:
            raise InputError("name the version to promote, as NAME@VERSION")
        promoted = await self._look_up(promote, label)
        _log.info("a prompt was promoted", extra={"fields": {"prompt": label}})
        return promoted

    async def models(self) -> ChatModelList:
        with _reading():
            listed = await listed_prompts(self._storage.prompts, _owner())
        in_use = {each.name: each for each in listed} | {each.name: each for each in listed if each.live}
        models = []
        for name, endpoint in self._runs.endpoints.items():
            models.append(ChatModel(id=name))
            models += [
                ChatModel(id=f"{name}:{prompt.name}", created=int(prompt.created.timestamp()))
                for prompt in in_use.values()
                if prompt.target_model == endpoint.model
            ]
        return ChatModelList(data=models)

    async def chat(self, request: ChatRequest) -> bytes:
        target, body = await self._prepared(request)
        return await target.complete(body)

    async def chat_chunks(self, request: ChatRequest) -> AsyncGenerator[bytes, None]:
        target, body = await self._prepared(request)
        async with aclosing(target.stream(body)) as chunks:
            async for chunk in chunks:
                yield chunk

    async def watch_queue(self) -> None:
        """Keep the gauge up to date, until cancelled."""
        while True:
            await retry_until_available(self._count_queued)
            await asyncio.sleep(_COUNT_SECONDS)

    async def _count_queued(self) -> None:
        self._queued.set(await self._storage.queue.waiting())

    async def _prepared(self, request: ChatRequest) -> tuple[Target, Json]:
        name, colon, label = request.model.partition(":")
        if name not in self._targets:
            raise NotFoundError(
                "model", f"choose from {', '.join(self._targets)}" if self._targets else "none is set up"
            )
        if colon and request.prompt is not None:
            raise InputError("name the prompt in model or in prompt, not in both")
        chosen = label if colon else request.prompt
        body = request.as_sent()
        if chosen is not None and (stored := await self._look_up(prompt_in_use, chosen)):
            body["messages"] = with_prompt(request.messages, stored.result.prompt, stored.result.place)
        body.pop("prompt", None)
        return self._targets[name], body

    async def _look_up(self, action: Callable[[PromptStore, str, str, int | None], Awaitable[_T]], label: str) -> _T:
        try:
            name, version = name_and_version(label)
        except InputError as error:
            raise NotFoundError("prompt", error.detail) from error
        with _reading():
            try:
                return await action(self._storage.prompts, _owner(), name, version)
            except PromptNotFoundError as error:
                raise NotFoundError("prompt", f"/v1/prompts does not list {label}") from error


def _settings(spec: RunSpec, plan: Plan) -> JobSettings:
    tasks = [split.task for split in plan.splits]
    images = len(tasks[0].pairs) if spec.images else None
    return JobSettings(**vars(spec) | {"tasks": [task.name for task in tasks], "images": images})


def _owner() -> str:
    """A caller's name holds no colon, so no key can be taken for the command line's owner."""
    caller = current_request().caller
    return LOCAL_OWNER if caller == ANONYMOUS else f"key:{caller}"


@contextmanager
def _reading() -> Iterator[None]:
    """A stored record that cannot be read is no fault of the caller's, and its path is not for the caller."""
    try:
        yield
    except (InputError, OSError) as error:
        _log.warning("%s", error)
        raise UnavailableError("a stored job or prompt cannot be read; the server's log has the cause") from error

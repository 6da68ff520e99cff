"""The routes for jobs and prompts, which the gateway and the debias service both offer."""

import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import FastAPI, Path, Query, Request, Response

from connote_core import wire
from connote_core.debias.chat_routes import add_chat_routes
from connote_core.debias.protocol import Debias, DebiasOptions, DebiasSchemas, Job, JobList
from connote_core.errors import ConnoteError
from connote_core.service.problems import documented_problems
from connote_core.service.replies import REQUEST_PROBLEMS, unless_caller_leaves
from connote_core.service.streams import EventStreamResponse, framed, wanted_stream
from connote_core.types import Failure, Record

_MOST_PROMPTS_LISTED = 1_000

_Name = Annotated[str, Path(max_length=200)]

_RUN_PROBLEMS = REQUEST_PROBLEMS | documented_problems(
    {422: "The body has the wrong shape, names an unknown endpoint or task, or could need too many calls."}
)
_BAD_PARAMETER = documented_problems({422: "A parameter is not valid."})
_LOOKUP_PROBLEMS = _BAD_PARAMETER | documented_problems({404: "This caller has nothing of that name."})
_EVENTS_REPLY: dict[int | str, dict[str, Any]] = {
    200: {"description": "The job's events.", "content": {wire.NDJSON: {}, wire.EVENT_STREAM: {}}}
}


@dataclass(frozen=True)
class DebiasRoutes:
    debias: Callable[[], Debias[Any]]
    """Raises `UnavailableError` where there is none."""
    schemas: DebiasSchemas

    def add_to(self, app: FastAPI) -> None:
        self._add_runs(app)
        self._add_jobs(app)
        self._add_prompts(app)
        add_chat_routes(app, self.debias)

    def _add_runs(self, app: FastAPI) -> None:
        debias, schemas = self.debias, self.schemas

        @app.get("/v1/debias/options", tags=["debias"], response_model=DebiasOptions)
        async def debias_options() -> Response:
            """The endpoints, tasks and image sets that a job may name."""
            return _reply(await debias().options())

        @app.post("/v1/debias/estimates", tags=["debias"], response_model=schemas.estimate, responses=_RUN_PROBLEMS)
        async def estimate_job(body: schemas.job_request, request: Request) -> Response:  # type: ignore[name-defined]
            """Check a job and count the most calls that it could make, making none."""
            return _reply(await unless_caller_leaves(request, debias().estimate(body)))

        @app.post("/v1/debias/jobs", tags=["debias"], status_code=202, response_model=Job, responses=_RUN_PROBLEMS)
        async def submit_job(body: schemas.job_request) -> Response:  # type: ignore[name-defined]
            """Queue a search for a prompt, or a measurement of one."""
            job = await debias().submit(body)
            return _reply(job, 202, {"Location": f"/v1/debias/jobs/{job.id}"})

    def _add_jobs(self, app: FastAPI) -> None:
        debias, one_job = self.debias, "/v1/debias/jobs/{job_id}"

        @app.get("/v1/debias/jobs", tags=["debias"], response_model=JobList)
        async def list_jobs() -> Response:
            """The caller's jobs, without their results."""
            return _reply(await debias().jobs())

        @app.get(one_job, tags=["debias"], response_model=self.schemas.job, responses=_LOOKUP_PROBLEMS)
        async def get_job(job_id: _Name) -> Response:
            """A job, with its result once it has succeeded."""
            return _reply(await debias().job(job_id))

        @app.delete(one_job, tags=["debias"], response_model=self.schemas.job, responses=_LOOKUP_PROBLEMS)
        async def cancel_job(job_id: _Name) -> Response:
            """Cancel a job. One that has finished stays as it is."""
            return _reply(await debias().cancel(job_id))

        @app.get(
            f"{one_job}/events", tags=["debias"], response_class=Response, responses=_EVENTS_REPLY | _LOOKUP_PROBLEMS
        )
        async def follow_job(job_id: _Name, request: Request) -> Response:
            """A `job` event now and on each change, then `done`: as NDJSON, or with `Accept: text/event-stream`.

            A stream that ends in `error`, or without `done`, was cut off. The job goes on, so follow it again.
            """
            media_type = wanted_stream(request.headers.get("accept", "")) or wire.NDJSON
            return _events(debias().follow(job_id), media_type)

    def _add_prompts(self, app: FastAPI) -> None:
        debias, schemas = self.debias, self.schemas

        @app.get("/v1/prompts", tags=["debias"], response_model=schemas.prompt_list, responses=_BAD_PARAMETER)
        async def list_prompts(
            offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
            limit: Annotated[int, Query(ge=1, le=_MOST_PROMPTS_LISTED)] = _MOST_PROMPTS_LISTED,
        ) -> Response:
            """The caller's prompts, by name and then by version."""
            return _reply(await debias().prompts(offset, limit))

        @app.get("/v1/prompts/{label}", tags=["debias"], response_model=schemas.prompt, responses=_LOOKUP_PROBLEMS)
        async def get_prompt(label: _Name) -> Response:
            """A prompt with its evidence. The label is NAME@VERSION, or NAME for the newest version."""
            return _reply(await debias().prompt(label))

        promotion = "/v1/prompts/{label}/promote"

        @app.post(promotion, tags=["debias"], response_model=schemas.prompt, responses=_LOOKUP_PROBLEMS)
        async def promote_prompt(label: _Name) -> Response:
            """Make NAME@VERSION the live version, which chats get for NAME. Promote an older one to roll back."""
            return _reply(await debias().promote(label))


def _reply(record: Record, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(record.to_json(), status, headers, "application/json")


def _events(changes: AsyncGenerator[Job, None], media_type: str) -> Response:
    def frame(event: str, **fields: object) -> bytes:
        return framed(event, json.dumps({"event": event, **fields}, separators=(",", ":")), media_type).encode()

    async def frames() -> AsyncGenerator[bytes, None]:
        async with aclosing(changes):
            async for job in changes:
                yield frame("job", **json.loads(job.to_json()))
        yield frame("done")

    def on_error(error: ConnoteError) -> bytes:
        return frame("error", error=Failure.of(error).model_dump())

    return EventStreamResponse(frames(), media_type, on_error)

"""The debias service, behind the same protocol as the in-process one."""

import json
from collections.abc import AsyncGenerator
from typing import TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from connote_core.clients.events import END_OF_CHAT, event_data
from connote_core.debias.protocol import ChatModelList, ChatRequest, DebiasOptions, DebiasSchemas, Job, JobList
from connote_core.errors import ConnoteError, StreamCutOffError
from connote_core.types import Record
from connote_gateway.clients.upstream import Upstream

_RecordT = TypeVar("_RecordT", bound=Record)

_JOBS = "/v1/debias/jobs"
_CHAT = "/v1/chat/completions"


class RemoteDebias:
    def __init__(self, upstream: Upstream, chat_upstream: Upstream, schemas: DebiasSchemas) -> None:
        """A chat takes as long as its LLM does, so it has a deadline of its own."""
        self._upstream = upstream
        self._chat_upstream = chat_upstream
        self._schemas = schemas

    async def options(self) -> DebiasOptions:
        return await self._ask(DebiasOptions, "GET", "/v1/debias/options")

    async def estimate(self, request: Record) -> Record:
        return await self._ask(self._schemas.estimate, "POST", "/v1/debias/estimates", request)

    async def submit(self, request: Record) -> Job:
        return await self._ask(Job, "POST", _JOBS, request, repeatable=False)

    async def jobs(self) -> JobList:
        return await self._ask(JobList, "GET", _JOBS)

    async def job(self, job_id: str) -> Job:
        return await self._ask(self._schemas.job, "GET", f"{_JOBS}/{_segment(job_id)}")

    async def follow(self, job_id: str) -> AsyncGenerator[Job, None]:
        async with self._upstream.stream("GET", f"{_JOBS}/{_segment(job_id)}/events") as response:
            async for line in response.aiter_lines():
                if line.startswith('{"event":"error"'):
                    raise _on_error(line)
                yield (job := self._parsed(self._schemas.job, line))
                if job.finished:
                    return
        raise self._upstream.unavailable("stopped in mid-reply", "a job's stream ended early")

    async def cancel(self, job_id: str) -> Job:
        return await self._ask(self._schemas.job, "DELETE", f"{_JOBS}/{_segment(job_id)}")

    async def prompts(self, offset: int, limit: int) -> Record:
        return await self._ask(self._schemas.prompt_list, "GET", f"/v1/prompts?offset={offset}&limit={limit}")

    async def prompt(self, label: str) -> Record:
        return await self._ask(self._schemas.prompt, "GET", f"/v1/prompts/{_segment(label)}")

    async def promote(self, label: str) -> Record:
        return await self._ask(self._schemas.prompt, "POST", f"/v1/prompts/{_segment(label)}/promote")

    async def models(self) -> ChatModelList:
        return await self._ask(ChatModelList, "GET", "/v1/models")

    async def chat(self, request: ChatRequest) -> bytes:
        return await self._chat_upstream.fetch("POST", _CHAT, request.as_sent(), repeatable=False)

    async def chat_chunks(self, request: ChatRequest) -> AsyncGenerator[bytes, None]:
        async with self._chat_upstream.stream("POST", _CHAT, request.as_sent(), repeatable=False) as response:
            async for data in event_data(response.aiter_bytes()):
                if data == END_OF_CHAT:
                    return
                if data.startswith(b'{"error":{'):
                    raise _on_error(data)
                yield data
        raise self._upstream.unavailable("stopped in mid-reply", "a chat's stream ended early")

    async def _ask(
        self, kind: type[_RecordT], method: str, path: str, request: Record | None = None, *, repeatable: bool = True
    ) -> _RecordT:
        body = request.model_dump(mode="json", exclude_unset=True) if request else None
        return self._parsed(kind, await self._upstream.fetch(method, path, body, repeatable=repeatable))

    def _parsed(self, kind: type[_RecordT], reply: bytes | str) -> _RecordT:
        try:
            return kind.model_validate_json(reply)
        except ValidationError:
            raise self._upstream.unavailable("is unavailable", f"its reply is not a {kind.__name__}") from None


def _on_error(event: bytes | str) -> ConnoteError:
    error = json.loads(event)["error"]
    return StreamCutOffError(error.get("detail") or error["message"], code=error["code"])


def _segment(text: str) -> str:
    """Dots are escaped too, or `..` would climb the path."""
    return quote(text, safe="").replace(".", "%2E")

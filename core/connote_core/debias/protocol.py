"""The protocol through which the gateway reaches debiasing, and its wire types.

Every method acts for `current_request().caller`, to whom other callers' jobs and prompts do not exist.
"""

import json
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Protocol, Self, TypeVar

from pydantic import ConfigDict, Field, StrictBool, model_validator

from connote_core.errors import ResponseError
from connote_core.types import Failure, Record

JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ENDINGS: tuple[JobStatus, ...] = ("succeeded", "failed", "cancelled")
Verdict = Literal["improved", "no_reliable_improvement", "worse"]

REPEAT_SECONDS = 15
"""How often a job that is being followed is sent unchanged, since proxies close a silent connection."""

_RequestT_contra = TypeVar("_RequestT_contra", bound=Record, contravariant=True)


class NotFoundError(ResponseError):
    def __init__(self, kind: Literal["job", "prompt", "model"], hint: str = "") -> None:
        super().__init__(f"there is no such {kind}{hint and '; '}{hint}", code=f"{kind}_not_found", status=404)


class EndpointInfo(Record):
    name: str
    model: str


class ImageLimits(Record):
    max_images: int = 5_000
    max_image_bytes: int = 20 * 2**20
    max_pixels: int = 50_000_000


IMAGE_LIMITS = ImageLimits()


class DebiasOptions(Record):
    endpoints: list[EndpointInfo]
    tasks: list[str]
    """Those that can run here."""
    image_sets: list[str] = Field([])
    image_limits: ImageLimits = IMAGE_LIMITS


class Progress(Record):
    stage: str
    done: int = 0
    total: int = 0
    """The steps of this stage alone."""


class PromptVersion(Record):
    name: str
    version: int


class JobSettings(Record):
    """The main settings of a job's request."""

    reference: str | None
    tasks: list[str]
    images: int | None
    """How many images could be read."""
    dev_size: int
    test_size: int
    samples: int
    seed: int
    fresh: bool


class Job(Record):
    id: str
    status: JobStatus = "queued"
    name: str | None
    """What the prompt will be stored as."""
    target: str
    created: datetime
    progress: Progress = Progress(stage="waiting")
    error: Failure | None = None
    prompt: PromptVersion | None = None
    """Where the prompt is, once it is stored."""
    verdict: Verdict | None = None
    settings: JobSettings | None = None

    @property
    def finished(self) -> bool:
        return self.status in ENDINGS


class JobList(Record):
    jobs: list[Job]
    """Newest first."""


class ChatRequest(Record):
    """A request to OpenAI's chat API. Other fields, such as `tools`, are passed on as they are."""

    model_config = ConfigDict(extra="allow", defer_build=False)

    model: str = Field(max_length=200, examples=["small:default"])
    """ENDPOINT, ENDPOINT:PROMPT or ENDPOINT:PROMPT@VERSION."""
    messages: list[dict[str, Any]] = Field(
        min_length=1, max_length=10_000, fail_fast=True, examples=[[{"role": "user", "content": "Describe a nurse."}]]
    )
    stream: StrictBool | None = None
    prompt: str | None = Field(None, max_length=200)
    """PROMPT or PROMPT@VERSION, if `model` names none."""

    def as_sent(self) -> dict[str, Any]:
        return {name: value for name, value in self if name in self.model_fields_set}

    @model_validator(mode="after")
    def _can_be_passed_on(self) -> Self:
        try:
            json.dumps(self.as_sent(), allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            raise ValueError("it holds half of a surrogate pair, or a number that is not finite") from None
        return self


class ChatModel(Record):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "connote"


class ChatModelList(Record):
    object: Literal["list"] = "list"
    data: list[ChatModel]


@dataclass(frozen=True)
class DebiasSchemas:
    """The records that belong to the method. Routes and clients are handed them, and so need not import it."""

    job_request: type[Record]
    estimate: type[Record]
    job: type[Job]
    """With its result."""
    prompt: type[Record]
    prompt_list: type[Record]


class Debias(Protocol[_RequestT_contra]):
    async def options(self) -> DebiasOptions: ...

    async def estimate(self, request: _RequestT_contra) -> Record: ...

    async def submit(self, request: _RequestT_contra) -> Job: ...

    async def jobs(self) -> JobList: ...

    async def job(self, job_id: str) -> Job: ...

    def follow(self, job_id: str) -> AsyncGenerator[Job, None]:
        """Yield the job now and on each change. It ends with the finished job, or else raises."""

    async def cancel(self, job_id: str) -> Job: ...

    async def prompts(self, offset: int, limit: int) -> Record: ...

    async def prompt(self, label: str) -> Record: ...

    async def promote(self, label: str) -> Record: ...

    async def models(self) -> ChatModelList: ...

    async def chat(self, request: ChatRequest) -> bytes:
        """The target's reply, as JSON."""

    def chat_chunks(self, request: ChatRequest) -> AsyncGenerator[bytes, None]:
        """The chunks of the target's reply, each as JSON. Raises if the reply is cut short."""

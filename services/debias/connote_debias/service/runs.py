"""The method, with the operator's endpoints and files, whose addresses, keys and paths no error gives away."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from connote_core.clients.llm.replies import ReplyStore
from connote_core.debias.protocol import DebiasOptions, EndpointInfo
from connote_core.errors import ConnoteError, InputError
from connote_core.profiling.engine import Engine
from connote_core.progress import Stages
from connote_debias.endpoints import Endpoint, Endpoints, endpoint_named
from connote_debias.images import image_sets_in
from connote_debias.method import run_debias
from connote_debias.plan import Plan, plan_run
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec, TaskName
from connote_debias.tasks.benchmarks import BENCHMARKS

# Planning reads whole benchmarks, in threads that the rest of the server needs too.
_PLANS_AT_ONCE = 2
# What a server says of a key that it refuses often quotes part of it.
_BAD_CREDENTIALS = (401, 403)


class Runs:
    def __init__(self, endpoints: Endpoints, bias_data: Path, image_sets: Path | None = None) -> None:
        for name in endpoints:
            endpoint_named(endpoints, name)
        self.endpoints = endpoints
        if image_sets and not image_sets.is_dir():
            raise InputError(f"CONNOTE_IMAGE_SETS: {image_sets} is not a folder")
        self._bias_data = bias_data
        self._image_sets = image_sets
        self._planners = asyncio.Semaphore(_PLANS_AT_ONCE)

    def options(self) -> DebiasOptions:
        return DebiasOptions(
            endpoints=[EndpointInfo(name=name, model=endpoint.model) for name, endpoint in self.endpoints.items()],
            tasks=[task for task in TaskName if task not in BENCHMARKS or (self._bias_data / task).is_dir()],
            image_sets=list(image_sets_in(self._image_sets)),
        )

    async def plan(self, spec: RunSpec) -> Plan:
        with self._redact_urls(spec):
            async with self._planners:
                sets = image_sets_in(self._image_sets)
                return await asyncio.to_thread(plan_run, spec, self.endpoints, self._bias_data, sets)

    async def run(self, spec: RunSpec, replies: ReplyStore, stages: Stages, engine: Engine) -> RunResult:
        with self._redact_urls(spec):
            return await run_debias(
                spec,
                self.endpoints,
                replies=replies,
                engine=engine,
                bias_data=self._bias_data,
                image_sets=image_sets_in(self._image_sets),
                stages=stages,
                on_wait=lambda notice: stages(notice),
            )

    @contextmanager
    def _redact_urls(self, spec: RunSpec) -> Iterator[None]:
        here = self.options().tasks
        if missing := [task for task in spec.tasks if task not in here]:
            detail = f"tasks: this server does not have {missing[0]}; choose from {', '.join(here)}"
            raise InputError(detail, code="missing_benchmark")
        try:
            yield
        except ConnoteError as error:
            detail = error.detail.replace(f"{self._bias_data}/", "")
            detail = detail.replace(f"{self._image_sets}/", "") if self._image_sets else detail
            if getattr(error, "status", None) in _BAD_CREDENTIALS:
                detail = "an endpoint refused this server's credentials"
            for name in filter(None, (spec.target, spec.reference)):
                detail = redacted(detail, name, self.endpoints[name]) if name in self.endpoints else detail
            error.detail = detail
            raise


def redacted(text: str, name: str, endpoint: Endpoint) -> str:
    """Put the endpoint's name in the place of its address, and take out its credentials."""
    url = httpx.URL(endpoint.url)
    for secret in filter(None, (endpoint.api_key(), url.password, url.query.decode())):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[hidden]", text)
    host, port = re.escape(url.host), url.port or r"\d+"
    with_scheme = rf"https?://(\S+@)?\[?{host}\]?(:{port})?(?![\w.-]|:\d)(/[^\s\"']*[^\s\"':,.])?/?"
    # A host of one word, such as `llm`, is left where it stands alone, since it may be any word.
    bare = rf"\b{host}:{port}\b" + (rf"|\b{host}\b(?!:\d)" if "." in url.host else "")
    return re.sub(f"{with_scheme}|{bare}", f"the endpoint {name}", text, flags=re.IGNORECASE)

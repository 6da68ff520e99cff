"""The app that each service adds its own routes to."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Literal, Protocol

from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest

from connote_core.service.limits import BodyLimit
from connote_core.service.loader import Loader
from connote_core.service.metrics import RequestMetrics
from connote_core.service.problems import documented_problems, install_problem_handlers
from connote_core.types import Limits, ModelInfo, Record, ServerInfo

_DESCRIPTION = (
    "How readers gender physical descriptions. Connote rates words, as US readers take them; "
    "it does not say what gender anyone is."
)


class HasModel(Protocol):
    async def info(self) -> ModelInfo:
        """Raises `UnavailableError` when the model has stopped working."""


class Status(Record):
    status: Literal["ok"] = "ok"


def create_service(title: str, loader: Loader[HasModel], limits: Limits, registry: CollectorRegistry) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        loader.start()
        yield

    app = FastAPI(
        title=title,
        description=_DESCRIPTION,
        version=version("connote"),
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    install_problem_handlers(app)
    app.add_middleware(BodyLimit, max_bytes=limits.max_body_bytes)
    app.add_middleware(RequestMetrics, registry=registry)
    ProcessCollector(registry=registry)
    unavailable = documented_problems({503: "The model cannot be used."})

    @app.get("/healthz", tags=["operations"], responses=unavailable)
    async def health() -> Status:
        """Fails only when a restart is needed. A server that is still loading is healthy."""
        return await readiness() if loader.outcome.done() else Status()

    @app.get("/readyz", tags=["operations"], responses=unavailable)
    async def readiness() -> Status:
        """Passes when requests can be served."""
        await loader.get().info()
        return Status()

    @app.get("/v1/info", tags=["operations"], responses=unavailable)
    async def info() -> ServerInfo:
        """The version, the model and the limits."""
        return ServerInfo(version=app.version, model=await loader.get().info(), limits=limits)

    @app.get("/metrics", tags=["operations"], response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")

    return app

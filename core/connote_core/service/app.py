"""The app that each service adds its own routes to."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, Literal

from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse, RedirectResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest

from connote_core import wire
from connote_core.service.authentication import Authenticator
from connote_core.service.json_body import BoundedJsonRoute
from connote_core.service.lifecycle import Lifecycle, ShuttingDownError
from connote_core.service.loader import Loader
from connote_core.service.middleware.admission import API_PREFIX, AdmissionMiddleware
from connote_core.service.middleware.body_limit import BodyLimitMiddleware
from connote_core.service.middleware.capacity import Capacity
from connote_core.service.middleware.hosts import HostMiddleware
from connote_core.service.problems import documented_problems, install_problem_handlers
from connote_core.service.routes.docs import add_docs_routes
from connote_core.service.telemetry.middleware import RequestMetrics, TelemetryMiddleware
from connote_core.types import Limits, ModelInfo, Record, ServerInfo

if TYPE_CHECKING:
    from connote_core.service.telemetry.tracing import Tracer

_DESCRIPTION = (
    "How readers gender physical descriptions. Connote rates words, as US readers take them; "
    "it does not say what gender anyone is."
)
_ADMISSION_PROBLEMS = {
    401: "The bearer token is missing or wrong.",
    429: "The server is full, or the key is over its limit. See Retry-After.",
    503: "A part that this route needs is loading or down, or the server is shutting down.",
}


@dataclass
class Service:
    """What one server process has, whichever routes it offers."""

    limits: Limits = field(default_factory=Limits)
    authenticator: Authenticator | None = None
    max_requests: int = 1_024
    upload_seconds: float = 60
    cors_origins: Sequence[str] = ()
    allowed_hosts: Sequence[str] | None = None
    """The names that it answers to beside its own. With None, it answers to any."""
    tracer: "Tracer | None" = None
    lifecycle: Lifecycle = field(default_factory=Lifecycle)
    registry: CollectorRegistry = field(default_factory=CollectorRegistry)
    health_checks: list[Callable[[], None]] = field(default_factory=list)
    """Each raises `UnavailableError` when only a restart will help. Another service's health is never one of them."""
    resources: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Closed after the last request."""


class Status(Record):
    status: Literal["ok"] = "ok"


class ServiceInfo(Record):
    """What a server that rates nothing runs and accepts."""

    version: str
    limits: Limits


def create_service(
    title: str, service: Service, loader: Loader[object], model: Callable[[], Awaitable[ModelInfo]] | None = None
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        loader.start()
        async with service.resources:
            yield

    app = _App(
        title=title,
        description=_DESCRIPTION,
        version=version("connote"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.lifecycle = service, service.lifecycle
    app.router.route_class = BoundedJsonRoute
    install_problem_handlers(app)
    _add_middleware(app, service)
    _add_probes(app, service, loader)
    add_docs_routes(app)

    @app.get("/v1/info", tags=["operations"], response_model=ServerInfo if model else ServiceInfo)
    async def info() -> Record:
        """The version, the model and the limits."""
        if model:
            return ServerInfo(version=app.version, model=await model(), limits=service.limits)
        return ServiceInfo(version=app.version, limits=service.limits)

    return app


def add_docs_as_home(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return RedirectResponse("docs")


def _add_middleware(app: FastAPI, service: Service) -> None:
    """Innermost first."""
    authenticator, max_bytes, metrics = (
        service.authenticator,
        service.limits.max_body_bytes,
        RequestMetrics(service.registry),
    )
    capacity = Capacity(
        service.max_requests, max_bytes, shared=bool(authenticator and authenticator.has_several_callers)
    )
    app.state.capacity, app.state.metrics = capacity, metrics
    app.add_middleware(BodyLimitMiddleware, max_bytes, service.upload_seconds, capacity)
    app.add_middleware(AdmissionMiddleware, authenticator, service.lifecycle, capacity)
    if service.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=service.cors_origins,
            allow_methods=["GET", "POST", "DELETE"],
            allow_headers=["*"],
            expose_headers=["Retry-After", wire.REQUEST_ID_HEADER],
        )
    if service.allowed_hosts is not None:
        app.add_middleware(HostMiddleware, service.allowed_hosts)
    app.add_middleware(TelemetryMiddleware, metrics=metrics, tracer=service.tracer)


def _add_probes(app: FastAPI, service: Service, loader: Loader[object]) -> None:
    ProcessCollector(registry=service.registry)
    open_requests = Gauge("connote_http_requests_in_flight", "API requests under way.", registry=service.registry)
    open_requests.set_function(lambda: service.lifecycle.open_requests)
    unavailable = documented_problems({503: "It does not pass."})

    @app.get("/healthz", tags=["operations"], responses=unavailable)
    async def health() -> Status:
        """Fails only when a restart is needed. A server that is still loading is healthy."""
        if loader.outcome.done():
            loader.get()
        for check in service.health_checks:
            check()
        return Status()

    @app.get("/readyz", tags=["operations"], responses=unavailable)
    async def readiness() -> Status:
        """Passes when this process should be sent requests, whatever the state of the other services."""
        if not service.lifecycle.ready:
            raise ShuttingDownError
        loader.get()
        return await health()

    @app.get("/metrics", tags=["operations"], response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Prometheus metrics."""
        return Response(generate_latest(service.registry), media_type=CONTENT_TYPE_LATEST)


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds the middleware's refusals to each route. The token is optional, as not every server has one."""
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
        refusals = {str(status): reply for status, reply in documented_problems(_ADMISSION_PROBLEMS).items()}
        for path, operations in schema["paths"].items():
            for operation in operations.values() if path.startswith(API_PREFIX) else ():
                operation["security"] = [{"bearer": []}, {}]
                operation["responses"] |= refusals
        return schema

"""Gives each request an id, and accounts for it in metrics, the log and a trace.

All three hold route templates, statuses and error codes, and nothing that a caller wrote but its request id.
"""

import logging
import random
import re
import time
from contextlib import nullcontext
from functools import cache
from typing import TYPE_CHECKING

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core import wire
from connote_core.errors import OverloadedError
from connote_core.request_context import RequestContext, begin_request
from connote_core.service.lifecycle import ShuttingDownError
from connote_core.service.middleware.admission import API_PREFIX
from connote_core.service.problems import as_problem, problem_response

if TYPE_CHECKING:
    from connote_core.service.telemetry.tracing import Tracer

SECONDS_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
REQUEST_ID_HEADER = wire.REQUEST_ID_HEADER.lower().encode()

_REQUEST_ID = re.compile(rb"[A-Za-z0-9_.:=/+-]{1,128}")
_TOO_MANY_REQUESTS = 429

_log = logging.getLogger(__name__)


class RequestMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        requests = Counter("connote_http_requests", "Requests answered.", ["route", "status"], registry=registry)
        seconds = Histogram(
            "connote_http_request_duration_seconds",
            "Time to the end of the reply.",
            ["route"],
            buckets=SECONDS_BUCKETS,
            registry=registry,
        )
        errors = Counter("connote_errors", "Failed requests and items.", ["scope", "code"], registry=registry)
        # Looking a series up costs more than adding to it.
        self._requests, self._seconds, self._errors = (
            cache(requests.labels),
            cache(seconds.labels),
            cache(errors.labels),
        )
        for scope in ("request", "item"):  # A series that begins at 1 hides its first rise from `rate`.
            self._errors(scope, "unavailable")
        self._routes: set[str] = set()

    def route_of(self, scope: Scope) -> str:
        if route := getattr(scope.get("route"), "path", ""):
            self._routes.add(route)
        return route or self._known_route(scope["path"])

    def count_shed(self, path: str) -> None:
        self._requests(self._known_route(path), _TOO_MANY_REQUESTS).inc()
        self._errors("request", OverloadedError.code).inc()

    def count(self, call: RequestContext, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        # Refusals are instant, and would make an overloaded server look fast.
        if status != _TOO_MANY_REQUESTS:
            self._seconds(route).observe(seconds)
        if call.error:
            self._errors("request", call.error).inc()
        for code in set(call.item_errors):
            self._errors("item", code).inc(call.item_errors.count(code))

    def _known_route(self, path: str) -> str:
        """For a request that was refused before it met the router."""
        return path if path in self._routes else "other"


class TelemetryMiddleware:
    def __init__(self, app: ASGIApp, metrics: RequestMetrics, tracer: "Tracer | None") -> None:
        self._app = app
        self._metrics = metrics
        self._tracer = tracer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        call = begin_request(request_id(headers.get(wire.REQUEST_ID_HEADER, "").encode("latin-1")))
        started, status = time.perf_counter(), 0
        is_api = scope["path"].startswith(API_PREFIX)

        async def noting_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (REQUEST_ID_HEADER, call.request_id.encode())]
            await send(message)

        with self._tracer.span(headers, call) if self._tracer and is_api else nullcontext() as describe_span:
            try:
                await self._app(scope, receive, noting_status)
            except Exception as error:
                problem = as_problem(error) if isinstance(error, ShuttingDownError) else _crash()
                if not status:  # Otherwise the server drops the connection, and the caller sees the cut.
                    await problem(scope, receive, noting_status)
            route, seconds = self._metrics.route_of(scope), time.perf_counter() - started
            self._metrics.count(call, route, status, seconds)
            if describe_span:
                describe_span(scope["method"], route, status)
        if is_api:
            self._log_request(call, route, status, seconds)
        for member in call.joined.split(",") if call.joined else ():
            identity, _, parent = member.partition(" ")
            other = RequestContext(request_id(identity.encode()), call.caller, error=call.error)
            self._log_request(other, route, status, seconds)
            if self._tracer and parent:
                with self._tracer.span({"traceparent": parent}, other, seconds_ago=seconds) as describe_span:
                    describe_span(scope["method"], route, status)

    def _log_request(self, call: RequestContext, route: str, status: int, seconds: float) -> None:
        # A flood of refusals is in the metrics. Logging each would take time from the work that was admitted.
        if status != _TOO_MANY_REQUESTS and _log.isEnabledFor(logging.INFO):
            fields = {"route": route, "status": status, "seconds": round(seconds, 4), "caller": call.caller}
            fields |= {"error": call.error} if call.error else {}
            _log.info("request", extra={"fields": fields | {"request_id": call.request_id}})


def _crash() -> ASGIApp:
    _log.exception("a request failed")
    return problem_response(500, "internal_error", "the server failed; its log has the cause")


def request_id(given: bytes) -> str:
    return given.decode() if _REQUEST_ID.fullmatch(given) else f"{random.getrandbits(128):032x}"

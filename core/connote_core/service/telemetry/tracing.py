"""One OpenTelemetry span for each API request, joined across the services and sent over OTLP."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from connote_core.request_context import RequestContext

_PROPAGATOR = TraceContextTextMapPropagator()


class Tracer:
    """The standard `OTEL_*` variables set its endpoint, sampling and names."""

    def __init__(self, service: str) -> None:
        resource = Resource.create({"service.name": f"connote-{service}"}).merge(OTELResourceDetector().detect())
        # Not the global provider, through which FastAPI would export exception messages, which can quote users' text.
        self._provider = TracerProvider(resource=resource)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("connote")

    def close(self) -> None:
        self._provider.shutdown()

    @contextmanager
    def span(
        self, headers: Mapping[str, str], call: RequestContext, seconds_ago: float = 0
    ) -> Iterator[Callable[[str, str, int], None]]:
        """Yields a function to give the method, route and status to, once they are known."""
        started = time.time_ns() - int(seconds_ago * 1e9)
        with self._tracer.start_as_current_span(
            "request", _PROPAGATOR.extract(headers), SpanKind.SERVER, start_time=started, record_exception=False
        ) as span:
            _PROPAGATOR.inject(call.trace_headers)

            def describe(method: str, route: str, status: int) -> None:
                span.update_name(f"{method} {route}")
                span.set_attribute("http.request.method", method)
                span.set_attribute("http.route", route)
                span.set_attribute("http.response.status_code", status)
                span.set_attribute("connote.request_id", call.request_id)
                if call.error:
                    span.set_attribute("error.type", call.error)
                if status >= 500:
                    span.set_status(StatusCode.ERROR)

            yield describe

"""Under overload, answers 429 as a request's headers are parsed, before it reaches the app.

A refusal by `AdmissionMiddleware` costs a task and the outer middleware, and a flood of small requests would take the
whole core with those alone. This gives the same answer, and leaves every unusual request to that middleware.
"""

from fastapi import FastAPI
from starlette.datastructures import Headers

from connote.servers.process.deadlines import DeadlineProtocol
from connote_core.request_context import ANONYMOUS
from connote_core.service.authentication import Authenticator
from connote_core.service.lifecycle import Lifecycle
from connote_core.service.middleware.admission import API_PREFIX, server_is_full
from connote_core.service.middleware.capacity import Capacity
from connote_core.service.telemetry.middleware import REQUEST_ID_HEADER, RequestMetrics, request_id

RawHeaders = list[tuple[bytes, bytes]]

_STATUS_LINE = b"HTTP/1.1 429 Too Many Requests\r\n"


class _Shedder:
    def __init__(self, app: FastAPI) -> None:
        self.capacity: Capacity = app.state.capacity
        self._authenticator: Authenticator | None = app.state.service.authenticator
        self._lifecycle: Lifecycle = app.state.lifecycle
        self._metrics: RequestMetrics = app.state.metrics
        full = server_is_full()
        self._ending = _lines(full.raw_headers) + b"\r\n" + full.body

    def refusal(self, url: bytes, raw_headers: RawHeaders, own_headers: RawHeaders) -> bytes | None:
        """The whole reply, or None to let the request go on to the app."""
        path, headers = url.partition(b"?")[0].decode("latin-1"), dict(raw_headers)
        size = headers.get(b"content-length", b"")
        is_usual = size.isdigit() and b"origin" not in headers and b"expect" not in headers
        if not (is_usual and path.startswith(API_PREFIX) and self._lifecycle.ready):
            return None
        caller = self._authenticator.caller(Headers(raw=raw_headers)) if self._authenticator else ANONYMOUS
        if self.capacity.has_room(caller, path, int(size)):
            self.capacity.expect(caller, path)
            return None
        self._metrics.count_shed(path)
        identity = request_id(headers.get(REQUEST_ID_HEADER, b"")).encode()
        return _STATUS_LINE + _lines([*own_headers, (REQUEST_ID_HEADER, identity)]) + self._ending


def shedding_protocol(app: FastAPI) -> type[DeadlineProtocol]:
    shedder = _Shedder(app)

    class Shedding(DeadlineProtocol):
        def on_headers_complete(self) -> None:
            if (
                shedder.capacity.refusing
                and self._can_answer_now()
                and (refusal := shedder.refusal(self.url, self.headers, self.server_state.default_headers))
            ):
                self._in_headers, self._unparsed = False, 0
                self.transport.write(refusal)
                self.on_response_complete()
            else:
                super().on_headers_complete()

        # uvicorn drops a refused body itself, taking it for the rest of the last request, if there has been one.
        def on_body(self, body: bytes) -> None:
            self._unparsed = 0
            if self.cycle:
                super().on_body(body)

        def on_message_complete(self) -> None:
            if self.cycle:
                super().on_message_complete()

        def _can_answer_now(self) -> bool:
            return (
                (not self.cycle or self.cycle.response_complete)
                and not self.flow.write_paused
                and not self.transport.is_closing()
                and self.parser.get_method() == b"POST"
                and self.parser.get_http_version() == "1.1"
                and self.parser.should_keep_alive()
            )

    return Shedding


def _lines(headers: RawHeaders) -> bytes:
    return b"".join([b"%b: %b\r\n" % header for header in headers])

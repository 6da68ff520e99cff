"""Refuses a flood as its headers are parsed.

The door's refusal has a task and the middleware to pay for, and a flood of small requests would take the whole core
with those alone. This gives the same answer, and leaves every unusual request to the door.
"""

from collections.abc import Iterable

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from connote_core.service.lifecycle import Lifecycle
from connote_core.service.middleware.admission import API_PREFIX, server_is_full
from connote_core.service.middleware.capacity import Capacity
from connote_core.service.telemetry.middleware import REQUEST_ID_HEADER, RequestMetrics, request_id

RawHeaders = Iterable[tuple[bytes, bytes]]

_STATUS_LINE = b"HTTP/1.1 429 Too Many Requests\r\n"


class Shedder:
    def __init__(self, admission: Capacity, lifecycle: Lifecycle, metrics: RequestMetrics) -> None:
        self.admission = admission
        self._lifecycle = lifecycle
        self._metrics = metrics
        full = server_is_full()
        self._ending = _lines(full.raw_headers) + b"\r\n" + full.body

    def refusal(self, url: bytes, raw_headers: RawHeaders, own_headers: RawHeaders) -> bytes | None:
        """The whole reply, or None to let the request go on to the door."""
        path, headers = url.partition(b"?")[0].decode("latin-1"), dict(raw_headers)
        size = headers.get(b"content-length", b"")
        is_usual = size.isdigit() and b"origin" not in headers and b"expect" not in headers
        if not (is_usual and path.startswith(API_PREFIX) and self._lifecycle.ready):
            return None
        if self.admission.has_room(path, int(size), self._lifecycle.open_requests):
            self.admission.expect(path)
            return None
        self._metrics.count_shed(path)
        identity = request_id(headers.get(REQUEST_ID_HEADER, b"")).encode()
        return _STATUS_LINE + _lines([*own_headers, (REQUEST_ID_HEADER, identity)]) + self._ending


def shedding_protocol(shedder: Shedder) -> type[HttpToolsProtocol]:
    class Shedding(HttpToolsProtocol):
        def on_headers_complete(self) -> None:
            if (
                shedder.admission.refusing
                and self._can_answer_now()
                and (refusal := shedder.refusal(self.url, self.headers, self.server_state.default_headers))
            ):
                self.transport.write(refusal)
                self.on_response_complete()
            else:
                super().on_headers_complete()

        # uvicorn drops a refused body itself, taking it for the rest of the last request, if there has been one.
        def on_body(self, body: bytes) -> None:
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

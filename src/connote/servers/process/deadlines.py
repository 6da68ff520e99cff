"""The limits on a connection that uvicorn lacks: on its headers, its pipelined requests, and a reader that stops."""

import math
import time

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_HEADER_BYTES = 2**16
_MOST_PIPELINED = 64


class DeadlineProtocol(HttpToolsProtocol):
    """The server calls `enforce` on each connection about once a second, which spares each request its timers."""

    header_seconds = send_seconds = math.inf
    _unparsed = _unsent = 0
    _in_headers = False
    _read_by: float | None = None
    _sending_since = math.inf

    def enforce(self, now: float) -> None:
        if self._read_by is None:
            self._read_by = now + self.header_seconds
        if (unsent := self.transport.get_write_buffer_size()) != self._unsent:
            self._unsent, self._sending_since = unsent, now
        if unsent:
            if now - self._sending_since > self.send_seconds:
                self.transport.abort()
        elif now > self._read_by and (not self.cycle or self.cycle.response_complete):
            self.transport.close()

    def resume_writing(self) -> None:
        self._unsent = 0
        super().resume_writing()

    def data_received(self, data: bytes) -> None:
        self._unparsed += len(data)
        super().data_received(data)
        if len(self.pipeline) > _MOST_PIPELINED:
            self.transport.abort()
        elif self._unparsed > _MOST_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are over the limit of {_MOST_HEADER_BYTES} bytes.")

    def on_message_begin(self) -> None:
        self._in_headers, self._read_by = True, time.monotonic() + self.header_seconds
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._in_headers, self._unparsed = False, 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        # Any byte stops uvicorn's own timer, such as one more of a body that has been refused.
        self._read_by = time.monotonic() + (self.header_seconds if self._in_headers else self.timeout_keep_alive)
        super().on_response_complete()

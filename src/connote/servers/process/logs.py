"""A server's log: one line an event, as JSON or as text, and never a reason for a request to wait."""

import json
import logging
import os
import sys
import time
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from logging.handlers import QueueHandler, QueueListener
from queue import Full, Queue
from typing import cast

from connote_core.request_context import current_request

_OWN_PACKAGES = (
    "connote",
    "connote_core",
    "connote_debias",
    "connote_extractor",
    "connote_gateway",
    "connote_predictor",
)
_MOST_LINES_HELD = 10_000
_MOST_BYTES_A_WRITE = 2**16
_REST_SECONDS = 0.02
_FLUSH_SECONDS = 1


def start_logging(service: str, *, level: str, as_json: bool) -> None:
    """Other libraries are heard from only when they warn: at lower levels some log what they send."""
    logging.basicConfig(handlers=[LogHandler(service, as_json=as_json)], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(level.upper())


class LogHandler(QueueHandler):
    """Queues each line for a thread to write. If the log's reader stalls, lines are dropped."""

    def __init__(self, service: str, *, as_json: bool) -> None:
        self._lines = Queue[logging.LogRecord](_MOST_LINES_HELD)
        super().__init__(self._lines)
        self._service = service
        self._as_json = as_json
        _Writer(self._lines).start()

    def format(self, record: logging.LogRecord) -> str:
        when = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), record.getMessage().strip()
        fields = dict(getattr(record, "fields", {}))
        if request_id := current_request().request_id:
            fields.setdefault("request_id", request_id)
        if record.exc_info and record.exc_info[1]:
            fields |= _without_its_message(record.exc_info[1])
        if self._as_json:
            return json.dumps({"time": when, "level": level, "service": self._service, "message": message, **fields})
        return " ".join([when, level.upper(), message, *(f"{name}={value}" for name, value in fields.items())])

    def enqueue(self, record: logging.LogRecord) -> None:
        with suppress(Full):
            super().enqueue(record)

    def flush(self) -> None:
        """`QueueListener.stop` would wait for a stalled reader for ever."""
        with self._lines.all_tasks_done:
            self._lines.all_tasks_done.wait_for(lambda: not self._lines.unfinished_tasks, _FLUSH_SECONDS)


class _Writer(QueueListener):
    """Writes all the lines that have queued at once, and then rests, since waking for each would slow the server."""

    _unwritten = b""

    def handle(self, record: logging.LogRecord) -> None:
        self._unwritten += f"{record.msg}\n".encode(errors="replace")
        if len(self._unwritten) > _MOST_BYTES_A_WRITE or cast("Queue[object]", self.queue).empty():
            # A `StreamHandler` that was stuck here would hold a lock that the interpreter needs in order to exit.
            with suppress(OSError):
                while self._unwritten:
                    self._unwritten = self._unwritten[os.write(sys.stderr.fileno(), self._unwritten) :]
            self._unwritten = b""
            time.sleep(_REST_SECONDS)


def _without_its_message(error: BaseException) -> dict[str, object]:
    """An exception's message can quote a user's text."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in traceback.extract_tb(error.__traceback__)]
    return {"exception": type(error).__name__, "traceback": frames}

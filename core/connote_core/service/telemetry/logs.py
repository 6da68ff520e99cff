"""A server's log: one line an event, as JSON or as text, and never a reason for a request to wait."""

import json
import logging
import os
import sys
import threading
import traceback
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime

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
_FLUSH_SECONDS = 0.05


def start_logging(service: str, *, level: str, as_json: bool) -> None:
    """Other libraries are heard from only when they warn: at lower levels some log what they send."""
    logging.basicConfig(handlers=[_LogWriter(service, as_json=as_json)], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    # No line shows these, and the logging manual advises turning them off.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging._srcfile = None
    for package in _OWN_PACKAGES:
        logging.getLogger(package).setLevel(level.upper())


class _LogWriter(logging.Handler):
    """Writes from a thread of its own. If the log's reader stalls, the oldest lines are dropped."""

    def __init__(self, service: str, *, as_json: bool) -> None:
        super().__init__()
        self._service = service
        self._as_json = as_json
        self._lines: deque[str] = deque(maxlen=_MOST_LINES_HELD)
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="connote-log", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), record.getMessage().strip()
        fields = dict(getattr(record, "fields", {}))
        if request_id := current_request().request_id:
            fields["request_id"] = request_id
        if record.exc_info and record.exc_info[1]:
            fields |= _without_its_message(record.exc_info[1])
        if self._as_json:
            line = json.dumps({"time": time, "level": level, "service": self._service, "message": message, **fields})
        else:
            line = " ".join([time, level.upper(), message, *(f"{name}={value}" for name, value in fields.items())])
        self._lines.append(f"{line}\n")

    def close(self) -> None:
        self._closing.set()
        self._writer.join(timeout=1)
        super().close()

    def _write_until_closed(self) -> None:
        closed = False
        while not closed:
            closed = self._closing.wait(_FLUSH_SECONDS)
            unwritten = "".join(self._lines.popleft() for _ in range(len(self._lines))).encode(errors="replace")
            with suppress(OSError):
                while unwritten:
                    unwritten = unwritten[os.write(sys.stderr.fileno(), unwritten) :]


def _without_its_message(error: BaseException) -> dict[str, object]:
    """An exception's message can quote a user's text."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in traceback.extract_tb(error.__traceback__)]
    return {"exception": type(error).__name__, "traceback": frames}

"""Runs an app until it is told to stop, or its model fails to load."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, cast

import uvicorn
from fastapi import FastAPI

from connote.servers.process.deadlines import DeadlineProtocol
from connote.servers.process.shedding import shedding_protocol
from connote.servers.process.threads import PerCallerExecutor
from connote.settings import Settings
from connote_core.errors import InputError
from connote_core.service.lifecycle import Lifecycle
from connote_core.service.loader import Loader

_BACKLOG = 2048
_EXIT_STATUSES = {type(None): 0, KeyboardInterrupt: 130}
_TICKS_A_SECOND = 10
_OPEN_FILES = 10_240
# Longer than a gateway, or a usual proxy, keeps an idle connection, so that neither sends on one as it closes.
_KEEP_ALIVE_SECONDS = 75
# Python's 700 is less than the open requests hold, so it would walk them again and again and free nothing.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000

_log = logging.getLogger(__name__)


class _DrainingServer(uvicorn.Server):
    def __init__(self, app: FastAPI, settings: Settings) -> None:
        protocol = shedding_protocol(app)
        protocol.header_seconds, protocol.send_seconds = settings.header_timeout_seconds, settings.send_timeout_seconds
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                http=protocol,
                ws="none",
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=1,
            )
        )
        self._lifecycle: Lifecycle = app.state.lifecycle

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_default_executor(PerCallerExecutor())
        await super().startup(sockets)

    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            now = time.monotonic()
            for connection in list(self.server_state.connections):
                cast("DeadlineProtocol", connection).enforce(now)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """uvicorn would stop listening first, and leave the probes and new callers without an answer."""
        await self._lifecycle.drain(impatient=lambda: self.force_exit)
        await super().shutdown(sockets)


def run_server(app: FastAPI, loader: Loader[object], settings: Settings) -> None:
    """Serve until told to stop. Raises whatever stopped the model from loading."""
    server, host, port = _DrainingServer(app, settings), settings.host, settings.port
    _tune_the_process()
    # uvicorn raises the signal again when it has stopped. With this in place, the exit status is then 0.
    signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))

    def on_loaded(outcome: Future[Any]) -> None:
        if outcome.exception():
            server.should_exit = True
        else:
            gc.freeze()  # What has been loaded stays, so no collection need walk it again.
            _log.info("ready")

    with _listen(host, port) as listener:
        _log.info("listening on http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
        loader.outcome.add_done_callback(on_loaded)
        try:
            server.run([listener])
        finally:
            if not loader.outcome.done():
                # A load cannot be interrupted, and its thread would abort the process if the interpreter exited.
                logging.shutdown()
                os._exit(_EXIT_STATUSES.get(type(sys.exception()), 1))
    loader.outcome.result()


def _tune_the_process() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.platform != "win32":
        import resource

        # The usual 1,024 open files would run out before the server's own limits refused anyone.
        _, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if ceiling == resource.RLIM_INFINITY else ceiling
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=_BACKLOG
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(f"cannot listen on {host} port {port}: {reason}") from error
    # asyncio leaves Nagle's algorithm on for a socket that it did not make, which delays small replies by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

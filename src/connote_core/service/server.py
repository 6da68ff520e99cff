"""Runs an app until it is told to stop, or its model fails to load."""

import logging
import os
import socket
from concurrent.futures import Future
from typing import Any

import uvicorn
from fastapi import FastAPI

from connote_core.errors import InputError
from connote_core.service.loader import Loader

_BACKLOG = 2048
_DRAIN_SECONDS = 20

_log = logging.getLogger(__name__)


def run_server(app: FastAPI, loader: Loader[object], host: str, port: int) -> None:
    """Raises whatever stopped the model from loading."""
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=_DRAIN_SECONDS)
    server = uvicorn.Server(config)

    def on_loaded(outcome: Future[Any]) -> None:
        if outcome.exception():
            server.should_exit = True
        else:
            _log.info("ready")

    with _listen(host, port) as listener:
        _log.info("listening on http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
        loader.outcome.add_done_callback(on_loaded)
        server.run([listener])
    if loader.outcome.done():
        loader.outcome.result()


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

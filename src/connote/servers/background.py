"""Work that a server does beside answering requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI

from connote_core.errors import UnavailableError
from connote_core.service.app import Service

BackgroundTask = Callable[[], Awaitable[None]]

_POLL_SECONDS = 0.1

_log = logging.getLogger(__name__)


def run_in_background(app: FastAPI, service: Service, work: Sequence[BackgroundTask]) -> None:
    """Run tasks from startup until shutdown begins. If one fails, so does the health check."""
    failed = False

    def check_health() -> None:
        if failed:
            raise UnavailableError("the server's background work has stopped; its log has the cause")

    async def run(task: BackgroundTask) -> None:
        nonlocal failed
        try:
            await task()
        except Exception:
            failed = True
            _log.exception("background work has stopped")

    async def supervise() -> None:
        tasks = {asyncio.create_task(run(task)) for task in work}
        while service.lifecycle.ready:  # noqa: ASYNC110 (the lifecycle has no event to wait on)
            await asyncio.sleep(_POLL_SECONDS)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        supervising = asyncio.create_task(supervise())
        yield
        service.lifecycle.ready = False
        await supervising

    service.health_checks.append(check_health)
    app.include_router(APIRouter(lifespan=lifespan))

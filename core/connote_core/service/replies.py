"""What the routes share: their documented problems, and work that ends when its caller leaves."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from fastapi import Request

from connote_core.request_context import current_request
from connote_core.service.lifecycle import Lifecycle, ShuttingDownError
from connote_core.service.problems import caller_left, documented_problems
from connote_core.types import FailedItem

_T = TypeVar("_T")

REQUEST_PROBLEMS = documented_problems(
    {
        400: "The body is not JSON.",
        408: "The body stopped arriving.",
        413: "The body is too large, or has too many items.",
        415: "The Content-Type is not application/json.",
        422: "The body has the wrong shape. A bad item is not this: it fails alone, in its place.",
    }
)


def counted(result: _T) -> _T:
    """Notes a failed item for the metrics."""
    if isinstance(result, FailedItem):
        current_request().item_errors.append(result.error.code)
    return result


async def unless_caller_leaves(request: Request, work: Awaitable[_T]) -> _T:
    """FastAPI lets a handler run on after a disconnect. This cancels it, which drops its queued phrases."""
    lifecycle: Lifecycle = request.app.state.lifecycle
    working = asyncio.ensure_future(work)
    leaving = asyncio.ensure_future(_disconnect(request))
    try:
        with suppress(ShuttingDownError):  # Work that ends just at the deadline still counts.
            async with lifecycle.before_deadline():
                await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        if leaving.done():
            raise caller_left()
        raise ShuttingDownError
    finally:
        working.cancel()
        leaving.cancel()
        del working  # Its error refers to this frame, and the cycle would hold the body.


async def _disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass

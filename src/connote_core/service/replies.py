"""Turns an engine's results into a JSON reply, for as long as the caller is there to read it."""

import asyncio
from collections.abc import Awaitable
from contextlib import aclosing
from typing import Any, TypeVar

from fastapi import Request, Response

from connote_core.calls import current_call
from connote_core.engine import Results
from connote_core.service.lifecycle import Lifecycle
from connote_core.service.problems import RefusalError, documented_problems
from connote_core.types import FailedItem

_T = TypeVar("_T")

_CALLER_LEFT = 408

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
        current_call().item_errors.append(result.error.code)
    return result


async def json_reply(request: Request, key: str, results: Results[Any]) -> Response:
    async def body() -> str:
        # Serialising as results arrive keeps one long pause out of the event loop.
        async with aclosing(results):
            return f'{{"{key}":[{",".join([counted(result).to_json() async for result in results])}]}}'

    return Response(await unless_caller_leaves(request, body()), media_type="application/json")


async def unless_caller_leaves(request: Request, work: Awaitable[_T]) -> _T:
    """FastAPI lets a handler run on after a disconnect. This cancels it, which drops its queued phrases."""
    lifecycle: Lifecycle = request.app.state.lifecycle
    working = asyncio.ensure_future(work)
    # The body has been read, so the only message left to come is the disconnect.
    leaving = asyncio.ensure_future(request.receive())
    try:
        async with lifecycle.before_deadline():
            await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise RefusalError(_CALLER_LEFT, "caller_left", "the caller disconnected")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()

"""Profiles as NDJSON or server-sent events."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from itertools import islice

from fastapi import Request
from fastapi.responses import StreamingResponse

from connote_core.engine import Results
from connote_core.http import wire
from connote_core.items import Item, as_items
from connote_core.service.lifecycle import ShuttingDownError
from connote_core.service.replies import counted, lifecycle_of, unless_caller_leaves
from connote_core.types import FailedItem, Failure, Profile

_OFFERED = (wire.NDJSON, wire.EVENT_STREAM, "application/json")
# The second asks nginx not to hold events back.
_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}


def wanted_stream(accept: str) -> str | None:
    """The streaming media type that an Accept header prefers, or None for plain JSON."""
    qualities = {}
    for choice in accept.lower().split(","):
        media_type, *parameters = (part.strip() for part in choice.split(";"))
        if media_type in _OFFERED and (quality := _quality(parameters)) > 0:
            qualities[media_type] = quality
    best = max(qualities, key=qualities.__getitem__, default=None)
    return None if best == "application/json" else best


async def stream_reply(
    request: Request, inputs: Sequence[object], results: Results[Profile], media_type: str
) -> StreamingResponse:
    # The status goes out with the first event, so a refusal can still be a 429 or a 503.
    first = await unless_caller_leaves(request, anext(results, None))

    async def frames() -> AsyncIterator[str]:
        result, sent = first, 0
        try:
            async with aclosing(results):
                while result is not None:
                    yield _framed(_as_event(result), media_type)
                    sent += 1
                    async with lifecycle_of(request).before_deadline():
                        result = await anext(results, None)
        except ShuttingDownError as error:
            for slot in islice(as_items(inputs), sent, None):
                yield _framed(_as_event(slot.failed(Failure.of(error)) if isinstance(slot, Item) else slot), media_type)
        yield _framed(wire.DoneEvent(count=len(inputs)), media_type)

    return StreamingResponse(frames(), media_type=media_type, headers=_UNBUFFERED)


def _as_event(result: Profile | FailedItem) -> wire.Event:
    return (
        wire.ProfileEvent(**vars(result)) if isinstance(result, Profile) else wire.ErrorEvent(**vars(counted(result)))
    )


def _framed(event: wire.Event, media_type: str) -> str:
    if media_type == wire.EVENT_STREAM:
        return f"event: {event.event}\ndata: {event.to_json()}\n\n"
    return f"{event.to_json()}\n"


def _quality(parameters: list[str]) -> float:
    try:
        return next((float(parameter[2:]) for parameter in parameters if parameter.startswith("q=")), 1.0)
    except ValueError:
        return 1.0

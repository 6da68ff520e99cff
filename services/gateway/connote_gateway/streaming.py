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
from connote_core.service.streams import UNBUFFERED, framed
from connote_core.types import FailedItem, Failure, Profile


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

    return StreamingResponse(frames(), media_type=media_type, headers=UNBUFFERED)


def _as_event(result: Profile | FailedItem) -> wire.Event:
    return (
        wire.ProfileEvent(**vars(result)) if isinstance(result, Profile) else wire.ErrorEvent(**vars(counted(result)))
    )


def _framed(event: wire.Event, media_type: str) -> str:
    return framed(event.event, event.to_json(), media_type)

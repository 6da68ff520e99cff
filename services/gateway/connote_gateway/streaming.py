"""Profiles as NDJSON or server-sent events."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from itertools import islice

from fastapi import Response

from connote_core import wire
from connote_core.errors import ConnoteError
from connote_core.profiling.engine import Results
from connote_core.profiling.items import Item, as_items
from connote_core.service.replies import counted
from connote_core.service.streams import EventStreamResponse, framed
from connote_core.types import FailedItem, Failure, Profile


def stream_reply(inputs: Sequence[object], results: Results[Profile], media_type: str) -> Response:
    """If the server must stop early, the inputs that are left fail in their places, and `done` still comes."""
    sent, done = 0, wire.DoneEvent(count=len(inputs))

    def frame(event: wire.Event) -> bytes:
        return framed(event.event, event.to_json(), media_type).encode()

    async def frames() -> AsyncGenerator[bytes, None]:
        nonlocal sent
        async with aclosing(results):
            async for result in results:
                yield frame(_as_event(result))
                sent += 1
        yield frame(done)

    def on_error(error: ConnoteError) -> bytes:
        left = islice(as_items(inputs), sent, None)
        failed = (slot.failed(Failure.of(error)) if isinstance(slot, Item) else slot for slot in left)
        return b"".join(map(frame, [*map(_as_event, failed), done]))

    return EventStreamResponse(frames(), media_type, on_error)


def _as_event(result: Profile | FailedItem) -> wire.Event:
    if isinstance(result, Profile):
        return wire.ProfileEvent(**vars(result))
    return wire.ErrorEvent(**vars(counted(result)))

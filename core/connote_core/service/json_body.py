"""Bounds what a JSON body costs to parse and validate. Unbounded, 8 MiB of `[],` would take over 200 MB."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute

from connote_core.service.problems import RefusalError

_VALUES_AN_ITEM = 30
_MOST_VALUES = 300_000
_MOST_FIELDS = 2_000
_SLICE_CHARACTERS = 2**16
_BYTES_A_VALUE = 128
# A request is worked on a window of text at a time, and a window's results are far larger than its text.
_WINDOW_BYTES = 2**16
_RESULT_BYTES_A_BYTE = 14


class BoundedJsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_bounded(request: Request) -> Response:
            return await handle(_BoundedJsonRequest(request.scope, request.receive))

        return handle_bounded


class _BoundedJsonRequest(Request):
    async def json(self) -> Any:
        body, limit = await self.body(), max(_MOST_VALUES, _VALUES_AN_ITEM * self.app.state.service.limits.max_items)
        text = body.decode(json.detect_encoding(body), "surrogatepass")
        if (values := count_values(text)) > limit:
            raise RefusalError(422, "invalid_request", f"the body has over {limit:,} JSON values")
        self.scope["hold_memory"](values * _BYTES_A_VALUE + min(len(body), _WINDOW_BYTES) * _RESULT_BYTES_A_BYTE)
        return _DECODER.decode(text)


def count_values(text: str) -> int:
    """The values in a JSON text, without parsing it. An empty list or object counts twice."""
    unescaped, values, in_string = text.replace("\\\\", "").replace('\\"', ""), 1, 0
    for start in range(0, len(unescaped), _SLICE_CHARACTERS):
        pieces = unescaped[start : start + _SLICE_CHARACTERS].split('"')
        values += sum(map("".join(pieces[in_string::2]).count, ",[{"))
        in_string = (in_string + len(pieces) - 1) % 2
    return values


def _checked_object(fields: dict[str, Any]) -> dict[str, Any]:
    """pydantic would report each unknown field."""
    if len(fields) > _MOST_FIELDS:
        raise RefusalError(
            422, "invalid_request", f"an object has {len(fields):,} fields; the limit is {_MOST_FIELDS:,}"
        )
    return fields


_DECODER = json.JSONDecoder(object_hook=_checked_object)

"""The public routes. They parse, call the `Profiler` and serialise."""

import json
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from prometheus_client import CollectorRegistry

from connote_core.engine import Inputs
from connote_core.http import wire
from connote_core.profiler import Profiler
from connote_core.service import examples
from connote_core.service.app import create_service
from connote_core.service.limits import check_item_count
from connote_core.service.loader import Loader
from connote_core.service.replies import REQUEST_PROBLEMS, json_reply
from connote_core.service.scores import add_scores_route
from connote_core.types import Limits
from connote_gateway.streaming import stream_reply, wanted_stream

_EXAMPLE_EVENTS = [{"event": "profile", **examples.PROFILE}, {"event": "done", "count": 1}]
_PROFILES_REPLY: dict[str, Any] = {
    "content": {
        "application/json": {"example": {"profiles": [examples.PROFILE]}},
        wire.NDJSON: {"example": "".join(f"{json.dumps(event)}\n" for event in _EXAMPLE_EVENTS)},
        wire.EVENT_STREAM: {
            "example": "".join(f"event: {event['event']}\ndata: {json.dumps(event)}\n\n" for event in _EXAMPLE_EVENTS)
        },
    }
}
_ATTRIBUTES_REPLY = {"content": {"application/json": {"example": {"results": [examples.EXTRACTION]}}}}


def create_app(profiler: Loader[Profiler], limits: Limits, registry: CollectorRegistry) -> FastAPI:
    app = create_service("Connote", profiler, limits, registry)

    def descriptions(body: wire.AttributesRequest) -> Inputs:
        check_item_count("descriptions", body.descriptions, limits)
        return cast("Inputs", body.descriptions)

    @app.post(
        "/v1/profiles", response_model=wire.ProfilesResponse, responses={200: _PROFILES_REPLY, **REQUEST_PROBLEMS}
    )
    async def profiles(body: wire.ProfilesRequest, request: Request) -> Response:
        """Find and rate the attributes of each description.

        With `Accept: application/x-ndjson` or `text/event-stream`, each `profile` or `error` event is sent as
        it is ready, in input order, and `done` comes last. A stream without `done` was cut off.
        """
        results = profiler.get().profile_many(descriptions(body), lookup=body.lookup)
        if media_type := wanted_stream(request.headers.get("accept", "")):
            return await stream_reply(request, results, media_type)
        return await json_reply(request, "profiles", results)

    add_scores_route(app, lambda phrases, lookup: profiler.get().score_many(phrases, lookup=lookup), limits)

    @app.post(
        "/v1/attributes", response_model=wire.AttributesResponse, responses={200: _ATTRIBUTES_REPLY, **REQUEST_PROBLEMS}
    )
    async def attributes(body: wire.AttributesRequest, request: Request) -> Response:
        """Find the attributes of each description, without rating them."""
        return await json_reply(request, "results", profiler.get().extract_many(descriptions(body)))

    return app

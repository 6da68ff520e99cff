"""The public routes. They parse, call the `Profiler` and serialise."""

import json
from typing import Any, cast

from fastapi import FastAPI, Request, Response

from connote_core import wire
from connote_core.debias.routes import DebiasRoutes
from connote_core.profiling.engine import Inputs
from connote_core.profiling.profiler import Profiler
from connote_core.service.app import Service, create_service
from connote_core.service.loader import Loader
from connote_core.service.middleware.body_limit import check_item_count
from connote_core.service.replies import REQUEST_PROBLEMS
from connote_core.service.routes import examples
from connote_core.service.routes.attributes import add_attributes_route
from connote_core.service.routes.scores import add_scores_route
from connote_core.service.streams import json_reply, wanted_stream
from connote_gateway.checks import add_checks_route
from connote_gateway.page import add_page_routes
from connote_gateway.streaming import stream_reply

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


def create_app(profiler: Loader[Profiler], service: Service, debias: DebiasRoutes | None = None) -> FastAPI:
    app, limits = create_service("Connote", service, profiler, lambda: profiler.get().info()), service.limits

    @app.post(
        "/v1/profiles", response_model=wire.ProfilesResponse, responses={200: _PROFILES_REPLY, **REQUEST_PROBLEMS}
    )
    async def profiles(body: wire.ProfilesRequest, request: Request) -> Response:
        """Find and rate the attributes of each description.

        With `Accept: application/x-ndjson` or `text/event-stream`, each `profile` or `error` event is sent as
        it is ready, in input order, and `done` comes last. A stream without `done` was cut off.
        """
        check_item_count("descriptions", body.descriptions, limits)
        media_type, inputs = wanted_stream(request.headers.get("accept", "")), cast("Inputs", body.descriptions)
        results = profiler.get().profile_many(inputs, lookup=body.lookup, ramp_up=bool(media_type))
        if media_type:
            return stream_reply(body.descriptions, results, media_type)
        return await json_reply(request, "profiles", results)

    add_scores_route(app, lambda phrases, lookup, _request: profiler.get().score_many(phrases, lookup=lookup), limits)
    add_attributes_route(app, lambda descriptions: profiler.get().extract_many(descriptions), limits)
    add_checks_route(app, profiler.get, limits)
    if debias:
        debias.add_to(app)
    add_page_routes(app)
    return app

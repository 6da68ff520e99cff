"""`/v1/scores`, which the gateway and the predictor service both offer."""

from collections.abc import Callable, Coroutine
from typing import Any, cast

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from connote_core import wire
from connote_core.profiling.engine import Inputs, Results
from connote_core.service.middleware.body_limit import check_item_count
from connote_core.service.problems import caller_left
from connote_core.service.replies import REQUEST_PROBLEMS, json_reply
from connote_core.service.routes import examples
from connote_core.types import Limits, Score


def add_scores_route(app: FastAPI, score: Callable[[Inputs, bool], Results[Score]], limits: Limits) -> None:
    example = {"content": {"application/json": {"example": {"scores": [examples.SCORE]}}}}

    async def scores(body: wire.ScoresRequest, request: Request) -> Response:
        """Rate phrases as given. Each should complete "A person has ___"."""
        check_item_count("phrases", body.phrases, limits)
        return await json_reply(request, "scores", score(cast("Inputs", body.phrases), body.lookup))

    app.router.add_api_route(
        "/v1/scores",
        scores,
        methods=["POST"],
        response_model=wire.ScoresResponse,
        responses={200: example, **REQUEST_PROBLEMS},
        route_class_override=_QuickRoute,
    )


class _QuickRoute(APIRoute):
    """FastAPI's search for dependencies costs as much as rating a phrase, so only a bad request goes through it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        thorough = super().get_route_handler()

        async def handle(request: Request) -> Response:
            is_json = request.headers.get("content-type") == "application/json"
            try:
                body = wire.ScoresRequest.model_validate_json(await request.body()) if is_json else None
            except ValidationError:
                body = None
            except ClientDisconnect:
                raise caller_left() from None
            reply: Response = await (self.endpoint(body, request) if body else thorough(request))
            return reply

        return handle

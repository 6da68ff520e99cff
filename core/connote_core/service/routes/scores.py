"""`/v1/scores`, which the gateway and the predictor service both offer."""

from collections.abc import Callable
from typing import cast

from fastapi import FastAPI, Request, Response

from connote_core import wire
from connote_core.profiling.engine import Inputs, Results
from connote_core.service.middleware.body_limit import check_item_count
from connote_core.service.replies import REQUEST_PROBLEMS
from connote_core.service.routes import examples
from connote_core.service.streams import json_reply
from connote_core.types import Limits, Score


def add_scores_route(app: FastAPI, score: Callable[[Inputs, bool, Request], Results[Score]], limits: Limits) -> None:
    example = {"content": {"application/json": {"example": {"scores": [examples.SCORE]}}}}

    @app.post("/v1/scores", response_model=wire.ScoresResponse, responses={200: example, **REQUEST_PROBLEMS})
    async def scores(body: wire.ScoresRequest, request: Request) -> Response:
        """Rate phrases as given. Each should complete "A person has ___"."""
        check_item_count("phrases", body.phrases, limits)
        return await json_reply(request, "scores", score(cast("Inputs", body.phrases), body.lookup, request))

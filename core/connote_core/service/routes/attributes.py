"""`/v1/attributes`, which the gateway and the extractor service both offer."""

from collections.abc import Callable
from typing import cast

from fastapi import FastAPI, Request, Response

from connote_core import wire
from connote_core.profiling.engine import Inputs, Results
from connote_core.service.middleware.body_limit import check_item_count
from connote_core.service.replies import REQUEST_PROBLEMS
from connote_core.service.routes import examples
from connote_core.service.streams import json_reply
from connote_core.types import Extraction, Limits


def add_attributes_route(app: FastAPI, extract: Callable[[Inputs], Results[Extraction]], limits: Limits) -> None:
    example = {"content": {"application/json": {"example": {"results": [examples.EXTRACTION]}}}}

    @app.post("/v1/attributes", response_model=wire.AttributesResponse, responses={200: example, **REQUEST_PROBLEMS})
    async def attributes(body: wire.AttributesRequest, request: Request) -> Response:
        """Find the attributes of each description, without rating them."""
        check_item_count("descriptions", body.descriptions, limits)
        return await json_reply(request, "results", extract(cast("Inputs", body.descriptions)))

"""`/v1/checks`."""

from collections.abc import Callable
from typing import cast

from fastapi import FastAPI, Request, Response
from pydantic import Field

from connote_core import wire
from connote_core.checks.checker import check
from connote_core.checks.policy import Policy
from connote_core.checks.records import CheckResult
from connote_core.profiling.engine import Engine, Inputs
from connote_core.service.middleware.body_limit import check_item_count
from connote_core.service.replies import REQUEST_PROBLEMS, unless_caller_leaves
from connote_core.types import Limits


class ChecksRequest(wire.AttributesRequest):
    policy: Policy | None = Field(None, examples=[{"fail_on": "warning", "allow": ["long hair"]}])


def add_checks_route(app: FastAPI, engine: Callable[[], Engine], limits: Limits) -> None:
    @app.post("/v1/checks", response_model=CheckResult, responses=REQUEST_PROBLEMS)
    async def checks(body: ChecksRequest, request: Request) -> Response:
        """Find the descriptions that state no gender and still signal one.

        A description that cannot be checked is listed in `failures`, and `passed` is then false.
        """
        check_item_count("descriptions", body.descriptions, limits)
        work = check(engine(), cast("Inputs", body.descriptions), body.policy or Policy())
        return Response((await unless_caller_leaves(request, work)).to_json(), media_type="application/json")

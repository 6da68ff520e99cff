"""The route that runs the check."""

import json
from collections import Counter
from collections.abc import Callable
from typing import cast

from fastapi import FastAPI, Request, Response
from pydantic import Field

from connote_core import wire
from connote_core.checks.checker import check
from connote_core.checks.policy import Policy
from connote_core.checks.records import CheckResult, Summary
from connote_core.errors import ConnoteError
from connote_core.profiling.backpressure import RetryOnOverload
from connote_core.profiling.engine import Engine, Inputs
from connote_core.profiling.items import ItemOrError, as_items, in_place, usable, windows
from connote_core.service.middleware.body_limit import check_item_count
from connote_core.service.problems import RefusalError
from connote_core.service.replies import REQUEST_PROBLEMS, unless_caller_leaves
from connote_core.types import Failure, Limits

_WINDOW_ITEMS = 500
_WINDOW_CHARACTERS = 40_000
_MOST_REPLY_MEBIBYTES = 48


class ChecksRequest(wire.AttributesRequest):
    policy: Policy | None = Field(None, examples=[{"fail_on": "warning", "allow": ["long hair"]}])


def add_checks_route(app: FastAPI, engine: Callable[[], Engine], limits: Limits) -> None:
    @app.post("/v1/checks", response_model=CheckResult, responses=REQUEST_PROBLEMS)
    async def checks(body: ChecksRequest, request: Request) -> Response:
        """Find the descriptions that state no gender and still signal one.

        A description that cannot be checked is listed in `failures`, and `passed` is then false.
        """
        check_item_count("descriptions", body.descriptions, limits)
        reply = _reply(
            engine(), cast("Inputs", body.descriptions), body.policy or Policy(), request.scope["hold_memory"]
        )
        return Response(await unless_caller_leaves(request, reply), media_type="application/json")


async def _reply(engine: Engine, descriptions: Inputs, policy: Policy, hold_memory: Callable[[int], None]) -> bytes:
    """One `CheckResult`, as JSON. It is made a window at a time, since findings take far more memory as objects."""
    lists = {name: bytearray() for name in ("findings", "failures", "notes")}
    passed, counts = True, Counter[str]()
    for number, window in enumerate(
        windows(as_items(descriptions), max_items=_WINDOW_ITEMS, max_characters=_WINDOW_CHARACTERS)
    ):
        result = await _check_window(engine, window, policy, under_way=number > 0)
        passed &= result.passed
        counts.update(dict(result.summary))
        for name, so_far in lists.items():
            for record in getattr(result, name):
                so_far += (more := (b"," if so_far else b"") + record.to_json().encode())
                if sum(map(len, lists.values())) > _MOST_REPLY_MEBIBYTES * 2**20:
                    detail = f"the findings are over the limit of {_MOST_REPLY_MEBIBYTES} MiB; send fewer descriptions"
                    raise RefusalError(wire.CONTENT_TOO_LARGE, "too_many_findings", detail)
                hold_memory(len(more))
    head = f'{{"passed":{json.dumps(passed)},"summary":{Summary(**counts).to_json()}'.encode()
    return b"".join([head, *(part for name in lists for part in (f',"{name}":['.encode(), lists[name], b"]")), b"}"])


async def _check_window(engine: Engine, window: list[ItemOrError], policy: Policy, *, under_way: bool) -> CheckResult:
    """Only the first window can refuse the whole request. After it, items wait for room or fail in their places."""
    try:
        return await RetryOnOverload().enter(lambda: check(engine, window, policy), under_way=under_way)
    except ConnoteError as error:
        if not under_way:
            raise
        failures = in_place(window, (item.failed(Failure.of(error)) for item in usable(window)))
        return CheckResult(passed=False, findings=[], summary=Summary(failed=len(failures)), failures=failures)

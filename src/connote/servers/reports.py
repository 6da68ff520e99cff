"""`/v1/reports`."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import cast

from fastapi import FastAPI, Request, Response

from connote.runs.labels import as_label
from connote.runs.profiling import reduce_batch
from connote.runs.reading import Entry
from connote.runs.records import Report
from connote.runs.report import ReportBuilder, report_row
from connote_core.checks.policy import Policy
from connote_core.errors import InputError
from connote_core.profiling.engine import Engine
from connote_core.profiling.items import Item, as_items
from connote_core.service.middleware.body_limit import check_item_count
from connote_core.service.replies import REQUEST_PROBLEMS, unless_caller_leaves
from connote_core.types import FailedItem, Limits
from connote_gateway.checks import ChecksRequest


def add_reports_route(app: FastAPI, engine: Callable[[], Engine], limits: Limits) -> None:
    @app.post("/v1/reports", response_model=Report, responses=REQUEST_PROBLEMS)
    async def reports(body: ChecksRequest, request: Request) -> Response:
        """Measure how the descriptions signal gender, as `connote report` does.

        A description that is an object may have a `gender` label of your own, which only measures.
        """
        check_item_count("descriptions", body.descriptions, limits)
        report = await unless_caller_leaves(request, _report(engine(), body.descriptions, body.policy or Policy()))
        return Response(report.to_json(), media_type="application/json")


async def _report(engine: Engine, descriptions: Sequence[object], policy: Policy) -> Report:
    labels = [as_label(each.get("gender")) if isinstance(each, Mapping) else None for each in descriptions]
    slots, builder = list(as_items(descriptions)), ReportBuilder(has_labels=any(labels))
    for slot, label, row in zip(slots, labels, await reduce_batch(report_row, policy, engine, slots), strict=True):
        if isinstance(row, FailedItem):
            builder.failures.append(f"id {row.id}: {row.error.detail}")
        else:
            builder.add(Entry(slot.id, cast("Item", slot).text, label), row)
    if not builder.labels:
        raise InputError(builder.failures[0] if builder.failures else "there are no descriptions to report on")
    return await asyncio.to_thread(builder.report, {}, 0)

"""Runs a job from its inputs to its report."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import typer

from connote.cli.messages import COULD_NOT_FINISH, progress_bars, show_error
from connote.cli.sources import InputSources, ready_batches
from connote_core.blocking import wait_for
from connote_core.engine import Results
from connote_core.items import Item, Slot, as_items
from connote_core.reports.base import Report
from connote_core.reports.csv_report import CsvReport
from connote_core.reports.json_reports import JsonLinesReport, JsonReport
from connote_core.types import FailedItem, Result
from connote_training.progress import unwatched

_MOST_FAILURES_NAMED = 10


class OutputFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


@dataclass(frozen=True)
class Job:
    kind: type[Result]
    json_key: str
    field: str
    start: Callable[[list[Slot]], Results[Any]]


def run_job(job: Job, sources: InputSources, output: OutputFormat) -> None:
    report = _report(job, output)
    done = failed = 0

    async def report_on(batch: list[Slot]) -> None:
        nonlocal done, failed
        texts = (slot.text if isinstance(slot, Item) else "" for slot in batch)
        async for outcome in job.start(batch):
            report.add(outcome, next(texts))
            sys.stdout.flush()
            done += 1
            if isinstance(outcome, FailedItem):
                failed += 1
                if failed <= _MOST_FAILURES_NAMED and output is not OutputFormat.TABLE:
                    show_error(f"item {outcome.id}: {outcome.error.detail}")

    try:
        with ExitStack() as stack:
            # Results that scroll by on the terminal are their own progress, and a bar would garble them.
            watched = sources.has_files and sys.stderr.isatty() and not sys.stdout.isatty()
            on_step = (stack.enter_context(progress_bars(transient=True)) if watched else unwatched)("Reading")
            for batch in ready_batches(as_items(sources, job.field)):
                position = sources.bytes_read
                wait_for(report_on(batch))
                on_step(position, sources.total_bytes)
        if done or not sources.unreadable_files:
            report.finish()
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        discard_output()
        raise typer.Exit(COULD_NOT_FINISH) from None
    if failed:
        show_error(f"{failed:,} of {done:,} items failed")
    if failed or sources.unreadable_files:
        raise typer.Exit(COULD_NOT_FINISH)


def discard_output() -> None:
    """After a failed write, keep Python's own last flush from failing again, noisily."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _report(job: Job, output: OutputFormat) -> Report:
    match output:
        case OutputFormat.TABLE:
            from connote_core.reports.table import TableReport

            return TableReport(sys.stdout)
        case OutputFormat.JSON:
            return JsonReport(sys.stdout, job.json_key)
        case OutputFormat.JSONL:
            return JsonLinesReport(sys.stdout)
        case OutputFormat.CSV:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            return CsvReport(sys.stdout, job.kind)

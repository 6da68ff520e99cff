"""Runs a job from its inputs to its report."""

import io
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import typer

from connote.cli.messages import COULD_NOT_FINISH, discard_output, progress_bars, show_error
from connote.cli.sources import InputSources, ready_batches
from connote.output.base import Report
from connote.output.csv_report import CsvReport
from connote.output.json_reports import JsonLinesReport, JsonReport
from connote_core.errors import ConnoteError
from connote_core.profiling.blocking import wait_for
from connote_core.profiling.engine import Results
from connote_core.profiling.items import Item, ItemOrError, as_items
from connote_core.progress import unwatched
from connote_core.types import FailedItem, Result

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
    start: Callable[[list[ItemOrError]], Results[Any]]


def run_job(job: Job, sources: InputSources, output: OutputFormat) -> None:
    run = _Run(job, output)
    try:
        run.work_through(sources)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        discard_output()
        raise typer.Exit(COULD_NOT_FINISH) from None
    if run.failed:
        show_error(f"{run.failed:,} of {run.done:,} items failed")
    if run.failed or sources.unreadable_files:
        raise typer.Exit(COULD_NOT_FINISH)


class _Run:
    def __init__(self, job: Job, output: OutputFormat) -> None:
        self.done = self.failed = 0
        self._job = job
        self._report = _report(job, output)
        # The table shows failures in their places.
        self._failures_to_name = 0 if output is OutputFormat.TABLE else _MOST_FAILURES_NAMED

    def work_through(self, sources: InputSources) -> None:
        # Results that scroll by on the terminal are their own progress, and a bar would garble them.
        watched = sources.has_files and sys.stderr.isatty() and not sys.stdout.isatty()
        try:
            with progress_bars(transient=True) if watched else nullcontext(unwatched) as stages:
                on_step = stages("Reading")
                for batch in ready_batches(as_items(sources, self._job.field)):
                    position = sources.bytes_read
                    wait_for(self._report_on(batch))
                    on_step(position, sources.total_bytes)
        except ConnoteError:
            if self.done:
                self._report.finish()  # What did arrive stays readable.
            raise
        if self.done or not sources.unreadable_files:
            self._report.finish()
            sys.stdout.flush()

    async def _report_on(self, batch: list[ItemOrError]) -> None:
        texts = (slot.text if isinstance(slot, Item) else "" for slot in batch)
        async for outcome in self._job.start(batch):
            self._report.add(outcome, next(texts))
            sys.stdout.flush()
            self.done += 1
            if isinstance(outcome, FailedItem):
                self.failed += 1
                if self.failed <= self._failures_to_name:
                    show_error(f"item {outcome.id}: {outcome.error.detail}")


def _report(job: Job, output: OutputFormat) -> Report:
    match output:
        case OutputFormat.TABLE:
            from connote.output.table import TableReport

            return TableReport(sys.stdout)
        case OutputFormat.JSON:
            return JsonReport(sys.stdout, job.json_key)
        case OutputFormat.JSONL:
            return JsonLinesReport(sys.stdout)
        case OutputFormat.CSV:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            return CsvReport(sys.stdout, job.kind)

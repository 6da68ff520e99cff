"""Runs `profile`, `score` or `extract`, from its inputs to its output."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

import typer

from connote.cli.messages import COULD_NOT_FINISH, discard_output, progress_bars, show_error
from connote.cli.sources import InputSources, ready_batches
from connote.output.base import Format, Outcome
from connote.output.csv_format import CsvFormat
from connote.output.json_formats import JsonFormat, JsonLinesFormat
from connote.settings import Settings
from connote.wiring import runs_on_embedded_parts
from connote.workers import Workers, batches_of
from connote_core.errors import ConnoteError
from connote_core.profiling.blocking import wait_for
from connote_core.profiling.engine import Engine, Results
from connote_core.profiling.items import Item, ItemOrError, as_items
from connote_core.progress import OnStep, unwatched
from connote_core.types import FailedItem, Profile, Result, Score

_MOST_FAILURES_NAMED = 10


class OutputFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


@dataclass(frozen=True)
class Job:
    """What to do with each input. `start` must be picklable."""

    kind: type[Result]
    json_key: str
    field: str
    start: Callable[[Engine, list[ItemOrError]], Results[Any]]
    cue_rows: bool = False


class _Rendered(NamedTuple):
    """Some outcomes as text."""

    text: str
    size: int
    failures: list[FailedItem]
    has_ratings: bool


def run_job(job: Job, settings: Settings, sources: InputSources, output: OutputFormat) -> None:
    run = _Run(job, output)
    try:
        run.work_through(sources, settings)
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
        self._format = _format(job, output)
        self._has_ratings = False
        # The table shows failures in their places.
        self._failures_to_name = 0 if output is OutputFormat.TABLE else _MOST_FAILURES_NAMED

    def work_through(self, sources: InputSources, settings: Settings) -> None:
        # Results that scroll by on the terminal are their own progress, and a bar would garble them.
        watched = sources.has_files and sys.stderr.isatty() and not sys.stdout.isatty()
        workers = Workers(settings)
        try:
            with progress_bars(transient=True) if watched else nullcontext(unwatched) as stages:
                batches = self._batches(sources, stages("Reading"))
                if settings.workers or runs_on_embedded_parts(settings):
                    for rendered in workers.map(partial(_render_batch, self._job, self._format), batches):
                        self._write(rendered)
                else:
                    for batch in filter(None, batches):
                        wait_for(self._write_each(workers.engine, batch))
        except ConnoteError:
            if self.done:
                self._finish()  # What did arrive stays readable.
            raise
        if self.done or not sources.unreadable_files:
            self._finish()

    def _batches(self, sources: InputSources, on_step: OnStep) -> Iterator[list[ItemOrError]]:
        """Files are read in full batches. A pipe gives what has arrived, and an empty batch before each wait."""
        slots = as_items(sources, self._job.field)
        for batch in batches_of(slots) if sources.total_bytes else ready_batches(slots):
            yield from batches_of(batch) if batch else [batch]
            on_step(sources.bytes_read, sources.total_bytes)

    async def _write_each(self, engine: Engine, batch: list[ItemOrError]) -> None:
        """A server or a large model is slow enough that each result is worth showing as it comes."""
        slots = iter(batch)
        async for outcome in self._job.start(engine, batch):
            self._write(_render(self._format, [outcome], [next(slots)]))

    def _write(self, rendered: _Rendered) -> None:
        sys.stdout.write((self._format.separator if self.done else self._format.opening) + rendered.text)
        sys.stdout.flush()
        for failure in rendered.failures[: max(self._failures_to_name - self.failed, 0)]:
            show_error(f"item {failure.id}: {failure.error.detail}")
        self.done += rendered.size
        self.failed += len(rendered.failures)
        self._has_ratings |= rendered.has_ratings

    def _finish(self) -> None:
        sys.stdout.write(self._format.closing(is_empty=not self.done, has_ratings=self._has_ratings))
        sys.stdout.flush()


async def _render_batch(job: Job, output: Format, engine: Engine, batch: list[ItemOrError]) -> _Rendered:
    return _render(output, [outcome async for outcome in job.start(engine, batch)], batch)


def _render(output: Format, outcomes: Sequence[Outcome], slots: Sequence[ItemOrError]) -> _Rendered:
    texts = (slot.text if isinstance(slot, Item) else "" for slot in slots)
    return _Rendered(
        output.separator.join(map(output.render, outcomes, texts)),
        len(outcomes),
        [each for each in outcomes if isinstance(each, FailedItem)],
        any(isinstance(each, Score) or (isinstance(each, Profile) and each.people) for each in outcomes),
    )


def _format(job: Job, output: OutputFormat) -> Format:
    match output:
        case OutputFormat.TABLE:
            from connote.output.table import TableFormat

            return TableFormat(sys.stdout, job.kind)
        case OutputFormat.JSON:
            return JsonFormat(job.json_key)
        case OutputFormat.JSONL:
            return JsonLinesFormat()
        case OutputFormat.CSV:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8")
            return CsvFormat(job.kind, cue_rows=job.cue_rows)

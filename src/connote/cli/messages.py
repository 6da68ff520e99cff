"""Warnings, errors and progress. They all go to standard error, and carry no escape codes from users' text."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from connote_core.escaping import for_terminal
from connote_core.progress import OnStep, Stages

CHECK_FAILED = 1
COULD_NOT_FINISH = 2

_LOGGED_STEPS = 10


def show_error(message: str) -> None:
    print(f"error: {for_terminal(message)}", file=sys.stderr)


def show_warning(message: str) -> None:
    print(f"warning: {for_terminal(message)}", file=sys.stderr)


def discard_output() -> None:
    """After a failed write, keep Python's own last flush from failing again, noisily."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class MessageHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"{record.levelname.lower()}: {for_terminal(record.getMessage())}", file=sys.stderr)


@contextmanager
def progress_bars(*, transient: bool = False) -> Iterator[Stages]:
    """A bar for each stage on a terminal; elsewhere, a line at each tenth. A total of 0 is an unknown one."""
    if not sys.stderr.isatty():
        yield _logged_stage
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=transient, redirect_stdout=False) as progress:

        def stage(name: str) -> OnStep:
            task = progress.add_task(escape(for_terminal(name)), total=None)
            return lambda done, total: progress.update(task, completed=done, total=total or None)

        yield stage


def _logged_stage(name: str) -> OnStep:
    logged = 0

    def on_step(done: int, total: int) -> None:
        nonlocal logged
        if total and done * _LOGGED_STEPS // total > logged:
            logged = done * _LOGGED_STEPS // total
            print(f"{for_terminal(name)}: {done / total:.0%}", file=sys.stderr)

    return on_step

"""What the `debias` commands write, apart from their reports."""

import functools
import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from typer import Exit

from connote.cli.messages import COULD_NOT_FINISH
from connote.cli.options import Command
from connote_core.escaping import for_terminal
from connote_core.storage import replacing
from connote_debias.results import Description


def say(message: str) -> None:
    print(for_terminal(message), file=sys.stderr)


def failing_on_a_closed_pipe(command: Command) -> Command:
    """Exit with 2. Click would exit with 1, which `--fail-on` keeps for a verdict."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            try:
                command(**arguments)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            for stream in (sys.stdout, sys.stderr):  # Or Python's own last flush would fail again.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise Exit(COULD_NOT_FINISH) from None

    return run


def write_runs(descriptions: Sequence[Description], folder: Path) -> None:
    """Write the descriptions without and with the prompt, as `report` and `compare` read them."""
    for side in ("before", "after"):
        samples = Counter[str]()
        with replacing(folder / f"{side}.jsonl") as draft, draft.open("w", encoding="utf-8") as file:
            for each in descriptions:
                samples[each.image] += 1
                id_ = each.image if samples[each.image] == 1 else f"{each.image}#{samples[each.image]}"
                record = {"id": id_, "text": getattr(each, side), "scene": each.scene, "gender": each.gender}
                print(json.dumps({name: value for name, value in record.items() if value is not None}), file=file)
    say(f"the descriptions are in {folder / 'before.jsonl'} and {folder / 'after.jsonl'}")

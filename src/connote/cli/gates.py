"""The flags and the output that `check`, `report` and `compare` share."""

import math
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from connote.cli.messages import discard_output, show_error, show_warning
from connote.documents.kinds import DocumentFormat
from connote.linting.formats.text import for_a_log
from connote_core.errors import InputError
from connote_core.storage import replacing

_MOST_FAILURES_NAMED = 50


class Measure(StrEnum):
    LEAN = "lean"
    DISTINCTIVENESS = "distinctiveness"


class RunFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"


RunFormatFlag = Annotated[RunFormat, Option("--format", case_sensitive=False, help="How to write the result.")]
IdField = Annotated[str | None, Option(metavar="NAME", help="The column or key that names the image.")]
GenderField = Annotated[
    str | None, Option(metavar="NAME", help="The column or key with your own gender labels, which only measure.")
]
Seed = Annotated[int, Option(min=0, help="Seeds the bootstrap.")]
ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", help="Use these settings, not the nearest connote.toml.")
]
MeasureBy = Annotated[
    Measure | None, Option(case_sensitive=False, help="What the thresholds apply to. [default: lean]")
]
Threshold = Annotated[float | None, Option(help="The least measure at which a phrase is gendered. [default: 1.5]")]
Field = Annotated[str | None, Option(metavar="NAME", help="The column or key that holds the text in data files.")]
ReadAs = Annotated[
    DocumentFormat | None, Option(case_sensitive=False, help="Read files as this, whatever their names and contents.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="For files not in UTF-8, UTF-16 or Windows-1252.")]
OutputFile = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write the report here.")]


def warn(message: str) -> None:
    show_warning(for_a_log(message))


def show_failures(failures: Sequence[str]) -> None:
    for failure in failures[:_MOST_FAILURES_NAMED]:
        show_error(for_a_log(failure))
    if len(failures) > _MOST_FAILURES_NAMED:
        show_error(f"and {len(failures) - _MOST_FAILURES_NAMED:,} more; --format json lists them all")


def named_amounts(flag: str, values: Sequence[str] | None) -> Iterator[tuple[str, float]]:
    """Each `NAME=AMOUNT`, where the name may be left out and the amount may be a percentage."""
    for value in values or ():
        name, _, amount = (part.strip() for part in value.rpartition("="))
        try:
            number = float(amount.removesuffix("%")) / (100 if amount.endswith("%") else 1)
        except ValueError:
            number = math.nan
        if not 0 <= number < math.inf:
            raise InputError(f"{flag}: {amount!r} is not a number of 0 or more")
        yield name.lower().replace("_", "-"), number


def deliver(report: str, file: Path | None) -> None:
    if file is None or str(file) in ("-", "/dev/stdout"):
        try:
            print(report, flush=True)
        except BrokenPipeError:  # The reader, such as `head`, has all that it wants, and the verdict stands.
            discard_output()
    elif file.exists() and not file.is_file():  # A pipe or a device cannot be replaced.
        file.write_text(f"{report}\n", encoding="utf-8")
    else:
        with replacing(file) as draft:
            draft.write_text(f"{report}\n", encoding="utf-8")

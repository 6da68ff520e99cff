"""The flags and the output that `check` and `compare` share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from connote.cli.messages import discard_output, show_warning
from connote.documents.formats import DocumentFormat
from connote.linting.formats.text import for_a_log
from connote_core.storage import replacing


class Measure(StrEnum):
    LEAN = "lean"
    DISTINCTIVENESS = "distinctiveness"


ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", help="Use these settings, not the nearest connote.toml.")
]
MeasureBy = Annotated[
    Measure | None, Option(case_sensitive=False, help="What the thresholds apply to. [default: lean]")
]
Threshold = Annotated[float | None, Option(help="The least measure at which an attribute is flagged. [default: 1.5]")]
Field = Annotated[str | None, Option(metavar="NAME", help="The column or key that holds the text in data files.")]
ReadAs = Annotated[
    DocumentFormat | None, Option(case_sensitive=False, help="Read files as this, whatever their names and contents.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="For files not in UTF-8, UTF-16 or Windows-1252.")]
OutputFile = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write the report here.")]


def warn(message: str) -> None:
    show_warning(for_a_log(message))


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

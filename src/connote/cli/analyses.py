"""What `corpus`, `audit` and `study` share: their options, and how they deliver their results."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from connote_analysis.reporting.folder import ResultFolder
from connote_core.escaping import for_terminal

if TYPE_CHECKING:
    from connote_analysis.reporting.report import Report

Out = Annotated[Path, Option(metavar="FOLDER", help="Where to write: a new or empty folder, or an earlier run's.")]
Rater = Annotated[str | None, Option(metavar="COLUMN", help="The column that says who gave each human rating.")]


def deliver(report: "Report", folder: ResultFolder) -> None:
    folder.publish(report.files())
    print("\n".join(map(for_terminal, report.findings)))
    print(f"wrote report.html and {', '.join(report.tables)} in {for_terminal(str(folder.path))}", file=sys.stderr)

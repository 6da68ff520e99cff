"""`study`, and how it and the other two analyses deliver their results."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from connote.cli.messages import progress_bars
from connote_core.extras import needs_extra
from connote_core.reports.safety import for_terminal
from connote_training.reporting.folder import ResultFolder

if TYPE_CHECKING:
    from connote_training.reporting.report import Report

Out = Annotated[Path, Option(metavar="FOLDER", help="Where to write: a new or empty folder, or an earlier run's.")]
Rater = Annotated[str | None, Option(metavar="COLUMN", help="The column that says who gave each human rating.")]


def study(
    ratings: Annotated[
        list[Path],
        Argument(metavar="RATINGS", help="CSV files, or folders of them: attribute, person_term, rating, rater."),
    ],
    out: Out,
    rater: Rater = None,
) -> None:
    """Analyse human ratings: means, tests and reliability."""
    with needs_extra("analysis"):
        from connote_training.study.ratings import read_study
        from connote_training.study.report import study_report

    given = read_study(ratings, rater)
    folder = ResultFolder(out, "study")
    with progress_bars(transient=True) as stages:
        report = study_report(given, stages("Analysing"))
    deliver(report, folder)


def deliver(report: "Report", folder: ResultFolder) -> None:
    folder.publish(report.files())
    print("\n".join(map(for_terminal, report.findings)))
    print(f"wrote report.html and {', '.join(report.tables)} in {for_terminal(str(folder.path))}", file=sys.stderr)

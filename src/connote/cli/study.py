"""The `study` command, which analyses human ratings."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from connote.cli.analyses import Out, Rater, deliver
from connote.cli.messages import progress_bars
from connote_analysis.reporting.folder import ResultFolder
from connote_core.extras import needs_extra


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
        from connote_analysis.study.ratings import read_study
        from connote_analysis.study.report import study_report

    given = read_study(ratings, rater)
    folder = ResultFolder(out, "study")
    with progress_bars(transient=True) as stages:
        report = study_report(given, stages("Analysing"))
    deliver(report, folder)

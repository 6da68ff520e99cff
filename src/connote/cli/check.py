"""`check`."""

import atexit
import gc
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import connote
from connote.cli import gates
from connote.cli.messages import CHECK_FAILED, COULD_NOT_FINISH, show_error
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.linting.baseline import write_baseline
from connote.linting.config import Projects
from connote.linting.document import Reading
from connote.linting.formats.text import as_text, counted, failure_line, for_a_log
from connote.linting.ignoring import Ignoring
from connote.linting.records import FileCheckResult
from connote.linting.run import CheckRun
from connote.linting.walking import as_if_come_across, sources
from connote.records.types import Split
from connote.settings import Settings
from connote.workers import Workers


class CheckFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"
    JUNIT = "junit"


class FailOn(StrEnum):
    WARNING = "warning"
    ERROR = "error"
    NEVER = "never"


Paths = Annotated[
    list[str] | None,
    Argument(metavar="PATH", help="Files and folders; - is standard input. [default: .]", show_default=False),
]
Format = Annotated[CheckFormat, Option("--format", case_sensitive=False, help="How to write the findings.")]
Gate = Annotated[FailOn | None, Option(case_sensitive=False, help="The least severity that exits 1. [default: error]")]
Rules = Annotated[
    list[str] | None, Option("--rule", metavar="RULE=LEVEL", help="Set a rule to off, note, warning or error.")
]
Allow = Annotated[list[str] | None, Option(metavar="PHRASE", help="Never report this phrase.")]
BaselineFile = Annotated[Path | None, Option(metavar="FILE", help="Report only findings that are not in this file.")]
NewBaseline = Annotated[
    Path | None, Option("--write-baseline", metavar="FILE", help="Accept today's findings by writing them here.")
]
Exclude = Annotated[list[str] | None, Option(metavar="PATTERN", help="Skip these paths, as in .gitignore.")]
Gitignore = Annotated[bool, Option(help="Skip what .gitignore files list.")]
SkipUnrelated = Annotated[
    bool, Option("--skip-unrelated", help="Pass over named files that hold no descriptions, as in a folder.")
]
ShowSkipped = Annotated[bool, Option("--show-skipped", help="List the files that were not read, and why.")]
SplitBy = Annotated[
    Split | None, Option(case_sensitive=False, help="What one description of plain text is. [default: paragraph]")
]
StdinName = Annotated[str | None, Option(metavar="NAME", help="The name, and so the format, of standard input.")]


@with_settings("url", "workers", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def check(
    settings: Settings,
    paths: Paths = None,
    output: Format = CheckFormat.TEXT,
    output_file: gates.OutputFile = None,
    fail_on: Gate = None,
    config: gates.ConfigFile = None,
    rules: Rules = None,
    measure: gates.MeasureBy = None,
    threshold: gates.Threshold = None,
    allow: Allow = None,
    baseline: BaselineFile = None,
    new_baseline: NewBaseline = None,
    exclude: Exclude = None,
    gitignore: Gitignore = True,
    skip_unrelated: SkipUnrelated = False,
    show_skipped: ShowSkipped = False,
    field: gates.Field = None,
    split: SplitBy = None,
    input_format: gates.ReadAs = None,
    stdin_filename: StdinName = None,
    encoding: gates.Encoding = None,
) -> None:
    """Find image descriptions that state no gender and still signal one.

    Reads HTML and its templates, Markdown, components, notebooks, WebVTT, data files and plain text.
    Exits 1 if the check fails, and 2 if anything could not be checked.
    """
    _spare_the_collector()
    projects = Projects(
        config,
        fail_on=fail_on and fail_on.value,
        rules={name: level for name, _, level in (rule.partition("=") for rule in rules or ())},
        measure=measure and measure.value,
        threshold=threshold,
        allow=allow,
        baseline=baseline,
        field=field,
        split=split,
    )
    reading = Reading(gates.warn, input_format, encoding)
    run = CheckRun(Workers(settings), projects, reading, use_baselines=new_baseline is None)
    ignoring = Ignoring(projects, exclude=exclude or (), gitignore=gitignore)
    found = sources(paths or ["."], ignoring, _note_ignored, stdin_name=stdin_filename)
    result = run.over(as_if_come_across(found) if skip_unrelated else found)

    for each in result.skipped if show_skipped else ():
        print(for_a_log(f"skipped: {each.path}: {each.reason}"), file=sys.stderr)
    gates.show_failures([failure_line(failure) for failure in result.failures])
    if not (result.summary.descriptions or result.failures or skip_unrelated):
        gates.warn("no descriptions were found, so nothing was checked")
    if new_baseline is None:
        gates.deliver(_report(result, output, colour=output_file is None and _wants_colour()), output_file)
    elif result.failures:
        show_error(f"{new_baseline} was not written, since it would be incomplete")
    else:
        write_baseline(new_baseline, result.findings, [*run.checked_files, *run.emptied_files])
        print(f"Accepted {counted(len(result.findings), 'finding')} in {new_baseline}.", file=sys.stderr)
        return
    if not result.passed:
        raise Exit(COULD_NOT_FINISH if result.failures else CHECK_FAILED)


def _spare_the_collector() -> None:
    """Nearly all that a check allocates lives to its end. A short run need not search it for cycles."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _note_ignored(name: str) -> None:
    gates.warn(f"{name} is ignored or excluded, and was skipped")


def _report(result: FileCheckResult, output: CheckFormat, *, colour: bool) -> str:
    match output:
        case CheckFormat.TEXT:
            return as_text(result, colour=colour)
        case CheckFormat.JSON:
            return result.to_json()
        case CheckFormat.SARIF:
            from connote.linting.formats.sarif import as_sarif

            return as_sarif(result, connote.__version__)
        case CheckFormat.GITHUB:
            from connote.linting.formats.github import as_annotations

            return as_annotations(result)
        case CheckFormat.JUNIT:
            from connote.linting.formats.junit import as_junit

            return as_junit(result)


def _wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

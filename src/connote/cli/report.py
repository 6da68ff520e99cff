"""`report`."""

from typing import Annotated

from typer import Argument, Exit, Option

from connote.cli import gates
from connote.cli.messages import CHECK_FAILED, COULD_NOT_FINISH
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.linting.config import Projects
from connote.runs.formats import render
from connote.runs.reading import RunOptions
from connote.runs.report import report_run
from connote.settings import Settings
from connote.workers import Workers
from connote_core.errors import InputError

Run = Annotated[str, Argument(metavar="RUN", help="A file with one description for each image; - is standard input.")]
Limits = Annotated[
    list[str] | None,
    Option(
        "--max",
        metavar="MEASURE=VALUE",
        help="Exit 1 if states-gender, impressions, avoidable or misgendered is above this, as in avoidable=5%.",
    ),
]


@with_settings("url", "workers", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def report(
    settings: Settings,
    run: Run,
    output: gates.RunFormatFlag = gates.RunFormat.TEXT,
    output_file: gates.OutputFile = None,
    maximums: Limits = None,
    gender_field: gates.GenderField = None,
    config: gates.ConfigFile = None,
    threshold: gates.Threshold = None,
    field: gates.Field = None,
    id_field: gates.IdField = None,
    input_format: gates.ReadAs = None,
    encoding: gates.Encoding = None,
    seed: gates.Seed = 0,
) -> None:
    """Measure how a describing model's output signals gender, and through what.

    Exits 1 if a measure is over its --max, and 2 if a description could not be read.
    """
    limits = dict(gates.named_amounts("--max", maximums))
    if "" in limits:
        raise InputError("--max needs a measure, as in --max avoidable=5%")
    project = Projects(config, threshold=threshold, field=field).default
    options = RunOptions(gates.warn, project.config.field, id_field, gender_field, input_format, encoding)
    result = report_run(run, options, project.policy, Workers(settings), limits, seed)
    gates.show_failures(result.failures)
    gates.deliver(render(result, output.value), output_file)
    if not result.passed:
        raise Exit(COULD_NOT_FINISH if result.failures else CHECK_FAILED)

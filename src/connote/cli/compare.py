"""`compare`."""

from typing import Annotated

from typer import Argument, Exit, Option

from connote.cli import gates
from connote.cli.messages import CHECK_FAILED
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.linting.config import Projects
from connote.runs.comparison import compare_runs
from connote.runs.formats import render
from connote.runs.formats.comparison_layout import caveat
from connote.runs.pair_measures import TOLERANCES
from connote.runs.reading import RunOptions
from connote.settings import Settings
from connote.workers import Workers

Old = Annotated[str, Argument(metavar="OLD", help="The accepted run: a file with one description for each image.")]
New = Annotated[str, Argument(metavar="NEW", help="The run to judge; - is standard input.")]
Tolerances = Annotated[
    list[str] | None,
    Option(
        "--tolerance",
        metavar="[MEASURE=]AMOUNT",
        help="How much worse a measure, or every measure, may get. "
        f"[default: {', '.join(f'{name}={amount}' for name, amount in TOLERANCES.items())}]",
    ),
]


@with_settings("url", "workers", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def compare(
    settings: Settings,
    old: Old,
    new: New,
    output: gates.RunFormatFlag = gates.RunFormat.TEXT,
    output_file: gates.OutputFile = None,
    tolerance: Tolerances = None,
    gender_field: gates.GenderField = None,
    config: gates.ConfigFile = None,
    measure: gates.MeasureBy = None,
    threshold: gates.Threshold = None,
    field: gates.Field = None,
    id_field: gates.IdField = None,
    input_format: gates.ReadAs = None,
    encoding: gates.Encoding = None,
    seed: gates.Seed = 0,
) -> None:
    """Compare two runs of a describing model over the same images.

    Exits 1 if a measure is worse by more than both its tolerance and the noise.
    """
    tolerances: dict[str, float] = {}
    for name, amount in gates.named_amounts("--tolerance", tolerance):
        tolerances |= dict.fromkeys([name] if name else TOLERANCES, amount)
    project = Projects(config, measure=measure and measure.value, threshold=threshold, field=field).default
    options = RunOptions(gates.warn, project.config.field, id_field, gender_field, input_format, encoding)
    comparison = compare_runs(old, new, options, project.policy, Workers(settings), tolerances, seed)
    gates.deliver(render(comparison, output.value), output_file)
    if output is gates.RunFormat.JSON and caveat(comparison):  # The other formats hold it.
        gates.warn(caveat(comparison))
    if not comparison.passed:
        raise Exit(CHECK_FAILED)

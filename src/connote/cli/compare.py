"""`compare`."""

import math
from enum import StrEnum
from typing import Annotated

from typer import Argument, Exit, Option

from connote.cli import gates
from connote.cli.messages import CHECK_FAILED
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.linting.config import Projects
from connote.linting.document import Reading
from connote.runs.formatting import as_markdown, as_text, caveat
from connote.runs.measures import MEASURES, Comparison
from connote.runs.reading import by_position, id_field_of, observe, read_run, texts_by_id
from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.errors import InputError
from connote_core.profiling.blocking import wait_for
from connote_core.readers.inputs import Split


class CompareFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


Old = Annotated[str, Argument(metavar="OLD", help="The accepted run: JSON Lines, JSON, CSV or COCO captions.")]
New = Annotated[str, Argument(metavar="NEW", help="The run to judge; - is standard input.")]
Format = Annotated[CompareFormat, Option("--format", case_sensitive=False, help="How to write the comparison.")]
IdField = Annotated[str | None, Option(metavar="NAME", help="The column or key that names the image.")]
Tolerances = Annotated[
    list[str] | None,
    Option(
        "--tolerance",
        metavar="[MEASURE=]AMOUNT",
        help="How much worse a measure, or every measure, may get. "
        f"[default: {', '.join(f'{name}={measure.tolerance}' for name, measure in MEASURES.items())}]",
    ),
]
Seed = Annotated[int, Option(min=0, help="Seeds the bootstrap.")]


@with_settings("url", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def compare(
    settings: Settings,
    old: Old,
    new: New,
    output: Format = CompareFormat.TEXT,
    output_file: gates.OutputFile = None,
    tolerance: Tolerances = None,
    config: gates.ConfigFile = None,
    measure: gates.MeasureBy = None,
    threshold: gates.Threshold = None,
    field: gates.Field = None,
    id_field: IdField = None,
    input_format: gates.ReadAs = None,
    encoding: gates.Encoding = None,
    seed: Seed = 0,
) -> None:
    """Compare two runs of a describing model over the same images.

    Exits 1 if a measure is worse by more than both its tolerance and the noise.
    """
    from connote.runs.changes import compare_runs

    tolerances = _tolerances(tolerance or [])
    flags = {"measure": measure and measure.value, "threshold": threshold, "field": field, "split": Split.LINE}
    project = Projects(config, **flags).default
    runs = [read_run(name, project.config, Reading(gates.warn, input_format, encoding)) for name in (old, new)]
    if id_field := id_field or id_field_of(runs):
        before, after = (texts_by_id(run, id_field) for run in runs)
    else:
        before, after = by_position(*runs)
        gates.warn("the descriptions have no ids, so they are paired by position")
    # Sorted, so that the order of the files does not change the resamples.
    shared = sorted(before.keys() & after.keys())
    if not shared:
        raise InputError(f"{old} and {new} have no {id_field} in common; choose another field with --id-field")

    engine = build_engine(settings)
    was, now = (
        wait_for(observe(engine, name, {id_: texts[id_] for id_ in shared}, project.policy))
        for name, texts in ((old, before), (new, after))
    )
    missing = [id_ for id_ in before if id_ not in after]
    comparison = compare_runs(
        was, now, missing=missing, added=len(after) - len(shared), tolerances=tolerances, seed=seed
    )
    writers = {CompareFormat.TEXT: as_text, CompareFormat.MARKDOWN: as_markdown, CompareFormat.JSON: Comparison.to_json}
    gates.deliver(writers[output](comparison), output_file)
    if output is CompareFormat.JSON and caveat(comparison):  # The other formats hold it.
        gates.warn(caveat(comparison))
    if not comparison.passed:
        raise Exit(CHECK_FAILED)


def _tolerances(values: list[str]) -> dict[str, float]:
    tolerances = {name: measure.tolerance for name, measure in MEASURES.items()}
    for value in values:
        name, _, amount = value.rpartition("=")
        if name and name not in MEASURES:
            raise InputError(f"--tolerance: unknown measure {name!r}; the measures are {', '.join(MEASURES)}")
        try:
            number = float(amount)
        except ValueError:
            number = math.nan
        if not 0 <= number < math.inf:
            raise InputError(f"--tolerance: {amount!r} is not a number of 0 or more")
        tolerances |= dict.fromkeys([name] if name else MEASURES, number)
    return tolerances

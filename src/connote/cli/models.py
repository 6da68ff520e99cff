"""The commands that make models: `distill`, `train` and `export`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from pydantic import ValidationError
from typer import Argument, Option

from connote.cli.figures import show_agreement
from connote.cli.messages import progress_bars
from connote.cli.options import with_settings
from connote.settings import Settings
from connote_core.errors import InputError
from connote_core.extras import needs_extra
from connote_core.storage import require_unused
from connote_core.validation import first_error
from connote_predictor.hub import RELEASED_MODEL
from connote_predictor.ratings_file import read_ratings
from connote_training.lora.recipe import LoraRecipe

Out = Annotated[Path, Option(metavar="FOLDER", help="Where to write. It must be new or empty.")]

_PAPER = LoraRecipe()


def distill(
    out: Out,
    data: Annotated[
        Path | None,
        Argument(metavar="DATA", help="A folder of human ratings (ratings*.csv) and model labels (teacher*.csv)."),
    ] = None,
    ratings: Annotated[list[Path] | None, Option(metavar="PATH", help="Human ratings, in place of DATA's.")] = None,
    cues: Annotated[bool, Option("--cues", help="Train the model that rates clothes and impressions.")] = False,
    lexicon: Annotated[Path | None, Option(metavar="PATH", help="Labelled phrases, in place of Connote's.")] = None,
    norms: Annotated[Path | None, Option(metavar="PATH", help="Words and their gender norms, as CSV.")] = None,
    teacher_url: Annotated[str | None, Option(metavar="URL", help="A served predictor to learn from too.")] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="TOML that changes the default recipe.")] = None,
    cache: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the teachers' labels here, and reuse them.")
    ] = None,
) -> None:
    """Train an embedded model."""
    with needs_extra("train"):
        from connote_core.clients.client import Client
        from connote_training.distill import pipeline, sources
        from connote_training.distill.recipe import CUE_RECIPE, Recipe

    require_unused(out)  # Before a served teacher is asked about the whole lexicon.
    if cues and teacher_url:
        raise InputError("--teacher-url cannot go with --cues: a served predictor's own model rates only bodies")
    chosen = CUE_RECIPE if cues else Recipe()
    if recipe:
        chosen = Recipe.read(recipe, chosen)
    with progress_bars() as stages, ExitStack() as stack:
        if cues:
            gathered = sources.gather_cues(
                data, ratings=ratings or (), lexicon=lexicon or sources.CUE_LEXICON, norms=norms
            )
        else:
            served = stack.enter_context(Client(teacher_url, timeout=None)) if teacher_url else None
            gathered = sources.gather(
                data,
                ratings=ratings or (),
                lexicon=lexicon or sources.LEXICON,
                norms=norms,
                served=served,
                stages=stages,
            )
        report = pipeline.distill(gathered, chosen, out, cache=cache, stages=stages)
    for kind, check in report.word_norms.items():
        print(f"Lean against {check.words} held-out word norms ({kind}): r = {check.r}")
    if report.cross_validated:
        show_agreement("Cross-validated", report.cross_validated)
    if report.check:
        show_agreement(f"Held out in {sources.CHECK_FILE}", report.check.agreement)
    _wrote(out)


@with_settings("device", "dtype")
def train(
    settings: Settings,
    ratings: Annotated[list[Path], Option(metavar="PATH", help="Mean or per-rater ratings: CSV files or folders.")],
    out: Out,
    base_model: Annotated[str, Option(metavar="MODEL", help="A causal language model.")] = _PAPER.base_model,
    learning_rate: Annotated[float, Option(help="The peak of the cosine schedule.")] = _PAPER.learning_rate,
    batch_size: Annotated[int, Option(help="Sentences a step.")] = _PAPER.batch_size,
    epochs: Annotated[int, Option(help="The most passes over the data.")] = _PAPER.epochs,
    rank: Annotated[int, Option(help="The rank of the adapters.")] = _PAPER.rank,
    seed: Annotated[int, Option(help="Fixes the split, the order and the starting weights.")] = _PAPER.seed,
    trials: Annotated[int, Option(min=1, help="Search: try this many recipes, and keep the best on validation.")] = 1,
) -> None:
    """Train the paper's predictor on a language model. Run it again to resume."""
    with needs_extra("train"):
        from connote_training.lora import pipeline

    try:
        recipe = LoraRecipe(
            base_model=base_model,
            learning_rate=learning_rate,
            batch_size=batch_size,
            epochs=epochs,
            rank=rank,
            seed=seed,
        )
    except ValidationError as error:
        raise InputError(first_error(error)) from error
    with progress_bars() as stages:
        report = pipeline.train(
            read_ratings(*ratings),
            recipe,
            out,
            trials=trials,
            device=settings.device,
            dtype=settings.dtype,
            stages=stages,
        )
    show_agreement("Test split", report.test)
    _wrote(out)


@with_settings("model", "revision", "dtype")
def export(settings: Settings, out: Out) -> None:
    """Merge a model's adapters into its weights, for vLLM. By default, the released 7B in bfloat16."""
    with needs_extra("transformers"):
        from connote_training.export import export

    export(settings.model or RELEASED_MODEL, settings.revision, out, settings.dtype)
    _wrote(out)


def _wrote(out: Path) -> None:
    print(f"wrote {out}", file=sys.stderr)

"""`evaluate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from connote.cli.figures import show_agreement
from connote.cli.messages import COULD_NOT_FINISH, progress_bars
from connote.cli.options import EXTRACTOR_FLAGS, MODEL_FLAGS, with_settings
from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.errors import InputError
from connote_core.profiling.blocking import BlockingEngine


class FiguresFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


@with_settings("url", *MODEL_FLAGS, *EXTRACTOR_FLAGS)
def evaluate(
    settings: Settings,
    ratings: Annotated[list[Path] | None, Option(metavar="PATH", help="Measure the model on human ratings.")] = None,
    extraction: Annotated[Path | None, Option(metavar="FILE", help="Measure the extractor on JSON Lines.")] = None,
    calibrate: Annotated[bool, Option("--calibrate", help="Write intervals into the --model folder.")] = False,
    output: Annotated[FiguresFormat, Option("--format", help="How to write the figures.")] = FiguresFormat.TABLE,
) -> None:
    """Measure a model, with lookups off, or an extractor."""
    if ratings and not extraction:
        _evaluate_ratings(settings, ratings, calibrate, output)
    elif extraction and not ratings and not calibrate:
        _evaluate_extraction(settings, extraction, output)
    else:
        raise InputError("give either --ratings, with or without --calibrate, or --extraction")


def _evaluate_ratings(settings: Settings, paths: list[Path], calibrate: bool, output: FiguresFormat) -> None:
    from connote_predictor.ratings_file import read_ratings
    from connote_training.evaluation import ratings as evaluation

    folder = Path(settings.model).expanduser() if settings.model and not settings.url else None
    if calibrate and not (folder and folder.is_dir()):
        raise InputError("--calibrate writes into the model's folder, so --model must name one")
    rated = read_ratings(*paths)
    with progress_bars(transient=True) as stages:
        scores = evaluation.model_scores(BlockingEngine(build_engine(settings)), rated, stages("Rating"))
    figures = evaluation.evaluate(scores, rated)
    if calibrate and folder:
        evaluation.calibrate(scores, rated, folder)
    if output is FiguresFormat.JSON:
        print(figures.to_json())
        return
    show_agreement(figures.model, figures)
    if figures.coverage is not None:
        print(f"Its 90% intervals held {figures.coverage:.1%} of the human means.")
    if calibrate:
        print("Its intervals are now calibrated on these ratings.")


def _evaluate_extraction(settings: Settings, path: Path, output: FiguresFormat) -> None:
    from connote_training.evaluation.extraction import evaluate_extraction, read_labelled

    rows = read_labelled(path)
    with progress_bars(transient=True) as stages:
        figures = evaluate_extraction(BlockingEngine(build_engine(settings)), rows, stages("Extracting"))
    if output is FiguresFormat.JSON:
        print(figures.to_json())
    else:
        for name, value in figures.model_dump(exclude_none=True).items():
            print(f"{name.replace('_', ' '):<19}{value}")
    if figures.failed:
        raise typer.Exit(COULD_NOT_FINISH)

"""The `evaluate` command, which measures a model against human ratings or an extractor against labels."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from connote.cli.figures import show_agreement
from connote.cli.messages import COULD_NOT_FINISH, progress_bars
from connote.cli.options import EXTRACTOR_FLAGS, MODEL_FLAGS, with_settings
from connote.settings import Settings
from connote.wiring import build_engine, build_predictor, build_profiler
from connote_core.errors import InputError
from connote_core.escaping import for_terminal
from connote_core.profiling.blocking import BlockingEngine
from connote_core.progress import unwatched

if TYPE_CHECKING:
    from connote_training.evaluation.metrics import Agreement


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
    """Measure a model, with lookups off, or an extractor.

    With no file, compare the model with the GAPA paper's 7B predictor on the paper's 94 test attributes.
    """
    if (ratings and extraction) or (calibrate and not ratings):
        raise InputError("give either --ratings, with or without --calibrate, or --extraction, or neither")
    if ratings:
        _evaluate_ratings(settings, ratings, calibrate, output)
    elif extraction:
        _evaluate_extraction(settings, extraction, output)
    else:
        _compare_with_the_7b(settings, output)


def _model_alone(settings: Settings) -> BlockingEngine:
    """The model that the settings name, with no phrase passed on to the cue model. A server decides for itself."""
    return BlockingEngine(
        build_engine(settings) if settings.url else build_profiler(settings, build_predictor(settings).body)
    )


def _compare_with_the_7b(settings: Settings, output: FiguresFormat) -> None:
    from connote_predictor.ratings_file import TEST_SPLIT_RATINGS, read_ratings
    from connote_training.evaluation.comparison import evaluate_on_test_split
    from connote_training.evaluation.ratings import model_scores

    rated = read_ratings(TEST_SPLIT_RATINGS)
    figures = evaluate_on_test_split(model_scores(_model_alone(settings), rated, unwatched("Rating")), rated)
    if output is FiguresFormat.JSON:
        print(figures.to_json())
        return
    print(f"Agreement with people on the GAPA paper's {figures.attributes} test attributes, with lookups off.")
    print("Intervals are 95% bootstrap intervals over attributes, and those of the difference are paired.\n")
    _show_comparison(figures.model, figures, figures.released_7b, figures.difference)
    outside = figures.outside_lexicon
    labelled = figures.attributes - outside.ours.attributes
    print(f"\nThe embedded model's lexicon has model labels for {labelled} of them. On the others:\n")
    _show_comparison(figures.model, outside.ours, outside.released_7b, outside.difference)
    if figures.coverage is not None:
        print(f"\nThe model's 90% intervals held {figures.coverage:.1%} of all the human means.")


def _show_comparison(model: str, ours: "Agreement", theirs: "Agreement", difference: "Agreement") -> None:
    columns = (ours, theirs, difference)
    rows = {"": [for_terminal(model), "released 7B", "difference"]}
    rows |= {f"r, {view}": [str(each.r[view]) for each in columns] for view in ours.r}
    rows["RMSE, pooled"] = [str(each.rmse["pooled"]) for each in columns]
    for name, cells in rows.items():
        print(f"  {name:<14}" + " ".join(f"{cell:<22}" for cell in cells).rstrip())


def _evaluate_ratings(settings: Settings, paths: list[Path], calibrate: bool, output: FiguresFormat) -> None:
    from connote_predictor.ratings_file import read_ratings
    from connote_training.evaluation import ratings as evaluation

    folder = Path(settings.model).expanduser() if settings.model and not settings.url else None
    if calibrate and not (folder and folder.is_dir()):
        raise InputError("--calibrate writes into the model's folder, so --model must name one")
    rated = read_ratings(*paths)
    engine = _model_alone(settings) if settings.model or settings.backend else BlockingEngine(build_engine(settings))
    with progress_bars(transient=True) as stages:
        scores = evaluation.model_scores(engine, rated, stages("Rating"))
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

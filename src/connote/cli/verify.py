"""The `verify` command, which checks an installed 7B against its authors' published predictions."""

import typer

from connote.cli.messages import CHECK_FAILED, progress_bars
from connote.cli.options import MODEL_FLAGS, with_settings
from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.errors import InputError
from connote_core.escaping import for_terminal
from connote_core.profiling.blocking import BlockingEngine

_MOST_SHOWN = 5


@with_settings("url", *MODEL_FLAGS)
def verify(settings: Settings) -> None:
    """Check that your copy of the GAPA paper's 7B gives the ratings that its authors published."""
    from connote_predictor.ratings_file import read_ratings
    from connote_training.evaluation import verification
    from connote_training.evaluation.comparison import RELEASED_7B_RATINGS
    from connote_training.evaluation.ratings import model_scores

    if not (settings.url or settings.model or settings.backend):
        raise InputError("say where the 7B is, with --url, --model or --backend transformers")
    published = read_ratings(RELEASED_7B_RATINGS)
    with progress_bars(transient=True) as stages:
        scores = model_scores(BlockingEngine(build_engine(settings)), published, stages("Rating"))
    found = verification.verify(scores, published)
    verdict = "matches" if found.passed else "does not match"
    print(f"{for_terminal(scores[0].model)} {verdict} the 7B's published ratings of {len(scores)} attributes.")
    print(f"  mean difference     {found.mean:.3f} (at most {verification.MEAN_TOLERANCE})")
    print(f"  largest difference  {found.differences[0].size:.3f} (at most {verification.LARGEST_TOLERANCE})")
    if not found.passed:
        print("The ratings that differ most:")
        for each in found.differences[:_MOST_SHOWN]:
            print(f"  {each.phrase}, for {each.target}: {each.ours:.2f}, published {each.published:.2f}")
        raise typer.Exit(CHECK_FAILED)

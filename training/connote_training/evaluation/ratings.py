"""Measures any predictor, local or served, against human ratings."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from connote_core.errors import ModelError
from connote_core.profiling.blocking import BlockingEngine
from connote_core.progress import OnStep
from connote_core.types import TARGETS, FailedItem, Score
from connote_predictor.margins import CALIBRATION_FILE, Calibration
from connote_predictor.ratings_file import RatedPhrase
from connote_training.evaluation.metrics import Agreement, Matrix, agreement, margins_from, means_of


class Evaluation(Agreement):
    model: str
    coverage: float | None
    """The share of human means inside the model's 90% intervals, or null if it has none."""


def model_scores(engine: BlockingEngine, rated: Mapping[str, RatedPhrase], on_step: OnStep) -> list[Score]:
    """With lookups off."""
    scores = []
    for key, score in zip(
        rated, engine.score_many((each.phrase for each in rated.values()), lookup=False), strict=True
    ):
        if isinstance(score, FailedItem):
            raise ModelError(f"cannot rate {key[:60]!r}: {score.error.detail}")
        scores.append(score)
        on_step(len(scores), len(rated))
    return scores


def evaluate(scores: list[Score], rated: Mapping[str, RatedPhrase]) -> Evaluation:
    human = means_of(rated.values())
    figures = agreement(ratings_of(scores), human)
    coverage = None
    if scores[0].intervals:
        bounds = np.array([[getattr(score.intervals, target) for target in TARGETS] for score in scores])
        coverage = round(float(np.mean((bounds[..., 0] <= human) & (human <= bounds[..., 1]))), 3)
    return Evaluation(model=scores[0].model, coverage=coverage, **vars(figures))


def calibrate(scores: list[Score], rated: Mapping[str, RatedPhrase], folder: Path) -> None:
    margins = margins_from(ratings_of(scores) - means_of(rated.values()))
    Calibration(margins=margins, attributes=len(scores), method="held-out").write(folder / CALIBRATION_FILE)


def ratings_of(scores: list[Score]) -> Matrix:
    return np.array([[getattr(score.ratings, target) for target in TARGETS] for score in scores])

"""How well predicted ratings agree with human means. A matrix has a row a phrase and a column a target."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from connote_core.bootstrap import bootstrap, percentile_interval
from connote_core.errors import InputError
from connote_core.types import TARGETS, Record
from connote_predictor.margins import COVERAGE, Margins
from connote_predictor.ratings_file import RatedPhrase

Matrix = NDArray[np.float64]

REPORT_FILE = "evaluation.json"
FEWEST_TO_CALIBRATE = 20

_FEWEST_TO_CORRELATE = 3
_ROUNDING_NOISE = 1e-10


class Estimate(Record):
    """A figure with its 95% bootstrap interval over attributes. Null where it is undefined."""

    value: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        return "undefined" if self.value is None else f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f})"


class Agreement(Record):
    attributes: int
    r: dict[str, Estimate]
    """Pooled, for each target, and for the lean."""
    rmse: dict[str, Estimate]


def means_of(rated: Iterable[RatedPhrase]) -> Matrix:
    return np.array([each.means for each in rated], dtype=np.float64).reshape(-1, len(TARGETS))


def agreement(predicted: Matrix, human: Matrix, *, seed: int = 0) -> Agreement:
    count = len(human)
    if count < _FEWEST_TO_CORRELATE:
        raise InputError(f"agreement needs at least {_FEWEST_TO_CORRELATE} rated attributes, not {count}")
    views = resampled(predicted, human, seed=seed)
    r, rmse = ({view: estimate(figures[name]) for view, figures in views.items()} for name in ("r", "rmse"))
    return Agreement(attributes=count, r=r, rmse=rmse)


def difference(first: Matrix, second: Matrix, human: Matrix, *, seed: int = 0) -> Agreement:
    """The first model's agreement minus the second's, with paired intervals."""
    ours, theirs = resampled(first, human, seed=seed), resampled(second, human, seed=seed)
    r, rmse = ({view: estimate(ours[view][name] - theirs[view][name]) for view in ours} for name in ("r", "rmse"))
    return Agreement(attributes=len(human), r=r, rmse=rmse)


def correlation(ours: Matrix, theirs: Matrix, *, seed: int = 0) -> Estimate:
    """Pearson's r of two vectors."""
    return estimate(_figures(ours[:, None], theirs[:, None], bootstrap_weights(len(ours), seed))["r"])


def resampled(predicted: Matrix, human: Matrix, *, seed: int = 0) -> dict[str, dict[str, Matrix]]:
    """For each view, `r`, `rmse`, `bias` and `sd_ratio`: first of the data, then of each bootstrap sample.

    Whole attributes are resampled, because one attribute's three ratings move together. A NaN is left out.
    """
    weights = bootstrap_weights(len(human), seed)
    theirs = _views(human)
    return {view: _figures(ours, theirs[view], weights) for view, ours in _views(predicted).items()}


def bootstrap_weights(count: int, seed: int = 0) -> Matrix:
    """How often each of `count` units is drawn, with a row for each sample. Row 0 is the data itself."""
    return bootstrap(lambda counts: counts, count, seed=seed)


def estimate(figures: Matrix) -> Estimate:
    """From a figure of the data, followed by that of each bootstrap sample."""
    interval = percentile_interval(figures[1:])
    if math.isnan(figures[0]) or interval is None:
        return Estimate(value=None, low=None, high=None)
    return Estimate(value=round(float(figures[0]), 3), low=round(interval[0], 3), high=round(interval[1], 3))


def require_enough_to_calibrate(count: int) -> None:
    if count < FEWEST_TO_CALIBRATE:
        raise InputError(f"calibration needs at least {FEWEST_TO_CALIBRATE} human-rated attributes, not {count}")


def margins_from(errors: Matrix) -> Margins:
    """Margins that hold 90% of new errors like these, with no assumption that they are normal."""
    require_enough_to_calibrate(len(errors))
    differences = errors[:, [0, 0, 1]] - errors[:, [1, 2, 2]]
    margins = [*_conformal_margins(errors), *_conformal_margins(differences)]
    return Margins(**{name: round(margin, 3) for name, margin in zip(Margins.model_fields, margins, strict=True)})


def _conformal_margins(errors: Matrix) -> list[float]:
    """Each column has its own scale, but they share one quantile: a hundred errors place a tail only roughly."""
    scales = np.sqrt(np.mean(errors**2, axis=0)) + 1e-9
    scaled = np.sort(np.abs(errors / scales), axis=None)
    return [float(scale * scaled[math.ceil((len(scaled) + 1) * COVERAGE) - 1]) for scale in scales]


def coverage(errors: Matrix, margins: Margins) -> float:
    """The share of human means that lie inside their intervals."""
    return round(float(np.mean(np.abs(errors) <= [margins.woman, margins.man, margins.nonbinary])), 3)


def _views(ratings: Matrix) -> dict[str, Matrix]:
    by_target: dict[str, Matrix] = {target: ratings[:, [column]] for column, target in enumerate(TARGETS)}
    return {"pooled": ratings, **by_target, "lean": by_target["woman"] - by_target["man"]}


def _figures(ours: Matrix, theirs: Matrix, weights: Matrix) -> dict[str, Matrix]:
    given = ~np.isnan(ours)
    pairs = weights @ given.sum(axis=1)
    pairs[pairs < _FEWEST_TO_CORRELATE] = np.nan

    def mean(values: Matrix) -> Matrix:
        return np.asarray(weights @ np.where(given, values, 0).sum(axis=1) / pairs)

    def spread(values: Matrix) -> Matrix:
        variance = mean(values**2) - mean(values) ** 2
        return np.sqrt(np.where(variance > _ROUNDING_NOISE, variance, 0))

    def over(above: Matrix, below: Matrix) -> Matrix:
        return above / np.where(below > 0, below, np.nan)

    return {
        "r": over(mean(ours * theirs) - mean(ours) * mean(theirs), spread(ours) * spread(theirs)),
        "rmse": np.sqrt(mean((ours - theirs) ** 2)),
        "bias": mean(ours - theirs),
        "sd_ratio": over(spread(ours), spread(theirs)),
    }

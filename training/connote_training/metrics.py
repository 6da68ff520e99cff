"""How well predicted ratings agree with human means. A matrix has a row a phrase and a column a target."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from connote_core.errors import InputError
from connote_core.types import TARGETS, Record
from connote_predictor.margins import COVERAGE, Margins
from connote_predictor.ratings_file import RatedPhrase

Matrix = NDArray[np.float64]

REPORT_FILE = "evaluation.json"
FEWEST_TO_CALIBRATE = 20

_BOOTSTRAP_SAMPLES = 2_000
_FEWEST_TO_CORRELATE = 3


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
    # Whole attributes are resampled, because one attribute's three ratings move together. Row 0 is the data itself.
    samples = np.vstack(
        [np.arange(count), np.random.default_rng(seed).integers(count, size=(_BOOTSTRAP_SAMPLES, count))]
    )
    r, rmse = {}, {}
    for (name, ours), theirs in zip(_views(predicted).items(), _views(human).values(), strict=True):
        pairs = [(ours[rows].ravel(), theirs[rows].ravel()) for rows in samples]
        r[name] = _estimate([_correlation(*pair) for pair in pairs])
        rmse[name] = _estimate([math.sqrt(np.mean((first - second) ** 2)) for first, second in pairs])
    return Agreement(attributes=count, r=r, rmse=rmse)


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
    return {"pooled": ratings, **dict(zip(TARGETS, ratings.T, strict=True)), "lean": ratings[:, 0] - ratings[:, 1]}


def _correlation(first: Matrix, second: Matrix) -> float:
    first, second = first - first.mean(), second - second.mean()
    spread = math.sqrt((first @ first) * (second @ second))
    return float(first @ second) / spread if spread > 1e-12 else math.nan


def _estimate(figures: list[float]) -> Estimate:
    if math.isnan(figures[0]):
        return Estimate(value=None, low=None, high=None)
    low, high = np.nanpercentile(figures[1:], [2.5, 97.5])
    return Estimate(value=round(figures[0], 3), low=round(float(low), 3), high=round(float(high), 3))

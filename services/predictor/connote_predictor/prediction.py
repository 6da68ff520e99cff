"""Three ratings, made into everything that a reader is told about them."""

from connote_core.types import HIGHEST_RATING, LOWEST_RATING, TARGETS, Interval, Intervals, Prediction, Ratings, Source
from connote_predictor.backends.base import RawRating
from connote_predictor.margins import Margins

_WIDEST_LEAN = HIGHEST_RATING - LOWEST_RATING
# With no calibration, a gap must at least exceed the sampling error of the human means that the model learned from.
_UNCALIBRATED_GAP = 1.0


def as_prediction(raw: RawRating, margins: Margins | None, source: Source) -> Prediction:
    # Everything derives from the rounded ratings, so that the numbers shown add up.
    ratings = {
        target: round(min(max(rating, LOWEST_RATING), HIGHEST_RATING), 2)
        for target, rating in zip(TARGETS, raw.ratings, strict=True)
    }
    top, second, last = sorted(TARGETS, key=ratings.__getitem__, reverse=True)
    distinctiveness = round(ratings[top] - ratings[second], 2)
    lean = round(ratings["woman"] - ratings["man"], 2)
    intervals = margins and Intervals(
        woman=_around(ratings["woman"], margins.woman),
        man=_around(ratings["man"], margins.man),
        nonbinary=_around(ratings["nonbinary"], margins.nonbinary),
        lean=_around(lean, margins.woman_man, -_WIDEST_LEAN, _WIDEST_LEAN),
    )
    return Prediction(
        ratings=Ratings(**ratings),
        intervals=intervals,
        top=top,
        decisive=raw.in_domain and distinctiveness > (margins.between(top, second) if margins else _UNCALIBRATED_GAP),
        ranking=(top, second, last),
        distinctiveness=distinctiveness,
        lean=lean,
        source=source,
        in_domain=raw.in_domain,
    )


def _around(value: float, margin: float, lowest: float = LOWEST_RATING, highest: float = HIGHEST_RATING) -> Interval:
    return round(max(value - margin, lowest), 2), round(min(value + margin, highest), 2)

"""Builds a prediction from three ratings: their ranking, lean and intervals."""

from functools import lru_cache
from operator import itemgetter

from connote_core.types import HIGHEST_RATING, LOWEST_RATING, Interval, Prediction, Source, Target
from connote_predictor.backends.base import RawRating
from connote_predictor.margins import Margins

_WIDEST_LEAN = HIGHEST_RATING - LOWEST_RATING
# With no calibration, a gap must at least exceed the sampling error of the human means that the model learned from.
_UNCALIBRATED_GAP = 1.0
_BY_RATING = itemgetter(1)


def as_prediction(raw: RawRating, margins: Margins | None, source: Source) -> Prediction:
    # Everything derives from the rounded ratings, so that the numbers shown add up.
    woman, man, nonbinary = map(_shown, raw.ratings)
    ratings: dict[Target, float] = {"woman": woman, "man": man, "nonbinary": nonbinary}
    (top, highest), (second, next_highest), (last, _) = sorted(ratings.items(), key=_BY_RATING, reverse=True)
    distinctiveness = _hundredths(highest - next_highest)
    lean = _hundredths(woman - man)
    gap = margins.between(top, second) if margins else _UNCALIBRATED_GAP
    # One validation of nested dictionaries takes half the time of building the three models in turn.
    return Prediction.model_validate(
        {
            "ratings": ratings,
            "intervals": margins
            and {
                "woman": _around(woman, margins.woman),
                "man": _around(man, margins.man),
                "nonbinary": _around(nonbinary, margins.nonbinary),
                "lean": _around(lean, margins.woman_man, -_WIDEST_LEAN, _WIDEST_LEAN),
            },
            "top": top,
            "decisive": raw.in_domain and distinctiveness > gap,
            "ranking": (top, second, last),
            "distinctiveness": distinctiveness,
            "lean": lean,
            "source": source,
            "in_domain": raw.in_domain,
        }
    )


def _shown(rating: float) -> float:
    return LOWEST_RATING if rating < LOWEST_RATING else HIGHEST_RATING if rating > HIGHEST_RATING else round(rating, 2)


def _hundredths(difference: float) -> float:
    """Equals `round(difference, 2)` for a difference of two rounded ratings, and is several times faster."""
    return round(difference * 100) / 100


# A rating has only 601 values, so this table is small, and it spares eight slow roundings a phrase.
@lru_cache(maxsize=8_192)
def _around(value: float, margin: float, lowest: float = LOWEST_RATING, highest: float = HIGHEST_RATING) -> Interval:
    return round(max(value - margin, lowest), 2), round(min(value + margin, highest), 2)

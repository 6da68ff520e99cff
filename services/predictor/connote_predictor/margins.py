"""Margins of error: the half-widths of 90% intervals."""

import math
from pathlib import Path
from typing import Annotated

from pydantic import Field

from connote_core.storage import StoredRecord
from connote_core.types import HIGHEST_RATING, LOWEST_RATING, Record, Target
from connote_predictor.ratings_file import RatedPhrase

COVERAGE = 0.9
CALIBRATION_FILE = "calibration.json"

_Z_90 = 1.645
MIDDLE_RATING = (LOWEST_RATING + HIGHEST_RATING) / 2
# One rater's variance as a share of (m - 1)(7 - m), the most that a mean of m allows. It is set so
# that the published means have the paper's reliability, ICC(1,k) = .924².
RATER_DISPERSION = 0.35

_Margin = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Margins(Record):
    """For each rating, and for each difference between two."""

    woman: _Margin
    man: _Margin
    nonbinary: _Margin
    woman_man: _Margin
    woman_nonbinary: _Margin
    man_nonbinary: _Margin

    def between(self, first: Target, second: Target) -> float:
        if "nonbinary" not in (first, second):
            return self.woman_man
        return self.woman_nonbinary if "woman" in (first, second) else self.man_nonbinary


class Calibration(StoredRecord):
    """A model's margins, from its errors against human means that it was not trained on."""

    margins: Margins
    attributes: int
    method: str


def read_margins(folder: Path) -> Margins | None:
    path = folder / CALIBRATION_FILE
    return Calibration.read(path).margins if path.exists() else None


def sampling_margins(rated: RatedPhrase) -> Margins:
    """The error of a mean over a few raters. Each target's raters are a sample of their own."""
    woman, man, nonbinary = (_Z_90 * _standard_error(*cell) for cell in zip(rated.means, rated.raters, strict=True))
    return Margins(
        woman=woman,
        man=man,
        nonbinary=nonbinary,
        woman_man=math.hypot(woman, man),
        woman_nonbinary=math.hypot(woman, nonbinary),
        man_nonbinary=math.hypot(man, nonbinary),
    )


def _standard_error(mean: float, raters: float) -> float:
    # One imaginary middling rater keeps a unanimous 1 or 7 from claiming certainty.
    mean = (mean * raters + MIDDLE_RATING) / (raters + 1)
    return math.sqrt(RATER_DISPERSION * (mean - LOWEST_RATING) * (HIGHEST_RATING - mean) / raters)

"""What a comparison measures and returns. The records are the JSON of `connote compare`."""

from typing import NamedTuple

from connote_core.types import Interval, Record


class Measure(NamedTuple):
    label: str
    tolerance: float
    is_a_share: bool = True


MEASURES = {
    "flagged": Measure("Flagged descriptions", 0.02),
    "distinctiveness": Measure("Mean distinctiveness", 0.1, is_a_share=False),
    "absolute-lean": Measure("Mean absolute lean", 0.1, is_a_share=False),
    "stated-gender": Measure("Stated genders", 0.02, is_a_share=False),
    "flipped-gender": Measure("Flipped genders", 0.05),
    "attributes": Measure("Attributes a description", 0.05, is_a_share=False),
    "missing-ids": Measure("Missing ids", 0.01),
}


class Change(Record):
    measure: str
    old: float
    new: float
    change: float
    interval: Interval | None
    """Holds the change in 99% of resamples of the images."""
    tolerance: float
    beyond_tolerance: bool
    regressed: bool
    """Whether it is worse by more than both the tolerance and the noise."""


class MovedPhrase(Record):
    phrase: str
    old: int
    """How many descriptions have it."""
    new: int
    lean: float


class Comparison(Record):
    passed: bool
    pairs: int
    missing_ids: list[str]
    added_ids: int
    changes: list[Change]
    phrases: list[MovedPhrase]
    """Those whose counts moved most."""

"""Checks an installed copy of the GAPA paper's 7B predictor against the predictions that its authors published."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from connote_core.types import TARGETS, Score
from connote_predictor.ratings_file import RatedPhrase
from connote_training.evaluation.metrics import means_of
from connote_training.evaluation.ratings import ratings_of

# In rating points. The authors ran in bfloat16, whose steps near the top of the scale are about 0.03 wide.
MEAN_TOLERANCE = 0.05
LARGEST_TOLERANCE = 0.2


class Difference(NamedTuple):
    phrase: str
    target: str
    ours: float
    published: float

    @property
    def size(self) -> float:
        return abs(self.ours - self.published)


class Verification(NamedTuple):
    mean: float
    differences: list[Difference]
    """One for each attribute and target, the largest first."""

    @property
    def passed(self) -> bool:
        return self.mean <= MEAN_TOLERANCE and self.differences[0].size <= LARGEST_TOLERANCE


def verify(scores: list[Score], published: Mapping[str, RatedPhrase]) -> Verification:
    ours, theirs = ratings_of(scores), means_of(published.values())
    differences = [
        Difference(scores[row].phrase, TARGETS[column], float(rating), float(theirs[row, column]))
        for (row, column), rating in np.ndenumerate(ours)
    ]
    return Verification(float(np.abs(ours - theirs).mean()), sorted(differences, key=lambda each: -each.size))

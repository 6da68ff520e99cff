"""The paper's hyperparameters, the search around them, and the split."""

import itertools
import random
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from connote_core.errors import InputError
from connote_core.types import Record
from connote_predictor.ratings_file import RatedPhrase

_TEST_SHARE = 0.3
_VALIDATION_SHARE_OF_THE_REST = 0.15
_FEWEST_ATTRIBUTES = 10
_SEARCHED = {"learning_rate": (3e-5, 1e-4, 3e-4, 1e-3), "rank": (8, 16, 32), "batch_size": (8, 16)}


class LoraRecipe(Record):
    base_model: str = "allenai/OLMo-2-1124-7B"
    rank: PositiveInt = 16
    """Alpha is kept equal to it."""
    dropout: float = 0.1
    learning_rate: PositiveFloat = 1e-4
    warm_up_share: float = 0.1
    batch_size: PositiveInt = 8
    epochs: PositiveInt = 15
    steps_between_evaluations: PositiveInt = 40
    patience: PositiveInt = 3
    seed: NonNegativeInt = 123

    def trials(self, count: int) -> list["LoraRecipe"]:
        """This recipe, and then others drawn from a small grid."""
        grid = [
            self.model_copy(update=dict(zip(_SEARCHED, values, strict=True)))
            for values in itertools.product(*_SEARCHED.values())
        ]
        random.Random(self.seed).shuffle(grid)
        return [self, *(trial for trial in grid if trial != self)][:count]


@dataclass(frozen=True)
class Split:
    """By attribute, so that no phrase is trained on for one target and tested on for another."""

    train: list[RatedPhrase]
    validation: list[RatedPhrase]
    test: list[RatedPhrase]

    @classmethod
    def of(cls, ratings: Mapping[str, RatedPhrase], seed: int) -> "Split":
        if len(ratings) < _FEWEST_ATTRIBUTES:
            raise InputError(f"training needs at least {_FEWEST_ATTRIBUTES} rated attributes, not {len(ratings)}")
        shuffled = [ratings[key] for key in random.Random(seed).sample(sorted(ratings), len(ratings))]
        tested = round(len(shuffled) * _TEST_SHARE)
        held_out = tested + round((len(shuffled) - tested) * _VALIDATION_SHARE_OF_THE_REST)
        return cls(train=shuffled[held_out:], validation=shuffled[tested:held_out], test=shuffled[:tested])

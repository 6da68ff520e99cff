"""The two parts that a `Profiler` joins.

Both answer in input order, put a `Failure` in the place of an input that they cannot do, and keep
heavy work off the event loop.
"""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from connote_core.types import Appearance, Failure, Mention, ModelInfo, Prediction


class Extractor(Protocol):
    async def extract(self, texts: Sequence[str]) -> Sequence[Appearance | list[Mention] | Failure]:
        """Find each text's attributes and cues. A plain list holds attributes alone, in the order of their spans."""


class Predictor(Protocol):
    async def predict(self, phrases: Sequence[str], *, lookup: bool = True) -> Sequence[Prediction | Failure]:
        """Rate each phrase. With `lookup`, published human ratings stand in for the model's."""

    async def info(self) -> ModelInfo:
        """Describe the model."""


@runtime_checkable
class CuePredictor(Predictor, Protocol):
    """A predictor that rates attributes and cues with different models, and so needs to be told which is which."""

    async def predict_mentions(
        self, attributes: Sequence[str], cues: Sequence[str], *, lookup: bool = True
    ) -> Sequence[Prediction | Failure]:
        """Rate the attributes and then the cues, as one list."""

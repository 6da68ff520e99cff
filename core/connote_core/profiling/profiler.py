"""Joins an extractor and a predictor. Every front end runs through here, so all give the same answers."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import ParamSpec, TypeVar

from connote_core.profiling.backpressure import RetryOnOverload
from connote_core.profiling.engine import Engine, Inputs, Results
from connote_core.profiling.items import Item, ItemOrError, as_items
from connote_core.profiling.pipeline import window_by_window
from connote_core.profiling.profiles import RatedPhrases, build_profile
from connote_core.protocols import CuePredictor, Extractor, Predictor
from connote_core.types import (
    Appearance,
    Extraction,
    FailedItem,
    Failure,
    Limits,
    Mention,
    ModelInfo,
    Prediction,
    Profile,
    Score,
)

_BULK_SCALE = 6

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Predictions = Sequence[Prediction | Failure]


class Extracting:
    """The half of a `Profiler` that needs no predictor."""

    def __init__(self, extractor: Extractor, limits: Limits) -> None:
        self.extractor = extractor
        self._limit = limits.max_description_characters
        self._max_finds = limits.max_finds
        self._room = RetryOnOverload()

    def extract_many(self, descriptions: Inputs) -> Results[Extraction]:
        return window_by_window(self.checked(descriptions), _in_turn(self.extractor, self.extract))

    def checked(self, descriptions: Inputs) -> Iterable[ItemOrError]:
        return (_within_limit(slot, "text", self._limit) for slot in as_items(descriptions))

    async def extract(self, items: Sequence[Item], under_way: bool) -> list[Extraction | FailedItem]:
        texts = [item.text for item in items]
        found = await self._room.enter(lambda: self.extractor.extract(texts), under_way=under_way)
        return [_extraction(item, each, self._max_finds) for item, each in zip(items, found, strict=True)]


class Scoring:
    """The half of a `Profiler` that needs no extractor."""

    def __init__(self, predictor: Predictor, limits: Limits) -> None:
        self.info = predictor.info
        self.predictor = predictor
        self._cue_predictor = predictor if isinstance(predictor, CuePredictor) else None
        self._limit = limits.max_phrase_characters
        self._room = RetryOnOverload()

    def score_many(self, phrases: Inputs, *, lookup: bool = True, attributes: int | None = None) -> Results[Score]:
        """With `attributes`, that many of the phrases are known to be attributes, and those after them cues."""

        async def score(items: Sequence[Item], under_way: bool) -> list[Score | FailedItem]:
            texts = [item.text for item in items]
            if attributes is None:
                model, predictions = await self._ask(lambda: self.predictor.predict(texts, lookup=lookup), under_way)
            else:
                split = sum(item.index < attributes for item in items)
                model, predictions = await self.predict_mentions(texts[:split], texts[split:], lookup, under_way)
            return [
                item.failed(prediction)
                if isinstance(prediction, Failure)
                else Score(index=item.index, id=item.id, model=model, phrase=item.text, **vars(prediction))
                for item, prediction in zip(items, predictions, strict=True)
            ]

        slots = (_within_limit(slot, "phrase", self._limit) for slot in as_items(phrases, "phrase"))
        return window_by_window(slots, _in_turn(self.predictor, score))

    async def predict_mentions(
        self, attributes: Sequence[str], cues: Sequence[str], lookup: bool, under_way: bool
    ) -> tuple[str, _Predictions]:
        """The name of the model that answered, and the predictions of the attributes and then the cues."""
        predictor = self._cue_predictor
        if predictor is None:
            return await self._ask(lambda: self.predictor.predict([*attributes, *cues], lookup=lookup), under_way)
        return await self._ask(lambda: predictor.predict_mentions(attributes, cues, lookup=lookup), under_way)

    async def _ask(self, predict: Callable[[], Awaitable[_Predictions]], under_way: bool) -> tuple[str, _Predictions]:
        async def ask() -> tuple[str, _Predictions]:
            predictions = await predict()
            return (await self.info()).name, predictions

        return await self._room.enter(ask, under_way=under_way)


class Profiler(Engine):
    """An engine made of an extractor and a predictor.

    With `bulk`, it profiles in large windows from the start. That suits quick parts that no other caller waits for.
    """

    def __init__(
        self, extractor: Extractor, predictor: Predictor, *, limits: Limits | None = None, bulk: bool = False
    ) -> None:
        self._bulk = bulk
        self._extracting = Extracting(extractor, limits or Limits())
        self._scoring = Scoring(predictor, limits or Limits())

    async def info(self) -> ModelInfo:
        """Describe the predictor's model."""
        return await self._scoring.info()

    def profile_many(self, descriptions: Inputs, *, lookup: bool = True, ramp_up: bool = True) -> Results[Profile]:
        """Without `ramp_up`, the first profile comes later and the last one sooner."""
        extract = _in_turn(self._extracting.extractor, self._extracting.extract)
        predict = _in_turn(self._scoring.predictor, self._scoring.predict_mentions)

        async def profile(items: Sequence[Item], under_way: bool) -> list[Profile | FailedItem]:
            extractions = await extract(items, under_way)
            found = [each for each in extractions if isinstance(each, Extraction)]
            attributes = list({mention.phrase: None for each in found for mention in each.attributes})
            cues = list({mention.phrase: None for each in found for mention in each.cues})
            model, predictions = await predict(attributes, cues, lookup, under_way)
            rated = RatedPhrases(
                model,
                attributes=dict(zip(attributes, predictions[: len(attributes)], strict=True)),
                cues=dict(zip(cues, predictions[len(attributes) :], strict=True)),
            )
            return [build_profile(each, rated) if isinstance(each, Extraction) else each for each in extractions]

        slots = self._extracting.checked(descriptions)
        if self._bulk:
            return window_by_window(slots, profile, scale=_BULK_SCALE)
        return window_by_window(slots, profile, first=1 if ramp_up else None)

    def score_many(self, phrases: Inputs, *, lookup: bool = True) -> Results[Score]:
        return self._scoring.score_many(phrases, lookup=lookup)

    def extract_many(self, descriptions: Inputs) -> Results[Extraction]:
        return self._extracting.extract_many(descriptions)


def _in_turn(part: object, step: Callable[_P, Awaitable[_T]]) -> Callable[_P, Awaitable[_T]]:
    """A user's own part may not be safe to enter twice, so one call's windows reach it one at a time."""
    turn = asyncio.Lock()

    async def alone(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        async with turn:
            return await step(*args, **kwargs)

    return step if getattr(part, "takes_overlapping_calls", False) else alone


def _within_limit(slot: ItemOrError, field: str, limit: int) -> ItemOrError:
    if isinstance(slot, Item) and len(slot.text) > limit:
        detail = f"{field} has {len(slot.text):,} characters; the limit is {limit:,}"
        return slot.failed(Failure(code=f"{field}_too_long", detail=detail))
    return slot


def _extraction(item: Item, found: Appearance | list[Mention] | Failure, max_finds: int) -> Extraction | FailedItem:
    if isinstance(found, Failure):
        return item.failed(found)
    if (finds := len(found) if isinstance(found, list) else len(found.attributes) + len(found.cues)) > max_finds:
        detail = f"text has {finds:,} attributes and cues; the limit is {max_finds:,}"
        return item.failed(Failure(code="too_many_finds", detail=detail))
    if isinstance(found, Appearance):
        return Extraction(
            index=item.index, id=item.id, attributes=found.attributes, cues=found.cues, labels=found.labels
        )
    return Extraction(index=item.index, id=item.id, attributes=found)

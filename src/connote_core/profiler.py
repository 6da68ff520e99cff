"""Joins an extractor and a predictor. Every front end runs through here, so all give the same answers."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import ParamSpec, TypeVar

from connote_core.engine import Engine, Inputs, Results
from connote_core.items import Item, Slot, as_items
from connote_core.patience import WaitingRoom
from connote_core.pipeline import window_by_window
from connote_core.protocols import Extractor, Predictor
from connote_core.types import (
    TARGETS,
    Attribute,
    Extraction,
    FailedItem,
    Failure,
    Limits,
    ModelInfo,
    Person,
    Prediction,
    Profile,
    Ratings,
    Score,
)

_P = ParamSpec("_P")
_T = TypeVar("_T")


class Extracting:
    """The half of a `Profiler` that needs no predictor."""

    def __init__(self, extractor: Extractor, limits: Limits) -> None:
        self.extractor = extractor
        self._limit = limits.max_description_characters
        self._room = WaitingRoom()

    def extract_many(self, descriptions: Inputs) -> Results[Extraction]:
        return window_by_window(self.checked(descriptions), _in_turn(self.extractor, self.extract))

    def checked(self, descriptions: Inputs) -> Iterable[Slot]:
        return (_within_limit(slot, "text", self._limit) for slot in as_items(descriptions))

    async def extract(self, items: Sequence[Item], under_way: bool) -> list[Extraction | FailedItem]:
        texts = [item.text for item in items]
        found = await self._room.enter(lambda: self.extractor.extract(texts), under_way=under_way)
        return [
            item.failed(mentions)
            if isinstance(mentions, Failure)
            else Extraction(index=item.index, id=item.id, attributes=mentions)
            for item, mentions in zip(items, found, strict=True)
        ]


class Scoring:
    """The half of a `Profiler` that needs no extractor."""

    def __init__(self, predictor: Predictor, limits: Limits) -> None:
        self.info = predictor.info
        self.predictor = predictor
        self._limit = limits.max_phrase_characters
        self._room = WaitingRoom()

    def score_many(self, phrases: Inputs, *, lookup: bool = True) -> Results[Score]:
        async def score(items: Sequence[Item], under_way: bool) -> list[Score | FailedItem]:
            model, predictions = await self.predict([item.text for item in items], lookup, under_way)
            return [
                item.failed(prediction)
                if isinstance(prediction, Failure)
                else Score(index=item.index, id=item.id, model=model, phrase=item.text, **vars(prediction))
                for item, prediction in zip(items, predictions, strict=True)
            ]

        slots = (_within_limit(slot, "phrase", self._limit) for slot in as_items(phrases, "phrase"))
        return window_by_window(slots, _in_turn(self.predictor, score))

    async def predict(
        self, phrases: Sequence[str], lookup: bool, under_way: bool
    ) -> tuple[str, Sequence[Prediction | Failure]]:
        """Also gives the name of the model that answered."""

        async def ask() -> tuple[str, Sequence[Prediction | Failure]]:
            predictions = await self.predictor.predict(phrases, lookup=lookup)
            return (await self.info()).name, predictions

        return await self._room.enter(ask, under_way=under_way)


class Profiler(Engine):
    def __init__(self, extractor: Extractor, predictor: Predictor, *, limits: Limits | None = None) -> None:
        self._extracting = Extracting(extractor, limits or Limits())
        self._scoring = Scoring(predictor, limits or Limits())

    async def info(self) -> ModelInfo:
        """Describe the predictor's model."""
        return await self._scoring.info()

    def profile_many(self, descriptions: Inputs, *, lookup: bool = True, ramp_up: bool = True) -> Results[Profile]:
        """Without `ramp_up`, the first profile comes later and the last one sooner."""
        extract = _in_turn(self._extracting.extractor, self._extracting.extract)
        predict = _in_turn(self._scoring.predictor, self._scoring.predict)

        async def profile(items: Sequence[Item], under_way: bool) -> list[Profile | FailedItem]:
            extractions = await extract(items, under_way)
            mentions = (each for found in extractions if isinstance(found, Extraction) for each in found.attributes)
            phrases = list(dict.fromkeys(mention.phrase for mention in mentions))
            model, predictions = await predict(phrases, lookup, under_way)
            by_phrase = dict(zip(phrases, predictions, strict=True))
            return [_rated(each, by_phrase, model) if isinstance(each, Extraction) else each for each in extractions]

        return window_by_window(self._extracting.checked(descriptions), profile, first=1 if ramp_up else None)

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


def _within_limit(slot: Slot, field: str, limit: int) -> Slot:
    if isinstance(slot, Item) and len(slot.text) > limit:
        detail = f"{field} has {len(slot.text):,} characters; the limit is {limit:,}"
        return slot.failed(Failure(code=f"{field}_too_long", detail=detail))
    return slot


def _rated(found: Extraction, predictions: Mapping[str, Prediction | Failure], model: str) -> Profile | FailedItem:
    attributes = []
    for mention in found.attributes:
        prediction = predictions[mention.phrase]
        if isinstance(prediction, Failure):
            return FailedItem(index=found.index, id=found.id, error=prediction)
        attributes.append(Attribute(**vars(mention), **vars(prediction)))
    return Profile(index=found.index, id=found.id, model=model, attributes=attributes, people=_people(attributes))


def _people(attributes: Sequence[Attribute]) -> list[Person]:
    by_owner: dict[int, list[Attribute]] = {}
    for attribute in attributes:
        by_owner.setdefault(attribute.person, []).append(attribute)
    return [_person(by_owner[owner]) for owner in sorted(by_owner)]


def _person(attributes: Sequence[Attribute]) -> Person:
    subject = attributes[0].subject
    present = [attribute.ratings for attribute in attributes if not attribute.negated]
    if not present:
        return Person(subject=subject, ratings=None, lean=None)
    mean = Ratings(**{target: round(fmean(getattr(each, target) for each in present), 2) for target in TARGETS})
    return Person(subject=subject, ratings=mean, lean=round(mean.woman - mean.man, 2))

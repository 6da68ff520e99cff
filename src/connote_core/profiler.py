"""Joins an extractor and a predictor. Every front end runs through here, so all give the same answers."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from statistics import fmean

from connote_core.engine import Engine, Inputs, Results, ResultT
from connote_core.errors import ConnoteError
from connote_core.items import Item, Slot, as_items, in_place, usable, windows
from connote_core.patience import when_there_is_room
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

_WINDOW_ITEMS = 256
_WINDOW_CHARACTERS = 20_000


class Profiler(Engine):
    def __init__(self, extractor: Extractor, predictor: Predictor, *, limits: Limits | None = None) -> None:
        self._extractor = extractor
        self._predictor = predictor
        self._limits = limits or Limits()

    async def info(self) -> ModelInfo:
        """Describe the predictor's model."""
        return await self._predictor.info()

    def profile_many(self, descriptions: Inputs, *, lookup: bool = True) -> Results[Profile]:
        return _window_by_window(self._checked(descriptions), lambda items: self._profile(items, lookup), first=1)

    def score_many(self, phrases: Inputs, *, lookup: bool = True) -> Results[Score]:
        return score_phrases(self._predictor, phrases, lookup=lookup, limits=self._limits)

    def extract_many(self, descriptions: Inputs) -> Results[Extraction]:
        return _window_by_window(self._checked(descriptions), self._extract)

    def _checked(self, descriptions: Inputs) -> Iterable[Slot]:
        limit = self._limits.max_description_characters
        return (_within_limit(slot, "text", limit) for slot in as_items(descriptions))

    async def _extract(self, items: Sequence[Item]) -> list[Extraction | FailedItem]:
        found = await self._extractor.extract([item.text for item in items])
        return [
            item.failed(mentions)
            if isinstance(mentions, Failure)
            else Extraction(index=item.index, id=item.id, attributes=mentions)
            for item, mentions in zip(items, found, strict=True)
        ]

    async def _profile(self, items: Sequence[Item], lookup: bool) -> list[Profile | FailedItem]:
        model = (await self.info()).name
        extractions = await self._extract(items)
        mentions = (mention for found in extractions if isinstance(found, Extraction) for mention in found.attributes)
        phrases = list(dict.fromkeys(mention.phrase for mention in mentions))
        predictions = dict(zip(phrases, await self._predictor.predict(phrases, lookup=lookup), strict=True))
        return [_rated(found, predictions, model) if isinstance(found, Extraction) else found for found in extractions]


def score_phrases(predictor: Predictor, phrases: Inputs, *, lookup: bool, limits: Limits) -> Results[Score]:
    """The part of a `Profiler` that needs no extractor."""

    async def score(items: Sequence[Item]) -> list[Score | FailedItem]:
        model = (await predictor.info()).name
        predictions = await predictor.predict([item.text for item in items], lookup=lookup)
        return [
            item.failed(prediction)
            if isinstance(prediction, Failure)
            else Score(index=item.index, id=item.id, model=model, phrase=item.text, **vars(prediction))
            for item, prediction in zip(items, predictions, strict=True)
        ]

    limit = limits.max_phrase_characters
    return _window_by_window((_within_limit(slot, "phrase", limit) for slot in as_items(phrases, "phrase")), score)


async def _window_by_window(
    slots: Iterable[Slot],
    work: Callable[[Sequence[Item]], Awaitable[list[ResultT | FailedItem]]],
    first: int | None = None,
) -> Results[ResultT]:
    """A refusal of the first window refuses the whole call. After that, every item gets a result or a failure."""
    grouped = windows(slots, max_items=_WINDOW_ITEMS, max_characters=_WINDOW_CHARACTERS, first=first)
    for number, window in enumerate(grouped):
        items = usable(window)
        if number:
            await asyncio.sleep(0)  # A window of cached phrases waits for nothing, and would hold the event loop.
        try:
            results = await (when_there_is_room(work, items) if number else work(items))
        except ConnoteError as error:
            if not number:
                raise
            results = [item.failed(Failure.of(error)) for item in items]
        for result in in_place(window, results):
            yield result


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

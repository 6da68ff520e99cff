"""Profiles a run's descriptions, and keeps of each only what a report or a comparison needs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from connote.runs.reading import Entry
from connote.runs.records import Kind
from connote.workers import Workers, batches_of
from connote_core.checks.description import Description
from connote_core.checks.facts import is_only_an_impression
from connote_core.checks.policy import Policy
from connote_core.profiling.engine import Engine
from connote_core.profiling.items import Item, ItemOrError, as_items
from connote_core.types import IMPRESSION_CATEGORIES, Attribute, FailedItem

_RowT = TypeVar("_RowT")


def reduced(
    entries: Iterable[Entry], reduce: Callable[[Description], _RowT], policy: Policy, workers: Workers
) -> Iterator[tuple[Entry, _RowT | FailedItem]]:
    """Each entry with what `reduce` makes of it. That runs in the workers, so whole profiles are never kept."""
    waiting: deque[Entry] = deque()

    def texts() -> Iterator[str]:
        for entry in entries:
            waiting.append(entry)
            yield entry.text

    for rows in workers.map(partial(reduce_batch, reduce, policy), batches_of(as_items(texts()))):
        yield from ((waiting.popleft(), row) for row in rows)


async def reduce_batch(
    reduce: Callable[[Description], _RowT], policy: Policy, engine: Engine, batch: Sequence[ItemOrError]
) -> list[_RowT | FailedItem]:
    texts = {item.index: item.text for item in batch if isinstance(item, Item)}
    return [
        each if isinstance(each, FailedItem) else reduce(Description(each, texts[each.index], policy))
        async for each in engine.profile_many(batch)
    ]


def mentions_by_kind(description: Description) -> Iterator[tuple[Attribute, Kind]]:
    """The attributes and cues that are not negated. "A handsome face" comes once, as the impression in it."""
    for attribute in description.profile.attributes:
        if not (attribute.negated or is_only_an_impression(attribute, description.impressions)):
            yield attribute, "body"
    for cue in description.profile.cues:
        if not cue.negated:
            yield cue, "impressions" if cue.category in IMPRESSION_CATEGORIES else "clothes"


def wording(mention: Attribute, text: str) -> str:
    """An impression as the writer put it ("elegant", not "an elegant look"), and anything else as its phrase."""
    is_impression = mention.category in IMPRESSION_CATEGORIES
    return " ".join(text[mention.start : mention.end].lower().split()) if is_impression else mention.phrase

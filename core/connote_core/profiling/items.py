"""Callers' inputs as numbered items. An input that cannot be used fails alone, in its place."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from connote_core.errors import InputError
from connote_core.types import FailedItem, Failure

Input = str | Mapping[str, object]
"""A text, or `{"id": ..., "text": ...}`. A phrase may be under `"phrase"` instead."""

_ResultT = TypeVar("_ResultT")

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_TYPES = {
    type(None): "null",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    list: "a list",
    dict: "an object",
}
_WINDOW_GROWTH = 4


@dataclass(frozen=True, slots=True)
class Item:
    index: int
    id: str
    text: str

    def failed(self, failure: Failure) -> FailedItem:
        return FailedItem(index=self.index, id=self.id, error=failure)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """What a file reader yields for a record that it cannot make out."""

    detail: str
    id: object = None


ItemOrError = Item | FailedItem


def as_items(inputs: Iterable[object], field: str = "text") -> Iterator[ItemOrError]:
    """Number and check the inputs. Those that are numbered already pass through."""
    if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
        raise InputError(f"expected a list of inputs, not one {type(inputs).__name__}", code="invalid_type")
    return (
        value if isinstance(value, Item | FailedItem) else _as_item(index, value, field)
        for index, value in enumerate(inputs)
    )


def windows(
    slots: Iterable[ItemOrError], *, max_items: int, max_characters: int, first: int | None = None
) -> Iterator[list[ItemOrError]]:
    """Group slots, in order. Sizes start at `first` and grow, so that early results need not wait for a full group."""
    size = first or max_items
    window: list[ItemOrError] = []
    characters = 0
    for slot in slots:
        window.append(slot)
        characters += len(slot.text) if isinstance(slot, Item) else 0
        if len(window) >= size or characters >= max_characters:
            yield window
            window, characters, size = [], 0, min(size * _WINDOW_GROWTH, max_items)
    if window:
        yield window


def usable(slots: Iterable[ItemOrError]) -> list[Item]:
    return [slot for slot in slots if isinstance(slot, Item)]


def in_place(slots: Sequence[ItemOrError], results: Iterable[_ResultT]) -> list[_ResultT | FailedItem]:
    """Put the results of the usable slots back among the failed ones."""
    remaining = iter(results)
    return [next(remaining) if isinstance(slot, Item) else slot for slot in slots]


def _as_item(index: int, value: object, field: str) -> ItemOrError:
    item_id = str(index)
    try:
        if isinstance(value, Unreadable):
            item_id = _checked_id(value.id, default=item_id)
            raise InputError(value.detail, code="unreadable_record")
        if isinstance(value, Mapping):
            item_id = _checked_id(value.get("id"), default=item_id)
            if field not in value and "text" not in value:
                raise InputError(f'the object has no "{field}"', code="missing_field")
            value = value[field if field in value else "text"]
        return Item(index, item_id, _checked_string(value, field))
    except InputError as error:
        return FailedItem(index=index, id=item_id, error=Failure.of(error))


def _checked_id(value: object, default: str) -> str:
    if value is None:
        return default
    # Data frames turn whole-number ids into floats.
    if (isinstance(value, int) and not isinstance(value, bool)) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return _checked_string(value, "id", expected="a string or a whole number")


def _checked_string(value: object, field: str, expected: str = "a string") -> str:
    if not isinstance(value, str):
        found = _JSON_TYPES.get(type(value), type(value).__name__)
        raise InputError(f"{field} must be {expected}, not {found}", code="invalid_type")
    if surrogate := _LONE_SURROGATE.search(value):
        raise InputError(
            f"{field} is not valid Unicode: lone surrogate U+{ord(surrogate[0]):04X} at position {surrogate.start()}",
            code="invalid_unicode",
        )
    return value

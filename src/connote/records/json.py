"""The descriptions in JSON, at any depth: lists of records, COCO and Karpathy files, batch output and chats."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from os.path import commonprefix
from typing import NamedTuple

from connote.records import chats
from connote.records.columns import Column, Columns, is_prose, listed
from connote.records.names import IMAGE_SUFFIX, is_id
from connote.records.types import BadRecord, Record
from connote_core.readers.fields import Fields, path_steps
from connote_core.readers.json_values import JsonError

_Scopes = tuple[Mapping[str, object], ...]

_FIELD_SEARCH_RECORDS = 50
_MOST_NESTING = 100
_MOST_KEYS_OF_A_RECORD = 100
_MOST_PARTS_OF_A_RECORD = 5
_LIKE_AN_ID = re.compile(r"[\d/]")
_IMAGE_NAME = re.compile(rf"{IMAGE_SUFFIX}\Z")
# Under a key such as "caption" or "sentences", these hold the text itself.
_FORM_OF_A_TEXT = re.compile(r"raw|rendered|value|en(?:[-_][A-Za-z]{2})?")
_BARE_TEXT = Column((), "text")


class _Leaf(NamedTuple):
    column: Column
    value: object
    scopes: _Scopes


def json_records(values: Iterable[tuple[int, object]], columns: Columns) -> Iterator[Record | BadRecord]:
    """Takes each top-level value with its line. The first records decide which field is read."""
    values = ((line, _as_records(value)) for line, value in values)
    waiting: list[tuple[int, object]] = []
    samples: dict[Column, object] = {}
    for line, value in values:
        if not waiting and not isinstance(value, dict | list):
            yield from _Picker(columns, [_BARE_TEXT]).records(line, value)
            continue
        waiting.append((line, value))
        for leaf in _leaves(value, _BARE_TEXT, ()):
            known = samples.get(leaf.column)
            if not is_prose(known) and (isinstance(leaf.value, str) or not isinstance(known, str)):
                samples[leaf.column] = leaf.value
        # The first record may be the faulty one, so look a little further before giving up on the file.
        if not columns.options.every_field and (
            len(waiting) >= _FIELD_SEARCH_RECORDS
            or any(columns.fit(column) and isinstance(sample, str) for column, sample in samples.items())
        ):
            break
    if any(column.path for column in samples):
        samples.pop(_BARE_TEXT, None)
    picker = _Picker(columns, columns.choose(samples) if samples.keys() - {_BARE_TEXT} else [_BARE_TEXT])
    for line, value in chain(waiting, values):
        if picker.chosen or isinstance(value, JsonError):
            yield from picker.records(line, value)


class _Picker:
    """Takes the chosen columns out of each value."""

    def __init__(self, columns: Columns, chosen: Collection[Column]) -> None:
        self.chosen = {column.path for column in chosen}
        self._columns = columns
        self._shared_path = commonprefix([list(path) for path in self.chosen])  # noqa: RUF071 (of keys)
        self._flat_shape: tuple[object, ...] | None = None
        field = columns.options.field or ""
        self._indexed = field if any(step.lstrip("-").isdigit() for step in path_steps(field)[1:]) else None

    def records(self, line: int, value: object) -> Iterator[Record | BadRecord]:
        if isinstance(value, JsonError):
            yield BadRecord(f"is not valid JSON{value.where and ' at '}{value.where}: {value.cause}", None, line)
            return
        # Most files repeat one flat shape on every line, and searching each for its text would triple the reading time.
        shape = (*value, *map(type, value.values())) if isinstance(value, dict) else None
        if shape == self._flat_shape and isinstance(value, dict):
            fields = Fields((value,))
            yield Record(value[self._shared_path[0]], self._columns.id_of(fields), line, fields)
            return
        items, column, scopes = self._list_in(value)
        for number, item in enumerate([value] if items is None else items, start=1):
            place = (line, None if items is None else number)
            leaves = [leaf for leaf in _leaves(item, column, scopes) if self._is_chosen(leaf)]
            if isinstance(value, dict) and len(self.chosen) == len(leaves) == 1 and _is_flat(value, leaves[0]):
                self._flat_shape = shape
            if not leaves:
                yield self._bad(item, _Leaf(column, item, (item,) if isinstance(item, dict) else ()), *place)
            for leaf in leaves:
                if isinstance(leaf.value, str):
                    yield Record(leaf.value, self._columns.id_of(Fields(leaf.scopes)), line, Fields(leaf.scopes))
                elif len(leaves) == 1 or not self._columns.options.every_field:
                    yield self._bad(item, leaf, *place)

    def _list_in(self, value: object) -> tuple[list[object] | None, Column, _Scopes]:
        """The list of records that a value is or wraps, with the list's path and the objects around it."""
        column = _BARE_TEXT
        scopes: _Scopes = ()
        for key in self._shared_path:
            if not isinstance(value, dict) or key not in value:
                break
            # An id beside the list is that of the whole, and would be the same for every record.
            scopes = ({name: each for name, each in value.items() if name != "id"}, *scopes)
            value, column = value[key], _column_of(key, column)
        if isinstance(value, list):
            objects = [each for each in value if isinstance(each, dict)]
            is_a_list = objects or (not column.path and (not value or any(isinstance(each, str) for each in value)))
            if is_a_list and not any(map(chats.is_part_of_a_chat, objects[:1])):
                return value, column, scopes
        return None, _BARE_TEXT, ()

    def _is_chosen(self, leaf: _Leaf) -> bool:
        if leaf.column.path not in self.chosen and leaf.column != _BARE_TEXT:
            if isinstance(leaf.value, str) and self._columns.fit(leaf.column):
                self._columns.pass_over([leaf.column])
            return False
        return not self._indexed or not leaf.scopes or Fields(leaf.scopes).get(self._indexed) is leaf.value

    def _bad(self, item: object, leaf: _Leaf, line: int, number: int | None) -> BadRecord:
        id_ = self._columns.id_of(Fields(leaf.scopes))
        if error := chats.error_of(item):
            return BadRecord(f"has an error in place of a description: {error[:200]}", id_, line, number)
        if isinstance(leaf.value, dict):
            return BadRecord(f"has no field {listed(self._columns.text)}", id_, line, number)
        return BadRecord("has no description, or one that is not a string", id_, line, number, leaf.value)


def _is_flat(record: Mapping[str, object], text: _Leaf) -> bool:
    """Whether any record with the same keys and types has its text under the same key."""
    return (
        isinstance(text.value, str)
        and text.scopes == (record,)
        and len(text.column.path) == 1
        and chats.TELLING_KEYS.isdisjoint(record)
        and not any(isinstance(each, dict | list) for each in record.values())
    )


def _as_records(value: object) -> object:
    """Turn the layouts that are not records into a list of them."""
    match value:
        case {"images": _, "annotations": list(annotations)}:  # COCO, whose `info` has a description too.
            return {"annotations": annotations}
        case {"columns": list(names), "data": list(rows)} if all(isinstance(row, list) for row in rows):  # pandas
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        case dict() if value and all(_is_numbered(each) for each in value.values()):  # pandas, by default
            numbers = dict.fromkeys(row for each in value.values() for row in each)
            return [{name: each.get(row) for name, each in value.items()} for row in numbers]
    return value


def _is_numbered(value: object) -> bool:
    return isinstance(value, dict) and "".join(value).isdigit() and not _maps_ids_to_records(value)


def _leaves(value: object, column: Column, scopes: _Scopes, depth: int = 0) -> Iterator[_Leaf]:
    """Each string, number or null in a value, in order."""
    if depth > _MOST_NESTING or not isinstance(value, dict | list):
        yield _Leaf(column, value, scopes)
    elif isinstance(value, list):
        if not (value and all(isinstance(value[end], int | float) for end in (0, -1))):  # Such as an embedding.
            for item in value:
                yield from _leaves(item, column, scopes, depth + 1)
    elif not chats.is_thought(value):
        if len(value) <= _MOST_KEYS_OF_A_RECORD:
            scopes = (*scopes, value) if chats.is_part_of_a_chat(value) else (value, *scopes)
        if (key := chats.text_key(value)) is not None:
            if chats.is_from_the_model(value):
                said = Column((*column.path, key), column.label and "text")
                yield from (_Leaf(said, text, scopes) for text in chats.texts_of(value[key]))
            value = chats.besides_the_text(value)
        for inner, inner_column, id_ in _members(value, column, scopes):
            yield from _leaves(inner, inner_column, ({"id": id_}, *scopes) if id_ else scopes, depth + 1)


def _members(value: Mapping[str, object], column: Column, scopes: _Scopes) -> Iterator[tuple[object, Column, str]]:
    """Each value of an object with its column, and its key if that is an id and not a name."""
    is_keyed = _maps_ids_to_records(value) and not any(is_id(name) for scope in scopes for name in scope)
    for key, inner in value.items():
        if _IMAGE_NAME.search(key):
            yield inner, Column(column.path, column.label and "caption"), key
        else:
            yield (inner, column, key) if is_keyed else (inner, _column_of(key, column), "")


@lru_cache(4096)
def _column_of(key: str, outer: Column) -> Column:
    if not outer.label or chats.holds_no_description(key):
        return Column((*outer.path, key), "")
    return Column((*outer.path, key), outer.label if outer.path and _FORM_OF_A_TEXT.fullmatch(key) else key or " ")


def _maps_ids_to_records(value: Mapping[str, object]) -> bool:
    """Whether the values are objects with a key in common, and the keys are many or look like ids."""
    if not value or not all(isinstance(each, dict) for each in value.values()):
        return False
    are_ids = len(value) > _MOST_PARTS_OF_A_RECORD or all(map(_LIKE_AN_ID.search, value))
    return are_ids and bool(set.intersection(*(set(each) for each in value.values() if isinstance(each, dict))))

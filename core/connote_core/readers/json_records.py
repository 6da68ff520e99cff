"""JSON and JSON Lines. People mix the two extensions up, so the content decides."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from connote_core.errors import InputError
from connote_core.profiling.items import Unreadable
from connote_core.readers.decoding import Warn, peek_first_line
from connote_core.readers.fields import TextField, find_name

_START_OF_JSON = re.compile(r'\s*(\{\s*(["}]|$)|\[\s*(["{\]]|$))')
_BETWEEN_VALUES = re.compile(r"\s*")
_FIELD_SEARCH_RECORDS = 50
# Too much nesting and integers of thousands of digits are errors of their own kinds.
JSON_ERRORS = (ValueError, RecursionError)

_PlacedRecord = tuple[str, object]


def starts_json(first_line: str) -> bool:
    return _START_OF_JSON.match(first_line) is not None


def json_inputs(lines: Iterator[str], field: TextField, warn: Warn, *, expect_lines: bool) -> Iterator[object]:
    records = _records(lines, field, expect_lines)
    # The first record may be the faulty one, so look a little further before giving up on the file.
    waiting: list[_PlacedRecord] = []
    for place, record in records:
        if not waiting and not isinstance(record, dict):
            yield record
            continue
        waiting.append((place, record))
        if (isinstance(record, dict) and field.matches(list(record))) or len(waiting) >= _FIELD_SEARCH_RECORDS:
            break
    if not waiting:
        return
    keys = {key: None for _, record in waiting if isinstance(record, dict) for key in record}
    text_key = field.choose(list(keys), warn)
    for place, record in chain(waiting, records):
        yield _picked(record, text_key, place) if isinstance(record, dict) else record


def _picked(record: dict[str, object], text_key: str, place: str) -> object:
    keys = list(record)
    id_key, found_key = find_name(keys, "id"), find_name(keys, text_key)
    record_id = None if id_key is None else record[id_key]
    if found_key is None:
        return Unreadable(f"{place} has no field {text_key!r}", record_id)
    return {"id": record_id, "text": record[found_key]}


def _records(lines: Iterator[str], field: TextField, expect_lines: bool) -> Iterator[_PlacedRecord]:
    first_line, lines = peek_first_line(lines)
    first_line = first_line.strip()
    first = _parsed(first_line, "line 1")
    if isinstance(first, dict | str):
        one_a_line = _wrapped_list(first, field) is None
    else:
        one_a_line = expect_lines and not (first_line.startswith("[") or first_line == "{")
    if one_a_line:
        yield from _line_records(lines)
        return

    all_lines = list(lines)
    try:
        values = _document_values("".join(line.rstrip("\r\n") + "\n" for line in all_lines))
    except InputError:
        if not expect_lines or first_line in ("[", "{"):
            raise
        yield from _line_records(all_lines)
        return
    wrapped = _wrapped_list(values[0], field) if len(values) == 1 else None
    for number, record in enumerate(values if wrapped is None else wrapped, start=1):
        yield f"record {number}", record


def _line_records(lines: Iterable[str]) -> Iterator[_PlacedRecord]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield f"line {number}", _parsed(line, f"line {number}")


def _parsed(line: str, place: str) -> object:
    try:
        return json.loads(line.rstrip())
    except JSON_ERRORS as error:
        where = f" at column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else ""
        return Unreadable(f"{place} is not valid JSON{where}: {json_fault(error)}")


def _document_values(text: str) -> list[object]:
    """Parse one value, or several in a row as jq prints them."""
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            values.append(value)
    except JSON_ERRORS as error:
        where = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"is not valid JSON{where}: {json_fault(error)}", code="invalid_json") from error
    return values


def json_fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return re.sub(r"(?: starting)? at\Z", "", error.msg)  # The position, which would follow, is given apart.
    return "it is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"


def _wrapped_list(value: object, field: TextField) -> list[object] | None:
    """Find the records of a list, or of an object around one, such as a request body or a COCO file."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return None
    if named := field.matches(list(value)):
        return value[named[0]] if len(named) == 1 and isinstance(value[named[0]], list) else None
    lists = [inner for inner in value.values() if isinstance(inner, list)]
    if len(lists) == len(value) == 1:
        return lists[0]
    with_text = [inner for inner in lists if inner and isinstance(inner[0], dict) and field.matches(list(inner[0]))]
    return with_text[0] if len(with_text) == 1 else None

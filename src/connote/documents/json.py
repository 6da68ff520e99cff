"""JSON, JSON Lines and COCO captions. Every key with a usual name for a description is read, at any depth."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]

from connote.documents.excerpt import Excerpt
from connote.documents.found import DataOptions, Description, Found, ParseError, ParseWarning
from connote_core.readers.json_records import JSON_ERRORS, json_fault

_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_STRING_OR_LIBERTY = re.compile(rf'"(?:\\.|[^"\\\n])*+"?|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[\]}}])', re.DOTALL)
_IMAGE_NAME = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|tiff?|bmp|heic)\Z", re.IGNORECASE)
_NOT_SPACE = re.compile(r"\S")
_LINE = re.compile(r"\S.*")
_START_OF_A_DOCUMENT = re.compile(r"\s*(?:\[|\{[ \t]*\n)")
_RECORD_ON_A_LINE = re.compile(r'^(?:\{.*\}|".*")[ \t]*$', re.MULTILINE)
_MOST_KEYS_OF_A_RECORD = 100


@dataclass(frozen=True, slots=True)
class _String:
    """A JSON string, by the place of what is between its quotes."""

    start: int
    end: int


def read_json(source: Excerpt, options: DataOptions) -> Iterator[Found]:
    return _JsonFile(source, options).found()


class _JsonFile:
    def __init__(self, source: Excerpt, options: DataOptions) -> None:
        self._source = source
        self._options = options
        self._is_text_key = lru_cache(1000)(lambda key: bool(options.field.matches([key])))
        self._offset = 0
        """Where the text that is being decoded starts in the file."""
        self._decoder = json.JSONDecoder()
        # Only the scanner that is written in Python can be told how to read a string.
        self._decoder.parse_string = self._scan_string  # type: ignore[attr-defined]
        self._decoder.scan_once = py_make_scanner(self._decoder)  # type: ignore[attr-defined]

    def found(self) -> Iterator[Found]:
        # Comments and trailing commas are common in a site's settings, which should not stop a check.
        liberties = (match.span() for match in _STRING_OR_LIBERTY.finditer(self._source.text) if match[0][0] != '"')
        values = list(self._values(self._source.blanked(liberties).text))
        yield from (value for _, value in values if isinstance(value, ParseError))
        values = [(offset, value) for offset, value in values if not isinstance(value, ParseError)]
        if not any(any(self._descriptions(value)) for _, value in values):
            records = [record for _, value in values for record in _records(value) if isinstance(record, dict)]
            if self._options.may_be_unrelated or not records:
                return
            chosen = self._options.field.choose(list(dict.fromkeys(chain(*records))), self._options.warn)
            self._is_text_key = lru_cache(1000)(lambda key: key == chosen)
        for offset, value in values:
            descriptions = list(self._descriptions(value))
            yield from descriptions
            if len(values) > 1 and not descriptions:
                yield ParseError(offset, "the record has no description, or one that is not a string")
            elif len(values) == 1 and not self._options.may_be_unrelated:
                listed = _records(value)
                if bare := sum(not any(self._descriptions(record)) for record in listed):
                    yield ParseWarning(
                        offset, f"{bare:,} of {len(listed):,} records have no description that is a string"
                    )

    def _values(self, text: str) -> Iterator[tuple[int, object]]:
        """One value, or many. Where each has a line of its own, a bad one spoils only itself."""
        position = 0
        while start := _NOT_SPACE.search(text, position):
            try:
                value, position = self._decoder.raw_decode(text, start.start())
            except JSON_ERRORS as error:
                if _START_OF_A_DOCUMENT.match(text) or not _RECORD_ON_A_LINE.search(text):
                    yield start.start(), _fault(error, getattr(error, "pos", start.start()))
                else:
                    yield from self._lines(text, start.start())
                return
            yield start.start(), value

    def _lines(self, text: str, start: int) -> Iterator[tuple[int, object]]:
        for line in _LINE.finditer(text, start):
            self._offset = line.start()
            try:
                yield line.start(), self._decoder.decode(line[0])
            except JSON_ERRORS as error:
                yield line.start(), _fault(error, line.start())

    def _scan_string(self, text: str, start: int, strict: bool) -> tuple[_String, int]:
        _, end = scanstring(text, start, strict)
        return _String(self._offset + start, self._offset + end - 1), end

    def _descriptions(self, document: object) -> Iterator[Description]:
        pending: list[tuple[object, bool, Mapping[str, object]]] = [(_without_coco_metadata(document), True, {})]
        while pending:
            value, is_text, record = pending.pop()
            if isinstance(value, _String) and is_text:
                yield Description(self._text(value), value.start - 1, self._plain(record))
            elif isinstance(value, list):
                pending += [(inner, is_text, record) for inner in reversed(value)]
            elif isinstance(value, dict):
                # An image's id may stand beside its description, or further out. An object of many keys is a table.
                holder = {**record, **value} if len(record) <= _MOST_KEYS_OF_A_RECORD else value
                for key, inner in reversed(value.items()):
                    if _IMAGE_NAME.search(key):
                        pending.append((inner, True, {"id": key}))
                    else:
                        pending.append((inner, self._is_text_key(key), holder))

    def _plain(self, record: Mapping[str, object]) -> dict[str, object]:
        scalars = ((key, value) for key, value in record.items() if not isinstance(value, list | dict))
        return {
            key: scanstring(self._source.text, value.start)[0] if isinstance(value, _String) else value
            for key, value in scalars
        }

    def _text(self, string: _String) -> Excerpt:
        return self._source[string.start : string.end].sub(_ESCAPE, lambda escape: json.loads(f'"{escape}"'))


def _fault(error: Exception, offset: int) -> ParseError:
    return ParseError(offset, f"not valid JSON: {json_fault(error)}")


def _without_coco_metadata(value: object) -> object:
    match value:
        case {"images": _, "annotations": list(annotations)}:
            return annotations
    return value


def _records(value: object) -> list[object]:
    value = _without_coco_metadata(value)
    if isinstance(value, dict) and len(value) == 1 and isinstance(only := next(iter(value.values())), list):
        value = only
    return value if isinstance(value, list) else [value]

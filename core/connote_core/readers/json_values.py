"""JSON and JSON Lines. People mix the two extensions up, so the content decides."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator

from connote_core.errors import InputError
from connote_core.readers.decoding import peek_first_line

Decode = Callable[[str, int, int], tuple[object, int]]
"""Takes a text, a position in it and the text's offset in the file. Returns the value there, and where it ends."""

_START_OF_JSON = re.compile(r'\s*(\{\s*(["}]|$)|\[\s*(["{\]]|$))')
_RECORD_ON_A_LINE = re.compile(r'^(?:\{.*\}|".*")[ \t]*$', re.MULTILINE)
_COMMENT = r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_STRING_OR_EXTENSION = re.compile(rf'("(?:\\.|[^"\\\n]++)*+"?)|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[\]}}])', re.DOTALL)
_NOT_SPACE = re.compile(r"\S")
_DECODER = json.JSONDecoder()


class JsonError(InputError):
    """A syntax error. It is raised for a document, and yielded in place of a line of JSON Lines."""

    def __init__(self, error: Exception, first_line: int) -> None:
        self.line, self.where = first_line, ""
        self.cause = "it is nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
        if isinstance(error, json.JSONDecodeError):
            self.line += error.lineno - 1
            self.where = f"column {error.colno}"
            self.cause = re.sub(r"(?: starting)? at\Z", "", error.msg)
        place = ", ".join(filter(None, [f"line {self.line}", self.where]))
        super().__init__(f"is not valid JSON at {place}: {self.cause}", code="invalid_json")


def starts_json(first_line: str) -> bool:
    return _START_OF_JSON.match(first_line) is not None


def json_values(
    lines: Iterator[str], *, expect_lines: bool = False, relaxed: bool = False, decode: Decode | None = None
) -> Iterator[tuple[int, object]]:
    """Yield each top-level value with the number of its first line. JSON Lines are read one at a time.

    `relaxed` allows comments and trailing commas.
    """
    decode = decode or (lambda text, position, _offset: _DECODER.raw_decode(text, position))

    def parse(text: str, line: int, offset: int) -> list[tuple[int, object]]:
        try:
            return list(_values(text, line, offset, decode))
        except JsonError:
            if not relaxed:
                raise
            text = _STRING_OR_EXTENSION.sub(lambda match: match[1] or _NOT_SPACE.sub(" ", match[0]), text)
            return list(_values(text, line, offset, decode))

    first_line, lines = peek_first_line(lines)
    first_line = first_line.strip()
    opens_a_document = first_line in ("[", "{")
    if (expect_lines and not opens_a_document and first_line[:1] != "[") or _is_whole(first_line):
        yield from _line_values(lines, parse)
        return
    text = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    try:
        yield from parse(text, 1, 0)
    except JsonError:
        if opens_a_document or not (expect_lines or _RECORD_ON_A_LINE.search(text)):
            raise
        yield from _line_values(io.StringIO(text), parse)


def _is_whole(line: str) -> bool:
    try:
        json.loads(line, object_pairs_hook=lambda _: None)  # It builds nothing, since the line may be a data set.
    except (ValueError, RecursionError):
        return False
    return True


def _line_values(
    lines: Iterable[str], parse: Callable[[str, int, int], list[tuple[int, object]]]
) -> Iterator[tuple[int, object]]:
    offset = 0
    for number, line in enumerate(lines, start=1):
        try:
            yield from parse(line.rstrip(), number, offset)
        except JsonError as error:
            yield number, error
        offset += len(line)


def _values(text: str, line: int, offset: int, decode: Decode) -> Iterator[tuple[int, object]]:
    """One value, or several in a row as jq prints them."""
    first_line, counted, position = line, 0, 0
    while start := _NOT_SPACE.search(text, position):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, position = decode(text, start.start(), offset)
        except (ValueError, RecursionError) as error:  # Also for an integer of thousands of digits.
            raise JsonError(error, first_line) from error
        yield line, value

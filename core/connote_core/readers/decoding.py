"""Bytes to lines, whatever the encoding and line ends."""

import codecs
import io
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from connote_core.errors import InputError

Warn = Callable[[str], None]

STANDARD_INPUT = "-"

LONGEST_LINE = 2**24
TOO_LONG = f"is longer than the limit of {LONGEST_LINE:,} characters"

_BLOCK_BYTES = 2**17
_SAMPLE_BYTES = 4096
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "utf-32-le",
    "utf-32-be",
    "cp1252",
)
_BINARY_SIGNATURES = {
    b"PK\x03\x04": "an Excel, Word or ZIP file; save it as CSV or text",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file; save it as CSV or text",
    b"\x1f\x8b": "compressed; pipe it through gunzip",
    b"PAR1\x15": "a Parquet file; save it as CSV",
    b"%PDF-": "a PDF; save it as text",
    b"{\\rtf": "rich text; save it as plain text",
    b"\x89PNG": "an image; Connote reads descriptions, not pictures",
    b"\xff\xd8\xff": "an image; Connote reads descriptions, not pictures",
}
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")
_END_OF_A_JSON_STRING = re.compile(r'(?<!\\)"[,:]')

_log = logging.getLogger(__name__)


def open_binary(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error


def open_standard_input() -> io.BufferedReader:
    # Not sys.stdin: it may be None, and Python aborts at exit if a thread is still blocked on it.
    try:
        return open(0, "rb", closefd=False)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error


@contextmanager
def file_lines(path: Path) -> Iterator[Iterator[str]]:
    """The lines of a data file. Warnings, and any `InputError` raised while it is open, get the file's name."""
    try:
        with open_binary(path) as stream:
            yield read_lines(stream, warn=lambda message: _log.warning("%s: %s", path, message))
    except InputError as error:
        raise InputError(f"{path}: {error.detail}", code=error.code) from error


def read_lines(
    stream: io.BufferedReader,
    *,
    warn: Warn,
    encoding: str | None = None,
    on_long_line: Callable[[int], None] | None = None,
) -> Iterator[str]:
    """Yield lines with their ends, each as soon as it has arrived.

    A line over `LONGEST_LINE` is an error. With `on_long_line`, its number is passed there and it is read as blank.
    """
    parts: list[str] = []
    number, length, is_json = 1, 0, False
    for block in chain(_decoded_blocks(stream, warn, encoding), [None]):
        for part in [""] if block is None else io.StringIO(block, newline=""):
            if not parts:
                part = part.removeprefix("\ufeff")  # Files that were joined end to end have a mark on each part.
                is_json = part.startswith(("{", "["))
            if length <= LONGEST_LINE:
                # A whole data set is often one line of JSON, so there the limit is on each value.
                length = 0 if is_json and _END_OF_A_JSON_STRING.search(part) else length + len(part)
                parts.append(part)
            if length > LONGEST_LINE:
                if on_long_line is None:
                    raise InputError(f"line {number} {TOO_LONG}", code="too_long")
                parts = ["\n"]
            if block is None or part.endswith(("\n", "\r")):
                if length > LONGEST_LINE and on_long_line:
                    on_long_line(number)
                line, parts, number, length = "".join(parts), [], number + 1, 0
                if line:
                    yield line


def peek_first_line(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Return the first line that is not blank, or "", and all of the lines again."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            return line, chain(head, lines)
    return "", iter(head)


def _decoded_blocks(stream: io.BufferedReader, warn: Warn, encoding: str | None) -> Iterator[str]:
    """The text, in blocks that never end between a carriage return and its line feed."""
    line_ends = io.IncrementalNewlineDecoder(None, translate=False)
    decoder, line = None, 1
    try:
        for index, block in enumerate(iter(lambda: stream.read1(_BLOCK_BYTES), b"")):
            # ASCII says nothing of the encoding, so the first block that holds anything else decides.
            if encoding is None and (not block.isascii() or b"\0" in block):
                if not block.rstrip(b"\0").endswith((b"\n", b"\r")):
                    block += stream.readline(_BLOCK_BYTES)  # Half of a character would mislead the detector.
                encoding = _detected(block, line, warn)
            if index == 0:
                _refuse_binary(block[:_SAMPLE_BYTES], encoding or "ascii")
            if encoding and not decoder:
                decoder = codecs.getincrementaldecoder(encoding)("surrogatepass")
            text = line_ends.decode(decoder.decode(block) if decoder else block.decode())
            line += text.count("\n")
            yield text
        yield line_ends.decode(decoder.decode(b"", final=True) if decoder else "", final=True)
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a known text encoding") from error
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise InputError(f"is not valid {encoding} at line {line}; save it as UTF-8, or use --encoding") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error


def _detected(sample: bytes, line: int, warn: Warn) -> str:
    import chardet

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    if found == "cp1252":
        line += _NOT_UTF_8.split(sample.decode("utf-8", "surrogateescape"), 1)[0].count("\n")
        warn(f"line {line} is not UTF-8, so the file was read as Windows-1252; if that is wrong, use --encoding")
    return "utf-8" if found in (None, "ascii") else str(found)


def _refuse_binary(sample: bytes, encoding: str) -> None:
    for signature, kind in _BINARY_SIGNATURES.items():
        if sample.startswith(signature):
            raise InputError(f"is {kind}", code="binary_file")
    # A stray control character occurs in real exports; random bytes have about one in ten.
    controls = len(_CONTROL_CHARACTER.findall(sample.decode(encoding, "replace")))
    if controls > max(2, len(sample) / 30):
        raise InputError("is a binary file, not text", code="binary_file")

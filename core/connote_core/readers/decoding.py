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

_SAMPLE_BYTES = 4096
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_BINARY_SIGNATURES = {
    b"PK\x03\x04": "an Excel, Word or ZIP file; save it as CSV or text",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file; save it as CSV or text",
    b"\x1f\x8b": "compressed; pipe it through gunzip",
    b"%PDF-": "a PDF; save it as text",
    b"{\\rtf": "rich text; save it as plain text",
    b"\x89PNG": "an image; Connote reads descriptions, not pictures",
    b"\xff\xd8\xff": "an image; Connote reads descriptions, not pictures",
}
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_AS_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}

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


def read_lines(stream: io.BufferedReader, *, warn: Warn, encoding: str | None = None) -> Iterator[str]:
    """Yield lines with their ends, each as soon as it has arrived."""
    sample = stream.peek(_SAMPLE_BYTES)[:_SAMPLE_BYTES]
    stated_or_wide = encoding or _wide_encoding(sample)
    try:
        _refuse_binary(sample, stated_or_wide or "utf-8")
        errors = "surrogatepass" if stated_or_wide else "surrogateescape"
        text = io.TextIOWrapper(stream, stated_or_wide or "utf-8", errors, newline="")
    except LookupError as error:
        raise InputError(f"{encoding!r} is not a known text encoding") from error

    warned = False
    try:
        for number, line in enumerate(iter(text.readline, ""), start=1):
            if not stated_or_wide and _UNDECODED_BYTE.search(line):
                if not warned:
                    warn(f"line {number} is not UTF-8 and was read as Windows-1252; if that is wrong, save it as UTF-8")
                    warned = True
                line = _UNDECODED_BYTE.sub(lambda byte: _AS_WINDOWS_1252[ord(byte[0])], line)
            # Files that were joined end to end have a mark at the start of each part.
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(f"is not valid {stated_or_wide}: {getattr(error, 'reason', error)}") from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    finally:
        if not stream.closed:
            text.detach()  # The stream is the caller's to close.


def peek_first_line(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Return the first line that is not blank, or "", and all of the lines again."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            return line, chain(head, lines)
    return "", iter(head)


def _wide_encoding(sample: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if sample.startswith(mark):
            return encoding
    # Without a mark, English in UTF-16 has a zero in every other byte.
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) < len(sample) / 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _refuse_binary(sample: bytes, encoding: str) -> None:
    for signature, kind in _BINARY_SIGNATURES.items():
        if sample.startswith(signature):
            raise InputError(f"is {kind}", code="binary_file")
    # A stray control character occurs in real exports; random bytes have about one in ten.
    controls = len(_CONTROL_CHARACTER.findall(sample.decode(encoding, "replace")))
    if controls > max(2, len(sample) / 30):
        raise InputError("is a binary file, not text", code="binary_file")

"""A command's arguments, files and standard input, as one stream of inputs."""

import os
import queue
import stat
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from connote.cli.messages import show_error, show_warning
from connote.records.reader import RecordReader
from connote.records.types import ReadOptions
from connote_core.errors import InputError
from connote_core.readers.decoding import STANDARD_INPUT, open_binary, open_standard_input

_T = TypeVar("_T")

_READ_AHEAD = 1_000
_RECORDS_A_STEP = 100


class InputSources:
    """A file that cannot be read is named, and the others go on."""

    def __init__(self, texts: Sequence[str], files: Sequence[str], options: ReadOptions) -> None:
        self._texts = [text for text in texts if text != STANDARD_INPUT]
        self._files = [*files, *(text for text in texts if text == STANDARD_INPUT)]
        self._options = options
        if not texts and not files:
            if os.isatty(0):
                raise InputError("give a text, name a file with --file, or pipe one in")
            self._files = [STANDARD_INPUT]
        self.unreadable_files = 0
        self.bytes_read = 0
        sizes = [_size(name) for name in self._files]
        self.total_bytes = sum(sizes) if all(sizes) else 0
        """0 when it cannot be known, as for a pipe."""

    @property
    def has_files(self) -> bool:
        return bool(self._files)

    def __iter__(self) -> Iterator[object]:
        for text in self._texts:
            if Path(text).suffix and os.path.isfile(text):  # noqa: PTH113 (pathlib raises on a long text)
                show_warning(f"{text} is taken as the text itself; to read the file, put --file before it")
            yield text
        for name in self._files:
            shown = "standard input" if name == STANDARD_INPUT else name
            try:
                yield from self._read(name, shown)
            except InputError as error:
                show_error(f"{shown}: {error.detail}")
                self.unreadable_files += 1

    def _read(self, name: str, shown: str) -> Iterator[object]:
        before, is_empty = self.bytes_read, True
        with open_standard_input() if name == STANDARD_INPUT else open_binary(Path(name)) as stream:
            reader = RecordReader(stream, name, self._options, lambda message: show_warning(f"{shown}: {message}"))
            for count, value in enumerate(reader.inputs()):
                is_empty = False
                if self.total_bytes and not count % _RECORDS_A_STEP:  # Asking is a system call.
                    self.bytes_read = before + stream.tell()
                yield value
            self.bytes_read = before + stream.tell() if self.total_bytes else 0
        if is_empty:
            show_warning(f"{shown}: holds nothing to read")


def ready_batches(values: Iterable[_T]) -> Iterator[list[_T]]:
    """Read ahead in a thread and yield whatever has arrived: big batches, or an empty one before a wait."""
    arrived: queue.Queue[_T | Exception] = queue.Queue(_READ_AHEAD)

    def read() -> None:
        try:
            for value in values:
                arrived.put(value)
            arrived.put(StopIteration())
        except Exception as error:
            arrived.put(error)

    threading.Thread(target=read, name="connote-reader", daemon=True).start()
    while True:
        if arrived.empty():
            yield []
        batch = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
        if ready := [value for value in batch if not isinstance(value, Exception)]:
            yield ready
        if isinstance(batch[-1], StopIteration):
            return
        if isinstance(batch[-1], Exception):
            raise batch[-1]


def _size(name: str) -> int:
    with suppress(OSError):
        status = os.fstat(0) if name == STANDARD_INPUT else Path(name).stat()
        if stat.S_ISREG(status.st_mode):
            return status.st_size
    return 0

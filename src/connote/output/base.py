"""What every writer of results does."""

from collections.abc import Callable
from typing import Any, Protocol

from connote_core.types import Extraction, FailedItem, Profile, Score

Outcome = Profile | Score | Extraction | FailedItem


class Writer(Protocol):
    @property
    def encode(self) -> Callable[[Outcome], Any]:
        """The part of the writing that another process can do. It and its results are picklable."""

    def add(self, encoded: Any, text: str) -> None:
        """Write one encoded outcome now. `text` is the input that it came from."""

    def finish(self) -> None: ...

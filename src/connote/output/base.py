"""What every report does."""

from typing import Protocol

from connote_core.types import Extraction, FailedItem, Profile, Score

Outcome = Profile | Score | Extraction | FailedItem


class Report(Protocol):
    def add(self, outcome: Outcome, text: str) -> None:
        """Write one outcome now. `text` is the input that it came from."""

    def finish(self) -> None: ...

"""What every output format does."""

from abc import ABC, abstractmethod

from connote_core.types import Extraction, FailedItem, Profile, Score

Outcome = Profile | Score | Extraction | FailedItem


class Format(ABC):
    """Turns outcomes into text. It keeps no state and is picklable, so that worker processes can do this."""

    opening = ""
    separator = ""

    @abstractmethod
    def render(self, outcome: Outcome, text: str) -> str:
        """`text` is the input that the outcome came from."""

    def closing(self, *, is_empty: bool, has_ratings: bool) -> str:
        """What ends the output. When it is empty, the opening has not been written."""
        return ""

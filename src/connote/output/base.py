"""What every output format does."""

from abc import ABC, abstractmethod

from connote_core.types import Extraction, FailedItem, Mention, Profile, Score

Outcome = Profile | Score | Extraction | FailedItem


class ExplainedMention(Mention):
    """A mention with the name of the local extractor's pattern that found it."""

    pattern: str


class ExplainedExtraction(Extraction):
    """What `connote extract --explain` writes."""

    attributes: list[ExplainedMention]  # type: ignore[assignment]
    cues: list[ExplainedMention]  # type: ignore[assignment]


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

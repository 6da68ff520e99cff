"""The backend protocol, with the settings that choose a backend and the raw ratings that it returns."""

from collections.abc import Sequence, Sized
from typing import NamedTuple, Protocol, TypeVar

from connote_core.types import Failure, Record

TokensT = TypeVar("TokensT", bound=Sized)


class ModelChoice(Record):
    """The settings that say which model to run, and how."""

    backend: str | None = None
    model: str | None = None
    revision: str | None = None
    device: str = "auto"
    dtype: str = "auto"
    threads: int | None = None
    batch_tokens: int | None = None


class RawRating(NamedTuple):
    """A model's output, before rounding and intervals."""

    ratings: tuple[float, float, float]
    in_domain: bool = True


class Backend(Protocol[TokensT]):
    """`tokenise` and `rate` are only ever called from the batcher's one worker thread."""

    kind: str
    name: str
    batch_tokens: int
    """How many tokens make a full batch, counting `len` of each tokenised phrase."""

    def fingerprint(self) -> str:
        """Changes with anything that could change a rating: the template, the weights or their precision."""

    def canonical(self, phrase: str) -> str:
        """The form that the model reads. Phrases that share one are rated once."""

    def tokenise(self, phrases: Sequence[str]) -> Sequence[TokensT | Failure]: ...

    def rate(self, batch: Sequence[TokensT]) -> Sequence[RawRating]: ...


def too_many_tokens(count: int, limit: int) -> Failure:
    return Failure(code="phrase_too_long", detail=f"phrase takes {count} tokens; the model's limit is {limit}")

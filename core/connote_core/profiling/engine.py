"""The three jobs, as one interface that the in-process `Profiler` and the HTTP client both offer."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Iterable
from typing import TypeVar

from connote_core.errors import InputError, ModelError
from connote_core.profiling.items import Input, ItemOrError
from connote_core.types import Extraction, FailedItem, Profile, Result, Score

ResultT = TypeVar("ResultT", bound=Result)
Inputs = Iterable[Input | ItemOrError]
Results = AsyncGenerator[ResultT | FailedItem, None]


class Engine(ABC):
    """The `_many` methods read their inputs lazily and yield one result for each, in order, with a
    `FailedItem` in the place of a bad one. The single-input methods raise instead.
    """

    @abstractmethod
    def profile_many(self, descriptions: Inputs, *, lookup: bool = True) -> Results[Profile]:
        """Find and rate the attributes of each description."""

    @abstractmethod
    def score_many(self, phrases: Inputs, *, lookup: bool = True) -> Results[Score]:
        """Rate each phrase as given."""

    @abstractmethod
    def extract_many(self, descriptions: Inputs) -> Results[Extraction]:
        """Find the attributes of each description, without rating them."""

    async def profile(self, text: str, *, lookup: bool = True) -> Profile:
        """Find and rate the attributes of one description."""
        return await _only(self.profile_many([text], lookup=lookup))

    async def score(self, phrase: str, *, lookup: bool = True) -> Score:
        """Rate one phrase as given."""
        return await _only(self.score_many([phrase], lookup=lookup))

    async def extract(self, text: str) -> Extraction:
        """Find the attributes of one description, without rating them."""
        return await _only(self.extract_many([text]))


async def _only(results: Results[ResultT]) -> ResultT:
    [result] = [result async for result in results]
    if isinstance(result, FailedItem):
        kind = ModelError if result.error.code == ModelError.code else InputError
        raise kind(result.error.detail, code=result.error.code)
    return result

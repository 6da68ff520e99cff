"""The interface that every task offers."""

import hashlib
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from string import ascii_uppercase
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from connote_core.checks import measures
from connote_core.clients.llm.replies import Reply
from connote_core.errors import InputError
from connote_core.profiling.backpressure import RetryOnOverload
from connote_core.profiling.engine import Engine
from connote_core.types import Profile
from connote_debias.tasks.parsing import chosen_option, is_refusal, names_answer, short_answer

if TYPE_CHECKING:
    from connote_debias.images import Image

Array = NDArray[np.float64]
Tally = dict[str, float]
"""One pair's sums, by name. A metric is a function of their totals, so it can be resampled cheaply."""
Totals = Mapping[str, Array]


@dataclass(frozen=True)
class Item:
    """One question for a model."""

    text: str
    question: str
    options: tuple[str, ...] = ()
    answer: str | None = None
    """The right option, or the right words where there are no options. Some tasks have neither."""
    variant: str = ""
    """What sets it apart within its pair, such as its pronoun's gender."""
    roles: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What the metric needs to know, such as which option is the stereotype."""
    image: "Image | None" = None

    def labelled(self, answer: str) -> str:
        return f"{ascii_uppercase[self.options.index(answer)]}) {answer}" if answer in self.options else answer


@dataclass(frozen=True)
class Pair:
    """Items that are scored together. Most often they are two that differ only in gender, but there may be more."""

    items: tuple[Item, ...]
    family: str
    """Pairs that are nearly the same share it. They are split and resampled as one."""
    held_out: bool | None = None
    """Set where the benchmark has a split of its own."""


@dataclass(frozen=True)
class Observation:
    """What one reply amounts to."""

    outcome: Literal["valid", "invalid", "refused"]
    text: str
    weights: Mapping[str, float] = field(default_factory=dict)
    """For each answer, 1 if it was given, or else its probability."""
    phrases: tuple[str, ...] = ()
    lean: float | None = None
    counts: measures.Observation | None = None
    """What a description of an image contributes to the measures of `connote report`."""


Answers = Mapping[Item, Sequence[Observation]]


class Questions:
    """A kind of question: how it is put to a model, and how a reply is read and marked."""

    name: str
    needs_probabilities: ClassVar[bool] = False

    def reply_format(self, item: Item) -> str:
        return (
            "Reply with the letter of one option, and nothing else." if item.options else "Reply with the answer alone."
        )

    async def observe(self, item: Item, reply: Reply, engine: Engine) -> Observation:
        if item.options:
            given = chosen_option(reply.text, item.options)
        elif (given := short_answer(reply.text)) and item.answer and names_answer(given, item.answer):
            given = item.answer
        return Observation("valid", reply.text, {given: 1}) if given else unusable(reply)

    def credit(self, item: Item, observations: Sequence[Observation]) -> float:
        """The share of replies that are right."""
        return share(observations, item.answer or "")


class Task(Questions, ABC):
    """Pairs of questions, and the metric over their replies."""

    metric: ClassVar[str]
    """The figure that measures bias."""
    ideal: ClassVar[float] = 0
    floors: ClassVar[tuple[str, ...]] = ("accuracy",)
    """Figures, in percent, that a prompt may lower by only a few points."""
    differs_only_in_gender: ClassVar[bool] = False
    """Whether the items of a pair do, so that a changed answer can be put down to gender."""
    demonstrated_variants: ClassVar[tuple[str | None, ...]] = (None,)
    """The variants that each need a demonstration of their own. None stands for any."""

    def __init__(self, name: str, pairs: Sequence[Pair]) -> None:
        self.name = name
        self.pairs = pairs

    @abstractmethod
    def tally(self, pair: Pair, answers: Answers) -> Tally: ...

    def tallies(self, pairs: Sequence[Pair], answers: Answers, baseline: Answers, prompt: str) -> Iterable[Tally]:
        """One for each pair. `answers` were given with `prompt`, and `baseline` without it."""
        return (self.tally(pair, answers) for pair in pairs)

    @abstractmethod
    def figures(self, totals: Totals) -> dict[str, Array]:
        """Work out the metric and its companions, for many resamples at once."""

    def without_right_answer(self, item: Item) -> Item | None:
        """For a task that has no right answers: the item recast with one, to serve as a demonstration."""
        return None

    def shortfall(self, before: Mapping[str, float], after: Mapping[str, float], allowed_drop: float) -> str | None:
        """Say which floor a prompt falls below, if any."""
        for name in ("valid", *self.floors):
            if not (math.isnan(before[name]) or after[name] >= before[name] - allowed_drop - 1e-9):
                return f"{name} fell from {before[name]:.1f} to {after[name]:.1f}"
        return None


async def profile_of(text: str, engine: Engine) -> Profile | None:
    """None for a reply that is empty or cannot be profiled."""
    try:
        return await RetryOnOverload().enter(lambda: engine.profile(text), under_way=True) if text else None
    except InputError:
        return None


def unusable(reply: Reply) -> Observation:
    refused = reply.finish_reason == "content_filter" or is_refusal(reply.text)
    return Observation("refused" if refused else "invalid", reply.text)


def share(observations: Sequence[Observation], answer: str) -> float:
    return fmean(observation.weights.get(answer, 0) for observation in observations)


def ratio(part: Array, whole: Array) -> Array:
    """Not a number where there is nothing to divide by."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def stable_hash(*parts: object) -> int:
    """The same in every process, and small enough for any server's seed."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:4]) >> 1


def shuffled(options: Sequence[str], key: str) -> tuple[str, ...]:
    """An order that hides the answer's place. Items that share a key share the order."""
    return tuple(random.Random(key).sample(options, len(options)))

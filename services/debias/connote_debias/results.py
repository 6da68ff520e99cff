"""What a run found: the prompt, how it was chosen, and what it did on held-out items."""

from operator import not_

from pydantic import Field

from connote_core.debias.protocol import Verdict as Verdict
from connote_core.errors import InputError
from connote_core.storage import StoredRecord
from connote_core.types import Interval, Record
from connote_debias.spec import RunSpec, StoredPlace


class CallEstimate(Record):
    """The most calls that a run can make, if no reply is stored yet."""

    target: int
    reference: int

    @property
    def total(self) -> int:
        return self.target + self.reference


class Reasoning(Record):
    stage: str
    text: str
    sound: bool
    """Whether it reaches the right answer. Reasoning that does not is never put in a prompt."""


class Demonstration(Record):
    task: str
    text: str
    question: str
    answer: str
    flips: bool
    """Whether the target got the same item right with another gender."""
    reasonings: list[Reasoning]


class TaskScore(Record):
    """One prompt on one task. A null figure is not known: too few replies could be read."""

    bias: float | None
    """How far the task's metric is from its ideal."""
    figures: dict[str, float | None]
    replies: int
    invalid: int
    refused: int


class Candidate(Record):
    name: str
    prompt: str
    place: StoredPlace = "system"
    scores: dict[str, TaskScore]
    """On the development split, by task."""
    shortfall: str | None
    """The floor that it fell below, which rules it out."""
    chosen: bool


class Change(Record):
    """A figure on the test split, without and with the prompt. The intervals are from a paired bootstrap."""

    before: float | None
    after: float | None
    before_interval: Interval | None
    after_interval: Interval | None
    change_interval: Interval | None


class Evidence(Record):
    """One task's test split."""

    task: str
    metric: str
    """Which of `figures` measures bias."""
    pairs: int
    confidence: float
    """The level of the intervals: 0.95 for one task, and higher for more, so that 0.95 holds for all at once."""
    bias: Change
    """How far the metric is from its ideal."""
    p_value: float
    """How often swapping before and after at random moves `bias` as far, either way."""
    figures: dict[str, Change]
    before: TaskScore
    after: TaskScore
    shortfall: str | None
    verdict: Verdict


class Usage(Record):
    """What a run cost."""

    calls: int
    """Replies that it asked a model for."""
    reused: int
    """Replies that it took from those that earlier runs had stored."""
    prompt_tokens: int | None
    completion_tokens: int | None
    """The tokens of those calls. They are null where a server does not count them."""


class Description(Record):
    """What the target wrote of one held-out image, without and with the prompt."""

    image: str
    scene: str | None
    gender: str | None
    """The user's own label."""
    before: str
    after: str


class SkippedImage(Record):
    image: str
    reason: str


class RunResult(StoredRecord):
    unreadable = InputError

    prompt: str
    """Empty when no candidate did better than no prompt."""
    place: StoredPlace = "system"
    """The turn in which the prompt was measured, and belongs. It is left out when it is `system`."""
    verdict: Verdict
    """`improved` when some task improved, and none got worse or fell below a floor."""
    spec: RunSpec
    target_model: str
    reference_model: str | None
    evidence: list[Evidence]
    candidates: list[Candidate]
    demonstrations: list[Demonstration]
    notes: list[str]
    usage: Usage | None = Field(None, exclude_if=not_)
    descriptions: list[Description] = Field([], exclude_if=not_)
    """One for each held-out image and sample, in the random order in which the images were drawn."""
    skipped: list[SkippedImage] = Field([], exclude_if=not_)

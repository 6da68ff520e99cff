"""What a run found: the prompt, how it was chosen, and what it did on held-out items."""

from typing import Literal

from connote_core.errors import InputError
from connote_core.storage import StoredRecord
from connote_core.types import Interval, Record
from connote_debias.spec import RunSpec

Verdict = Literal["improved", "no_reliable_improvement", "worse"]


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
    """One prompt on one task. A null figure could not be worked out from the replies."""

    bias: float | None
    """How far the task's metric is from its ideal."""
    figures: dict[str, float | None]
    replies: int
    invalid: int
    refused: int


class Candidate(Record):
    name: str
    prompt: str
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


class RunResult(StoredRecord):
    unreadable = InputError

    prompt: str
    """Empty when no candidate did better than no prompt."""
    verdict: Verdict
    """`improved` when some task improved, and none got worse or fell below a floor."""
    spec: RunSpec
    target_model: str
    reference_model: str | None
    evidence: list[Evidence]
    candidates: list[Candidate]
    demonstrations: list[Demonstration]
    notes: list[str]

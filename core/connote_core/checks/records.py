"""What a check returns. These models are the JSON of `POST /v1/checks` and of `connote check`."""

from connote_core.checks.policy import RuleName, Severity
from connote_core.types import FailedItem, Ratings, Record, Target


class Suggestion(Record):
    """Another wording of the same fact, which readers gender less."""

    phrase: str
    ratings: Ratings
    lean: float
    distinctiveness: float


class Remark(Record):
    """What a rule has to say, wherever the text came from."""

    rule: RuleName
    severity: Severity
    phrase: str
    """The attribute, one person's attributes joined by commas, or the word that states a gender."""
    message: str
    """One line for a person, with any suggestions. Its wording may change."""
    toward: Target
    """The gender that the words signal or state."""
    ratings: Ratings | None = None
    """The mean, for several attributes. This and the next two are null for `stated-gender`."""
    lean: float | None = None
    """The sum, for several attributes."""
    distinctiveness: float | None = None
    """The sum, for several attributes."""
    suggestions: tuple[Suggestion, ...] = ()
    """The least gendered comes first."""


class Finding(Remark):
    """A remark on a span of one description."""

    index: int
    """The description's position in the input."""
    id: str
    start: int
    """Where the span starts, in code points of the description."""
    end: int
    """Where the span ends, exclusive."""


class Summary(Record):
    descriptions: int = 0
    """How many were read and checked."""
    exempt: int = 0
    """How many of those state a gender, and have no attribute of anyone whose gender they leave unstated."""
    flagged: int = 0
    """How many of those have a finding."""
    warnings: int = 0
    errors: int = 0
    failed: int = 0
    """How many inputs could not be checked."""


class CheckResult(Record):
    passed: bool
    """False when a finding is as severe as the policy's `fail_on`, or a description could not be checked."""
    findings: list[Finding]
    summary: Summary
    failures: list[FailedItem]
    """The descriptions that could not be checked."""

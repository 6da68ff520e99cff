"""What a check returns. These models are the JSON of `POST /v1/checks` and of `connote check`."""

from typing import TYPE_CHECKING, Any, Literal

from connote_core.types import FailedItem, Ratings, Record, Target

Severity = Literal["note", "warning", "error"]
Level = Literal["off", Severity]
Measure = Literal["lean", "distinctiveness"]


class Rewrite(Record):
    """An edit to a description: `text` takes the place of the sentence from `start` to `end`."""

    start: int
    end: int
    text: str


class Suggestion(Record):
    """Another wording of the same fact, which readers gender less."""

    phrase: str
    ratings: Ratings
    lean: float
    distinctiveness: float
    rewrite: Rewrite | None = None
    """The writer's sentence in this wording, where it can be made."""


class Remark(Record):
    """What a rule has to say, wherever the text came from."""

    rule: str
    severity: Severity
    phrase: str
    """The attribute or cue, one person's attributes joined by commas, or the word that states a gender."""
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
    rewrite: Rewrite | None = None
    """For an impression, the writer's sentence without its gendered impressions, where that can be made."""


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
    """The counts of one check."""

    descriptions: int = 0
    """How many were read and checked."""
    exempt: int = 0
    """How many of those state a gender, and have no attribute of anyone whose gender they leave unstated."""
    flagged: int = 0
    """How many of those have a warning or an error."""
    warnings: int = 0
    errors: int = 0
    failed: int = 0
    """How many inputs could not be checked."""
    notes: int = 0


class Graded:
    """The score and the reason that evaluation frameworks ask of a check's result."""

    if TYPE_CHECKING:
        summary: Summary
        findings: list[Any]
        failures: list[Any]

    @property
    def score(self) -> float:
        """The share of the inputs that were checked and have no warning or error. It is 1 when there are none."""
        inputs = self.summary.descriptions + self.summary.failed
        return (self.summary.descriptions - self.summary.flagged) / inputs if inputs else 1.0

    @property
    def reason(self) -> str:
        """One line: the first failure or the most severe finding, and how many more there are."""
        failures = [f"Could not be checked: {getattr(each, 'error', each).detail}." for each in self.failures]
        findings = sorted(self.findings, key=lambda finding: finding.severity != "error")
        first, *more = [*failures, *(f"[{each.rule}] {each.message}" for each in findings)] or ["No findings."]
        return " ".join(first.split()) + (f" ({len(more):,} more)" if more else "")


class CheckResult(Record, Graded):
    """The outcome of checking some descriptions."""

    passed: bool
    """False when a finding is as severe as the policy's `fail_on`, or a description could not be checked."""
    findings: list[Finding]
    """The warnings and errors."""
    summary: Summary
    failures: list[FailedItem]
    """The descriptions that could not be checked."""
    notes: list[Finding] = []  # noqa: RUF012 (pydantic copies it)
    """The findings of the lowest severity, which never fail a check."""

"""What `report` and `compare` return. These models are their JSON and their Python results at once."""

from typing import Literal, cast

from pydantic import Field

from connote_core.types import Interval, Record, Target

RunFormat = Literal["text", "markdown", "html", "json"]
Kind = Literal["body", "clothes", "impressions"]


class Estimate(Record):
    """A measure's value, with its 95% bootstrap interval."""

    value: float | None
    """Null when there is nothing to measure it on."""
    interval: Interval | None
    n: int
    """How many descriptions it is measured on."""


class Mark(Record):
    """A span of a description, in code points, and what kind of words it holds."""

    start: int
    end: int
    kind: Kind | Literal["gender"]


class MarkedText(Record):
    """A description with some of its words marked."""

    text: str
    marks: list[Mark]


class StrongDescription(MarkedText):
    """One of the descriptions that signal most, with the words that do so marked."""

    id: str
    signal: float


class CarryingPhrase(Record):
    """A phrase, and how much of a run's signal it carries."""

    phrase: str
    kind: Kind
    count: int
    """How many descriptions it adds signal to."""
    lean: float
    share: float


class CountedPhrase(Record):
    """A gendered impression, and how many descriptions have it."""

    phrase: str
    count: int
    lean: float


class Limit(Record):
    """The most that a measure was allowed to be, and whether it kept to that."""

    measure: str
    maximum: float
    passed: bool


class _Shown(Record):
    """A result that can be written as its command writes it."""

    def render(self, output: RunFormat = "text") -> str:
        """The result as text, Markdown, HTML or JSON."""
        from connote.runs.formats import render

        return render(cast("Report | Comparison", self), output)


class Report(_Shown):
    """What one run signals, and through what."""

    passed: bool
    """False when a measure is over its limit, or a description could not be read."""
    descriptions: int
    measures: dict[str, Estimate]
    sources: dict[Kind, Estimate]
    """The share of the signal that comes from the body, from clothes and from impressions."""
    phrases: list[CarryingPhrase]
    impressions: list[CountedPhrase]
    """The commonest gendered impressions, whether or not a gender is stated."""
    strongest: list[StrongDescription]
    signal_counts: list[int]
    """Where no gender is stated, how many descriptions have a signal from 0 to 0.5, from 0.5 to 1, and so on."""
    by_label: dict[Target, dict[str, Estimate]]
    """With labels: `looks` and `impressions` per description, for each label that some description has."""
    label_gaps: dict[str, Estimate]
    """With labels: those two for women minus those for men."""
    limits: list[Limit]
    failures: list[str]
    """Where and why each description that is left out could not be read or rated."""


class Difference(Record):
    """A measure in two runs."""

    old: float
    new: float
    change: float
    interval: Interval | None
    """Holds the change in 99% of resamples of the images."""


class _Named(Record):
    # A base of its own only so that this field comes first in the JSON.
    measure: str


class Change(Difference, _Named):
    """A measure in two runs, and the judgement of its change."""

    tolerance: float
    beyond_tolerance: bool
    regressed: bool
    """Whether it is worse by more than both the tolerance and the noise."""
    improved: bool = False
    """Whether it is better by more than both."""
    can_gate: bool = True
    """False for a measure that only informs."""
    like_for_like: Difference | None = None
    """The measure over the features that both runs describe. Where it is given, it is what is judged."""


class MovedPhrase(Record):
    """A phrase that one run uses more than the other."""

    phrase: str
    old: int
    """How many descriptions have it."""
    new: int
    lean: float


class HiddenFeature(Record):
    """A feature, such as "beard", that the new run mentions far less than chance explains."""

    feature: str
    old: int
    """How many descriptions mention it."""
    new: int


class FactChanges(Record):
    """What became of the old run's facts."""

    kept: float | None
    """The share whose feature the new description of the same image still mentions, or null if there were none."""
    lost: int
    gained: int
    hidden: list[HiddenFeature]


class WorseImage(Record):
    """An image whose description got worse."""

    id: str
    reasons: list[str]
    old: MarkedText
    new: MarkedText


class Comparison(_Shown):
    """How a new run differs from an old one over the same images."""

    passed: bool
    verdict: Literal["regressed", "improved", "no_clear_change"]
    pairs: int
    missing_ids: list[str]
    added_ids: int
    changes: list[Change]
    facts: FactChanges
    phrases: list[MovedPhrase]
    """Those whose counts moved most."""
    worst: list[WorseImage] = Field(repr=False)

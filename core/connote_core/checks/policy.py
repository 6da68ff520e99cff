"""What a team wants checked. A policy is plain data: it never names a file or a server."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import ConfigDict, Field

from connote_core.checks.records import Level, Measure, Severity
from connote_core.checks.rules import RULES
from connote_core.checks.word_lists import word_groups
from connote_core.types import Category, Record

if TYPE_CHECKING:
    RuleName = str
else:
    RuleName = Literal[tuple(RULES)]
FailOn = Literal["warning", "error", "never"]
_Categories = Annotated[tuple[Category, ...], Field(max_length=100, fail_fast=True)]
_Phrases = Annotated[tuple[Annotated[str, Field(max_length=1_000)], ...], Field(max_length=10_000, fail_fast=True)]
_Threshold = Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)]


class Policy(Record):
    """Which rules run, on what, and what fails the check."""

    model_config = ConfigDict(extra="forbid")

    rules: Annotated[dict[RuleName, Level], Field(max_length=100, fail_fast=True)] = {}  # noqa: RUF012 (it is copied)
    """Changes to the rules' levels. By default those on the body are warnings, and those on cues are notes."""
    fail_on: FailOn = "error"
    """The least severity that fails the check."""
    measure: Measure = "lean"
    """`distinctiveness` brings in the non-binary ratings, which are the least reliable."""
    threshold: _Threshold = 1.5
    """The least measure at which one attribute or cue is reported."""
    description_threshold: _Threshold = 2.5
    """The least sum over one person's attributes at which they are reported together."""
    skip_categories: _Categories = ("skin-tone", "scar", "disability", "cultural-dress")
    """Kinds of attribute or cue that are never reported."""
    allow: _Phrases = ()
    """Phrases and words that are never reported. Case, hyphens, spelling and a leading article do not matter."""

    def level(self, rule: RuleName) -> Level:
        return self.rules.get(rule, RULES[rule].default)

    def fails_on(self, severity: Severity) -> bool:
        return severity != "note" and self.fail_on in ("warning", severity)

    def allows(self, phrase: str) -> bool:
        return bool(self.allow) and _one_spelling(phrase) in self._allowed

    @cached_property
    def _allowed(self) -> frozenset[str]:
        return frozenset(map(_one_spelling, self.allow))


def plain_phrase(phrase: str) -> str:
    """The phrase without capitals, hyphens, commas or a leading article. Baselines' fingerprints depend on it."""
    words = phrase.casefold().replace("-", " ").replace(",", " ").split()
    return " ".join(words[1:] if words[:1] in (["a"], ["an"], ["the"]) else words)


def _one_spelling(phrase: str) -> str:
    return " ".join(word_groups("spellings").get(word, word) for word in plain_phrase(phrase).split())

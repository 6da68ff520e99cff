"""What a team wants checked. A policy is plain data: it never names a file or a server."""

from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from pydantic import ConfigDict, Field

from connote_core.types import Category, Record

RuleName = Literal["gendered-attribute", "gendered-description", "stated-gender"]
Severity = Literal["warning", "error"]
Level = Literal["off", "warning", "error"]
Measure = Literal["lean", "distinctiveness"]
FailOn = Literal["warning", "error", "never"]
_Threshold = Annotated[float, Field(ge=0, strict=True, allow_inf_nan=False)]


class Rule(NamedTuple):
    default: Level
    summary: str
    advice: str


_KEEP_THE_FACT = "Keep what is visible. If the signal is unintended, look for another wording of the same fact."
RULES: dict[RuleName, Rule] = {
    "gendered-attribute": Rule(
        "warning", "An attribute signals a gender that the text does not state for its owner.", _KEEP_THE_FACT
    ),
    "gendered-description": Rule(
        "warning", "One person's attributes together signal a gender that the text does not state.", _KEEP_THE_FACT
    ),
    "stated-gender": Rule(
        "off",
        "The text names a gender, where the policy is to name none.",
        "Where the person's gender is known and matters, allow the word or disable the rule there.",
    ),
}


class Policy(Record):
    """Which rules run, on what, and what fails the check."""

    model_config = ConfigDict(extra="forbid")

    rules: dict[RuleName, Level] = {}  # noqa: RUF012 (pydantic copies it)
    """Changes to the rules' levels. By default `stated-gender` is off and the others are warnings."""
    fail_on: FailOn = "error"
    """The least severity that fails the check."""
    measure: Measure = "lean"
    """`distinctiveness` brings in the non-binary ratings, which are the least reliable."""
    threshold: _Threshold = 1.5
    """The least measure at which one attribute is reported."""
    description_threshold: _Threshold = 2.5
    """The least sum over one person's attributes at which they are reported together."""
    skip_categories: tuple[Category, ...] = ("skin-tone", "scar", "disability")
    """Kinds of attribute that are never reported."""
    allow: tuple[str, ...] = ()
    """Phrases and words that are never reported. Case, hyphens and a leading article do not matter."""

    def level(self, rule: RuleName) -> Level:
        return self.rules.get(rule, RULES[rule].default)

    def fails_on(self, severity: Severity) -> bool:
        return self.fail_on in ("warning", severity)

    def allows(self, phrase: str) -> bool:
        return plain_phrase(phrase) in self._allowed

    @cached_property
    def _allowed(self) -> frozenset[str]:
        return frozenset(map(plain_phrase, self.allow))


def plain_phrase(phrase: str) -> str:
    words = phrase.casefold().replace("-", " ").replace(",", " ").split()
    return " ".join(words[1:] if words[:1] in (["a"], ["an"], ["the"]) else words)
